"""Answers that are not believed at once: a page has lost what it was, and the cause may lie with the whole site.

`incidents.py` decides what becomes of them.
"""

import json
from collections.abc import Container
from enum import StrEnum
from typing import NamedTuple

from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Cause, Reason, status_cause
from pickytui.model.urls import hash64
from pickytui.model.values import Rendering, Result, State, UrlFlag
from pickytui.rules.admission import is_only_embedded
from pickytui.rules.captures import Stored, reason_of, redirect_of
from pickytui.rules.changes import is_gone
from pickytui.rules.tokens import LONGEST_NOTICE, gist_of
from pickytui.util.text import printable

#: A blank or half-rendered page is believed after so many visits. See `schema.Url.faulty`.
FAULTY_VISITS = 2
#: One that failed scripts have emptied is believed only if the user says so, which counts as this many.
BELIEVED_BY_USER = 1_000_000


class Loss(StrEnum):
    MISSING = "missing"  # A 404 or a 410.
    REPLACED = "replaced"  # By a redirect, or by another text.
    ODD = "odd"  # Another 4xx.
    FAULT = "fault"  # A blank or half-rendered page. Even alone, that is a failed attempt.


class Doubt(NamedTuple):
    signature: int  # Equal for pages that gave the same answer.
    words: str  # For that answer.
    loss: Loss
    cause: Cause


def counts_as_page(old: Stored, flags: int) -> bool:
    """Files, sitemaps, redirects and copies share the fate of a site's pages, but have no say in it."""
    is_other = flags & UrlFlag.SITEMAP or is_only_embedded(flags) or old.redirect_to or old.duplicate_of
    return old.is_capture and not is_other


def doubt_of(result: Result, old: Stored, *, suspects: Container[int], is_copy: bool) -> Doubt | None:
    """`suspects` are the signatures that the site has given lately. `is_copy`: another URL has the same bytes."""
    if result.cause and is_gone(result.status, result.cause.reason):
        return _of_gone(result.status or 0, result.cause) if old.is_alive or old.status != result.status else None
    if result.state is not State.FETCHED or result.status == 304:
        return None
    if target := redirect_of(result):
        place = target.partition("?")[0]
        is_known = place == (old.redirect_to or "").partition("?")[0]
        return None if is_known else _of_words(f"a redirect to {printable(place, 300)}")
    if not result.parsed or (old.is_capture and not old.redirect_to and _has_same_body(result, old)):
        return None
    return _of_fault(result, old) or _of_text(result, old, suspects, is_copy=is_copy)


def _has_same_body(result: Result, old: Stored) -> bool:
    return (old.digest, old.size) == (result.page.digest, result.size)


def _of_words(words: str, signature: int | None = None) -> Doubt:
    return Doubt(signature or hash64(words.encode()), words, Loss.REPLACED, Cause(Reason.DOUBTED, words))


def _of_gone(status: int, cause: Cause) -> Doubt:
    if status < 400:
        return _of_words("a page that says “not found”" if cause.reason is Reason.SOFT_404 else "no sitemap")
    words, loss = str(status_cause(status)), Loss.MISSING if status in (404, 410) else Loss.ODD
    return Doubt(hash64(words.encode()), words, loss, status_cause(status))


def _of_fault(result: Result, old: Stored) -> Doubt | None:
    has_no_text = not result.page.packed_text
    if clue := _render_failure(result, old):
        is_emptied = has_no_text or (result.difference is not None and result.difference.is_emptied)
        words, cause = "scripts or data that fail", Cause(Reason.RENDER, clue)
    elif result.cause and result.cause.reason is Reason.TOO_LARGE:
        return None
    elif not result.size or (has_no_text and old.has_text and result.content_type in HTML_TYPES):
        is_emptied, words, cause = False, "a blank page", Cause(Reason.BLANK)
    else:
        return None
    if old.faulty >= (BELIEVED_BY_USER if is_emptied else FAULTY_VISITS):
        return None
    return Doubt(hash64(words.encode()), words, Loss.FAULT, cause)


def _render_failure(result: Result, old: Stored) -> str | None:
    """What has gone wrong in the browser that did not before, if the page has lost something with it."""
    new, difference = result.rendering, result.difference
    if not (new and old.rendering and difference and any(edit.removed for edit in difference.edits)):
        return None
    before = Rendering(**json.loads(old.rendering))
    if not before.rendered:
        return None
    known = {url.partition("?")[0] for url in before.refused}
    clues = [f"{url}: {why}" for url, why in new.refused.items() if url.partition("?")[0] not in known]
    clues += new.errors[len(before.errors) :]
    if result.cause and reason_of(result) is Reason.RENDER and old.reason != Reason.RENDER:
        clues.append(result.cause.detail)
    return next(iter(clues), None)


def _of_text(result: Result, old: Stored, suspects: Container[int], *, is_copy: bool) -> Doubt | None:
    difference, page = result.difference, result.page
    if old.is_capture and not old.redirect_to:
        if difference is None or (gist := difference.gist) is None:
            return None
        if not (difference.is_replaced or is_copy or gist in suspects):
            return None
    elif len(text := page.text) < LONGEST_NOTICE:  # A notice also answers for what was missing or had moved.
        gist = gist_of(text, result.job.url)
    else:
        return None
    return _of_words(f"the page “{printable(page.title or page.text, 80)}”", gist)
