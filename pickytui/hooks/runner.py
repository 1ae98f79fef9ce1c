"""Running the hooks on one page. An exception in them is that page's trouble."""

import inspect
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pickytui.content.document import Document, Source
from pickytui.errors import UsageError
from pickytui.hooks.items import item_lines
from pickytui.hooks.page import Page, Parsed
from pickytui.model.links import LinkKind
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import WEB
from pickytui.model.values import Result, State
from pickytui.util.text import printable

ShouldVisit = Callable[[Page, str], object]
Visit = Callable[[Page], object]
Parser = Callable[[Page], Parsed | Awaitable[Parsed]]
Wait = Callable[[Awaitable[Any]], Awaitable[Any]]


class Delivery(NamedTuple):
    """A page on its way to the user. The engine commits it only once `done` is set, and not if that is cancelled."""

    page: Page
    source: Source
    result: Result
    done: Future[None]
    at_once: int = 1  # How many pages' hooks may overlap.

    @property
    def is_page(self) -> bool:
        return not self.source.sitemap

    def confirm(self) -> None:
        with suppress(InvalidStateError):  # The engine was stopped meanwhile, and the page will come again.
            self.done.set_result(None)


def adopt_followed(delivery: Delivery) -> None:
    """Call this when the user is done with the page."""
    urls, delivery.page._followed = delivery.page._followed, None
    delivery.result.page.followed = set()
    if urls:
        from pickytui.content.links import add_followed

        add_followed(delivery.result.page, urls, delivery.source.url, delivery.source.strip_params)


def describe(error: BaseException, in_file: str | None = None) -> str:
    """The error, and the last line of the user's code that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = str(Path(__file__).parent.parent)
    theirs = [f for f in frames if f.filename == in_file] or [f for f in frames if not f.filename.startswith(ours)][:1]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return printable(f"{type(error).__name__}: {error}".removesuffix(": "), 300) + place


@dataclass(frozen=True)
class Hooks:
    name: str  # Where they come from, for whoever resumes the crawl.
    should_visit: ShouldVisit | None = None
    visit: Visit | None = None
    parsers: Mapping[str, Parser] = field(default_factory=dict)
    on_change: Callable[[dict[str, Any]], object] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.parsers, Mapping) or not all("/" in str(kind) for kind in self.parsers):
            raise UsageError('parsers must map content types to functions, as in {"text/csv": read_csv}')
        object.__setattr__(self, "parsers", {kind.strip().lower(): parse for kind, parse in self.parsers.items()})
        expected: list[tuple[str, Any, tuple[str, ...]]] = [
            ("should_visit", self.should_visit, ("page", "url")),
            ("visit", self.visit, ("page",)),
            ("on_change", self.on_change, ("change",)),
        ]
        for name, hook, arguments in [*expected, *(("a parser", parse, ("page",)) for parse in self.parsers.values())]:
            try:
                if hook is not None:
                    inspect.signature(hook).bind(*arguments)
            except TypeError:
                raise UsageError(f"{name} must be a function of ({', '.join(arguments)})") from None
            except ValueError:  # Some built-in functions have no signature to check.
                continue

    def __bool__(self) -> bool:
        return bool(self.should_visit or self.visit or self.parsers or self.on_change)

    async def run(self, delivery: Delivery, wait: Wait = lambda awaitable: awaitable) -> None:
        """`wait` is given whatever an async hook returns."""
        page, source, result = delivery.page, delivery.source, delivery.result

        async def call(name: str, hook: Callable[..., Any], *arguments: object) -> Any:
            try:
                value = hook(*arguments)
                return await wait(value) if inspect.isawaitable(value) else value
            except (Exception, SystemExit) as error:
                if result.state is not State.FAILED:
                    its_own = self.visit if name == "visit" else hook  # A generator fails in what drains it.
                    words = describe(error, getattr(getattr(its_own, "__code__", None), "co_filename", None))
                    result.state, result.cause = State.FAILED, Cause(Reason.HOOK, f"{name}: {words}")
                return None

        if delivery.is_page and (parse := self.parsers.get(page.content_type)):
            parsed = await call("parser", parse, page)
            await call("parser", _adopt, parsed, source, page, result)
        if self.should_visit:
            pairs = zip(result.page.links, result.page.keys, strict=True)
            asked = [(url, key) for url, key in pairs if url.startswith(WEB)]
            vetoed = [key for url, key in asked if not await call("should_visit", self.should_visit, page, url)]
            result.page.vetoed = frozenset(vetoed)
        if self.visit and delivery.is_page:
            given = await call("visit", self.visit, page)
            if inspect.isasyncgen(given):
                given = await call("visit", _gathered, given)
            items = await call("visit", item_lines, given)
            result.page.items = items if result.state is State.FETCHED else None


async def _gathered(items: AsyncIterator[object]) -> list[object]:
    return [item async for item in items]


def _adopt(parsed: object, source: Source, page: Page, result: Result) -> None:
    from pickytui.content.parse import parsed_page

    if not isinstance(parsed, Parsed):
        raise TypeError("a parser must return a pickytui.Parsed")
    document = Document(parsed.title, parsed.text, links=[(link, "", LinkKind.ANCHOR) for link in parsed.links])
    page._parsed = result.page = parsed_page(document, page.body, source)
    result.page.from_hook = True
