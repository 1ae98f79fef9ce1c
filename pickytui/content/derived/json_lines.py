"""JSON as lines that are the same wherever the value is, however it was written."""

import json
from collections.abc import Iterator
from decimal import Context, Decimal, DecimalException

from pickytui.util.text import well_formed

_EXACT = Context(prec=1000)


def _lines(value: object, path: str) -> Iterator[str]:
    """An item has no number in its path, so that one more item changes no other's lines."""
    if isinstance(value, dict) and value:
        for name in sorted(value):
            shown = name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
            yield from _lines(value[name], f"{path}.{shown}")
    elif isinstance(value, list) and value:
        for item in value:
            if isinstance(item, dict | list) and item:
                yield f"{path}[]"
            yield from _lines(item, f"{path}[]")
    elif isinstance(value, Decimal):
        number = value.normalize(_EXACT) or Decimal(0)
        yield f"{path}: {number:f}" if abs(number.adjusted()) < 30 else f"{path}: {number}"
    else:
        yield f"{path}: {json.dumps(value, ensure_ascii=False)}"


def json_lines(text: str) -> list[str] | None:
    """A line for each plain value, such as `stock.rope: 4`. None if the text is no JSON."""
    try:
        value = json.loads(text.removeprefix("\ufeff"), parse_float=Decimal, parse_int=Decimal)
        return [well_formed(line.lstrip(".: ")) for line in _lines(value, "")]
    except (ValueError, RecursionError, DecimalException):
        return None
