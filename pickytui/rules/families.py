"""The families of a link: the parts of its address that may get the blame if it brings nothing.

A family is one parameter, one value of a parameter, or one shape of path. A link with three parameters is in the
families of all three, so a filter is judged once, and not once for each combination. Most plain links are in none.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from pickytui.model.urls import hash64, origin_host, split

_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DATED = re.compile(
    r"(?<![a-z])(?:cal|[ck]alend[a-z]+|agenda|date|day|week|month|year)(?![a-z])"
    rf"|(?<!\d)(?:1[89]|2\d)\d\d[-/](?:\d\d?(?!\d)|{_MONTHS})"
    r"|(?<!\d)(?:19|20)\d\d[01]\d[0-3]\d(?!\d)",
    re.I,
)
_DATE_WORD = re.compile(rf"(?<![a-z])(?:{_MONTHS}|(?<!^/)(?:day|week|month|year))(?![a-z])", re.I)
_VARIABLE = re.compile(r"(?=[a-z_]*\d)\w{16,}|-?\d+", re.I)
_RUN = re.compile(r"\*(?:[-_./]*\*)+")
_FACET = re.compile(r"[&,;+|]|%2C|%7C", re.I)
_FEWER_DIGITS = bytes.maketrans(b"123456789", b"220000000")  # Paths then repeat, and a year still looks like one.
_HASH = r"(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}"
_REVISION = re.compile(
    rf"(?<!/(?:19|20)\d\d)(?<!/(?:19|20)\d\d/\d\d)/(?:{_HASH}|r?(?!(?:19|20)\d\d/)\d+)(?=/+[^/]*[^\W\d])"
)
_IS_HASH = re.compile(_HASH).fullmatch
_IS_NUMBER = re.compile(r"-?\d[\d\W_TZ]*").fullmatch  # Or a date.
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|cgi|pl|jsp|cfm)$", re.I)
_IS_ROUTE = re.compile(r"[a-z]*(?:\.[a-z]+)?").fullmatch
_SEPARATOR = re.compile("[&;]")

# Names are only a sign. A parameter that has none of these is judged by what it brings, like any other.
_PREFIX = r"(?:[\w\[-]*[_\[-])?"
_IS_PAGE_NUMBER = re.compile(
    rf"{_PREFIX}(?:pag(?:e|ed|ina|enum|eno)|pg|seite|offset|start|skip|from)\]?", re.I
).fullmatch
_IS_CURSOR = re.compile(
    rf"{_PREFIX}(?:after|cursor|continue|next_?(?:page|token)?|page_?token|\w+from)\]?", re.I
).fullmatch
_IS_LANGUAGE = re.compile(rf"{_PREFIX}(?:l|ln|lg|(?:use|set)?lang|language|locale|hl|lng|variant)\]?", re.I).fullmatch
_IS_ORDER = re.compile(rf"{_PREFIX}(?:sort|order)\w*\]?", re.I).fullmatch
_NO_ADDITION = re.compile(r"[/-](?:pag\w*|p|seite)[/-]?\*|\}/\*/?$|/[a-z]{2}(?:[-_][a-z]{2,4})?(?:/\{|/?$)", re.I)

_SUBJECT = "{}"
_MOST_PARAMETERS = 20
_LONGEST_PART = 60


class Relation(Enum):
    """How a link stands to the page that it is on."""

    VIEW = auto()  # That page with a choice added: ?sort=price, /login?next=that-page.
    NEAR = auto()  # That page with a number or a path added: ?post=17, /print.
    NEXT_PAGE = auto()  # Of a list.
    TRANSLATION = auto()
    SERIES = auto()  # That page with another number or date in its query, as in a calendar.
    PATH_SERIES = auto()  # The same in its path, or a path that grows out of that page's.
    REVISION = auto()  # A name under a number or a hash: /tree/1f2e3d4/notes.txt.
    OTHER = auto()


#: These show the page that they are on, or something about it.
CLOSE = (Relation.VIEW, Relation.NEAR, Relation.TRANSLATION)
SERIES = (Relation.SERIES, Relation.PATH_SERIES)


class Family(NamedTuple):
    key: int
    pattern: str


class Part(NamedTuple):
    """A parameter of a link, or the shape of its path."""

    family: Family
    of_value: Family | None = None  # For a parameter that the link sets to a word.
    is_own: bool = True  # The page that it is on has it otherwise, or not at all.

    @property
    def is_path(self) -> bool:
        return "?" not in self.family.pattern


class Lead(NamedTuple):
    """What a link's address tells."""

    relation: Relation = Relation.OTHER
    parts: tuple[Part, ...] = ()
    name: str = ""  # What a revision is of. A link with a query always has one.
    number: str = ""  # A revision's, unless it has a hash.
    is_order: bool = False  # It only sorts a list.

    @property
    def families(self) -> list[Family]:
        return [family for part in self.parts for family in (part.family, part.of_value) if family]


_PLAIN = Lead()


@lru_cache(4096)
def _family(pattern: str) -> Family:
    return Family(hash64(pattern.encode()), pattern[:300])


@lru_cache(4096)
def lead_of(url: str, page: str | None, *, page_was_waste: bool = False) -> Lead:
    """`page` is the one that links to it.

    A link to the next page of a list that paid does not answer for the defaults that it spells out.
    """
    origin, target = split(url)
    page_target = page[len(origin) :] if page and page.startswith(origin + "/") else ""
    (path, _, query), (page_path, _, page_query) = target.partition("?"), page_target.partition("?")
    host, theirs = origin_host(origin), _parameters(page_query)
    of_path = _PLAIN if path == page_path else _lead_of_path(host, path, page_path, theirs)
    if not (ours := _parameters(query)):
        return of_path
    own = {name: value for name, value in ours.items() if theirs.get(name) != value}
    is_same_path, subjects = path == page_path, _subjects(page_path, theirs)
    is_on_any_path = is_same_path and not any(map(_IS_HASH, ours.values()))
    scope = host + (_shape(path) if _SCRIPT.search(path) else "/**" if is_on_any_path else _folder(path))
    paging = [name for name in own if is_same_path and _turns_page(name, own[name], theirs)]
    if paging and not page_was_waste:
        kept = [name for name in ours if name == paging[0] or name not in own]
        parts = [Part(_family(f"{scope}?{name[:_LONGEST_PART]}=*"), None, name in own) for name in kept]
        return Lead(Relation.NEXT_PAGE, tuple(parts))
    about_page = {name for name, value in own.items() if _names_page(value, page_path, subjects)}
    parts = []
    for name, value in ours.items():
        is_word = name in own and name not in about_page and not _varies(value)
        start = f"{scope}?{name[:_LONGEST_PART]}="
        parts.append(Part(_family(start + "*"), _family(start + value) if is_word else None, name in own))
    others = {name: value for name, value in own.items() if name not in about_page}
    if is_same_path:
        relation = _relation_on_one_path(others, ours, theirs)
    elif (path.startswith(page_path + ".") and page_path) or (
        (about_page or of_path.relation is Relation.NEAR) and not any(map(_varies, others.values()))
    ):
        relation = Relation.VIEW
    else:
        relation = of_path.relation if of_path.relation is Relation.REVISION else Relation.OTHER
    if relation is not Relation.VIEW and any(map(_IS_HASH, ours.values())):
        relation = Relation.REVISION
    name = of_path.name or path + "".join(value for value in ours.values() if not _varies(value))
    parts += () if of_path.relation is Relation.PATH_SERIES else of_path.parts
    return Lead(
        relation, tuple(parts), name, of_path.number, is_order=bool(own) and is_same_path and all(map(_IS_ORDER, own))
    )


# Parameters


def _parameters(query: str) -> dict[str, str]:
    """Those that have a value. A bare word counts as a value without a name, and a repeated name has all of its."""
    found: dict[str, str] = {}
    for pair in _SEPARATOR.split(query)[:_MOST_PARAMETERS] if query else ():
        name, mark, value = pair.partition("=")
        name, value = (_VARIABLE.sub("*", name) if "%" not in name else name, value) if mark else ("", name)
        if value:
            found[name] = f"{found[name]},{value}" if name in found else value
    return found


def _varies(value: str) -> bool:
    return len(value) > _LONGEST_PART or bool(_IS_NUMBER(value := unquote_plus(value)) or _IS_HASH(value))


def _plain(piece: str) -> str:
    return unquote_plus(piece).replace("_", " ").casefold()


def _subjects(path: str, parameters: dict[str, str]) -> set[str]:
    """The parts of an address that may name its page."""
    name = path.rstrip("/").rpartition("/")[2]
    return {_plain(piece) for piece in (*parameters.values(), "" if _SCRIPT.search(name) else name) if piece}


def _names_page(value: str, page_path: str, subjects: set[str]) -> bool:
    """Whether a value is the page's name, or the way back to it."""
    value = _plain(value)
    return value in subjects or (len(page_path) > 1 and _plain(page_path) in unquote_plus(value))


def _turns_page(name: str, value: str, theirs: dict[str, str]) -> bool:
    name, before = unquote_plus(name), theirs.get(name, "1")
    if name == "p":  # It is as often the id of a post.
        return before.isdecimal() and len(before) < 9 and value == str(int(before) + 1)
    if _IS_PAGE_NUMBER(name):
        return value.isdecimal() and value not in ("0", "1")
    return bool(_IS_CURSOR(name)) and not (_DATED.search(value) or unquote_plus(value).startswith("/"))


def _relation_on_one_path(own: dict[str, str], ours: dict[str, str], theirs: dict[str, str]) -> Relation:
    if len(own) == 1 and any(map(_IS_LANGUAGE, own)):
        return Relation.TRANSLATION
    if own and all(map(_varies, own.values())):
        if ours.keys() == theirs.keys():
            return Relation.SERIES
        return Relation.NEAR if ours.keys() > theirs.keys() else Relation.OTHER
    if own.keys() & theirs.keys() and not any(map(_IS_ORDER, own)):  # As from ?id=one to ?id=another.
        return Relation.NEAR
    return Relation.OTHER if any(map(_varies, own.values())) and not ours.keys() > theirs.keys() else Relation.VIEW


# Paths


@lru_cache(4096)
def _shape_with_few_digits(path: str) -> str:
    if _DATED.search(path):
        path = _DATE_WORD.sub("*", path)
    path = "/".join("*" if _FACET.search(segment) else segment for segment in path.split("/"))
    return _RUN.sub("*", _VARIABLE.sub("*", path))


def _shape(path: str) -> str:
    """The path with `*` for its numbers, ids, dates and sets of filters."""
    return _shape_with_few_digits(path if "%" in path else path.encode().translate(_FEWER_DIGITS).decode())


def _folder(path: str) -> str:
    """A parameter is taken to mean the same on all paths that begin alike, but for the name of a page."""
    _, *segments = _shape(path).split("/", 3)
    if len(segments) > 1 and not _IS_ROUTE(segments[1]):
        segments[1] = "*"
    return "/" + "/".join(segments[:2]) + ("/**" if any(segments[2:]) else "")


def _lead_of_path(host: str, path: str, page_path: str, theirs: dict[str, str]) -> Lead:
    if (found := _REVISION.search(path)) and not _NO_ADDITION.search(_shape(name := path[found.end() :])):
        return Lead(
            Relation.REVISION,
            (Part(_family(f"{host}{_shape(path[: found.start()])}/*/**")),),
            name,
            "" if _IS_HASH(found[0][1:]) else found[0],
        )
    if not page_path:
        return _PLAIN
    if "*" in (shape := _shape(path)) and shape == _shape(page_path):
        return Lead(Relation.PATH_SERIES, (Part(_family(host + shape)),))
    parts, relation = [], Relation.PATH_SERIES
    if (addition := _addition(path, page_path, theirs)) and not _NO_ADDITION.search(addition):
        parts, relation = [Part(_family(host + addition.replace(_SUBJECT, "*")))], Relation.NEAR
    if _grows_from(path, page_path):
        parts.append(Part(_family(f"{host}/{path.split('/')[1]}/**"), is_own=False))
    return Lead(relation, tuple(parts)) if parts else _PLAIN


def _addition(path: str, page_path: str, theirs: dict[str, str]) -> str | None:
    """The shape of a path that holds the page's name, with `{}` for that."""
    if not (folder := page_path.rstrip("/")):
        return None
    if path.startswith(folder + ".") or (path.startswith(folder + "/") and not theirs):
        return f"/{_SUBJECT}{_shape(path[len(folder) :])}"
    subjects, segments = _subjects(page_path, theirs), path.split("/")
    for place, segment in enumerate(segments):
        namespace, colon, rest = (plain := _plain(segment)).partition(":")
        if plain in subjects and not plain.startswith("index."):
            segments[place] = _SUBJECT
        elif colon and rest in subjects:
            segments[place] = f"{namespace.capitalize()}:{_SUBJECT}"
    return _shape(shape) if _SUBJECT in (shape := "/".join(segments)) else None


def _grows_from(path: str, page_path: str) -> bool:
    """As /shop/red/large/wool does from /shop/red/large."""
    if path.count("/") < 4:
        return False
    ours, theirs = ([segment for segment in one.split("/") if segment] for one in (path, page_path))
    return len(ours) > len(theirs) > 2 and ours[0] == theirs[0] and set(theirs) <= set(ours)


def is_dated(url: str) -> bool:
    return bool(_DATED.search(split(url)[1]))


def repeated_segment(path: str) -> str | None:
    """The segment that shows a relative link leading ever deeper: /a/a/a/a, or /a/b/a/b/a/b/a."""
    if path.count("/") < 4:
        return None
    segments = path.partition("?")[0].split("/")[1:]
    for segment in dict.fromkeys(segments):
        # Short segments repeat in honest paths, such as /1/1/1/1 in a tile set or a sharded store.
        if segments.count(segment) >= (4 if len(segment) > 2 else 8):
            return segment or "/"
    return None
