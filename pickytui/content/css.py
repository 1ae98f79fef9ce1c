"""The files that CSS loads."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import tinycss2

from pickytui.model.links import LinkKind, Written

_NAMESPACE = re.compile(r"@namespace[^;]{0,300};", re.I)  # Its URL is only a name.
_MAY_LOAD = re.compile(r"url\(|image-set\(|@import|\\", re.I)  # A backslash may spell any of these.
_LONGEST_REMEMBERED = 256 << 10


def _urls(tokens: Iterable[Any], strings_are_urls: bool = False) -> Iterator[str]:
    after_import = False
    for token in tokens:
        if token.type == "url" or (token.type == "string" and (strings_are_urls or after_import)):
            yield token.value
        elif token.type == "function":
            yield from _urls(token.arguments, token.lower_name in ("url", "image-set", "-webkit-image-set"))
        elif token.type.endswith("block"):
            yield from _urls(token.content)
        if token.type != "whitespace":
            after_import = token.type == "at-keyword" and token.lower_value == "import"


def _urls_in(css: str) -> tuple[Written, ...]:
    tokens = tinycss2.parse_component_value_list(_NAMESPACE.sub("", css), skip_comments=True)
    return tuple((url, "CSS", LinkKind.ASSET) for url in _urls(tokens) if url.strip() and not url.startswith("#"))


_remembered = lru_cache(32)(_urls_in)  # Pages repeat their inline styles, and reading one costs more than the page.


def urls_in_css(css: str) -> list[Written]:
    """Each `url()` and `@import` as it is written, with a text to show for it. `url(#id)` loads nothing."""
    if not _MAY_LOAD.search(css):
        return []
    return list(_remembered(css) if len(css) <= _LONGEST_REMEMBERED else _urls_in(css))
