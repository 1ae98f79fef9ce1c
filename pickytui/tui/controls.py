"""The actions that change the crawl. Each calls one `Crawl` method, off the interface's thread."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from textual.app import App

from pickytui.errors import PickyError, UsageError
from pickytui.results.status.alerts import advice_words
from pickytui.rules.exclusions import pattern_of_filter, pattern_of_urls, propose_patterns
from pickytui.rules.patterns import matches_any
from pickytui.rules.politeness import crawl_delay_floor, usual_delay
from pickytui.store import commands, queries
from pickytui.tui.dialogs.exclude import ExcludeDialog
from pickytui.tui.dialogs.prompt import AddDialog
from pickytui.tui.dialogs.recrawl import RecrawlDialog, WatchDialog
from pickytui.tui.dialogs.settings import AllSettingsDialog, HostDialog, LoginDialog
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.strip import standing_way
from pickytui.tui.ways import RESUME

_MOST_EXCLUDED = 1000  # URLs that one pattern lists.
_DELAYS = (0, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 120, 300, 600, 1800, 3600)


class Steered(Protocol):
    """What steering needs of a screen."""

    pane: Pane[Any]

    @property
    def app(self) -> App[Any]: ...
    def selection(self) -> Selection: ...
    def tell(self, words: str, *, failed: bool = False) -> None: ...
    def attempt(self, work: Callable[[], object]) -> None: ...
    def reload(self) -> None: ...
    async def run_action(self, action: str) -> object: ...


class Controls:
    """`keys.py` names these methods."""

    def __init__(self, open_crawl: OpenCrawl, screen_name: Steered) -> None:
        self._open_crawl, self._screen = open_crawl, screen_name

    def _start(self, command: Callable[[], str]) -> None:
        self._screen.app.run_worker(self._run(command))

    async def _run(self, command: Callable[[], str]) -> None:
        try:
            message = await self._open_crawl.command(command)
        except PickyError as error:
            self._screen.tell(str(error), failed=True)
        else:
            await self._show(message)

    async def _show(self, message: str | None) -> None:
        """Show what a command did. If that gave work to a crawl that had run out of it, go on."""
        if message is None:
            return
        open_crawl = self._open_crawl
        self._screen.tell(message)
        open_crawl.expect_work()
        with suppress(PickyError):  # The next tick reports it.
            await open_crawl.refresh()
        self._screen.reload()

    def _on_host(self, command: Callable[[str], str]) -> None:
        if host := self._screen.selection().host:
            self._start(lambda: command(host))
        else:
            self._screen.tell("first put the cursor on a host or a URL")

    def pause(self) -> None:
        """An engine that a limit or a held host has ended would end again, so that takes its own way on."""
        open_crawl, crawl = self._open_crawl, self._open_crawl.crawl
        if (
            open_crawl.has_ended
            and open_crawl.status.queued
            and (way := standing_way(open_crawl)) not in (None, RESUME)
        ):
            self._screen.app.run_worker(self._screen.run_action(way.action))
            return

        def toggle() -> str:
            status = crawl.status()
            if status.alive or open_crawl.starting:
                return crawl.resume() if status.paused else crawl.pause()
            if status.state == "finished":
                return "the crawl is finished; press a to add a seed"
            crawl.resume()
            open_crawl.start_engine()
            return "starting the engine"

        self._start(toggle)

    def stop(self) -> None:
        self._start(self._open_crawl.stop_engine)

    def undo(self) -> None:
        self._start(self._open_crawl.crawl.undo)

    def add(self) -> None:
        self._screen.app.push_screen(AddDialog(self._open_crawl), self._show)

    def recrawl(self) -> None:
        self._screen.app.push_screen(RecrawlDialog(self._open_crawl), self._recrawling)

    async def _recrawling(self, message: str | None) -> None:
        await self._show(message)
        if message and self._open_crawl.status.queued:
            self._screen.attempt(self._open_crawl.start_engine)

    def watch(self) -> None:
        self._screen.app.push_screen(WatchDialog(self._open_crawl), partial(self._set, was_watching=False))

    def settings(self, first: str = "") -> None:
        open_crawl, settings = self._open_crawl, self._open_crawl.crawl.settings()

        async def apply(changes: dict[str, Any]) -> str:
            return await open_crawl.command(lambda: open_crawl.crawl.set(**changes))

        dialog = AllSettingsDialog(settings, apply, "Settings of this crawl", first)
        self._screen.app.push_screen(dialog, partial(self._set, was_watching=settings.watch))

    def set_content_selector(self, selector: str) -> None:
        def choose() -> str:
            self._open_crawl.crawl.set(content_selector=selector)
            return f"exports now take {selector} as each page's main content; u undoes that"

        self._start(choose)

    def log_in(self) -> None:
        self._screen.app.push_screen(LoginDialog(self._open_crawl), self._show)

    def render(self) -> None:
        def turn_on() -> str:
            crawl = self._open_crawl.crawl
            return crawl.set(render="auto") if crawl.settings().render == "off" else "JavaScript is run already"

        self._start(turn_on)

    async def _set(self, message: str | None, *, was_watching: bool) -> None:
        await self._show(message)
        if message and self._open_crawl.status.settings.watch and not was_watching:
            self._screen.attempt(self._open_crawl.start_engine)

    def pause_host(self) -> None:
        crawl = self._open_crawl.crawl

        def toggle(name: str) -> str:
            host = queries.host(crawl.db, name)
            return crawl.resume(name) if host.paused or host.dropped else crawl.pause(name)

        self._on_host(toggle)

    def drop(self) -> None:
        self._on_host(lambda host: self._open_crawl.crawl.drop(host) + "; u undoes that")

    def delay(self, direction: int) -> None:
        crawl = self._open_crawl.crawl

        def step(name: str) -> str:
            settings, pace = crawl.settings(), queries.host(crawl.db, name).pace
            now, floor = usual_delay(settings, pace).seconds, crawl_delay_floor(settings, pace)
            if direction > 0:
                return crawl.set_host(name, delay=min((d for d in _DELAYS if d > now), default=now))
            lower = max((d for d in _DELAYS if d < now), default=0)
            return crawl.set_host(name, delay=max(lower, floor) if now > floor else lower)

        self._on_host(step)

    def host_settings(self) -> None:
        if name := self._screen.selection().host:
            self._screen.attempt(
                lambda: self._screen.app.push_screen(
                    HostDialog(self._open_crawl, queries.host(self._open_crawl.crawl.db, name)), self._show
                )
            )
        else:
            self._screen.tell("first put the cursor on a host or a URL")

    def front(self) -> None:
        if url := self._screen.selection().url:
            self._start(lambda: self._open_crawl.crawl.move_to_front(url))
        else:
            self._screen.tell("first put the cursor on a queued URL")

    def exclude(self) -> None:
        chosen = self._screen.selection()
        pane, patterns = (
            self._screen.pane,
            propose_patterns(chosen.url, chosen.host, is_folder=chosen.folder is not None),
        )
        if listed := pane.listed_urls() if pane.filter else []:
            patterns.insert(0, pattern_of_urls(listed))
        with suppress(UsageError):  # The filter may be of another kind of list.
            of_filter = pattern_of_filter(self._open_crawl.crawl.urls().terms(pane.filter))
            if of_filter and (not chosen.url or matches_any([of_filter], chosen.url)):  # Or it matched another column.
                patterns.insert(0, of_filter)
        if pane.marked:  # The cursor has moved on to a row that is not meant.
            patterns = [self._pattern_of_marked(pane)]
        self._screen.app.push_screen(ExcludeDialog(self._open_crawl, patterns), self._unmark_and_show)

    def _pattern_of_marked(self, pane: Pane[Any]) -> str:
        marked = pane.marked_selections()
        if all(one.host and not (one.url or one.urls) for one in marked):
            return "|".join(propose_patterns(None, one.host)[0] for one in marked)
        rows = urls.first(_MOST_EXCLUDED + 1) if (urls := pane.marked_urls()) else []
        if not 0 < len(rows) <= _MOST_EXCLUDED:
            raise UsageError(f"mark rows that stand for 1 to {_MOST_EXCLUDED:,} URLs, or exclude by a pattern")
        return pattern_of_urls([row.url for row in rows])

    async def _unmark_and_show(self, message: str | None) -> None:
        if message:
            self._screen.pane.marked.clear()
        await self._show(message)

    def exclude_crowding(self) -> None:
        if advice := self._open_crawl.advice:
            self._screen.app.push_screen(
                ExcludeDialog(self._open_crawl, [advice.pattern], f"{advice_words(advice)}."), self._show
            )
        else:
            self._screen.tell("nothing in the queue has proved to be a waste")

    def retry(self) -> None:
        crawl, chosen = self._open_crawl.crawl, self._screen.selection()
        marked = self._screen.pane.marked_selections()
        self._screen.pane.marked.clear()

        def retry() -> str:
            if any(one.urls or not one.url for one in marked):
                return "; ".join(map(retry_one, marked))
            if not marked:
                return retry_one(chosen)
            urls = queries.urls_at(crawl.db, [one.url or "" for one in marked])
            has_failed = any(row.state == "failed" or row.is_stale for row in urls)
            return crawl.retry(urls) if has_failed else "none of the marked URLs has failed"

        def retry_one(chosen: Selection) -> str:
            if chosen.trap:
                return crawl.release_trap(chosen.trap.pattern)
            if chosen.cause and chosen.cause.kind == "held":
                return commands.release_hosts(crawl.db, chosen.cause.example, chosen.host)
            if chosen.urls and not (chosen.url and chosen.way):  # A kind of doubtful link goes by its example.
                return crawl.retry(chosen.urls)
            row = crawl.find(chosen.url) if chosen.url and not chosen.folder else None
            if row and row.reason == "trap":
                return crawl.release_trap(row.url)
            if row and row.reason == "doubtful":
                return crawl.allow(row.url)
            if row and (row.state == "failed" or row.is_stale):
                return crawl.retry(queries.urls_at(crawl.db, [row.url]))
            if chosen.host and (not row or queries.host(crawl.db, chosen.host).trouble):
                return crawl.retry(host=chosen.host)
            raise UsageError("this has not failed, and is not held")

        self._start(retry)

    def believe(self) -> None:
        self._start(self._open_crawl.crawl.believe)

    def retry_all(self) -> None:
        self._start(self._open_crawl.crawl.retry)
