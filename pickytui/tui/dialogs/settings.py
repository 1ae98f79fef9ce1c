"""Forms for settings: of the whole crawl, and of one host."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

from textual.widget import Widget
from textual.widgets import Static

from pickytui.config.credentials import read_cookie_file
from pickytui.config.settings import SETTINGS, Settings
from pickytui.store import commands
from pickytui.store.queries.rows import HostRow
from pickytui.tui.dialogs.dialog import CrawlDialog, Dialog
from pickytui.tui.dialogs.forms import COOKIES, AllSettings, Field, Form, fields_for
from pickytui.tui.open_crawl import OpenCrawl


class AllSettingsDialog(Dialog):
    hint = "↑↓ PgUp PgDn move · ctrl+f find · enter apply · esc cancel"

    def __init__(
        self, settings: Settings, apply: Callable[[dict[str, Any]], Awaitable[str]], heading: str, first: str = ""
    ) -> None:
        """`first` names the setting that starts with the focus."""
        super().__init__()
        self._first = first
        self._all, self._apply, self.heading = AllSettings(settings), apply, heading

    def body(self) -> Iterable[Widget]:
        return [self._all]

    def first_focus(self) -> Widget:
        fields = self._all.form.fields
        return next((field for field in fields if field.spec.name == self._first), fields[0])

    def on_mount(self) -> None:
        if self._first:
            self.call_after_refresh(self.first_focus().scroll_visible, animate=False)

    def on_input_submitted(self) -> None:
        self.finish_with(partial(self._apply, self._all.form.changes()))


class LoginDialog(CrawlDialog):
    heading = "Log in"
    hint = "↑↓ move · enter log in · esc cancel"

    def body(self) -> Iterable[Widget]:
        about, fields = (
            Static(classes="about"),
            fields_for(self.open_crawl.status.settings, ("login", "login_as", "auth")),
        )
        yield Static("Give the login page and an account; or auth, where a browser would ask in a box; or cookies.")
        yield Static("A read-only account is safest.")
        yield Form([*fields, Field(COOKIES, None)], about)
        yield about

    def on_input_submitted(self) -> None:
        crawl, changes = self.open_crawl.crawl, self.query_one(Form).changes()
        cookies = changes.pop("cookies", None)

        def log_in() -> str:
            if cookies:
                commands.add_cookies(crawl.db, read_cookie_file(cookies))
            if changes:
                crawl.set(**changes)
            return "the login will be tried" if changes or cookies else crawl.release_host()

        self.apply(log_in)


class HostDialog(CrawlDialog):
    hint = "↑↓ move · enter apply · esc cancel"

    def __init__(self, open_crawl: OpenCrawl, host: HostRow) -> None:
        super().__init__(open_crawl)
        self._host, self.heading = host, f"Settings of {host.name}"

    def body(self) -> Iterable[Widget]:
        render = self.open_crawl.status.settings.own_render(self._host.name)
        own = (("delay", self._host.own_delay), ("max_pages", self._host.own_limit), ("render", render))
        yield Form([Field(SETTINGS[name], value, "as for the whole crawl") for name, value in own], Static())

    def on_input_submitted(self) -> None:
        changes = {field.spec.name: field.value for field in self.query(Field) if field.value != field.first}
        self.apply(lambda: self.open_crawl.crawl.set_host(self._host.name, **changes) if changes else "nothing changed")
