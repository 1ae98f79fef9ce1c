"""The audit of a large crawl, and the check of a folder: python -m tests.benchmarks.audit [PAGES [FOLDER]]"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import PICKYTUI, run
from tests.support.web import Web, moved, served, status, words


def _make(path, size):
    """Pages of 7 KB with 50 links, three of them broken in the footer. Each has about a dozen findings."""
    menu = "".join(f'<a href="/page/{number}">Section {number}</a>' for number in range(25))
    footer = "".join(f'<a href="/gone/{name}">{name}</a>' for name in ("terms", "jobs", "press"))

    def answer(visit):
        kind, _, name = visit.path[1:].partition("/")
        if kind != "page":
            return moved(f"/page/{name}") if kind == "old" else status(404)
        number = int(name)
        links = [f"/page/{child}" for child in range(10 * number + 1, min(10 * number + 11, size))]
        links += [f"/page/{(number * 7919 + step * 104_729) % size}#part-{step % 5}" for step in range(20)]
        links += [f"/old/{number // 50}", f"/gone/{number // 50}"]
        parts = "".join(f'<h2 id="part-{step}">Part</h2><p>{words((number, step), 110)}</p>' for step in range(5))
        anchors = "".join(f'<a href="{link}">more</a>' for link in links)
        page = f"""<!doctype html><html lang="en"><title>Page {number // 2}</title><nav>{menu}</nav>
            <main><h1>Page</h1>{parts}<img src="/i/{number % 500}.png">{anchors}</main><footer>{footer}</footer>"""
        return served(page, "text/html")

    web = Web()
    flags = ["--delay", 0, "--per-host", 16, "--max-pages-per-host", "none", "--no-traps", "--quiet"]
    run([*PICKYTUI, "crawl", web.site(default=answer) / "page/0", "--db", path, *flags])
    web.close()


def main(size=100_000, folder="/usr/share/doc/python3.11/html"):
    with tempfile.TemporaryDirectory() as scratch:
        _make(path := Path(scratch, "crawl.sqlite"), int(size))
        for look in ("first look", "second look"):
            cost = run([*PICKYTUI, "report", "fixes", "--db", path, "--format", "jsonl"])
            print(f"{look}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    print(f"check {folder}: {median(run([*PICKYTUI, 'check', folder]).seconds for _ in range(5)):.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
