"""The audit. `runner.py` takes a stored crawl through the checks, and `stored.py` reads what they found.

The checks are named in `model/checks.py`. Those that judge one page are in `pages.py` and `links.py`, and those that
need all pages in `across.py`.
"""
