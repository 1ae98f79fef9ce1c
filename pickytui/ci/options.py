"""What a check is asked for besides the crawl's settings. Flags and Python both give these by name."""

import os
from dataclasses import dataclass
from typing import Any

from pickytui.config.settings import PATTERN, SWITCH, ValueType, choice, setting, specs_of
from pickytui.model.checks import SEVERITIES

IGNORE_FILE = ".pickytuiignore"
_FILE = ValueType("FILE", os.fspath)
_SEVERITY = choice(*SEVERITIES, "never", none="never", **{f"{name}s": name for name in SEVERITIES})


def _option(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("check", default, value_type, about)


@dataclass(frozen=True)
class CheckOptions:
    audit: bool = _option(False, SWITCH, "run every check of the audit, not only those of links")
    fail_on: str = _option("error", _SEVERITY, "exit with 1 on a finding that is at least this bad")
    markdown: bool | None = _option(None, SWITCH, "check a folder's Markdown, and not its HTML [by what it holds]")
    source: str | None = _option(
        None, ValueType("DIR", os.fspath), "point at the lines in DIR that the site is built from"
    )
    cache: str | None = _option(None, _FILE, "remember good outside links in FILE for a day")
    ignore: tuple[str, ...] = _option((), PATTERN, "leave out findings whose subject matches")
    ignore_file: str | None = _option(None, _FILE, f"more such patterns, one a line [{IGNORE_FILE}]")
    baseline: str | None = _option(None, _FILE, "leave out the findings that FILE records")
    write_baseline: str | None = _option(None, _FILE, "record today's findings in FILE, and pass")
    moves: str | None = _option(None, _FILE, "test a list of old URLs, with or without the new ones")


CHECK_OPTIONS = specs_of(CheckOptions)
