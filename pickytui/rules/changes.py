"""Whether a URL is new, changed or gone. A recrawl, a watch and `compare` all ask this.

`content/derived/difference.py` compares the contents.
"""

from collections.abc import Mapping
from typing import NamedTuple

from pickytui.model.changes import Difference, Edit, Version
from pickytui.model.compression import unpack_text
from pickytui.model.reasons import Reason
from pickytui.model.urls import hash64
from pickytui.rules.retries import TRY_LATER

NO_DIFFERENCE = Difference([], [], {})
_SKIPPED = (Reason.TYPE, Reason.TESTED, Reason.UNVERIFIED)


class Answer(NamedTuple):
    """What a URL answered, apart from the content."""

    is_fetched: bool
    status: int | None
    reason: str | None = None
    redirect_to: str | None = None
    content_type: str | None = None
    noindex: bool = False


def is_gone(status: int | None, reason: str | None) -> bool:
    """Whether an answer says that there is no such page."""
    is_refusal = status is not None and 400 <= status < 500 and status not in TRY_LATER
    return reason in (Reason.SOFT_404, Reason.NO_SITEMAP) or (reason == Reason.STATUS and is_refusal)


def moved(url: str, sites: Mapping[str, str]) -> str:
    """The address that a page of one site has on its counterpart. Staging often names production, and the reverse."""
    return next((new + url[len(old) :] for old, new in sites.items() if url.startswith(f"{old}/")), url)


def of_values(**values: tuple[object, object]) -> Difference:
    """Each value is given as it was and as it is."""
    differing = {name: pair for name, pair in values.items() if pair[0] != pair[1]}
    said = [["" if one is None else f"{name}: {one}" for one in pair] for name, pair in differing.items()]
    edits = [Edit(old, new, hash64(f"{old} {new}".encode())) for old, new in said]
    return Difference(list(differing), edits, differing)


def by_bytes(old: Version, new: Version, *, only_text: bool = False) -> Difference:
    """For a file that has no text to compare, and with `only_text` for a page that is too hard to compare."""
    if only_text and (old.text or new.text):
        differs = unpack_text(old.text, old.body) != unpack_text(new.text, new.body)
    else:
        differs = old.digest != new.digest
    return Difference(["text"], [Edit("", "other bytes", hash64(new.url.encode()))], {}) if differs else NO_DIFFERENCE


def judge(old: Answer | None, new: Answer, content: Difference | None) -> tuple[str | None, Difference]:
    """Returns the kind of change, if any, and what differs. `content` is None where the bodies were not compared."""
    if old is None or not old.is_fetched:
        return "new" if new.is_fetched else None, NO_DIFFERENCE
    if is_gone(new.status, new.reason):
        return "gone", of_values(status=(old.status, "soft 404" if new.reason == Reason.SOFT_404 else new.status))
    if new.reason in _SKIPPED:
        found = of_values(type=(old.content_type, new.content_type))
    elif not new.is_fetched:
        found = of_values(status=(old.status, new.reason if new.status == old.status else new.status))
    elif old.redirect_to or new.redirect_to:
        is_back_hidden = bool(old.redirect_to) and new.noindex  # Its version before the redirect is not kept.
        found = of_values(
            status=(old.status, new.status),
            redirect=(old.redirect_to, new.redirect_to),
            noindex=("no", "yes" if is_back_hidden else "no"),
        )
    else:
        status, content = of_values(status=(old.status, new.status)), content or NO_DIFFERENCE
        found = content._replace(
            fields=status.fields + content.fields,
            edits=status.edits + content.edits,
            values=status.values | content.values,
        )
    return "changed" if found.fields else None, found
