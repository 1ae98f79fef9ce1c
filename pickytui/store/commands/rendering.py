"""Turning rendering on, for the crawl or for one host."""

from peewee import fn

from pickytui.config.browser import find_browser
from pickytui.config.settings import Settings
from pickytui.model.reasons import Reason
from pickytui.model.values import State
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.commands.steps import Step, apply_step
from pickytui.store.schema import Content, Host, Page, Url
from pickytui.store.writer.url_updates import requeue
from pickytui.store.writer.urls import UrlWriter

_LITTLE_TEXT = 120  # Bytes, packed.


def start_rendering(db: Database, settings: Settings, host: str | None) -> None:
    """Queue the empty shells again. Format 1 did not mark them, so there any page with next to no text may be one."""
    if not db.is_shared:  # Otherwise it is the workers that need one.
        find_browser(settings.browser)
    pages = Page.select(Page.url_id).join(Content, on=Content.id == Page.id)
    is_bare = fn.coalesce(fn.length(Content.text), 0) < _LITTLE_TEXT
    unmarked = pages.where(Content.metas.is_null(), Page.content_type == "text/html", Page.status == 200, is_bare)
    is_shell = (Url.reason == Reason.JAVASCRIPT.value) | Url.id.in_(unmarked)
    own = [entry.partition("=")[0] for entry in settings.render_hosts]
    hosts = Host.select(Host.id).where(Host.name == host if host else ~db.among(Host.name, own) if own else Host.id > 0)
    requeue(UrlWriter(db), is_shell & (Url.state == State.FETCHED.value) & Url.host_id.in_(hosts))


def set_own_render(db: Database, host: str, mode: str | None) -> list[Step]:
    """None returns the host to the crawl's setting. Returns the steps that take this back."""
    old = queries.settings(db)
    if old.own_render(host) == mode:
        return []
    others = [entry for entry in old.render_hosts if entry.partition("=")[0] != host]
    apply_step(db, ("settings", {"render_hosts": others + ([f"{host}={mode}"] if mode else [])}))
    if (new := queries.settings(db)).render_on(host) != "off":
        start_rendering(db, new, host)
    return [("settings", {"render_hosts": old.render_hosts})]
