"""Writing the link graph, which is kept backwards: who links to a URL, and how many do."""

import time
from collections import defaultdict
from typing import Any

from peewee import fn

from pickytui.model.packing import unpack_links
from pickytui.model.urls import url_key
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import ERA_SHIFT, Content, Derived, Link, Page, Url, literal
from pickytui.store.writer.discovery import UrlWriter

_MOST_PENDING = 60_000
_LONGEST_PENDING = 1.5


@prepared
def _count_links(db: Database, count: int, url_ids: list[int]) -> Any:
    return Url.update(inlinks=Url.inlinks + count).where(db.among(Url.id, url_ids))


@prepared
def _remove_source(db: Database, between_commas: str, era: int, target_ids: list[int]) -> Any:
    without = fn.replace(literal(",").concat(Link.sources), between_commas, literal(","))
    return Link.update(sources=fn.substr(without, literal(2))).where(
        Link.era == era, db.among(Link.target_id, target_ids)
    )


@prepared
def _remove_empty(db: Database, era: int, target_ids: list[int]) -> Any:
    return Link.delete().where(Link.era == era, db.among(Link.target_id, target_ids), Link.sources == literal(""))


@prepared
def _set_linked(_db: Database, page_id: int) -> Any:
    return Derived.update(linked=page_id)


class LinkWriter:
    """Gathers links over several commits, so that a much-linked URL is written once for many pages.

    A crash loses none: each page holds its own links, and `catch_up` reads those past the last that were written.
    """

    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._db = urls, urls.db
        self._sources: defaultdict[int, list[str]] = defaultdict(list)  # By target.
        self._count = self._page_id = 0
        self._since: float | None = None

    def targets_of(self, packed_links: bytes | None) -> list[int]:
        keys = [url_key(url) for url in unpack_links(packed_links).urls]
        known = self._urls.look_up(keys)
        return [known[key].id for key in keys if key in known]

    def catch_up(self) -> None:
        pages = Page.select(Page.id, Page.url_id, Content.links).join(Content, on=Content.id == Page.id)
        unlinked = pages.where(Page.id > Derived.select(Derived.linked)).order_by(Page.id)
        for page_id, url_id, links in self._db.rows(unlinked):
            self.add(page_id, url_id, self.targets_of(links))
        self.write()

    def add(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        if page_id >> ERA_SHIFT != self._page_id >> ERA_SHIFT:
            self.write()
        sources, entry = self._sources, f"{source_id},"
        for target in target_ids:
            if target != source_id:
                sources[target].append(entry)
        self._count += len(target_ids)
        self._page_id = page_id
        self._since = self._since or time.monotonic()

    def remove(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        self.write()
        targets = [target for target in target_ids if target != source_id]
        self._db.execute(_remove_source(self._db, f",{source_id},", page_id >> ERA_SHIFT, targets))
        self._db.execute(_remove_empty(self._db, page_id >> ERA_SHIFT, targets))
        self._db.execute(_count_links(self._db, -1, targets))

    def write_if_due(self) -> None:
        needed_now = self._urls.rules.settings.order == "links" or self._db.is_shared
        overdue = self._since is not None and time.monotonic() > self._since + _LONGEST_PENDING
        if needed_now or overdue or self._count > _MOST_PENDING:
            self.write()

    def write(self) -> None:
        if self._since is None:
            return
        db, era, targets = self._db, self._page_id >> ERA_SHIFT, sorted(self._sources.items())
        db.write_rows(
            """INSERT INTO link (era, target_id, sources) VALUES {}
            ON CONFLICT (era, target_id) DO UPDATE SET sources = link.sources || excluded.sources""",
            [(era, target, "".join(sources)) for target, sources in targets],
        )
        by_count = defaultdict(list)
        for target, sources in targets:
            by_count[len(sources)].append(target)
        for count, ids in by_count.items():
            db.execute(_count_links(db, count, ids))
        db.execute(_set_linked(db, self._page_id))
        if self._urls.rules.settings.order == "links":
            self._urls.reorder(db.among(Url.id, list(self._sources)))
        self._sources.clear()
        self._count, self._since = 0, None
