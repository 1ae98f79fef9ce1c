"""The HTML report: one file that loads nothing and runs no script."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from importlib.resources import files
from itertools import islice
from typing import BinaryIO

from pickytui.model.urls import WEB, without_scheme
from pickytui.results.formats.tables import show_value
from pickytui.results.records import Record
from pickytui.results.reports.kinds import REPORTS
from pickytui.results.summary import outcome_words
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import plural
from pickytui.util.units import show_bytes, show_seconds
from pickytui.version import __version__

_MOST_ROWS = 500
_MOST_BARS = 8


def _chart(title: str, counts: Mapping[str, int], tone: str = "") -> str:
    shown = list(counts.items())
    if len(shown) > _MOST_BARS:
        shown[_MOST_BARS - 1 :] = [("others", sum(count for _, count in shown[_MOST_BARS - 1 :]))]
    top, bars = max((count for _, count in shown), default=0), []
    for label, count in shown if top else ():
        bar = f'<svg aria-hidden="true"><rect width="{max(100 * count / top, 0.8):.1f}%" height="100%" rx="3"/></svg>'
        bars.append(
            f'<tr class="{tone}"><th scope="row">{escape(label)}</th><td>{bar}</td><td class="n">{count:,}</td></tr>'
        )
    return f"<figure><figcaption>{title}</figcaption><table>{''.join(bars)}</table></figure>" if bars else ""


def _charts(crawl: Crawl) -> str:
    outcomes: dict[str, Counter[str]] = {state: Counter() for state in ("fetched", "failed", "skipped")}
    for state, reason, status, count in queries.outcomes(crawl.db):
        outcomes[state][outcome_words(reason, status)] += count
    hosts = queries.hosts(crawl.db).sorted_by("fetched", descending=True).first(_MOST_BARS)
    return "".join(
        [
            _chart("Fetched", outcomes["fetched"], "good"),
            _chart("Failed", outcomes["failed"], "bad"),
            _chart("Skipped", outcomes["skipped"], "dim"),
            _chart("Pages by depth", {str(depth): pages for depth, pages in queries.depths(crawl.db)}),
            _chart(
                "Pages by language",
                {code or "unknown": pages for code, pages, _ in queries.languages(crawl.db, crawl.urls())},
            ),
            _chart("Largest hosts", {host.name: host.fetched for host in hosts}),
        ]
    )


def _cell(name: str, kind: type, value: object) -> str:
    text = show_value(name, value)
    if name not in ("text", "title") and text.startswith(WEB):
        return f'<td class="url"><a href="{escape(text)}" rel="noreferrer">{escape(without_scheme(text))}</a></td>'
    return f'<td class="{"n" if kind in (int, float) else ""}">{escape(text)}</td>'


def _section(kind: str, rows: Iterator[Record]) -> tuple[int, str]:
    report, shown = REPORTS[kind], list(islice(rows, _MOST_ROWS))
    count, fields = len(shown) + sum(1 for _ in rows), {name: report.fields[name] for name in report.shown.split()}
    heads = "".join(
        f'<th class="{"n" if type_ in (int, float) else ""}">{name.replace("_", " ")}</th>'
        for name, type_ in fields.items()
    )
    lines = "".join(
        f"<tr>{''.join(_cell(name, type_, row[name]) for name, type_ in fields.items())}</tr>\n" for row in shown
    )
    table = f'<div class="rows" tabindex="0"><table><thead><tr>{heads}</tr></thead><tbody>{lines}</tbody></table></div>'
    more = f" The first {_MOST_ROWS} are shown; <code>pickytui report {kind}</code> gives all." * (count > len(shown))
    words = f"{report.about}: {plural(count, 'row') if count else 'none'}.{more}"
    return count, f'<section id="{kind}"><h2>{kind.capitalize()}</h2><p>{words}</p>{table if count else ""}</section>\n'


def _figures(pairs: Iterable[tuple[str, str]]) -> str:
    return "".join(f"<div><dt>{label}</dt><dd>{value}</dd></div>" for label, value in pairs)


def write_page(crawl: Crawl, reports: Mapping[str, Iterator[Record]], out: BinaryIO) -> None:
    status, sections = crawl.status(), {kind: _section(kind, rows) for kind, rows in reports.items()}
    counts = [(name, f"{getattr(status, name):,}") for name in ("fetched", "failed", "skipped", "queued", "hosts")]
    figures = _figures([*counts, ("size", show_bytes(status.bytes)), ("time", show_seconds(status.elapsed))])
    links = "".join(
        f'<a href="#{kind}">{kind.capitalize()} <b>{count:,}</b></a>' for kind, (count, _) in sections.items()
    )
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Crawl of {escape(status.name)}</title>
<style>{(files(__package__) / "page.css").read_text("utf-8")}</style></head>
<body><h1>Crawl of {escape(status.name)}</h1>
<p>{status.state.capitalize()}. Reported on {time.strftime("%Y-%m-%d at %H:%M %Z")} by pickytui {__version__}.</p>
<dl>{figures}</dl><nav>{links}</nav><div class="charts">{_charts(crawl)}</div>
{"".join(html for _, html in sections.values())}</body></html>
"""
    out.write(page.encode())
