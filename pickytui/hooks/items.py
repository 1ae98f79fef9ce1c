"""What `visit` returns or yields, as JSON."""

import dataclasses
import json
import math
from collections import deque
from collections.abc import Iterator, Mapping, Set, ValuesView
from datetime import date, time
from enum import Enum
from types import SimpleNamespace
from typing import Any


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
    """Of a mapping, a dataclass, a named tuple, a namespace, or a model of attrs or pydantic."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {one.name: getattr(value, one.name) for one in dataclasses.fields(value) if one.name[0] != "_"}
    if hasattr(type(value), "__attrs_attrs__"):
        return {one.name: getattr(value, one.name) for one in value.__attrs_attrs__}
    if isinstance(value, SimpleNamespace):
        return vars(value)
    for method in ("_asdict", "model_dump"):
        if hasattr(type(value), method):
            return dict(getattr(value, method)())
    return value if isinstance(value, Mapping) else None


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, int | float | None):
        return None if isinstance(value, float) and not math.isfinite(value) else value
    if (fields := _fields_of(value)) is not None:
        return {_plain(str(name)): _plain(inner) for name, inner in fields.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_plain, value))
    return value.isoformat() if isinstance(value, date | time) else _plain(str(value))


def item_lines(given: object) -> str | None:
    """A hook may return what its last call happened to, such as a cursor. What is no data is no item."""
    is_lazy = isinstance(given, Iterator) and type(given).__module__ in ("builtins", "itertools")
    is_many = (is_lazy or isinstance(given, list | tuple | deque | Set | ValuesView)) and _fields_of(given) is None
    lines = []
    for value in given if is_many else [given]:  # type: ignore[attr-defined]
        if _fields_of(value) is not None:
            lines.append(json.dumps(_plain(value)))
        elif isinstance(value, str | int | float | list | tuple):
            lines.append(json.dumps({"value": _plain(value)}))
    return "\n".join(lines) or None
