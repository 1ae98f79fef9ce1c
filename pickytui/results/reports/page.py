"""The HTML report: one file that loads nothing and runs no script. `page.html` is its template."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.resources import files
from itertools import islice
from typing import BinaryIO, NamedTuple

from pickytui.model.urls import WEB, without_scheme
from pickytui.results.formats.tables import show_value
from pickytui.results.records import Record
from pickytui.results.reports.kinds import REPORTS
from pickytui.results.summary import outcome_words
from pickytui.results.unread import unread
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import plural
from pickytui.util.units import show_bytes, show_seconds
from pickytui.version import __version__

_MOST_ROWS = 500
_MOST_BARS = 8


class _Chart(NamedTuple):
    title: str
    bars: list[tuple[str, int]]
    tone: str


class _Cell(NamedTuple):
    text: str
    is_number: bool = False
    link: str | None = None


class _Section(NamedTuple):
    kind: str
    about: str
    total: int
    heads: list[_Cell]
    rows: list[list[_Cell]]


def _chart(title: str, counts: Mapping[str, int], tone: str = "") -> _Chart:
    bars = list(counts.items())
    if len(bars) > _MOST_BARS:
        bars[_MOST_BARS - 1 :] = [("others", sum(count for _, count in bars[_MOST_BARS - 1 :]))]
    return _Chart(title, bars, tone)


def _charts(crawl: Crawl) -> list[_Chart]:
    db, outcomes = crawl.db, {state: Counter[str]() for state in ("fetched", "failed", "skipped")}
    for state, reason, status, count in queries.outcomes(db):
        outcomes[state][outcome_words(reason, status)] += count
    hosts = queries.hosts(db).sorted_by("fetched", descending=True).first(_MOST_BARS)
    charts = [
        _chart("Fetched", outcomes["fetched"], "good"),
        _chart("Failed", outcomes["failed"], "bad"),
        _chart("Skipped", outcomes["skipped"], "dim"),
        _chart("Pages by depth", {str(depth): pages for depth, pages in queries.depths(db)}),
        _chart("Pages by language", {code or "unknown": n for code, n, _ in queries.languages(db, crawl.urls())}),
        _chart("Largest hosts", {host.name: host.fetched for host in hosts}),
    ]
    return [chart for chart in charts if any(count for _, count in chart.bars)]


def _cell(name: str, kind: type, value: object) -> _Cell:
    text = show_value(name, value)
    if name not in ("text", "title") and text.startswith(WEB):
        return _Cell(without_scheme(text), link=text)
    return _Cell(text, kind in (int, float))


def _section(kind: str, records: Iterator[Record]) -> _Section:
    report, shown = REPORTS[kind], list(islice(records, _MOST_ROWS))
    fields = {name: report.fields[name] for name in report.shown.split()}
    heads = [_Cell(name.replace("_", " "), type_ in (int, float)) for name, type_ in fields.items()]
    rows = [[_cell(name, type_, record[name]) for name, type_ in fields.items()] for record in shown]
    return _Section(kind, report.about, len(shown) + sum(1 for _ in records), heads, rows)


def write_page(crawl: Crawl, reports: Mapping[str, Iterator[Record]], out: BinaryIO) -> None:
    import jinja2

    folder, status = files(__package__), crawl.status()
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"grouped": "{:,}".format, "plural": plural}
    counts = {name: f"{getattr(status, name):,}" for name in ("fetched", "failed", "skipped", "queued", "hosts")}
    page = environment.get_template("page.html").render(
        status=status,
        figures=counts | {"size": show_bytes(status.bytes), "time": show_seconds(status.elapsed)},
        sections=[_section(kind, records) for kind, records in reports.items()],
        charts=_charts(crawl),
        unread=unread(crawl, status),
        reported_at=time.strftime("%Y-%m-%d at %H:%M %Z"),
        version=__version__,
    )
    out.write(page.encode())
