"""Exports: the records of a crawl, and the formats that they are written in."""
