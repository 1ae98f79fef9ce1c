"""The types of columns that only their values tell: those of items, and those taken from JSON."""

import pickle
import tempfile
from collections.abc import Container, Iterable, Iterator
from typing import IO, Any

_MOST_FIELDS = 1000
_PLAIN = {frozenset({kind}): kind for kind in (int, float, bool)} | {frozenset({int, float}): float}


def _read_back(file: IO[bytes], count: int) -> Iterator[dict[str, Any]]:
    with file:
        file.seek(0)
        yield from (pickle.load(file) for _ in range(count))


def with_types(
    records: Iterable[dict[str, Any]], names: Container[str] | None, notes: list[str]
) -> tuple[dict[str, type], Iterator[dict[str, Any]]]:
    """The types of these fields, or of all, and the records again. One of several kinds, or nested, counts as text."""
    kinds: dict[str, set[type]] = {}
    file, count = tempfile.TemporaryFile(), 0  # noqa: SIM115
    try:
        for record in records:
            pickle.dump(record, file)
            count += 1
            for name, value in record.items():
                if (names is None or name in names) and (name in kinds or len(kinds) < _MOST_FIELDS):
                    is_huge = isinstance(value, int) and abs(value) >= 1 << 53
                    kinds.setdefault(name, set()).update([] if value is None else [str if is_huge else type(value)])
    except BaseException:
        file.close()
        raise
    if len(kinds) == _MOST_FIELDS:
        notes.append(f"only the first {_MOST_FIELDS:,} fields became columns; JSONL keeps all")
    return {name: _PLAIN.get(frozenset(found), str) for name, found in kinds.items()}, _read_back(file, count)
