"""`pickytui check`: a fresh crawl of a site or a folder, and the verdict on it. `run.py` reads top to bottom."""
