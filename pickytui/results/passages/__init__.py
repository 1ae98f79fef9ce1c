"""Ranked search: the passages of a crawl that best answer some words."""
