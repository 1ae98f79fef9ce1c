"""The Model Context Protocol, for coding agents."""
