"""pickytui against its peers: python -m tests.benchmarks.race [CRAWLER ...]

Each runs as a whole process, in turn, on each site: three times, or once if it is slow. Two alone run ten times.
Medians are printed. A full run also redraws the manual's chart.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import PICKYTUI, RELEASE, Cost, released, run
from tests.benchmarks.sites import PYTHON_MANUAL, generated_site, nginx
from tests.manual import DOCS

ROUNDS, PAIRS = 3, 10
_SLOW = ("Scrapy", "Crawlee")  # One run of these takes minutes, which evens out as much.
_PEER = [sys.executable, "-P", Path(__file__).with_name("peers.py")]
_WGET2 = "wget2 --recursive --level=0 --max-threads=16 --ignore-tags=img,link,script,form --delete-after --quiet"
CRAWLERS = {
    "pickytui": [*PICKYTUI, "crawl", "--delay", 0, "--per-host", 16],
    RELEASE: [*released(), "crawl", "--delay", 0, "--per-host", 16],
    "Scrapy": [*_PEER, "scrapy"],
    "Scrapy-tuned": [*_PEER, "tuned"],
    "Crawlee": [*_PEER, "crawlee"],
    "wget2": _WGET2.split(),
}


def race(root, start, names):
    """Each crawler's median cost, and the number of pages, which nginx's log must show to be the same for all."""
    costs, expected = {name: [] for name in names}, None
    with nginx(root) as server:
        for name in names + [name for name in names if name not in _SLOW] * (
            (PAIRS if len(names) == 2 else ROUNDS) - 1
        ):
            with tempfile.TemporaryDirectory() as folder:
                costs[name].append(run([*CRAWLERS[name], f"http://127.0.0.1:{server.port}{start}"], cwd=folder))
            pages = {line.path for line in server.take_log() if line.status == 200 and line.path.endswith(".html")}
            if pages != (expected := expected or pages) or not pages:
                raise SystemExit(
                    f"{name} differs by {len(pages ^ expected)} pages, such as {sorted(pages ^ expected)[:3]}"
                )
    return {name: Cost(*map(statistics.median, zip(*runs, strict=True))) for name, runs in costs.items()}, len(expected)


def chart(rates):
    parts, y = [], 0
    for site, by_crawler in rates.items():
        parts.append(f'<text x="12" y="{(y := y + 32)}" font-weight="bold">{site}: pages a second</text>')
        for name, rate in sorted(by_crawler.items(), key=lambda pair: -pair[1]):
            width, colour = 440 * rate / max(by_crawler.values()), "#2f5fd0" if name == "pickytui" else "#aab1bf"
            parts.append(f'<text x="112" y="{(y := y + 22)}" text-anchor="end">{name}</text>')
            parts.append(f'<rect x="120" y="{y - 13}" width="{width:.0f}" height="16" fill="{colour}"/>')
            parts.append(f'<text x="{126 + width:.0f}" y="{y}">{rate:,.0f}</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="630" height="{y + 20}" style="font: 14px sans-serif">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def main(*names):
    rates = {}
    for site, root, start in (
        ("Python manual", PYTHON_MANUAL, "/index.html"),
        ("Generated", generated_site(), "/0.html"),
    ):
        costs, pages = race(root, start, list(names) or [name for name in CRAWLERS if name != RELEASE])
        rates[site] = {name: pages / cost.seconds for name, cost in costs.items()}
        print(f"{site}, {pages:,} pages")
        for name, cost in costs.items():
            ratio = f"{cost.seconds / costs['pickytui'].seconds:5.2f}× pickytui's time" if "pickytui" in costs else ""
            figures = (
                f"{rates[site][name]:6.0f} pages/s {1000 * cost.cpu / pages:6.2f} ms CPU/page {cost.megabytes:5.0f} MB"
            )
            print(f"  {name:<13}{figures} {cost.busiest:4.0%} in one process  {ratio}", flush=True)
    if not names:
        (DOCS / "speed.svg").write_text(chart(rates))


if __name__ == "__main__":
    main(*sys.argv[1:])
