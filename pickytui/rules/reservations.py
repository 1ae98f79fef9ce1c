"""The uses of a page that its site reserves. Where two sources disagree, the reservation holds."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pickytui.rules.directives import SEARCH_ENGINE, robots_directives
from pickytui.rules.robots import path_matches
from pickytui.util.text import printable

PURPOSES = ("ai-train", "ai-input", "search")
#: Each reserved purpose, with the line that says so.
Reserved = dict[str, str]
#: The rules of a tdmrep.json: each a pattern for paths, with "1" if it reserves them.
TdmRules = Sequence[tuple[str, str]]

_AI = ("ai-train", "ai-input")
_EVERYTHING = ("bots", "all", "tdm")
# The labels for each purpose, from Content-Signal and from the drafts of Content-Usage. The narrowest come first.
_LABELS = {
    "ai-train": (("ai-train", "train-ai", "train-genai", "genai"), ("ai",), _EVERYTHING),
    "ai-input": (("ai-input", "ai-use", "ai-output", "inference"), ("ai",), _EVERYTHING),
    "search": (("search",), _EVERYTHING),
}
_PREFERENCE = re.compile(r"(?<![\w-])([a-z-]+)\s*=\s*[\"']?(y|yes|n|no)\b")
_STATEMENTS = ("content-signal", "content-signals", "content-usage")
_MOST_METAS = 20
TDMREP_PATH = "/.well-known/tdmrep.json"


def recorded_metas(metas: Iterable[tuple[str, str]], token: str) -> str:
    """The meta tags that bear on this or on search engines, written as headers are."""
    names = ("robots", SEARCH_ENGINE, "tdm-reservation", *_STATEMENTS, *token.split())
    return "\n".join([f"{name}: {printable(text, 300)}" for name, text in metas if name in names][:_MOST_METAS])


def _refuses(statement: str, purpose: str) -> bool | None:
    """None if it says nothing of the purpose."""
    said = _PREFERENCE.findall(statement.lower())
    for labels in _LABELS[purpose]:
        if answers := [answer for label, answer in said if label in labels]:
            return any(answer.startswith("n") for answer in answers)
    return None


def _in_robots(url: str, lines: Sequence[tuple[int, str]]) -> Iterator[tuple[str, str]]:
    """For each purpose, the line with the longest matching path decides."""
    matching = []
    for number, line in lines:
        value = line.partition(":")[2].strip()
        path, _, statement = value.partition(" ") if value.startswith(("/", "*")) else ("", "", value)
        if not path or path_matches(path, url):
            matching.append((len(path), statement, f'robots.txt line {number}: "{line}"'))
    for purpose in PURPOSES:
        said = [
            (size, refuses, quote) for size, text, quote in matching if (refuses := _refuses(text, purpose)) is not None
        ]
        if said and max(said)[1]:
            yield purpose, max(said)[2]


def _fields(lines: str, where: str) -> list[tuple[str, str, str]]:
    """Each name and value, with a quote of them."""
    parts = ((line, *line.partition(":")[::2]) for line in lines.split("\n"))
    return [(name.strip().lower(), value.strip(), f'{where} "{line}"') for line, name, value in parts]


def tdmrep_rules(text: str) -> TdmRules:
    try:
        rules = json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return []
    return [
        (rule["location"], str(int(rule["tdm-reservation"])))
        for rule in (rules if isinstance(rules, list) else [rules])
        if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        if rule.get("tdm-reservation") in (0, 1, "0", "1")
    ]


def _in_tdmrep(url: str, rules: TdmRules) -> list[tuple[str, str, str]]:
    """The first rule that matches, as if it were a header."""
    matching = ((place, value) for place, value in rules if path_matches(place, url))
    return [
        ("tdm-reservation", value, f'tdmrep.json, for "{printable(place, 200)}"')
        for place, value in islice(matching, 1)
    ]


def _in_page(fields: list[tuple[str, str, str]], token: str) -> Iterator[tuple[str, str]]:
    for name, value, quote in fields:
        if name in _STATEMENTS:
            yield from ((purpose, quote) for purpose in PURPOSES if _refuses(value, purpose))
        elif name in ("x-robots-tag", "robots", *token.split()):
            said = robots_directives([value] if name == "x-robots-tag" else [], [(name, value)], token)
            yield from ((purpose, quote) for purpose in _AI if "noai" in said)
            if said & {"noindex", "none"}:
                yield "search", quote
    mining = [(value, quote) for name, value, quote in fields if name == "tdm-reservation" and value in ("0", "1")]
    if mining and mining[-1][0] == "1":  # The meta tag wins over the header, and that over the file.
        yield from ((purpose, mining[-1][1]) for purpose in _AI)


def reserved_uses(
    url: str, robots_lines: Sequence[tuple[int, str]], headers: str, metas: str, token: str, tdmrep: TdmRules = ()
) -> Reserved:
    fields = [*_in_tdmrep(url, tdmrep), *_fields(headers, "the header"), *_fields(metas, "the meta tag")]
    return dict(sorted([*_in_robots(url, robots_lines), *_in_page(fields, token)]))
