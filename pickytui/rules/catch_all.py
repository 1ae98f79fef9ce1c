"""Hosts that answer every path as if it were there, as previews and single-page hosts do."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from pickytui.model.links import unpack_links
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import normalise, split, url_key
from pickytui.model.values import ParsedPage, Result, UrlFlag

PROBE_NAME = "pickytui-not-found-"
_MOST_WORDS_DIFFERING = 4
_HOME = re.compile(r"(?:index|default|home|404|200)(?:\.\w+)?", re.I)


def _looks(url: str, page: ParsedPage, *, without_url: bool) -> list[str]:
    """Its text without the digits of a clock, then its title and its links. Such a page may repeat its address."""
    parts = [page.text, page.title or "", *unpack_links(page.packed_links).hrefs]
    if without_url:
        origin, path = split(url)
        name = path.partition("?")[0].strip("/").rpartition("/")[2]
        forms = (form for one in (url, path, path[1:], name) if one for form in (one, unquote(one)))
        own = re.compile("|".join(map(re.escape, forms)))
        parts = [own.sub("", part.removeprefix(origin)) for part in parts]
    return [re.sub(r"\d+", "", parts[0]), *parts[1:]]


class CatchAll(NamedTuple):
    """What a host answers for an address that cannot exist: a page, or a redirect to one place."""

    url: str
    page: ParsedPage | None
    location: str | None

    def _may_be_home(self, result: Result) -> bool:
        """That answer is most often a home page, of the host or of a folder above, which has addresses of its own."""
        url = result.job.url.partition("?")[0]
        folder, _, name = url.rstrip("/").rpartition("/")
        home = f"{folder}/" if _HOME.fullmatch(name) else f"{folder}/{name}/"
        return any(one.startswith(home) for one in (self.url, f"{self.location}/")) or bool(
            result.job.flags & UrlFlag.SEED
        )

    def fault_of(self, result: Result, page: ParsedPage | None) -> Cause | None:
        if self._may_be_home(result):
            return None
        if self.location:
            is_alike = result.location and url_key(normalise(result.location)) == url_key(self.location)
            return Cause(Reason.SOFT_404, "it redirects where every unknown address does") if is_alike else None
        if (known := self.page) is None or page is None or result.location:
            return None
        is_same = page.digest is not None and page.digest == known.digest
        if is_same or (len(page.links) == len(known.links) and self._is_alike(result.job.url, page, known)):
            is_own = page.canonical == known.canonical and url_key(page.canonical or "") == result.job.key
            return None if is_own else Cause(Reason.SOFT_404, "the same page comes for every unknown address")
        return None

    def _is_alike(self, url: str, page: ParsedPage, known: ParsedPage) -> bool:
        if page.title != known.title and PROBE_NAME not in (known.title or ""):
            return False
        repeats_url = PROBE_NAME in f"{known.title} {known.text} {known.links}"
        text, *rest = _looks(url, page, without_url=repeats_url)
        known_text, *known_rest = _looks(self.url, known, without_url=repeats_url)
        ours, theirs = set(text.split()), set(known_text.split())
        return rest == known_rest and len(ours ^ theirs) <= min(_MOST_WORDS_DIFFERING, len(ours | theirs) // 5)
