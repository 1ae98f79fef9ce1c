"""How a crawl stands, in the words that every front end uses."""
