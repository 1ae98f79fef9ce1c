"""Lists of seeds, as people save them. They are read as streams, however long."""

import csv
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

from pickytui.config.seed_archives import copy_as_text
from pickytui.errors import UsageError, os_words
from pickytui.model.urls import SeedUrl, addresses_in, parse_seed
from pickytui.util.text import saved_encoding

_LONGEST_LINE = 100_000
_SAMPLED = 50
_MOST_NAMED = 5
_URL_HEADING = re.compile(
    r"\W*(?:seed|start|page|web|site)?[ _]?(?:url|uri|link|address|website|site|domain|host|loc)s?\W*", re.I
)
LOOKS_LIKE_URL = re.compile(
    r"(https?://\S)|(?:localhost|\[|(?:[^\s.@/]+\.)+[^\W\d_]{2,}|\d+(?:\.\d+){3})(?:[:/?]|$)", re.I
)
_ONLY_URLS = re.compile(r"\s*(?:https?://)?[^\s/,;|]+/[^\s\"]*(?: +https?://\S+)*\s*", re.I)
_WEB_PAGE = re.compile(r"\W*?<(?:!doctype\s+html|html|head|body|meta|title|\?xml|!--)", re.I)
_ONE_URL = re.compile(r"https?://[^\s,;]+")
_COMMENT = re.compile(r"\s#.*")
_OPEN_CELL = re.compile(r'[,;\t|]"[^"]*$')


def cells_of(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    return [line]


def _layout(lines: list[str]) -> tuple[str, int] | None:
    """For a table, its delimiter and the column of its URLs. URLs may hold commas too, so most lines must agree."""
    lines = [_COMMENT.sub("", line) for line in lines]
    for delimiter in "\t;,|":
        rows = [row for line in lines if len(row := cells_of(line, delimiter)) > 1]
        scores = [0] * max(map(len, rows), default=0)
        for number, cell in (pair for row in rows for pair in enumerate(row)):
            if match := LOOKS_LIKE_URL.match(cell):
                scores[number] += 2 if match[1] else 1  # With a scheme it is the surer.
        for row in rows[:5]:
            if headed := [number for number, cell in enumerate(row) if _URL_HEADING.fullmatch(cell)]:
                return delimiter, max(headed, key=lambda number: ("url" in row[number].lower(), scores[number]))
        bare = [line for line in lines if not _ONLY_URLS.fullmatch(line)]
        if len(rows) > len(lines) / 2 and len(bare) > len(lines) / 2:
            return delimiter, scores.index(max(scores))
    return None


def _json_entry(line: str) -> str | None:
    """The URL in a line of JSONL: a string, or an object's field that is named like one."""
    with suppress(ValueError, RecursionError):
        value = json.loads(line)
        if isinstance(value, dict):
            named = sorted(filter(_URL_HEADING.fullmatch, value), key=lambda key: "url" not in key.lower())
            value = value[named[0]] if named else None
        return value if isinstance(value, str) else None
    return None


def _whole_rows(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A quoted cell may run over a few lines."""
    for number, line in lines:
        for _ in range(20):
            if not (line.count('"') % 2 and _OPEN_CELL.search(line)):
                break
            line += " " + next(lines, (0, '"'))[1]
        yield number, line


class SavedLines:
    """The numbered lines of a list of URLs, without blanks and comments. It is a file, or "-" for standard input."""

    def __init__(self, name: str) -> None:
        self.name = "standard input" if name == "-" else name
        self._data: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        try:  # A copy, since a pipe can be read only once.
            source = sys.stdin.fileno() if name == "-" else Path(name).expanduser()
            with open(source, "rb", closefd=name != "-") as file:
                copy_as_text(file, self._data, self.name)
            self._data.seek(0)
            head = self._data.read(1 << 16)
        except OSError as error:
            raise UsageError(f"cannot read {self.name}: {os_words(error)}") from None
        self._encoding = saved_encoding(head)
        if "\0" in head.decode(self._encoding, "replace"):
            raise UsageError(f"{self.name} is not a crawl, a configuration or a list of URLs")
        if _WEB_PAGE.match(head.decode(self._encoding, "replace")):
            raise UsageError(f"{self.name} is a web page, not a list of URLs; serve it, and give its address")

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return _whole_rows(self._lines())

    def _lines(self) -> Iterator[tuple[int, str]]:
        self._data.flush()
        with open(self._data.fileno(), encoding=self._encoding, errors="replace", closefd=False) as text:
            text.seek(0)
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
                if len(line) == _LONGEST_LINE:
                    raise UsageError(f"{self.name}, line {number}: longer than {_LONGEST_LINE:,} characters")
                if not (line := line.strip("\n\ufeff")).lstrip().startswith(("#", "```")) and line.strip():
                    yield number, line


class SeedList:
    """Lines that hold no URL are passed over, and counted."""

    def __init__(self, name: str) -> None:
        self._lines = SavedLines(name)
        self.name, self.bad_lines, self.problems = self._lines.name, 0, list[str]()
        if (first := next(iter(self), None)) is None:
            raise UsageError(self.problems[0] if self.problems else f"{self.name} lists no URL")
        self.first = first

    def __iter__(self) -> Iterator[SeedUrl]:
        lines, self.bad_lines, self.problems = iter(self._lines), 0, []
        sample = list(islice(lines, _SAMPLED))
        entries_of_json = [_json_entry(line) for _, line in sample]
        has_objects = any(
            entry and line.lstrip().startswith("{") for entry, (_, line) in zip(entries_of_json, sample, strict=True)
        )
        is_json = has_objects or all(entries_of_json)
        layout = None if is_json else _layout([line for _, line in sample])
        for number, line in chain(sample, lines):
            if not (is_json or layout) and _ONE_URL.fullmatch(line):
                entries = [line]
            elif is_json:
                if (found := _json_entry(line)) is None and not LOOKS_LIKE_URL.match(line):
                    self._pass_over(number, "it has no URL")
                    continue
                entries = [found or line]
            elif layout:
                entries = cells_of(line, layout[0])[layout[1] : layout[1] + 1]
            else:
                entry = _COMMENT.sub("", line).strip().rstrip(",;")
                entry = re.sub(r"[,;] ?(?=https?://)", " ", entry)
                entries = addresses_in(entry) if " " in entry or "\t" in entry else [entry]
                entries = entries if all(map(LOOKS_LIKE_URL.match, entries)) else [entry]
            for entry in entries or [line]:
                if entry and not _URL_HEADING.fullmatch(entry):
                    try:
                        yield parse_seed(entry)
                    except UsageError as error:
                        self._pass_over(number, str(error))

    def _pass_over(self, number: int, problem: str) -> None:
        self.bad_lines += 1
        if len(self.problems) < _MOST_NAMED:
            self.problems.append(f"{self.name}, line {number}: {problem}")
