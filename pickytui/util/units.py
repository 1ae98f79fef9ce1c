"""Counts, sizes and times: as people type them, and as they are shown."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime

_AMOUNT = re.compile(r"(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+) *([a-z]*)")
_GROUPED = re.compile(r"\d{1,3}(?:[,_ ]\d{3})+")
_LARGEST = 2**53
_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
    **dict.fromkeys(("w", "week", "weeks"), 604800.0),
    "ms": 0.001,
}
_BYTES = {"": 1.0, "b": 1.0} | {
    prefix + suffix: float(base**power)
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1024), ("ib", 1024), ("b", 1000))
}
_SPARKS = "▁▂▃▄▅▆▇█"


def _amount(value: object, units: dict[str, float], wanted: str) -> float:
    text = str(value).strip().lower()
    match = _AMOUNT.fullmatch(text)
    if not match or match[2] not in units:
        raise ValueError("must not be negative" if text.startswith("-") else f"must be {wanted}")
    amount = float(match[1]) * units[match[2]]
    if amount > _LARGEST:
        raise ValueError("is too large")
    return amount


def parse_seconds(value: object) -> float:
    return _amount(value, _SECONDS, "a time such as 2, 0.5, 500ms or 10m")


def parse_bytes(value: object) -> int:
    return int(_amount(value, _BYTES, "a size such as 50000, 500kB or 4MiB"))


def parse_count(value: object) -> int:
    text = str(value).strip()
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    amount = _amount(text, {"": 1.0}, "a whole number")
    if not amount.is_integer():
        raise ValueError("must be a whole number")
    return int(amount)


def show_seconds(seconds: float) -> str:
    if seconds < 0.0005:
        return "0s"
    if seconds < 0.1:
        return f"{seconds * 1000:.0f}ms"
    if seconds < 10:
        return f"{round(seconds, 2 if seconds < 1 else 1):g}s"
    for limit, size, unit in ((120, 1, "s"), (7200, 60, "m"), (172800, 3600, "h")):
        if seconds < limit:
            return f"{seconds / size:.0f}{unit}"
    return f"{seconds / 86400:.0f}d"


def show_countdown(seconds: float) -> str:
    return f"{max(seconds, 0):.1f}s" if seconds < 9.95 else show_seconds(seconds)


def show_bytes(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{round(size, 1 if size < 100 else 0):g} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"


def show_clock(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%H:%M:%S")


def iso_time(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def progress_bar(done: int, total: int, width: int = 20) -> str:
    filled = min(width * done // total, width) if total else 0
    return "█" * filled + "░" * (width - filled)


def sparkline(values: list[float]) -> str:
    top = max(values, default=0) or 1
    return "".join(_SPARKS[math.ceil(value / top * (len(_SPARKS) - 1))] for value in values)


def parse_date(text: str) -> float | None:
    """As sitemaps and feeds write one. Without a zone it is UTC."""
    from email.utils import parsedate_to_datetime

    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text.strip())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
