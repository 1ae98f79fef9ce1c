"""A small web on loopback, to show the crawler without a network."""
