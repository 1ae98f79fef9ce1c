"""Views: URLs that show another page again, as its history, its form for editing, or its list in another order.

A view's address is that of the page which links to it, with something added. What is added is its family.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote_plus

from pickytui.model.reasons import Reason
from pickytui.model.urls import hash64, origin_host, split
from pickytui.model.values import Job, Result, UrlFlag
from pickytui.rules.families import Family

#: A family is held after this many samples in a row were views, and more for each sample that was not.
SAMPLES = 4
_MORE_FOR_EACH_PAGE = 3
_PAGES_THAT_CLEAR = 3

_PAGING = r"\w*pag\w*|pg|seite|offset|start|from|skip|after|before|cursor|continue"
_LANGUAGE = r"l|ln|lg|lang|language|locale|hl|lng|uselang|setlang|variant"
_NEVER_TRAPPED = re.compile(
    rf"[?&;](?:[\w\[-]*[_\[-])?(?:{_PAGING}|{_LANGUAGE})\]?=(?!\{{)|\}}.*[?&;]p=|[/-](?:pag\w*|p|seite)[/-]?\*|\}}/\*/?$"
    r"|/[a-z]{2}(?:[-_][a-z]{2,4})?(?:/\{|/?$)",
    re.I,
)
_SORTING = re.compile(
    r"(?<=[?&;])((?:\w+_)?sort(?:_?(?:by|order|dir))?|order_?by|(?:order|dir)(?==(?:a|de)sc))=(?!\{)[^&;]*", re.I
)
_VARIABLE = re.compile(r"(?=[a-z_]*\d)\w{16,}|(?<==)-?\d+(?:\.-?\d+)*(?!\w)|\d+", re.I)
_PIECE = re.compile(r"[^/?&;=]+")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|cgi|pl|jsp|cfm)$", re.I)
_WORD = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]|\w+")
_SUBJECT = "{}"
_FEWEST_WORDS = 8
_COMPARED = 50_000  # Characters.


def _plain(piece: str) -> str:
    return unquote_plus(piece).replace("_", " ").casefold()


def _pairs(query: str) -> list[tuple[str, str]]:
    return [(pair.partition("=")[0], pair.partition("=")[2]) for pair in re.split("[&;]", query) if pair]


def _subjects(path: str, query: str) -> set[str]:
    """The parts of an address that may name its page."""
    name = path.rstrip("/").rpartition("/")[2]
    pieces = [value for _, value in _pairs(query)] + ([] if _SCRIPT.search(name) else [name])
    return {_plain(piece) for piece in pieces if piece}


def _without_subjects(target: str, subjects: set[str]) -> str:
    def replace(piece: re.Match[str]) -> str:
        is_name = target[piece.end() : piece.end() + 1] == "="
        namespace, colon, rest = _plain(piece[0]).partition(":")
        if is_name:
            return piece[0]
        if _plain(piece[0]) in subjects:
            return _SUBJECT
        return f"{namespace.capitalize()}:{_SUBJECT}" if colon and rest in subjects else piece[0]

    return _PIECE.sub(replace, target)


def _shape(target: str, page: str) -> str | None:
    """The target, with `{}` for what it has of the page's address. None if it has nothing."""
    (path, mark, query), (page_path, _, page_query) = target.partition("?"), page.partition("?")
    if path == page_path:
        if not query:
            return None
        kept = set(_pairs(page_query))
        shape = "&".join(f"{name}={_SUBJECT if (name, value) in kept else value}" for name, value in _pairs(query))
        is_sibling = _VARIABLE.sub("*", query) == _VARIABLE.sub("*", page_query)
        if _SCRIPT.search(path):
            return f"{path}?{shape}" if _SUBJECT in shape and not is_sibling else None
        return None if is_sibling else f"/{_SUBJECT}?{shape}"
    folder = page_path.rstrip("/")
    if folder and not page_query and path.startswith(folder + "/"):
        return f"/{_SUBJECT}{path[len(folder) :]}{mark}{query}"
    if not (subjects := _subjects(page_path, page_query)):
        return None
    shape = _without_subjects(target, subjects)
    return shape if _SUBJECT in shape else None


def view_family(url: str, page: str) -> Family | None:
    """The family of a URL that may be a view of the page that links to it. Second pages and translations are none."""
    (origin, target), (page_origin, page_target) = split(url), split(page)
    shape = _shape(target, page_target) if origin == page_origin and len(target) < 500 else None
    if shape is None or _NEVER_TRAPPED.search(shape := _VARIABLE.sub("*", shape)):
        return None
    pattern = origin_host(origin) + _SORTING.sub(r"\1=*", shape).replace(_SUBJECT, "*")  # All orders are one family.
    return Family(hash64(f"view {pattern}".encode()), pattern)


def is_about_same_page(url: str, view: str, page: str) -> bool:
    """Whether a URL that a view of the page links to is only another view."""
    (origin, target), (view_target, page_target) = split(url), (split(view)[1], split(page)[1])
    path, view_path, page_path = (one.partition("?")[0].rstrip("/") for one in (target, view_target, page_target))
    if origin != split(page)[0] or (path.startswith(page_path + "/") and view_path == page_path != path):
        return False  # What lies below a list are its items.
    return bool(_shape(target, page_target) or _shape(target, view_target))


def has_same_words(url: str, text: str, page_text: str) -> bool:
    """In any order. A few may be new, as "Printed on" is, and the page may have as many again around them."""
    words, page_words = (set(_WORD.findall(one[:_COMPARED].casefold())) for one in (text, page_text))
    most_new = len(words) // (2 if _SORTING.search(url) else 20)  # Sorting brings up rows from a list's other pages.
    return len(words) >= _FEWEST_WORDS and len(words - page_words) <= most_new and 2 * len(words) >= len(page_words)


def family_on_trial(job: Job) -> Family | None:
    is_never_one = job.hops or job.only_test or job.flags & (UrlFlag.SEED | UrlFlag.SITEMAP | UrlFlag.REVISIT)
    return None if job.referrer is None or is_never_one else view_family(job.url, job.referrer)


class LinkingPage(NamedTuple):
    noindex: bool
    language: str | None
    text: str


def is_view(result: Result, queued: list[str], linking: LinkingPage) -> bool:
    """Whether a sample that has newly queued these URLs only shows the page that links to it."""
    job, page = result.job, result.page
    if not all(is_about_same_page(url, job.url, job.referrer or "") for url in queued):
        return False
    if not result.parsed or page.from_hook:
        return result.cause is not None and result.cause.reason is Reason.LOGIN
    if linking.language and page.language and linking.language != page.language:
        return False  # A translation.
    # Where all pages say noindex, as on a site in the making, it tells nothing.
    return (page.noindex and not linking.noindex) or has_same_words(job.url, page.text, linking.text)


@dataclass(slots=True)
class Trial:
    """What the samples of one family have shown."""

    views_in_a_row: int = 0
    pages: int = 0  # Samples that were no views.
    sources: set[int | None] = field(default_factory=set)  # The pages that linked to those views.

    @classmethod
    def cleared(cls) -> "Trial":
        return cls(pages=_PAGES_THAT_CLEAR)

    @property
    def is_cleared(self) -> bool:
        return self.pages >= _PAGES_THAT_CLEAR

    def add(self, source_id: int | None, *, is_view: bool) -> bool:
        """Returns whether the family is now to be held."""
        if not is_view:
            self.views_in_a_row, self.pages = 0, self.pages + 1
            return False
        self.views_in_a_row += 1
        self.sources.add(source_id)
        return self.views_in_a_row >= SAMPLES + _MORE_FOR_EACH_PAGE * self.pages and len(self.sources) > 1
