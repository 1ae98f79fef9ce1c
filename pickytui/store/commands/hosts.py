"""Commands on hosts."""

from collections.abc import Mapping
from typing import Any

from pickytui.config.settings import SETTINGS
from pickytui.errors import UsageError
from pickytui.model.urls import is_address
from pickytui.rules.politeness import crawl_delay_floor
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.commands.rendering import set_own_render
from pickytui.store.commands.steps import apply_step
from pickytui.store.commands.transaction import Series, running_command
from pickytui.store.queries.rows import HostRow
from pickytui.store.schema import Host, Origin
from pickytui.util.text import plural
from pickytui.util.units import show_seconds


def _change(db: Database, host: HostRow, message: str, **values: Any) -> str:
    with running_command(db) as command:
        for name, value in values.items():
            if name == "render":
                command.inverse += set_own_render(db, host.name, value)
                command.message = message if command.inverse else command.message
            elif getattr(host, name) != value:
                command.message = message
                command.inverse.append((f"host.{name}", getattr(host, name), host.id))
                apply_step(db, (f"host.{name}", value, host.id))
    return message


def pause_host(db: Database, name: str) -> str:
    host = queries.host(db, name)
    return _change(db, host, f"paused {host.name}", paused=True)


def resume_host(db: Database, name: str) -> str:
    host = queries.host(db, name)
    if host.trouble:
        release_host(db, host.name)
    return _change(db, host, f"resumed {host.name}", paused=False, dropped=False)


def drop_host(db: Database, name: str) -> str:
    host = queries.host(db, name)
    return _change(db, host, f"dropped {host.name} with {plural(host.queued, 'queued URL')}", dropped=True)


def set_host(db: Database, name: str, changes: Mapping[str, Any]) -> str:
    host, values, parts = queries.host(db, name), dict[str, Any](), []
    for setting, value in changes.items():
        unset = str(value).strip().lower() in ("none", "default", "")
        if setting == "delay":
            delay = values["own_delay"] = None if unset else SETTINGS["delay"].parse(value)
            if delay is not None and delay < (floor := crawl_delay_floor(queries.settings(db), host.pace)):
                raise UsageError(
                    f"{host.name} asks for Crawl-delay {host.crawl_delay:g} in its robots.txt, "
                    f"so its delay cannot go below {show_seconds(floor)}"
                )
            parts.append("the usual delay" if delay is None else f"delay {show_seconds(delay)}")
        elif setting in ("max_pages", "max_pages_per_host"):
            limit = values["own_limit"] = None if unset else SETTINGS[setting].parse(value)
            parts.append("the usual page limit" if limit is None else f"at most {plural(limit, 'page')}")
        elif setting == "render":
            mode = values["render"] = None if unset else SETTINGS[setting].parse(value)
            parts.append("the usual rendering" if mode is None else f"render {mode}")
        else:
            flag = SETTINGS[setting].flag if setting in SETTINGS else setting
            raise UsageError(f"{flag} cannot be set for one host; only --delay, --max-pages and --render can")
    return _change(db, host, f"{host.name}: {', '.join(parts)}", **values)


def prepare_hosts(db: Database, hosts: Mapping[str, Mapping[str, Any]]) -> None:
    """As `set_host`, for hosts that need not have been met yet. A higher Crawl-delay still wins."""
    twins = {}
    for name, values in hosts.items():
        twin = name.removeprefix("www.") if name.startswith("www.") else f"www.{name}"
        if "." in twin and not is_address(twin.removeprefix("www.")):
            twins[twin] = values
    columns = {"delay": Host.own_delay, "max_pages": Host.own_limit}
    with running_command(db):
        for name, values in {**(twins if queries.settings(db).www else {}), **hosts}.items():
            if "render" in values:
                set_own_render(db, name, values["render"])
            if changes := {column: values[setting] for setting, column in columns.items() if setting in values}:
                db.execute(Host.insert(name=name).on_conflict(action="nothing"))
                db.execute(Host.update(changes).where(Host.name == name))


def release_host(db: Database, name: str | None = None, *, series: Series | None = None) -> str:
    return release_hosts(db, None, name, series=series)


def release_hosts(db: Database, trouble: str | None, name: str | None, *, series: Series | None = None) -> str:
    """End the holds that are for this trouble, on the host of this name. None stands for any."""
    host = None if name is None else queries.host(db, name)
    held = Origin.select(Origin.holds, Origin.held_until, Origin.trouble, Origin.id).where(
        Origin.trouble.is_null(False) if trouble is None else Origin.trouble == trouble
    )
    with running_command(db, series=series) as command:
        for *hold, origin_id in db.rows(held.where(Origin.host_id == host.id) if host else held):
            apply_step(db, ("hold", 0, 0, None, origin_id))
            command.message = f"released {host.name if host else 'the held hosts'}"
            command.inverse.append(("hold", *hold, origin_id))
    return command.message or (f"{host.name} is not held" if host else "no host is held")
