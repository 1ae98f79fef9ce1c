"""The small writes that commands are made of. A command keeps the steps that would take it back."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from peewee import Case, fn

from pickytui.config.sealed import sealed
from pickytui.model.urls import url_key
from pickytui.model.values import State, UrlFlag
from pickytui.rules.admission import RULE_SETTINGS
from pickytui.store import queries
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_FRESH, ZERO, Control, Cookie, Host, Origin, Page, Seed, Trap, Undo, Url, literal
from pickytui.store.writer.url_updates import ask_for_review

#: The name of one of `_STEPS`, then its arguments. Steps are stored, so a name keeps its meaning for good.
Step = Sequence[Any]

_KEPT = 100


def _set_wanted(db: Database, wanted: str) -> None:
    db.execute(Control.update(wanted=wanted))


def _set_settings(db: Database, changes: dict[str, Any]) -> None:
    stored = json.loads(db.value(Control.select(Control.settings)))  # What is locked stays as it is.
    db.execute(Control.update(settings=json.dumps(stored | sealed(changes))))
    if RULE_SETTINGS & changes.keys():
        ask_for_review(db)


def _keep_entries(db: Database, name: str, places: list[int]) -> None:
    """Takes back the adding of secrets to a list, with no need to hold those that were there."""
    if name not in (settings := queries.settings(db)).locked:
        entries = getattr(settings, name)
        _set_settings(db, {name: [entries[place] for place in places if place < len(entries)]})


def _forget_logins(db: Database) -> None:
    """The cookies that a site gave in return for a login are a login too."""
    if "cookie_sites" not in (settings := queries.settings(db)).locked:
        db.execute(Cookie.delete().where(~db.among(Cookie.site, ["", *settings.cookie_sites])))


def _set_host(column: Any, db: Database, value: object, host_id: int) -> None:
    db.execute(Host.update({column: value}).where(Host.id == host_id))
    if column is Host.dropped:
        ask_for_review(db)


def _set_place(db: Database, priority: int, not_before: float, url_id: int) -> None:
    db.execute(Url.update(priority=priority, not_before=not_before).where(Url.id == url_id))


def _set_hold(db: Database, holds: int, held_until: float, trouble: str | None, origin_id: int) -> None:
    db.execute(Origin.update(holds=holds, held_until=held_until, trouble=trouble).where(Origin.id == origin_id))


def _set_trap(db: Database, released: bool, trap_id: int) -> None:
    db.execute(Trap.update(released=released).where(Trap.id == trap_id))


@prepared
def _failure(_db: Database, reason: str, detail: str, status: int, attempts: int, url_id: int) -> Any:
    state = Case(Url.state, [(literal(State.QUEUED), literal(State.FAILED))], Url.state)
    failed = Url.update(queued=0, attempts=attempts, state=state, reason=reason, detail=detail, status=status)
    return failed.where(Url.id == url_id, IS_FRESH)


def _restore_failure(db: Database, *values: object) -> None:
    db.execute(_failure(db, *values))


def _withdraw_seed_range(db: Database, first_id: int, last_id: int) -> None:
    _withdraw_seeds(db, *db.column(Seed.select(Seed.url).where(Seed.id.between(first_id, last_id), Seed.typed != ZERO)))


def _withdraw_seeds(db: Database, *urls: str) -> None:
    keys = set(map(url_key, urls))
    withdrawn = UrlFlag.TRUSTED | UrlFlag.WITHDRAWN
    # One that a page had linked to before only stops being a seed.
    flags = Case(None, [(Url.parent_id.is_null(), withdrawn)], Url.flags.bin_and(~UrlFlag.SEED))
    db.execute(Url.update(flags=flags).where(db.among(Url.key, list(keys))))
    db.execute(Seed.delete().where(db.among(Seed.url, list(urls))))
    # A seed that redirects takes the scope along, so withdrawing it takes that back too.
    redirects = Page.select(Page.redirect_to).join(Url, on=Url.id == Page.url_id).where(Page.redirect_to.is_null(False))
    passed = set(keys)
    while keys and (targets := db.column(redirects.where(db.among(Url.key, list(keys))))):
        db.execute(Seed.delete().where(db.among(Seed.url, targets), Seed.typed == ZERO))
        keys = set(map(url_key, targets)) - passed
        passed |= keys
    ask_for_review(db)


_STEPS: dict[str, Callable[..., None]] = {
    "wanted": _set_wanted,
    "settings": _set_settings,
    "entries": _keep_entries,
    "logins": _forget_logins,
    "host.paused": partial(_set_host, Host.paused),
    "host.own_delay": partial(_set_host, Host.own_delay),
    "host.own_limit": partial(_set_host, Host.own_limit),
    "host.dropped": partial(_set_host, Host.dropped),
    "place": _set_place,
    "hold": _set_hold,
    "trap": _set_trap,
    "review": ask_for_review,
    "failure": _restore_failure,
    "seed": _withdraw_seeds,
    "seeds": _withdraw_seed_range,
}


def apply_step(db: Database, step: Step) -> None:
    name, *arguments = step
    _STEPS[name](db, *arguments)


def remember(db: Database, label: str, inverse: list[Step], undo_id: int | None) -> int:
    """Keep the steps as a new entry, or add them to the one with this id. Returns the entry's id."""
    steps = json.dumps(inverse)
    longer = fn.substr(Undo.inverse, 1, fn.length(Undo.inverse) - 1).concat("," + steps.removeprefix("["))
    if undo_id is not None and db.changed(Undo.update(label=label, inverse=longer).where(Undo.id == undo_id)):
        return undo_id
    newest: int = db.value(Undo.insert(label=label, inverse=steps).returning(Undo.id))
    db.execute(Undo.delete().where(Undo.id <= newest - _KEPT))
    return newest


def take_back(db: Database) -> str | None:
    """Undo the latest command, and return what it had said."""
    latest = db.row(Undo.select(Undo.id, Undo.label, Undo.inverse).order_by(Undo.id.desc()).limit(1))
    if latest is None:
        return None
    id_, label, inverse = latest
    for step in json.loads(inverse):
        apply_step(db, step)
    db.execute(Undo.delete().where(Undo.id == id_))
    return str(label)
