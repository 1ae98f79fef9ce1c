"""The engine: it reads what the user wants from the crawl file, fetches, and commits what it finds."""
