"""Markdown from a folder of pages, beside trafilatura alone: python -m tests.benchmarks.corpus FOLDER [TRUTH]

The pages are *.html or *.html.gz. TRUTH is a gzipped JSON object with the true text for each file's name, up to its
first dot. With it, main content is scored as scrapinghub/article-extraction-benchmark does, by runs of four words.
"""

import gzip
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

import pickytui
from tests.benchmarks.measuring import PICKYTUI
from tests.support.web import Web, served, status

ALONE = """
import sys, pathlib, trafilatura
for path in pathlib.Path(sys.argv[1]).iterdir():
    trafilatura.extract(path.read_bytes(), output_format="markdown", include_comments=False, include_links=True)
"""


def _timed(command):
    """Seconds on the clock and of the processor, as medians of three."""
    runs = []
    for _ in range(3):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return map(median, zip(*runs, strict=True))


def _runs(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(len(words) - 3, 1))) if words else Counter()


def _score(db, truth):
    rows = pickytui.records(db, where="state:fetched", content=True)
    pairs = [(_runs(truth[row["url"].rpartition("/")[2]]), _runs(row["content"] or "")) for row in rows]
    precision = mean((true & given).total() / given.total() for true, given in pairs if given)
    recall = mean((true & given).total() / true.total() for true, given in pairs if true)
    print(f"precision {precision:.3f}, recall {recall:.3f}, F1 {2 * precision * recall / (precision + recall):.3f}")


def main(folder, truth=None):
    files = [path for path in sorted(Path(folder).rglob("*")) if path.name.endswith((".html", ".html.gz"))]
    bodies = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files]
    names = [f"/{number}/{path.name.partition('.')[0]}" for number, path in enumerate(files)]
    site = Web().site(
        {name: served(body, "text/html") for name, body in zip(names, bodies, strict=True)}, default=status(404)
    )
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for keep in (False, "text"):  # The pages may link to the real web, so only they are fetched.
            db = scratch / f"{keep}.sqlite"
            pickytui.crawl([site.url + name for name in names], db=db, delay=0, max_depth=0, keep_bodies=keep).run()
            print(f"keep_bodies={keep}: {db.stat().st_size / len(files) / 1024:.1f} KiB of file a page")
        print(f"{len(files)} pages of {mean(map(len, bodies)) / 1024:.0f} KiB")
        (scratch / "pages").mkdir()
        for number, body in enumerate(bodies):
            (scratch / "pages" / str(number)).write_bytes(body)
        commands = {
            "pickytui": [*PICKYTUI, "export", "--db", db, "-o", f"{scratch}/markdown/"],
            "trafilatura": [sys.executable, "-c", ALONE, scratch / "pages"],
        }
        for who, command in commands.items():
            seconds, cpu = _timed(command)
            print(f"{who}: {len(files) / seconds:.0f} pages a second, {cpu / len(files) * 1000:.0f} ms of CPU a page")
        if truth:
            _score(db, json.loads(gzip.decompress(Path(truth).read_bytes())))


if __name__ == "__main__":
    main(*sys.argv[1:])
