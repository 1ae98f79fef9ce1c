"""Tokens: parts of an address or a text that differ at each visit, and mean nothing."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace

from pickytui.model.changes import Difference
from pickytui.model.links import Links
from pickytui.model.urls import WEB, hash64, split, url_key
from pickytui.model.values import ParsedPage

_IN_TEXT = re.compile(r"\b(?=[\w-]{0,60}\d)(?:[\da-f-]{6,}|\w{12,})\b|\d+(?::\d+)+", re.I)  # Ids and times.
# Eight characters or more, with a digit. An id says which picture it is, and so does a file's name.
_IN_QUERY = re.compile(r"([?&](?!\w*id=)(?:[\w-]+=)?)(?=[^&]*\d)(?:[\w%+=-]{8,}|0\.\d{6,})(?=&|$)", re.I)
_VALUE = re.compile(r"(?<==)[^&;]*|(?<=\?)[^&;=]*$|(?<=/)(?=[^/?]*\d)[^/?]{8,}")
# A time, a random fraction, a hash or a long code. A version, a slug or a video's id is none of these.
_OPAQUE = re.compile(r"\d{10,}(?:\.\d+)?|0\.\d{6,}|[\da-fA-F-]{12,}|(?=.*\d)(?:\w{16,}|(?=.*[A-Z])[\w%+=-]{20,})")
#: Characters of a page that says "down for maintenance", with all its menus.
LONGEST_NOTICE = 20_000


def gist_of(text: str, url: str, *, with_numbers: bool = False) -> int:
    """Equal for texts that differ only in spacing, in a request's id, in numbers, or in naming their own address."""
    target = split(url)[1]
    for name in (url, target, target.partition("?")[0]) if target != "/" else (url, " / "):
        text = text.replace(name, " ")
    text = _IN_TEXT.sub("", text)
    return hash64(" ".join((text if with_numbers else re.sub(r"\d+", "", text)).split()).encode(errors="replace"))


def without_tokens(target: str) -> str:
    """A file's path and query, less the values that only get it past caches, or sign it."""
    return _IN_QUERY.sub(r"\1", target)


def differ_by_tokens(one: str, other: str) -> bool:
    """For swapped links: whether the values that differ look like tokens."""
    pairs = zip(*(_VALUE.findall(split(url)[1]) for url in (one, other)), strict=False)
    return all(_OPAQUE.fullmatch(ours) for ours, theirs in pairs if ours != theirs)


def _only_in(ours: Links, theirs: Links) -> dict[tuple[str, str, str, str], list[str]]:
    """By where each stands: its kind, its text, and its address without any value that could be a token."""
    passed, places = set(theirs.urls), defaultdict(list)
    for url, _, text, kind in ours.anchors():
        if url not in passed and url.startswith(WEB):
            passed.add(url)
            origin, target = split(url)
            places[kind, text.strip(), origin, _VALUE.sub("", target)].append(url)
    return places


def swapped_links(old: Links, new: Links) -> list[tuple[str, str]]:
    """Each link that a page has lost, with the one that stands in its place and differs only in its values."""
    lost, gained = _only_in(old, new), _only_in(new, old)
    alike = (place for place in lost if len(lost[place]) == len(gained.get(place, ())))
    return [pair for place in alike for pair in zip(lost[place], gained[place], strict=True)]


def with_links_replaced(page: ParsedPage, replacements: Mapping[str, str]) -> ParsedPage:
    """The page's packed links stay as they are."""
    keys = {url_key(url): url_key(other) for url, other in replacements.items()}
    return replace(
        page,
        links=[replacements.get(url, url) for url in page.links],
        keys=[keys.get(key, key) for key in page.keys],
        embedded=frozenset(keys.get(key, key) for key in page.embedded),
        vetoed=frozenset(keys.get(key, key) for key in page.vetoed),
        acting={keys.get(key, key): flags for key, flags in page.acting.items()},
        referring_links={keys.get(key, key): flags for key, flags in page.referring_links.items()},
    )


def without_links(difference: Difference, urls: Container[str]) -> Difference:
    """The difference, as if none of these links had come or gone."""

    def is_left_out(link: str) -> bool:
        return link in urls or link.partition("#")[0] in urls

    values = {name: pair for name, pair in difference.values.items() if name != "links"}
    lost, gained = ([url for url in side if not is_left_out(url)] for side in difference.values.get("links", ((), ())))
    if lost or gained:
        values["links"] = lost, gained
    edits = [edit for edit in difference.edits if not is_left_out((edit.added or edit.removed).removeprefix("link: "))]
    fields = [name for name in difference.fields if name != "links" or name in values]
    return difference._replace(fields=fields, edits=edits, values=values)
