"""Under --share-delay, hosts that wait for one another must be in one process. So workers claim them by groups."""

from collections.abc import Container
from typing import Any

from peewee import fn

from pickytui.config.settings import Settings
from pickytui.model.urls import domain_of
from pickytui.store.backends.database import Database, parameter
from pickytui.store.schema import ZERO, Host, literal


def is_in_foreign_group(worker_id: Any) -> Any:
    """The condition on a host that another worker owns some of its group."""
    other = Host.alias()
    return fn.EXISTS(other.select(literal(1)).where(other.delay_group == Host.delay_group, other.worker != worker_id))


def claimable(
    db: Database, settings: Settings, worker_id: int, host_ids: list[int], new_groups: int, needed: Container[int]
) -> list[int]:
    """The hosts that the worker may take: of its own groups, and of a few free ones. `needed` do not count.

    A host whose address is not known yet has no group. It is taken only to look that up.
    """
    rows = db.rows(Host.select(Host.id, Host.name, Host.address).where(db.among(Host.id, host_ids)))
    groups = {id_: domain_of(name) if settings.share_delay == "domain" else address for id_, name, address in rows}
    db.write_rows(
        "UPDATE host SET delay_group = column2 FROM (VALUES {}) AS named WHERE id = column1", [*groups.items()]
    )
    owned = Host.select(Host.delay_group, Host.worker).where(Host.worker.is_null(False))
    owners = dict(db.rows(owned.where(db.among(Host.delay_group, list(filter(None, groups.values())))).distinct()))
    taken = []
    for id_ in host_ids:
        group = groups[id_]
        if group and group not in owners and (id_ in needed or new_groups > 0):
            owners[group] = worker_id
            new_groups -= id_ not in needed
        if not group or owners.get(group) == worker_id:
            taken.append(id_)
    return taken


def take_over_delays(db: Database, settings: Settings, host_ids: list[int]) -> None:
    """Have these hosts wait for their group's latest request. Where we own some of it, our scheduler knows of that."""
    other = Host.alias()
    of_group = other.select().where(other.delay_group == Host.delay_group)
    asked = db.least(fn.coalesce(other.crawl_delay, ZERO), parameter(float(settings.max_crawl_delay)))
    free_at = of_group.columns(fn.max(other.last_end + db.greatest(asked, fn.coalesce(other.own_delay, ZERO))))
    grouped = db.among(Host.id, host_ids) & Host.delay_group.is_null(False)
    db.execute(Host.update(not_before=db.greatest(Host.not_before, free_at)).where(grouped))
    is_new_to_us = ~fn.EXISTS(of_group.columns(literal(1)).where(other.worker.is_null(False)))
    db.execute(Host.update(last_end=of_group.columns(fn.max(other.last_end))).where(grouped, is_new_to_us))


def with_their_groups(db: Database, host_ids: list[int]) -> Any:
    """The condition on a host that it is one of these, or is owned and shares a delay with one."""
    groups = db.column(
        Host.select(Host.delay_group).where(db.among(Host.id, host_ids), Host.delay_group.is_null(False))
    )
    return db.among(Host.id, host_ids) | (db.among(Host.delay_group, groups) & Host.worker.is_null(False))
