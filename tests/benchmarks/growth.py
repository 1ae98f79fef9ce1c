"""Every report, export and list of the dashboard at two sizes: python -m tests.benchmarks.growth [PAGES]

The second crawl is ten times the first, so what grows linearly takes about ten times as long.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from pickytui import Crawl
from pickytui.results.export import exporter
from pickytui.results.export import formats as export_formats
from pickytui.results.export.options import Options
from pickytui.results.reports.context import ReportContext
from pickytui.results.reports.kinds import REPORTS
from pickytui.results.reports.writer import write_report
from pickytui.results.search import search
from pickytui.results.status.summary import status_record
from pickytui.store import queries
from pickytui.store.search.ranks import update_ranks
from tests.benchmarks.measuring import PICKYTUI, run
from tests.support.web import Web, html, moved, status, words


def _make(path, size):
    """Each page has 25 links: to its children, sections of others, a redirect, and broken and outside pages."""

    def answer(visit):
        kind, _, name = visit.path[1:].partition("/")
        if kind != "page":
            return moved(f"/page/{name}") if kind == "old" else status(404)
        number = int(name)
        children = [f"/page/{child}" for child in range(10 * number + 1, min(10 * number + 11, size))]
        others = [f"/page/{(number * 7919 + step * 104_729) % size}#part-{step}" for step in range(12)]
        odd = [f"/old/{number // 20}", f"/gone/{number // 20}", f"http://far.test/{number}"]
        parts = "".join(f'<b id="part-{step}"></b>' for step in range(11))
        return html(*children, *others, *odd, title=f"Page {number}", text=words(number // 2, 200) + parts)

    web = Web()
    flags = ["--delay", 0, "--per-host", 16, "--keep-bodies", "--max-pages-per-host", "none", "--quiet"]
    run([*PICKYTUI, "crawl", web.site(default=answer) / "page/0", "--db", path, *flags])
    web.close()


def _window(listing):
    for order in listing.orders:
        listing.sorted_by(order).first(50)
    return listing.count()


def _tasks(crawl, folder):
    def progress(label, done, total):
        assert not total or done <= total, label

    db = crawl.db
    yield "ranks", partial(update_ranks, db)
    for kind in (*REPORTS, "html"):
        yield (
            f"report {kind}",
            partial(write_report, ReportContext(crawl, "", progress), kind, folder / "report", "jsonl"),
        )
    for name in export_formats.FORMATS:
        yield (
            f"export {name}",
            partial(exporter.export, crawl, folder / name, name, crawl.urls(), progress=progress),
        )
    everything = Options(content=True, markdown=True, metadata=True, extract=("h=h1",), purpose="search")
    yield "export all fields", partial(exporter.export, crawl, folder / "all", "jsonl", crawl.urls(), everything)
    yield "index and search", lambda: list(search(crawl, words(1, 2)))
    yield "status", partial(status_record, crawl)
    for name in ("urls", "queue", "hosts", "errors", "events", "traps"):
        yield f"list of {name}", lambda name=name: _window(getattr(queries, name)(db))
    yield "filtered list", lambda: _window(crawl.urls("title:99 status:200"))


def main(size=2500):
    seconds = {}
    for pages in (int(size), 10 * int(size)):
        with tempfile.TemporaryDirectory() as scratch:
            _make(path := Path(scratch, "crawl.sqlite"), pages)
            with Crawl(path) as crawl:
                for name, task in _tasks(crawl, Path(scratch)):
                    started = time.perf_counter()
                    task()
                    seconds.setdefault(name, []).append(time.perf_counter() - started)
    for name, (small, large) in seconds.items():
        print(f"{name:<22}{small:7.2f} s{large:8.2f} s{large / small:6.1f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
