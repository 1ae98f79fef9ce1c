"""What users take away from a crawl: explanations, exports and reports."""
