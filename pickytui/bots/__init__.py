"""For site owners: whether a visitor is the crawler that it claims to be."""
