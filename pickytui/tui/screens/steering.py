"""The keys that change the crawl. Each calls one `Crawl` method, off the interface's thread."""

from collections.abc import Callable
from contextlib import suppress

from pickytui.errors import PickyError, UsageError
from pickytui.rules.politeness import crawl_delay_floor, usual_delay
from pickytui.store import queries
from pickytui.tui.dialogs.exclude import ExcludeDialog, propose_patterns
from pickytui.tui.dialogs.export import ExportDialog, exported_urls
from pickytui.tui.dialogs.prompt import AddDialog
from pickytui.tui.dialogs.recrawl import RecrawlDialog
from pickytui.tui.dialogs.settings import HostDialog, SettingsDialog
from pickytui.tui.screens.base import PanedScreen

_DELAYS = (0, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 120, 300, 600, 1800, 3600)


class SteeringScreen(PanedScreen):
    def steer(self, command: Callable[[], str]) -> None:
        self.app.run_worker(self._steer(command))

    async def _steer(self, command: Callable[[], str]) -> None:
        try:
            said = await self.session.command(command)
        except PickyError as error:
            self.tell(str(error), failed=True)
        else:
            await self._steered(said)

    async def _steered(self, said: str | None) -> None:
        """Show what a command did. If that gave work to a crawl that had run out of it, go on."""
        if said is None:
            return
        session = self.session
        self.tell(said)
        session.expect_work()
        with suppress(PickyError):  # The next pulse reports it.
            await session.refresh()
        for pane in self.panes:
            pane.reload()
        self.pulse()

    def _on_host(self, command: Callable[[str], str]) -> None:
        if host := self.selection().host:
            self.steer(lambda: command(host))
        else:
            self.tell("first put the cursor on a host or a URL")

    def action_pause(self) -> None:
        session, crawl = self.session, self.session.crawl

        def toggle() -> str:
            status = crawl.status()
            if status.alive or session.starting:
                return crawl.resume() if status.paused else crawl.pause()
            if not status.queued:
                return "the crawl is finished; press a to add a seed"
            crawl.resume()
            session.start_engine()
            return "starting the engine"

        self.steer(toggle)

    def action_stop(self) -> None:
        self.steer(self.session.stop_engine)

    def action_undo(self) -> None:
        self.steer(self.session.crawl.undo)

    async def action_add(self) -> None:
        await self.app.push_screen(AddDialog(self.session), self._steered)

    async def action_recrawl(self) -> None:
        await self.app.push_screen(RecrawlDialog(self.session), self._recrawling)

    async def _recrawling(self, said: str | None) -> None:
        await self._steered(said)
        if said and self.session.status.queued:
            self.attempt(self.session.start_engine)

    async def action_settings(self) -> None:
        await self.app.push_screen(SettingsDialog(self.session), self._steered)

    def action_pause_host(self) -> None:
        crawl = self.session.crawl

        def toggle(name: str) -> str:
            host = queries.host(crawl.db, name)
            return crawl.resume(name) if host.paused or host.dropped else crawl.pause(name)

        self._on_host(toggle)

    def action_drop(self) -> None:
        self._on_host(lambda host: self.session.crawl.drop(host) + "; u undoes that")

    def action_delay(self, direction: int) -> None:
        crawl = self.session.crawl

        def step(name: str) -> str:
            settings, pace = crawl.settings(), queries.host(crawl.db, name).pace
            now, floor = usual_delay(settings, pace).seconds, crawl_delay_floor(settings, pace)
            if direction > 0:
                return crawl.set_host(name, delay=min((d for d in _DELAYS if d > now), default=now))
            lower = max((d for d in _DELAYS if d < now), default=0)
            return crawl.set_host(name, delay=max(lower, floor) if now > floor else lower)

        self._on_host(step)

    def action_host_settings(self) -> None:
        if name := self.selection().host:
            self.attempt(
                lambda: self.app.push_screen(
                    HostDialog(self.session, queries.host(self.session.crawl.db, name)), self._steered
                )
            )
        else:
            self.tell("first put the cursor on a host or a URL")

    def action_front(self) -> None:
        if url := self.selection().url:
            self.steer(lambda: self.session.crawl.move_to_front(url))
        else:
            self.tell("first put the cursor on a queued URL")

    async def action_exclude(self) -> None:
        chosen = self.selection()
        patterns = propose_patterns(chosen.url, chosen.host, is_folder=chosen.folder is not None)
        await self.app.push_screen(ExcludeDialog(self.session, patterns), self._steered)

    def action_retry(self) -> None:
        crawl, chosen = self.session.crawl, self.selection()

        def retry() -> str:
            if chosen.trap:
                return crawl.release_trap(chosen.trap.pattern)
            if chosen.group and chosen.group.kind == "failed":
                return crawl.retry(queries.urls_of_error(crawl.db, chosen.group))
            row = crawl.find(chosen.url) if chosen.url and not chosen.folder else None
            if row and row.reason == "trap":
                return crawl.release_trap(row.url)
            if row and row.state == "failed":
                return crawl.retry(queries.urls_at(crawl.db, [row.url]))
            if chosen.host and (host := queries.host(crawl.db, chosen.host)).trouble:
                return crawl.release_host(host.name)
            if chosen.host and not row:
                return crawl.retry(queries.urls_of_host(crawl.db, host.id))
            raise UsageError("this has not failed and is not held; R retries all that has")

        self.steer(retry)

    def action_retry_all(self) -> None:
        self.steer(self.session.crawl.retry)

    async def action_export(self) -> None:
        name, urls = self.pane.exported()
        what = exported_urls(self.session.crawl, name, urls, self.pane.filter)
        await self.app.push_screen(ExportDialog(self.session, what), self._exported)

    def _exported(self, said: str | None) -> None:
        if said:
            self.tell(said)
