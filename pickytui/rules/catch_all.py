"""Hosts that answer every path as if it were there, as previews and single-page hosts do."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from pickytui.model.links import unpack_links
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import normalise, split, url_key
from pickytui.model.values import ParsedPage, Result, UrlFlag

PROBE_NAME = "pickytui-not-found-"
_HOME = re.compile(r"(?:(?:index|default|home|404|200)(?:\.\w+)?/?)?", re.I)


def _looks(url: str, page: ParsedPage) -> list[str]:
    """Without the address, which such a page may repeat."""
    origin, path = split(url)
    name = path.partition("?")[0].strip("/").rpartition("/")[2] or "\0"
    own = "|".join(re.escape(form) for one in (url, path, path[1:] or "\0", name) for form in (one, unquote(one)))
    parts = (page.title or "", page.text, *unpack_links(page.packed_links).hrefs)
    return [re.sub(own, "", part.removeprefix(origin)) for part in parts]


class CatchAll(NamedTuple):
    """What a host answers for an address that cannot exist: a page, or a redirect to one place."""

    url: str
    page: ParsedPage | None
    location: str | None

    def _may_be_home(self, result: Result) -> bool:
        """That answer is most often the home page, which has some addresses of its own."""
        url, folder = result.job.url.partition("?")[0], self.url.rpartition("/")[0] + "/"
        homes = (folder, split(url)[0] + "/", self.location or folder)
        is_home = any(f"{url}/".startswith(home) and _HOME.fullmatch(url[len(home) :]) for home in homes)
        return is_home or bool(result.job.flags & UrlFlag.SEED)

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
        is_plain = PROBE_NAME not in f"{known.title} {known.text} {known.links}"
        if is_plain:
            hrefs = [unpack_links(one.packed_links).hrefs for one in (page, known) if page.title == known.title]
            return bool(hrefs) and hrefs[0] == hrefs[1] and page.text == known.text
        return _looks(url, page) == _looks(self.url, known)
