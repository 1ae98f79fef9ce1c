"""What hooks receive and return."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from pickytui.content.document import Source
from pickytui.errors import UsageError
from pickytui.hooks.errands import Form, errand_of
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, resolve
from pickytui.model.values import Errand, ParsedPage

if TYPE_CHECKING:
    from parsel import Selector

    from pickytui.content.derived.page import Derived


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
    _selectors: tuple[str | None, str | None] = field(default=(None, None), repr=False)  # To keep, and to drop.
    _shared: Callable[[], frozenset[int]] = field(default=frozenset, repr=False)  # The blocks that its site repeats.
    _followed: list[tuple[str, Errand]] | None = field(default_factory=list, repr=False)  # None once it is committed.
    meta: dict[str, Any] = field(default_factory=dict, repr=False)  # What `follow` was given with its URL.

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
        return self._parsed.text

    @property
    def links(self) -> list[str]:
        """The distinct web addresses that it links to, made absolute."""
        return [url for url in self._parsed.links if url.startswith(WEB)]

    @property
    def columns(self) -> dict[str, Any]:
        """What `extract` took from it."""
        return self._parsed.columns or {}

    @property
    def content(self) -> str:
        """The main content, as text."""
        return self._derived.content or ""

    @property
    def markdown(self) -> str:
        """The main content, as Markdown."""
        return self._derived.markdown or ""

    @cached_property
    def _derived(self) -> "Derived":
        from pickytui.content.derived.main_content import Choices
        from pickytui.content.derived.page import Derived, Wanted, derive

        source, wanted, derived = Source(self.url, self.content_type, self._charset), Wanted(True, True), Derived()
        is_tangled = self._parsed.shortfall is not None and self._parsed.shortfall.reason is Reason.TANGLED
        if not (is_tangled or self._parsed.from_hook):
            derived = derive(self.body, source, wanted, Choices(*self._selectors, self._shared()))
        if derived.content is None:
            derived.take_text(self.text, source, wanted)
        return derived

    def follow(
        self, url: str, *, meta: Mapping[str, Any] | None = None, form: Form | None = None, json: object = None
    ) -> None:
        """Queue a URL as if the page linked to it. It may be relative.

        `meta` becomes that page's `meta`. With `form` or `json`, the request is a POST of that.
        """
        if self._followed is None:
            raise UsageError("follow() works only in a hook, or in the loop while it has the page")
        if not isinstance(url, str):
            raise UsageError(f"follow() takes a URL, not {type(url).__name__}")
        self._followed.append((resolve(url, self._parsed.base or self.url) or url, errand_of(meta, form, json)))

    def __getstate__(self) -> dict[str, object]:
        """For pickle, which takes neither a selector nor aiohttp's view of the headers."""
        from multidict import CIMultiDict

        state = {name: value for name, value in vars(self).items() if name != "selector"}
        return state | {
            "headers": CIMultiDict(self.headers),
            "_shared": partial(frozenset, self._shared()),
            "_followed": None,
        }

    @cached_property
    def selector(self) -> "Selector":
        from parsel import Selector

        from pickytui.content.charsets import decode, encoding_of

        is_xml = self.content_type.endswith("xml") and "html" not in self.content_type
        encoding = self._parsed.encoding or encoding_of(self.body, self._charset, html=True)  # If a hook parsed it.
        kind = "json" if self.content_type.endswith("json") else "xml" if is_xml else "html"
        return Selector(text=decode(self.body, encoding), type=kind)
