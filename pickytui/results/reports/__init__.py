"""Reports: questions about a crawl whose answers are rows."""
