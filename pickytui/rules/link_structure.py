"""Finding the links of a page that may act, by how they stand to the page and to each other.

A link is doubtful if it hangs a short order on a thing's address, is repeated beside each item, or shows the same page
another way. A thing's parts are not, and nor is a long list of sibling pages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl, unquote

from pickytui.model.links import LinkKind
from pickytui.model.urls import WEB, split
from pickytui.model.values import UrlFlag
from pickytui.rules.actions import MANUALS, SCRIPT, action_in_url, is_logout, is_verb, split_words
from pickytui.rules.choices import chooses_by_path, is_preference
from pickytui.rules.parts import is_part, says_to_read

DOUBTFUL = UrlFlag.DOUBTFUL_PATH | UrlFlag.DOUBTFUL_QUERY

_LIST = 20  # So many siblings are pages. A toolbar has fewer buttons.
_VALUES_OF_A_LIST, _TITLES, _REPEATED = 8, 4, 2
_SHORT = 3  # The most words or segments of an order.
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{7,}|[\w-]+-\d+|[a-z][\w-]+\.\d+|\d+-[\w-]+|(?-i:(?=.*\d)[A-Z\d]{4,})", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_SWITCH = re.compile(r"(?:.*_)?(?:action|act|do|op|cmd|command|task|func|function|method|mode)")
_SELECTS = re.compile(  # Such a parameter picks other items, or another page.
    r"(?:.*[_-])?(?:\w{0,8}id|page|paged|pg|no|num|offset|start|skip|cursor|after|before|from|to|since|until|date|state"
    r"|title|name|slug|path|dir|key|query|term|filter|rev|ref|route|controller|mod|option|cat|node|view)|[fpqrt]"
)
_ARRANGES = re.compile(r"(?:.*[_-])?(?:sort\w*|order_?by|direction|limit|size|rows|whitespace)")
_LAYOUTS = frozenset({"asc", "desc", "list", "grid", "table", "compact", "card", "cards", "split", "unified", "inline"})
#: Below these, a name stands for a thing as an id does.
_REGISTERS = re.compile(r"(?:user|member|account|customer|group|key|device|server|job|order|invoice|ticket)s?|people")
#: A long list there is a toolbar, and not a manual's index.
_CONSOLES = re.compile(r"admin\w*|manage\w*|tools?|control|panel|console|settings|system|maintenance|ops")
_PAGE_SUFFIX = re.compile(r"\.html?$")
#: Below these, all is the name of a page or a file.
_NAMESPACES = MANUALS | {"wiki", "tag", "tags", "category", "categories", "files", "tree", "blob", "src", "raw"}


class _Address:
    def __init__(self, url: str) -> None:
        self.url = url
        self.path, _, query = url.partition("#")[0].partition("?")
        *folders, last = [unquote(part) for part in split(url)[1].partition("?")[0].split("/") if part][:20] or [""]
        last = _PAGE_SUFFIX.sub("", last) if folders[1:] and folders[-1].isdigit() else last
        self.segments = (*folders, SCRIPT.sub("", last))
        self.is_file = bool(re.search(r"\.\w*[a-z]\w*$", self.segments[-1], re.I))
        self.parameters = dict(parse_qsl(query[:2000].replace(";", "&"), keep_blank_values=True, errors="replace"))
        self.id_places = [place for place, segment in enumerate(self.segments) if self._is_id(place, segment)]
        named = {value for name, value in self.parameters.items() if value.isdigit() and _names_a_thing(name)}
        self.ids = named | {self.segments[place] for place in self.id_places}
        #: What it says besides its ids.
        self.names = {segment for place, segment in enumerate(self.segments) if place not in self.id_places}
        self.names = (self.names - {"", "index"}) | set(self.oddities().values())

    def _is_id(self, place: int, segment: str) -> bool:
        """A first segment is more often a version, and a year with its month is a date."""
        above, below = self.segments[:place], self.segments[place + 1 :]
        is_year = _YEAR.fullmatch(segment) and (not above[-1:] or above[-1][-1] != "s" or "".join(below[:1]).isdigit())
        is_date = is_year or (len(segment) <= 2 and any(map(_YEAR.fullmatch, above[-2:])))
        return bool(above) and above[-1] != "page" and not is_date and bool(_ID.fullmatch(segment))

    def oddities(self) -> dict[str, str]:
        """The parameters that pick nothing, each with the word that says what it does."""
        return {
            name: value if _SWITCH.fullmatch(name.lower()) and not value.isdigit() else name
            for name, value in self.parameters.items()
            if _arranges(name, value) or _SWITCH.fullmatch(name.lower()) or not _selects(name)
        }

    def thing(self) -> int | None:
        """The place of the first segment that names one thing."""
        named = (place + 1 for place, segment in enumerate(self.segments[:-2]) if _REGISTERS.fullmatch(segment.lower()))
        return self.id_places[0] if self.id_places else next(named, None)


def _names_a_thing(name: str) -> bool:
    return name.lower().endswith("id") or name in ("t", "f") or (name != "page" and len(name) > 2 and is_part(name))


def _selects(name: str) -> bool:
    return bool(_SELECTS.fullmatch(name.lower())) or is_part(name)


def _arranges(name: str, value: str) -> bool:
    is_layout = value.lower() in _LAYOUTS and name.lower() in ("view", "order", "dir", "display", "format", "diff")
    return is_preference(name) or bool(_ARRANGES.fullmatch(name.lower())) or is_layout


def _may_be_order(name: str) -> bool:
    words = split_words(name)
    return not is_part(name) and (len(words) <= _SHORT or (len(words) <= 2 * _SHORT and _starts_as_order(name)))


def _starts_as_order(name: str) -> bool:
    first, second, *_ = *split_words(name), "", ""
    return is_verb(first) or first in ("set", "make") or second == "as"


class _Page:
    def __init__(self, url: str, anchors: Iterable[tuple[str, str]]) -> None:
        self.own, self._texts = _Address(url), defaultdict[str, set[str]](set)
        for target, text in anchors:
            if target.startswith(WEB) and target != url:
                self._texts[target].add(" ".join(text[:200].lower().split()))
        self.links = list(map(_Address, self._texts))
        self._bare = {one.segments for one in (self.own, *self.links)}
        self._by_id, self._siblings = defaultdict[str, list[_Address]](list), defaultdict[object, list[_Address]](list)
        self._titles = defaultdict[tuple[str, ...], set[tuple[str, ...]]](set)  # Each id with its one further segment.
        for one in (self.own, *self.links):
            for id_ in one.ids:
                self._by_id[id_].append(one)
            for family, _ in _families(one):
                self._siblings[family].append(one)
            if len(one.segments) - 2 in one.id_places and one.segments[:-1] not in self._bare:
                self._titles[one.segments[:-2]].add(one.segments[-2:])
        self._titled = {collection for collection, pairs in self._titles.items() if self._are_titles(collection, pairs)}
        self._pairs = Counter(pair for one in self.links for pair in one.parameters.items())
        self._hung = Counter(one.segments[-1] for one in self.links if self._is_on_listed_item(one))
        self._repeats = Counter((text, _shape(one)) for one in self.links for text in self._texts[one.url])
        self._lists = {family for family, members in self._siblings.items() if _is_list(members)}

    def _are_titles(self, collection: tuple[str, ...], pairs: set[tuple[str, ...]]) -> bool:
        """As in /products/12/teapot: each id has a word of its own, and no address without one."""
        ids, words = map(set, zip(*pairs, strict=True))
        is_varied = min(len(ids), len(words)) >= 0.8 * len(pairs) and not any(map(is_verb, words))
        is_like_own = self.own.segments[:-2] == collection and _may_be_order(self.own.segments[-1])
        return is_varied and len(pairs) >= (2 if is_like_own else _TITLES)

    def _is_on_listed_item(self, link: _Address) -> bool:
        return len(link.segments) > 2 and link.segments[:-1] in self._bare

    def flags_of(self, link: _Address) -> int:
        if name := self._name_in_list(link):
            is_plain = not link.ids and " ".join(split_words(name)) in self._texts[link.url]
            return UrlFlag.LISTED if is_plain and not is_logout("", link.url) and action_in_url(link.url) else 0
        if self._shows_another_way(link) or self._has_unknown_switch(link):
            return UrlFlag.DOUBTFUL_QUERY
        if link.is_file:
            return 0
        if self._hangs_order_on_path(link):
            return UrlFlag.DOUBTFUL_PATH
        if orders := self._added_to_a_thing(link) or self._repeated_beside_items(link):
            return UrlFlag.DOUBTFUL_PATH if orders.intersection(link.segments) else UrlFlag.DOUBTFUL_QUERY
        return 0

    def _name_in_list(self, link: _Address) -> str | None:
        return next((name for family, name in _families(link) if family in self._lists), None)

    def _shows_another_way(self, link: _Address) -> bool:
        new = {name: value for name, value in link.parameters.items() if self.own.parameters.get(name) != value}
        is_same_page = link.path == self.own.path
        for name, value in new.items():
            is_on_most_links = not is_same_page and self._pairs[name, value] > max(len(self.links) / 2, 2)
            if (_arranges(name, value) if is_same_page else is_preference(name)) and not is_on_most_links:
                return True
        for name, value in new.items() if is_same_page and len(new) == 1 else ():
            is_of_one_thing = name in ("state", "status") and len(link.segments) - 1 in link.id_places
            if is_of_one_thing or (name == "view" and name not in self.own.parameters and not is_part(value)):
                return True
        odd = link.oddities()
        if not is_same_page or any(name not in odd and new[name] for name in new):
            return False
        return any(
            name not in self.own.parameters
            and not is_part(odd[name])
            and len(self._siblings[link.path, name]) < _VALUES_OF_A_LIST
            for name in new.keys() & odd
        )

    def _has_unknown_switch(self, link: _Address) -> bool:
        return any(
            word != name and self.own.parameters.get(name) != word and _may_be_order(word)
            for name, word in link.oddities().items()
        )

    def _hangs_order_on_path(self, link: _Address) -> bool:
        *above, last = link.segments
        if chooses_by_path(link.url):
            return True
        if (thing := link.thing()) is None:
            is_on_item = self._is_on_listed_item(link)
            has_few_siblings = len(self._siblings[split(link.url)[0], *above]) < _VALUES_OF_A_LIST
            is_on_named_thing = is_on_item and above[-2].endswith("s") and has_few_siblings  # /projects/apollo/freeze
            return (is_on_named_thing or (is_on_item and self._hung[last] >= _REPEATED)) and self._is_order(
                link, [last]
            )
        tail = [one for place, one in enumerate(link.segments) if place > thing and place not in link.id_places]
        is_alone = tuple(above) not in self._bare and len(above) - 1 in link.id_places
        is_title = len(split_words(last)) >= _SHORT and not _starts_as_order(last)
        if is_alone and (tuple(above[:-1]) in self._titled or is_title):
            tail = tail[:-1]
        return len(tail) <= _SHORT and self._is_order(link, tail)

    @staticmethod
    def _is_order(link: _Address, tail: list[str]) -> bool:
        for segment in link.segments:
            if segment in tail and _may_be_order(segment):
                return True
            if segment.lower() in _NAMESPACES and (segment in tail or not link.ids):
                return False
        return False

    def _added_to_a_thing(self, link: _Address) -> set[str]:
        """What the link adds to another address of the same thing, as /orders/ship/7 does to /orders/7."""
        texts = self._texts[link.url]
        for thing in (other for id_ in link.ids for other in self._by_id[id_][:_LIST] if other is not link):
            orders = set(filter(_may_be_order, link.names - thing.names))
            is_button = thing is self.own and _is_spoken(orders, texts)
            if orders and (is_button or (thing.names and thing.names < link.names and thing.ids == link.ids)):
                return orders
        return set()

    def _repeated_beside_items(self, link: _Address) -> set[str]:
        texts, orders = self._texts[link.url], set(filter(_may_be_order, link.names - self.own.names))
        if not link.ids or any(self._repeats[text, _shape(link)] < _REPEATED or says_to_read(text) for text in texts):
            return set()
        items = (other for id_ in link.ids for other in self._by_id[id_][:_LIST] if other is not self.own)
        is_beside_item = any(
            self._repeats[text, _shape(item)] < _REPEATED for item in items for text in self._texts[item.url]
        )
        is_after_collection = not orders.isdisjoint(link.segments[1:])  # As in /todo/finish/7.
        return orders if is_beside_item or is_after_collection or _is_spoken(orders, texts) else set()


def _is_spoken(names: set[str], texts: set[str]) -> bool:
    """Whether a short text repeats a word of the address, as a button's does."""
    spoken = {word for text in texts if len(words := text.split()) <= _SHORT for word in words}
    return any(not spoken.isdisjoint(split_words(name)) for name in names) and not any(
        character.isdigit() for text in texts for character in text
    )


def _families(link: _Address) -> Iterator[tuple[object, str]]:
    """The groups in which the address may have siblings, each with its own name there."""
    is_manual = not _NAMESPACES.isdisjoint(map(str.lower, link.segments))
    if not is_manual and any(_CONSOLES.fullmatch(segment.lower()) for segment in link.segments):
        return
    for name, value in link.parameters.items():
        is_order = _SWITCH.fullmatch(name.lower()) and name not in ("cmd", "command") and not is_manual
        if not (value.isdigit() or is_order or _arranges(name, value) or link.oddities().keys() - {name}):
            yield (link.path, name), value
    *above, last = link.segments
    if above and not (link.parameters or _ID.fullmatch(last) or chooses_by_path(link.url)):
        yield (split(link.url)[0], *above), last


def _is_list(siblings: list[_Address]) -> bool:
    """A long list of pages has few that are named like commands."""
    if len(siblings) < _LIST or len({frozenset(one.ids) for one in siblings}) > 1:
        return False
    return sum(bool(action_in_url(one.url)) for one in siblings) <= len(siblings) / 4


def _path_shape(address: _Address) -> str:
    segments, thing = address.segments, address.thing()
    wild = set(address.id_places or filter(None, [thing]))
    if chooses_by_path(address.url):
        wild.add(len(segments) - 1)
    elif thing is None and len(segments) > 2 and not address.ids:
        wild.add(len(segments) - 2)
    return "".join("/*" if place in wild else f"/{segment}" for place, segment in enumerate(segments))


def _query_shape(address: _Address) -> str:
    odd = address.oddities() or dict(zip(address.parameters, address.parameters, strict=True))
    return "?" + "&".join(f"{name}={'*' if word == name else word}" for name, word in sorted(odd.items()))


def _shape(address: _Address) -> str:
    return _path_shape(address) + _query_shape(address)


def judged_anchors(anchors: Iterable[tuple[str, str, str, str]]) -> Iterator[tuple[str, str]]:
    """Of `Links.anchors`, the URL and text of those that a visitor clicks."""
    return ((url, text) for url, _, text, kind in anchors if kind == LinkKind.ANCHOR)


def structure_flags(page_url: str, anchors: Iterable[tuple[str, str]]) -> dict[str, int]:
    """By URL, the flags that a page's links earn. Each anchor is a URL with its text."""
    page = _Page(page_url, anchors)
    return {link.url: flags for link in page.links if (flags := page.flags_of(link))}


def kinds_of(url: str, flags: int) -> list[str]:
    """What a doubtful link has in common with others, such as /orders/*/ship or ?style=*. Users allow a kind."""
    address = _Address(url)
    shapes = ((UrlFlag.DOUBTFUL_PATH, _path_shape), (UrlFlag.DOUBTFUL_QUERY, _query_shape))
    return [shape(address) for flag, shape in shapes if flags & flag]
