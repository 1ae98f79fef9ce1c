"""Rendering. The browser has no network: it asks the engine for everything, and the engine asks the frontier.

`renderer.py` is the pipeline's step. It borrows a `Tab` from the `Browser`. The tab's `Traffic` decides on each
request of its page, and `Resources` fetches those that may go out.
"""
