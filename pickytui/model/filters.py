"""The filter language of `/` in the dashboard and `--where` on the command line."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from pickytui.errors import UsageError
from pickytui.model.changes import KINDS
from pickytui.model.checks import SEVERITIES, check_name
from pickytui.model.values import State
from pickytui.util.text import did_you_mean, printable
from pickytui.util.units import parse_bytes, parse_seconds

FIELDS = (
    *("host", "status", "reason", "state", "type", "depth", "lang", "url", "title"),
    *("source", "seconds", "size", "noindex", "check", "severity", "change", "since", "visit"),
)
OF_FINDINGS = ("check", "severity")
YES, NO = ("yes", "true", "on", "1"), ("no", "false", "off", "0")
_WHOLE_VALUE = ("text", "url", "title", "source")  # A comma there is part of the text.
_LONGEST = 1000
_TERM = r'(!?)(?:({own}[A-Za-z]+):(?!//|\d+/)|({own}url|title)~)?(?:"([^"]*)"?|(\S*))'
_RANGE = re.compile(r"(<=?|>=?)?(\d{1,9})(?:-(\d{1,9}))?")
_LARGEST = 10**9


class Term(NamedTuple):
    """A test of one field; "text" is any visible text. It passes when one of the values fits."""

    field: str  # It ends with "~" for a regular expression.
    values: tuple[str, ...]
    negated: bool = False


def number_range(field: str, value: str) -> tuple[int, int]:
    """The numbers that `404`, `4xx`, `400-499` or `>2` stand for."""
    if field == "status" and re.fullmatch(r"\d(?:xx|\dx)", value):
        return int(value.replace("x", "0")), int(value.replace("x", "9"))
    match = _RANGE.fullmatch(value)
    if not match or (match[1] and match[3]):
        example = "404, 4xx or 400-499" if field == "status" else "2, 1-3 or >2"
        raise UsageError(f'{field}: takes {example}, not "{value}"')
    low = int(match[2])
    bounds = {"<": (0, low - 1), "<=": (0, low), ">": (low + 1, _LARGEST), ">=": (low, _LARGEST)}
    return bounds.get(match[1], (low, int(match[3] or low)))


def amount_range(field: str, value: str) -> tuple[float, float]:
    """The amounts that `size:>1mb` or `seconds:0.5-2` stand for."""
    parse: Callable[[str], float] = parse_bytes if field == "size" else parse_seconds
    sign, low, high = re.fullmatch(r"([<>]=?)?([^-]*)(?:-(.*))?", value, re.S).groups()  # type: ignore[union-attr]
    try:
        amount, step = parse(low), 1 if field == "size" else 1e-9
        bounds = {"<": (0, amount - step), "<=": (0, amount), ">": (amount + step, 2**62), ">=": (amount, 2**62)}
        return bounds.get(sign or "") or (amount, parse(high or low))
    except ValueError:
        example = ">1MB or 10kB-50kB" if field == "size" else ">2, <500ms or 1-3"
        raise UsageError(f'{field}: takes {example}, not "{value}"') from None


def moment_of(value: str, now: float) -> float:
    """A time ago such as 7d, or a date with or without a time. Without a zone it is local."""
    with suppress(ValueError, OverflowError, OSError):
        return (
            datetime.fromisoformat(value.strip().upper()).timestamp()
            if re.match(r"\s*\d{4}-", value)
            else now - parse_seconds(value)
        )
    raise UsageError(f'since takes a time ago such as 7d, or a date such as 2026-03-01, not "{printable(value, 80)}"')


def with_since(where: str, since: object) -> str:
    """--since is a term of the filter."""
    return where if since in (None, "") else f'{where} since:"{printable(str(since)).replace(chr(34), "")}"'.strip()


def _checked(field: str, value: str) -> str:
    if field in ("status", "depth"):
        number_range(field, value)
    elif field in ("size", "seconds"):
        amount_range(field, value)
    elif field == "state" and value not in list(State):
        raise UsageError(f'state: takes {", ".join(State)}, not "{value}"')
    elif field == "visit" and value not in ("queued", "failed"):
        raise UsageError(f'visit: takes queued or failed, not "{value}"')
    elif field == "change" and value not in KINDS:
        raise UsageError(f'change: takes {", ".join(KINDS)}, not "{value}"')
    elif field == "since":
        moment_of(value, 0)
    elif field == "severity" and value not in SEVERITIES:
        raise UsageError(f'severity: takes {", ".join(SEVERITIES)}, not "{value}"')
    elif field == "noindex" and value not in (*YES, *NO):
        raise UsageError(f'noindex: takes yes or no, not "{value}"')
    try:
        return check_name(value) if field == "check" else re.compile(value).pattern if field[-1] == "~" else value
    except (ValueError, re.error, OverflowError, RecursionError) as error:
        complaint = error if field == "check" else f"must be a regular expression ({error})"
        raise UsageError(f'{field}{":" * (field == "check")} {complaint}, not "{value}"') from None


def parse_filter(text: str, own: Collection[str] = ()) -> tuple[Term, ...]:
    """Read terms such as `host:docs status:4xx !/old/`. All must hold. `own` are the user's columns, in lower case."""
    if len(text) > _LONGEST:
        raise UsageError(f"a filter may be {_LONGEST:,} characters long at most")
    terms, pattern = [], _TERM.format(own="".join(f"{re.escape(name)}|" for name in own))
    for bang, name, by_regex, quoted, bare in re.findall(pattern, printable(text), re.I):
        field, value = f"{by_regex.lower()}~" if by_regex else name.lower() or "text", quoted or bare
        if not by_regex and field not in (*FIELDS, *own, "text"):
            known = [*FIELDS, *own]
            hint = did_you_mean(field, known) or f"; use {', '.join(known)}, or put the text in quotes"
            raise UsageError(f'unknown filter "{name}:"{hint}')
        is_whole = quoted or by_regex or field in (*_WHOLE_VALUE, *own)
        if values := tuple(filter(None, [value] if is_whole else value.lower().split(","))):
            terms.append(
                Term(field, tuple(one if field in own else _checked(field, one) for one in values), bool(bang))
            )
        elif name or by_regex:
            raise UsageError(
                f"{name}: needs a value right after the colon" if name else f"{field} needs a pattern after it"
            )
    return tuple(terms)
