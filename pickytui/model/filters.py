"""The filter language of `/` in the dashboard and `--where` on the command line."""

import re
from typing import NamedTuple

from pickytui.errors import UsageError
from pickytui.model.values import State
from pickytui.util.text import did_you_mean, printable

FIELDS = ("host", "status", "reason", "state", "type", "depth", "lang", "url", "title")
_LONGEST = 1000
_TERM = re.compile(r'(!?)(?:([A-Za-z]+):(?!//|\d+/))?(?:"([^"]*)"?|(\S*))')
_RANGE = re.compile(r"(<=?|>=?)?(\d{1,9})(?:-(\d{1,9}))?")
_LARGEST = 10**9


class Term(NamedTuple):
    """A test of one field; "text" is any visible text. It passes when one of the values fits."""

    field: str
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


def parse_filter(text: str) -> tuple[Term, ...]:
    """Read terms such as `host:docs status:4xx !/old/`. All must hold."""
    if len(text) > _LONGEST:
        raise UsageError(f"a filter may be {_LONGEST:,} characters long at most")
    terms = []
    for bang, name, quoted, bare in _TERM.findall(printable(text)):
        field, value = name.lower() or "text", (quoted or bare).lower()
        if field not in (*FIELDS, "text"):
            hint = did_you_mean(field, list(FIELDS)) or f"; use {', '.join(FIELDS)}, or put the text in quotes"
            raise UsageError(f'unknown filter "{name}:"{hint}')
        values = (quoted or bare,) if quoted or field in ("text", "url", "title") else tuple(value.split(","))
        if not (values := tuple(filter(None, values))):
            if name:
                raise UsageError(f"{field}: needs a value right after the colon")
            continue
        for value in values:
            if field in ("status", "depth"):
                number_range(field, value)
            elif field == "state" and value not in list(State):
                raise UsageError(f'state: takes {", ".join(State)}, not "{value}"')
        terms.append(Term(field, values, bool(bang)))
    return tuple(terms)
