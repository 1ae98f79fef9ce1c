"""What a link inherits from the page that it is found on: its depth and its flags."""

from typing import NamedTuple

from pickytui.model.values import ParsedPage, Result, UrlFlag
from pickytui.rules.admission import Rules, is_archived, is_only_embedded

_KEPT_BY_REDIRECT = (
    UrlFlag.FOLLOW | UrlFlag.VOUCHED | UrlFlag.SITEMAP | UrlFlag.ANY_HOST | UrlFlag.TDMREP | UrlFlag.CHOSEN
)


class Discovery(NamedTuple):
    """How a group of URLs was found."""

    depth: int
    flags: int
    parent_id: int | None = None
    referrer_id: int | None = None
    hops: int = 0
    first: bool = False  # Go to the front of the queue.
    language: str | None = None
    inlinks: int = 0  # What a new URL starts with. Counting its first link here saves writing its row twice.
    only_new: bool = False  # Leave known URLs as they are.


def discovery_of(result: Result, rules: Rules) -> Discovery:
    """How a result's links were found."""
    job, page = result.job, result.page
    flags = UrlFlag.TRUSTED if result.private else 0
    if result.location:
        flags |= (job.flags & _KEPT_BY_REDIRECT) | (page.referring or job.flags & UrlFlag.REFERRING)
        if job.flags & UrlFlag.SITEMAP:
            flags |= job.flags & UrlFlag.GUESSED
        if is_only_embedded(job.flags) or is_archived(rules.settings, job.flags):
            flags |= UrlFlag.EMBEDDED
        return Discovery(job.depth, flags, job.id, job.referrer_id, job.hops + 1, first=True)
    flags |= page.referring
    if not page.nofollow:
        flags |= UrlFlag.FOLLOW
    if page.lists == "sitemaps":
        # An index may list further indexes, so each level counts as a hop towards the redirect limit.
        return Discovery(job.depth, flags | UrlFlag.SITEMAP | UrlFlag.VOUCHED, job.id, job.id, job.hops + 1)
    if page.lists == "assets":  # Stylesheets may import one another without end, so that counts as well.
        return Discovery(job.depth, flags | UrlFlag.VOUCHED, job.id, job.id, job.hops + 1)
    flags |= UrlFlag.LINKED | (UrlFlag.JUDGED if page.is_judged else 0)
    flags |= UrlFlag.VOUCHED if page.lists else 0
    return Discovery(job.depth + 1, flags, job.id, job.id, language=page.language)


def link_flags(page: ParsedPage, key: int, flags: int) -> int:
    """The flags of one link, given those that all the page's links get."""
    kind = UrlFlag.VETOED if key in page.vetoed else UrlFlag.EMBEDDED if key in page.embedded else None
    flags = flags if kind is None else (flags & ~UrlFlag.LINKED) | kind
    acting = page.acting.get(key, 0)
    if acting & UrlFlag.SCRIPTED:
        flags &= ~UrlFlag.LINKED
    if key in page.referring_links:
        flags = (flags & ~UrlFlag.REFERRING) | page.referring_links[key]
    if page.followed and key in page.followed:  # The user's code wants it, so no trap holds it.
        flags |= UrlFlag.CHOSEN | UrlFlag.VOUCHED
    if key in page.errands:
        flags |= UrlFlag.HAS_ERRAND
    return flags | acting
