"""What there is to read about one URL: its text, its source, its findings and its history."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from pickytui.content.derived.readable import readable, source_lines
from pickytui.content.document import Question, Source
from pickytui.model.checks import CHECKS
from pickytui.model.media import HTML_TYPES, is_text_type
from pickytui.model.readable import Look, Paragraph, Run
from pickytui.results.audit.stored import Audit
from pickytui.results.diff import diff_lines
from pickytui.results.parser_client import ParserClient
from pickytui.results.why import attempt_words
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import history_of
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable, printable_block
from pickytui.util.units import iso_time

_LARGEST_FORMATTED = 1 << 20
_PART = re.compile(r".{1,4000}(?: |$)|.{1,4000}")
_SEVERITIES: dict[str, Look] = {"error": "bad", "warning": "warn", "notice": "strong"}
_PIECES: dict[str, tuple[str, Look]] = {
    "removed": ("[-{}-] ", "bad"),
    "added": ("{{+{}+}} ", "good"),
    "note": ("{} ", "strong"),
    "same": ("{} ", ""),
}


def _said(text: str, look: Look = "", lead: str = "") -> Paragraph:
    return Paragraph((Run(printable(text), look),), lead)


def _plain(lines: Iterable[str]) -> list[Paragraph]:
    """A very long line is cut up, since the reader keeps its place by paragraph."""
    return [Paragraph((Run(part),)) for line in lines for part in _PART.findall(line) or [""]]


def _ask(crawl: Crawl, parsers: ParserClient, row: UrlRow, function: Callable[..., object]) -> list[Any] | None:
    stored = queries.stored_body(crawl.db, row)
    question = Question(function, Source(row.url, row.content_type or "", stored.charset))
    ((_, answer),) = parsers.answers([(None, (question, stored.packed) if stored.packed else None)])
    return answer if isinstance(answer, list) else None


def page_text(crawl: Crawl, parsers: ParserClient, row: UrlRow) -> list[Paragraph]:
    """A page that is very large, or has no stored body, is given as its plain text."""
    can_be_formatted = row.content_type in HTML_TYPES and (row.size or 0) <= _LARGEST_FORMATTED
    if can_be_formatted and (formatted := _ask(crawl, parsers, row, readable)):
        return formatted
    plain = _plain(printable_block(crawl.text(row)).expandtabs(4).splitlines())
    if plain and row.content_type in HTML_TYPES:
        why = "its HTML is not stored" if can_be_formatted else "it is so large"
        return [_said(f"This page is shown as plain text, since {why}.", "dim"), Paragraph(), *plain]
    return plain


def page_source(crawl: Crawl, parsers: ParserClient, row: UrlRow) -> list[Paragraph]:
    lines = _ask(crawl, parsers, row, source_lines) if is_text_type(row.content_type or "") else None
    return _plain(lines or [])


def page_findings(crawl: Crawl, row: UrlRow) -> list[Paragraph]:
    paragraphs, last_check = list[Paragraph](), None
    with Audit(crawl) as audit:
        for finding in audit.findings_on(row):
            if (check := CHECKS[finding.check]) is not last_check:
                title = _said(f"{check.severity}: {check.name}", _SEVERITIES[check.severity])
                paragraphs += [Paragraph(), title, _said(f"{check.why} {check.advice}", "dim")]
                last_check = check
            paragraphs.append(_said(": ".join(filter(None, (finding.subject, finding.detail))), lead="• "))
    return paragraphs[1:]


def page_history(crawl: Crawl, row: UrlRow) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for change in reversed(list(history_of(crawl.db, [row.id]))):
        fields = f": {', '.join(change.fields)}" if change.fields else ""
        paragraphs.append(_said(f"{iso_time(change.at)}  {change.change}{fields}", "heading"))
        for pieces in diff_lines(crawl, change):
            runs = (Run(_PIECES[kind][0].format(printable(words)), _PIECES[kind][1]) for kind, words in pieces)
            paragraphs.append(Paragraph(tuple(runs), "  "))
        paragraphs.append(Paragraph())
    if attempts := queries.attempts(crawl.db, row.id):
        paragraphs += [_said("Requests", "heading"), *(_said(attempt_words(one), lead="  ") for one in attempts[::-1])]
    return paragraphs
