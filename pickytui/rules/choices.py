"""Lasting choices, such as a language or a layout. A link that makes one must not change how later pages look."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from pickytui.model.urls import split
from pickytui.rules.actions import split_words

_PREFERENCE = re.compile(
    r"(?:set|use|ui|site)?(?:lang(?:uage)?|lng|hl|locale|culture|i18n|theme|skin|style|layout|currency|mobile|desktop"
    r"|dark|contrast|font|units?|timezone|tz|pref(?:erence)?s?|(?:view|dark|colou?r)?mode|perpage|pagesize)"
)
_CHOOSING_PATH = re.compile(
    r"/(?:set[-_]?)?(?:(?:lang(?:uage)?|locale|currency)/[a-z]{2,3}(?:[-_][a-z]{2,4})?|(?:theme|skin|layout)/[a-z-]{1,12})/?$",
    re.I,
)
_SESSION = re.compile(r"sess|sid\b|auth|token|[cx]srf|login", re.I)
_ADMISSION = re.compile(r"consent|accept|agree|gdpr|terms|verif|adult|(?<![a-z])age|over_?\d|seen|pass|gate", re.I)
_LONGEST_CHOICE = 12  # Of a value. Longer ones name a visitor.


class Link(NamedTuple):
    url: str
    page: str | None  # The one that it is on.
    is_redirect: bool  # The site has sent the crawler on to it.


def is_preference(name: str) -> bool:
    """Whether a parameter or a cookie is named like one."""
    words = split_words(name)
    return any(map(_PREFERENCE.fullmatch, (*words, "".join(words), name.lower())))


def _parameters(url: str) -> list[tuple[str, str]]:
    return parse_qsl(url.partition("?")[2])


def chooses_by_path(url: str) -> bool:
    """Whether the address is one like /language/fi."""
    return bool(_CHOOSING_PATH.search(url.partition("?")[0]))


def offers_choice(link: Link) -> bool:
    """Whether a link sets a preference, which a site may note in the session."""
    if link.page is None or link.is_redirect:
        return False
    path = link.url.partition("?")[0]
    if "?" not in link.url or not (path == link.page.partition("?")[0] or is_preference(path.rpartition("/")[2])):
        return chooses_by_path(link.url)
    return any(is_preference(name) for name, _ in set(_parameters(link.url)) - set(_parameters(link.page)))


def is_choice(set_cookie: str, link: Link, target: str | None) -> bool:
    """Whether a cookie that came in answer to the link records a choice. `target` is where that answer redirects."""
    name, _, value = (part.strip(' "') for part in set_cookie.partition(";")[0].partition("="))
    if target == link.url or _SESSION.search(name):  # The first is a gate, which opens only to its cookie.
        return False
    value = unquote(value).lower()
    asked = {*unquote(split(link.url)[1].partition("?")[0]).lower().split("/")}
    asked = (asked | {given.lower() for _, given in _parameters(link.url)}) - {""}
    is_short = len(value) <= _LONGEST_CHOICE
    is_echo = is_short and not asked.isdisjoint((value, *re.split(r"[\W_]+", value)))
    if link.is_redirect:
        return is_echo and is_preference(name)
    is_switch = is_short and target is not None and link.page is not None and target in (link.page, _home(link.page))
    is_state = is_short and value.isalpha() and value not in ("yes", "ok", "true", "deleted")  # As sidebar=closed.
    return is_preference(name) or (
        (is_echo or is_switch or is_state) and not _ADMISSION.search(f"{name} {split(link.url)[1]}")
    )


def _home(url: str) -> str:
    return split(url)[0] + "/"
