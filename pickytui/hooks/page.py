"""What hooks receive and return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pickytui.model.packing import unpack
from pickytui.model.urls import WEB
from pickytui.model.values import ParsedPage

if TYPE_CHECKING:
    from parsel import Selector


class Parsed(NamedTuple):
    """What a parser found in a body. Links may be relative."""

    text: str = ""
    title: str | None = None
    links: Iterable[str] = ()


@dataclass(eq=False)
class Page:
    """A page or file that was fetched. The names of its headers ignore case."""

    url: str
    status: int
    content_type: str
    depth: int = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    _charset: str | None = field(repr=False)
    _parsed: ParsedPage = field(repr=False)

    @property
    def title(self) -> str | None:
        return self._parsed.title

    @property
    def language(self) -> str | None:
        return self._parsed.language

    @property
    def noindex(self) -> bool:
        return self._parsed.noindex

    @property
    def text(self) -> str:
        """The readable text, without markup."""
        return unpack(self._parsed.packed_text).decode()

    @property
    def links(self) -> list[str]:
        """The distinct web addresses that it links to, made absolute."""
        return [url for url in self._parsed.links if url.startswith(WEB)]

    @property
    def columns(self) -> dict[str, str | None]:
        """What `extract` took from it."""
        return self._parsed.columns or {}

    def __getstate__(self) -> dict[str, object]:
        """For pickle, which takes neither a selector nor aiohttp's view of the headers."""
        from multidict import CIMultiDict

        state = {name: value for name, value in vars(self).items() if name != "selector"}
        return state | {"headers": CIMultiDict(self.headers)}

    @cached_property
    def selector(self) -> "Selector":
        from parsel import Selector

        from pickytui.content.charsets import decode, encoding_of

        is_xml = self.content_type.endswith("xml") and "html" not in self.content_type
        encoding = self._parsed.encoding or encoding_of(self.body, self._charset, html=True)  # If a hook parsed it.
        kind = "json" if self.content_type.endswith("json") else "xml" if is_xml else "html"
        return Selector(text=decode(self.body, encoding), type=kind)
