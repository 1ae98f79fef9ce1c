"""A check's result, for people and for CI systems."""

import json
import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from operator import itemgetter
from typing import Any, BinaryIO
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from pickytui.ci import moves
from pickytui.ci.verdict import Checked
from pickytui.model.checks import DESCRIBED
from pickytui.model.urls import WEB, split
from pickytui.results.audit.stored import FINDING_FIELDS, Finding, Fix
from pickytui.results.audit.text import EXAMPLES, place_of, write_groups
from pickytui.results.export.formats import TABLE_FORMATS, Format, Formats, write_records
from pickytui.util.text import plural, printable
from pickytui.version import __version__

FORMATS: Formats = {
    **TABLE_FORMATS,
    "junit": Format((".xml",)),
    "sarif": Format((".sarif", ".sarif.json")),
    "github": Format(()),
    "markdown": Format((".md",), aliases=("md",)),
}
_FIELDS = FINDING_FIELDS | {"file": str, "line": int}
_PLACES_IN_TEXT = 10
# GitHub throws away a SARIF run with more results, and a job's summary of over 1 MiB.
_MOST_RESULTS, _LARGEST_TABLE = 25_000, 900_000
_LONGEST_CODE, _MOST_REMARKS = 400, 50
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}


def _message(fix: Fix, finding: Finding) -> str:
    return printable(f"{finding.subject or finding.url}: {finding.detail}. {fix.advice}")


def _at_distinct_places(findings: list[Finding]) -> list[Finding]:
    firsts: dict[str, Finding] = {}
    for finding in findings:
        firsts.setdefault(place_of(finding), finding)
    return list(firsts.values())


def _junit(checked: Checked) -> Iterator[str]:
    """A test for each fix, and one that passes for each check that found nothing. Milder findings are skipped."""
    suite = ElementTree.Element("testsuite", name="pickytui check")

    def case(check: str, name: str, outcome: str | None = None, message: str = "", text: str = "") -> None:
        element = ElementTree.SubElement(suite, "testcase", classname=check, name=printable(name))
        if outcome:
            ElementTree.SubElement(element, outcome, message=printable(message)).text = text

    for why in checked.unseen:
        case("pickytui", "the site can be seen", "error", why)
    for fix, findings in checked.groups:
        places = "\n".join(printable(f"{place_of(one)}  {one.subject or ''} {one.detail}") for one in findings)
        outcome = "failure" if checked.fails(fix.severity) else "skipped"
        case(fix.check, fix.subject or fix.detail, outcome, f"{plural(fix.pages, 'page')}. {fix.advice}", places)
    found = {fix.check for fix in checked.fixes}
    for check in () if checked.unseen else checked.checks:
        if check not in found:
            case(check, "nothing found")
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counted.items()}
    (root := ElementTree.Element("testsuites", suite.attrib)).append(suite)
    ElementTree.indent(root)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield ElementTree.tostring(root, "unicode")


def _sarif_result(fix: Fix, finding: Finding) -> dict[str, Any]:
    uri, page = (quote(finding.file), "") if finding.file else (_as_path(finding.url), f"On {finding.url}: ")
    where = {"artifactLocation": {"uri": uri}} | ({"region": {"startLine": finding.line}} if finding.line else {})
    identity = f"{finding.check} {finding.file or finding.url} {finding.subject}"
    return {
        "ruleId": finding.check,
        "level": _LEVELS[finding.severity],
        # In SARIF a bracket may begin a link, and a brace a placeholder.
        "message": {"text": re.sub(r"([{}])", r"\1\1", re.sub(r"([\[\]\\])", r"\\\1", page + _message(fix, finding)))},
        "locations": [{"physicalLocation": where}],
        "partialFingerprints": {"finding/v1": sha256(identity.encode()).hexdigest()},
    }


def _as_path(url: str) -> str:
    """GitHub refuses a location with a scheme, so a page goes by the file that a static host would serve."""
    path = unquote(split(url)[1].partition("?")[0]) if url.startswith(WEB) else url
    return quote((path + "index.html" * path.endswith("/")).lstrip("/"), errors="replace")


def _within(groups: list[tuple[Fix, list[Finding]]], most: int) -> list[tuple[Fix, Finding]]:
    """Each fix's first finding, then each one's second, and so on, as far as there is room. They keep their order."""
    places = sorted((place, number) for number, (_, findings) in enumerate(groups) for place in range(len(findings)))
    return [(groups[number][0], groups[number][1][place]) for place, number in sorted(places[:most], key=itemgetter(1))]


def _sarif(checked: Checked) -> Iterator[str]:
    rules = [
        {
            "id": check.name,
            "shortDescription": {"text": check.when},
            "fullDescription": {"text": check.why},
            "help": {"text": check.advice},
            "defaultConfiguration": {"level": _LEVELS[check.severity]},
        }
        for check in map(DESCRIBED.__getitem__, checked.checks)
    ]
    notes = [("error", why) for why in checked.unseen] + [("note", remark) for remark in checked.remarks]
    shown = _within(checked.groups, _MOST_RESULTS)
    if left_out := len(checked.findings) - len(shown):
        notes.append(("warning", f"{plural(left_out, 'more finding')} left out, to stay at {_MOST_RESULTS:,} results"))
    run = {
        "tool": {"driver": {"name": "pickytui", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not checked.unseen,
                "toolExecutionNotifications": [{"level": level, "message": {"text": text}} for level, text in notes],
            }
        ],
        "results": [_sarif_result(fix, finding) for fix, finding in shown],
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    yield json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1)


def _github(checked: Checked) -> Iterator[str]:
    """An annotation for each fix, at its first place: GitHub shows only ten of a kind, which one footer would fill."""

    def command(kind: str, message: str, **properties: object) -> str:
        escaped = {
            name: re.sub("[%:,]", lambda m: quote(m[0]), str(value)) for name, value in properties.items() if value
        }
        words = printable(message).replace("%", "%25").replace("##[", "## [")
        return f"::{kind} {','.join(f'{name}={value}' for name, value in escaped.items())}::{words}"

    for why in checked.unseen:
        yield command("error", why, title="pickytui could not see the site")
    for fix, findings in checked.groups:
        first, *others = _at_distinct_places(findings)
        more = f" Also in {', '.join(map(place_of, others[:_PLACES_IN_TEXT]))}" if others else ""
        more += f" and {len(others) - _PLACES_IN_TEXT:,} more" if others[_PLACES_IN_TEXT:] else ""
        page = "" if first.file else f"On {first.url}: "
        yield command(
            fix.severity, page + _message(fix, first) + more, file=first.file, line=first.line, title=fix.check
        )


def _code(text: str) -> str:
    """As a code span, in which no link, mention or tag is live."""
    text = printable(text, _LONGEST_CODE).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`" if text.strip() else ""


def _markdown(checked: Checked) -> Iterator[str]:
    yield f"## pickytui check\n\n{str(checked)[0].upper()}{str(checked)[1:]}.\n"
    if checked.groups:
        yield "| Severity | Check | Subject | Pages | Where | What to do |\n|---|---|---|--:|---|---|"
    size = 0
    for number, (fix, findings) in enumerate(checked.groups):
        places = "<br>".join(_code(place_of(one)) for one in _at_distinct_places(findings)[:EXAMPLES])
        likely = f" It probably means {_code(fix.suggestion)}" if fix.suggestion else ""
        advice = f"{_code(fix.detail)}<br>{fix._replace(suggestion=None).advice}{likely}"
        row = f"| {fix.severity} | {fix.check} | {_code(fix.subject or '')} | {fix.pages:,} | {places} | {advice} |"
        if (size := size + len(row.encode()) + 1) > _LARGEST_TABLE:
            yield f"\nAnd {plural(len(checked.groups) - number, 'more cause')}, which the other formats list."
            break
        yield row
    yield ""
    yield from (f"- {_code(line)}" for line in (*checked.unseen, *checked.remarks)[:_MOST_REMARKS])


_FOR_CI: dict[str, Callable[[Checked], Iterator[str]]] = {
    "junit": _junit, "sarif": _sarif, "github": _github, "markdown": _markdown
}  # fmt: skip


def write_checked(checked: Checked, format_: str, out: BinaryIO) -> None:
    if format_ in _FOR_CI:
        out.writelines(f"{line}\n".encode() for line in _FOR_CI[format_](checked))
    elif checked.moves is not None and format_ == "table":
        rows = (row | {"ok": "ok" if row["ok"] else "FAILED"} for row in checked.moves)
        write_records(
            rows, {"ok": str} | {name: kind for name, kind in moves.FIELDS.items() if name != "ok"}, format_, out
        )
    elif checked.moves is not None:
        write_records(checked.moves, moves.FIELDS, format_, out)
    elif format_ == "table":
        write_groups(checked.groups, out, _PLACES_IN_TEXT)
    else:
        write_records((finding._asdict() for finding in checked.findings), _FIELDS, format_, out)
