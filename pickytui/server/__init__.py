"""The HTTP API: one process that crawls many domains, each in a file of its own."""
