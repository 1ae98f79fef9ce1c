"""How a page differs from its version before, and changes grouped by their cause."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pickytui.util.units import iso_time

KINDS = ("new", "changed", "gone")
ERROR = "error"  # A new error of the audit, or an incident. It is a change of the site, and not of one page.
INCIDENT = "incident"  # The field of such a change, and the kind of its lines in the log.
#: The fields whose values are the addresses lost and those gained, each with the word for one.
LISTED = {"links": "link", "pictures": "picture"}
MOST_EDITS = 50  # That are kept of each field.
_URLS_A_GROUP = 100
_LONGEST_TEXT = 4000


class Edit(NamedTuple):
    """One block of text, or one value, as it was and as it is."""

    removed: str
    added: str
    key: int  # Equal on all pages where the same words gave way to the same words.
    selector: str = ""  # What would leave this block out, if it has a name.


class Version(NamedTuple):
    """The content of a page, as it is compared. The last three are packed."""

    url: str
    content_type: str
    charset: str | None
    digest: int | None
    values: dict[str, Any]  # Its title, canonical and noindex, and the user's columns.
    links: bytes | None
    text: bytes | None
    body: bytes | None


class Difference(NamedTuple):
    fields: list[str]
    edits: list[Edit]
    values: dict[str, tuple[Any, Any]]  # Before and after, for the fields other than the text.
    packed_texts: bytes | None = None  # The lines before and after, as JSON.
    gist: int | None = None  # Of a new text that is short. It is equal on pages that now say the same.
    is_replaced: bool = False  # Much of what the page said is gone.
    is_emptied: bool = False  # Its text is less than half as long.


class Change(NamedTuple):
    id: int
    url: str
    at: float
    change: str
    fields: list[str]
    edits: list[Edit]
    is_minor: bool = False  # It is of a hidden view, such as a wiki's list of revisions.
    url_id: int = 0
    before_at: float | None = None  # The visit before.
    is_private: bool = False  # Its words were read under a login.

    def record(self) -> dict[str, Any]:
        added, removed = _texts(self.edits)
        about = {"id": self.id, "at": iso_time(self.at), "url": self.url, "change": self.change, "fields": self.fields}
        return about | {"added": added, "removed": removed}


def _texts(edits: Iterable[Edit]) -> tuple[str, str]:
    pairs = [(edit.added, edit.removed) for edit in edits]
    added, removed = ("\n".join(filter(None, (pair[side] for pair in pairs)))[:_LONGEST_TEXT] for side in (0, 1))
    return added, removed


def by_cause(changes: Iterable[Change]) -> list[dict[str, Any]]:
    """The widest first. Edits that always came together have one cause, as the lines of a new footer do."""
    seen_in: dict[tuple[str, int], dict[int, str]] = {}  # For each edit, its changes and their URLs.
    examples: dict[tuple[str, int], Edit] = {}
    for number, change in enumerate(changes):
        for edit in change.edits or [Edit("", "", 0)]:
            seen_in.setdefault(key := (change.change, edit.key), {})[number] = change.url
            examples.setdefault(key, edit)
    causes: dict[frozenset[int], list[tuple[str, int]]] = {}
    for key, numbers in seen_in.items():
        causes.setdefault(frozenset(numbers), []).append(key)
    groups: list[dict[str, Any]] = []
    for keys in causes.values():
        added, removed = _texts(examples[key] for key in keys)
        urls = list(dict.fromkeys(seen_in[keys[0]].values()))
        about = {"change": keys[0][0], "pages": len(urls), "added": added, "removed": removed}
        groups.append(about | {"example": urls[0], "urls": urls[:_URLS_A_GROUP]})
    return sorted(groups, key=lambda group: -group["pages"])
