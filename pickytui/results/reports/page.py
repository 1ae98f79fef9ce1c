"""The HTML report: one file that loads nothing, for a reader who has no pickytui. `page.html` is its template."""

import time
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from importlib.resources import files
from itertools import islice, pairwise
from operator import itemgetter
from typing import BinaryIO, NamedTuple

from pickytui.model.checks import CHECKS, SEVERITIES
from pickytui.model.urls import WEB, without_scheme
from pickytui.results.audit.stored import Group
from pickytui.results.export.records import Record
from pickytui.results.export.tables import show_value
from pickytui.results.reports.context import ReportContext
from pickytui.results.reports.kinds import REPORTS
from pickytui.results.reports.verdict import change_since, first_places, verdict_on
from pickytui.results.status.activity import outcome_words
from pickytui.results.status.coverage import gaps
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import plural
from pickytui.util.units import show_bytes, show_seconds
from pickytui.version import __version__

_MOST_ROWS = 500
_MOST_BARS = 8
_MOST_PAGES = 10_000
_PAGES_A_FIX = 25
_SPEEDS = {0.2: "under 200 ms", 0.5: "200 to 500 ms", 1: "500 ms to 1 s", 3: "1 to 3 s", float("inf"): "over 3 s"}


class _Chart(NamedTuple):
    title: str
    bars: list[tuple[str, int]]
    tone: str


class _Cell(NamedTuple):
    text: str
    is_number: bool = False
    link: str | None = None
    number: object = None  # What it sorts by.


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


def _speeds(crawl: Crawl) -> dict[str, int]:
    fetched = crawl.urls("state:fetched")
    within = [0, *(fetched.filtered(f"seconds:<{limit}").count() for limit in list(_SPEEDS)[:-1]), fetched.count()]
    return {label: more - fewer for label, (fewer, more) in zip(_SPEEDS.values(), pairwise(within), strict=True)}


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
        _chart("Response time", _speeds(crawl)),
        _chart("Largest hosts", {host.name: host.fetched for host in hosts} if hosts[1:] else {}),
    ]
    return [chart for chart in charts if any(count for _, count in chart.bars)]


def _cell(name: str, kind: type, value: object) -> _Cell:
    text = show_value(name, value)
    if name not in ("text", "title", "added", "removed") and text.startswith(WEB):
        return _Cell(without_scheme(text), link=text)
    return _Cell(text, True, number=value) if kind in (int, float) else _Cell(text)


def _section(
    kind: str, about: str, fields: Mapping[str, type], records: Iterator[Record], most: int | None
) -> _Section:
    shown = list(islice(records, most))
    heads = [_Cell(name.replace("_", " "), type_ in (int, float)) for name, type_ in fields.items()]
    rows = [[_cell(name, type_, record[name]) for name, type_ in fields.items()] for record in shown]
    return _Section(kind, about, len(shown) + sum(1 for _ in records), heads, rows)


def _report_section(kind: str, records: Iterator[Record]) -> _Section:
    report = REPORTS[kind]
    fields = {name: report.fields[name] for name in report.shown.split()}
    if kind != "broken":
        return _section(kind, report.about, fields, records, _MOST_ROWS)
    by_url: dict[str, Record] = {}  # So that a link in every footer pushes no other out.
    for record in records:
        by_url.setdefault(record["url"], record | {"pages": 0})["pages"] += 1
    about, widest = "Links that lead nowhere, each with a page that holds it", itemgetter("pages")
    return _section(kind, about, fields | {"pages": int}, iter(sorted(by_url.values(), key=widest, reverse=True)), None)


def _pages_section(asked: ReportContext) -> _Section:
    asked.prepare_filter()
    fields = {"url": str, "status": int, "title": str, "depth": int, "links_in": int, "bytes": int, "milliseconds": int}
    listing = asked.crawl.urls("state:fetched,failed").filtered(asked.where)
    values = (
        (row.url, row.status, row.title, row.depth, row.inlinks, row.size, row.seconds and round(1000 * row.seconds))
        for row in islice(listing, _MOST_PAGES)
    )
    records = (dict(zip(fields, row, strict=True)) for row in values)
    return _section("pages", "Every page that was asked for", fields, records, None)._replace(total=listing.count())


def write_page(
    asked: ReportContext, groups: Iterable[Group] | None, reports: Mapping[str, Iterator[Record]], out: BinaryIO
) -> None:
    """Without `groups` it has no fixes and no list of pages."""
    import jinja2

    crawl, folder = asked.crawl, files(__package__)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"grouped": "{:,}".format, "plural": plural, "cell": lambda text: _cell("url", str, text)}
    environment.filters["day"] = lambda moment: time.strftime("%Y-%m-%d", time.localtime(moment))
    status, script = crawl.status(), (folder / "page.js").read_text("utf-8")
    counts = {name: f"{getattr(status, name):,}" for name in ("fetched", "failed", "skipped", "queued", "hosts")}
    fixes = None if groups is None else [(fix, list(islice(found, _PAGES_A_FIX))) for fix, found in groups]
    sections = [_report_section(kind, records) for kind, records in reports.items()]
    by_check = Counter(fix.check for fix, _ in fixes or ())
    unread, only_fixes = [gap.what for gap in gaps(crawl, status)], [fix for fix, _ in fixes or ()]
    is_whole = not unread and (fixes is None or asked.audit.judged > 0)
    page = environment.get_template("page.html").generate(
        verdict=None if fixes is None else verdict_on(only_fixes, asked.audit.pages, is_whole=is_whole),
        first_fixes=[fixes[place] for place in first_places(only_fixes)] if fixes else [],
        change=asked.earlier and change_since(asked.earlier, crawl, asked.progress),
        production=(production := queries.production(crawl.db)),
        name=without_scheme(production.live).rstrip("/") if production else status.name,
        checks=CHECKS,
        status=status,
        seeds=crawl.seeds(_MOST_BARS),
        figures=counts | {"size": show_bytes(status.bytes), "time": show_seconds(status.elapsed)},
        fixes=fixes,
        severities={
            name: sum(n for check, n in by_check.items() if CHECKS[check].severity == name) for name in SEVERITIES
        },
        sections=sections if fixes is None else [_pages_section(asked), *sections],
        charts=[
            *(
                [_chart("Fixes by kind", {CHECKS[name].title: n for name, n in by_check.most_common()}, "bad")]
                if fixes
                else []
            ),
            *_charts(crawl),
        ],
        unread=unread,
        unchecked=[gap.what for gap in asked.unchecked],
        switched_off=asked.settings.skip_check if fixes is not None else (),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        reported_at=time.strftime("%Y-%m-%d at %H:%M %Z"),
        version=__version__,
    )
    out.writelines(map(str.encode, page))
