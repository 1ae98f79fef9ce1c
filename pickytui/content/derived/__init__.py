"""What is taken from a stored body when someone asks: main content, Markdown, chunks, metadata, an offline copy."""
