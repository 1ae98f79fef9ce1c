"""Writing the link graph, which is kept backwards: who links to a URL, and how many do."""

import time
from collections import defaultdict
from typing import Any

from peewee import Select, fn

from pickytui.model.links import unpack_links
from pickytui.model.urls import url_key
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import ERA_SHIFT, Content, Derived, Link, Page, Url, literal
from pickytui.store.writer.discovery import Added
from pickytui.store.writer.url_updates import reorder
from pickytui.store.writer.urls import UrlWriter

_MOST_PENDING = 60_000
_LONGEST_PENDING = 1.5


@prepared
def _count_links(db: Database, count: int, url_ids: list[int]) -> Any:
    return Url.update(inlinks=Url.inlinks + count).where(db.among(Url.id, url_ids))


@prepared
def _remove_source(db: Database, between_commas: str, eras: list[int], target_ids: list[int]) -> Any:
    without = fn.replace(literal(",").concat(Link.sources), between_commas, literal(","))
    return Link.update(sources=fn.substr(without, literal(2))).where(
        db.among(Link.era, eras), db.among(Link.target_id, target_ids)
    )


@prepared
def _remove_empty(db: Database, eras: list[int], target_ids: list[int]) -> Any:
    is_empty = Link.sources == literal("")
    return Link.delete().where(db.among(Link.era, eras), db.among(Link.target_id, target_ids), is_empty)


@prepared
def _lock(db: Database, url_ids: list[int]) -> Any:
    """Every worker locks in the same order, so none waits for another that waits for it."""
    locked = Url.select(Url.id).where(db.among(Url.id, url_ids)).order_by(Url.id).for_update()
    return Select([locked.alias("locked")], [fn.count(literal(1))])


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
        self._counted: set[int] = set()  # The targets that were stored with their first link counted.
        self._count = self._page_id = 0
        self._since: float | None = None

    def targets_of(self, packed_links: bytes | None) -> list[int]:
        keys = [url_key(url) for url in unpack_links(packed_links).urls]
        known = self._urls.look_up(keys)
        return [known[key].id for key in keys if key in known]

    def catch_up(self) -> None:
        """Some of these links may have been counted with their new URLs, so their targets are counted afresh."""
        db, targets = self._db, set[int]()
        pages = Page.select(Page.id, Page.url_id, Content.links).join(Content, on=Content.id == Page.id)
        unlinked = pages.where(Page.id > Derived.select(Derived.linked)).order_by(Page.id)
        for page_id, url_id, links in db.rows(unlinked):
            self.add(page_id, url_id, Added(ids := self.targets_of(links), [], []))
            targets.update(ids)
        self.write()
        if targets:
            commas = fn.length(Link.sources) - fn.length(fn.replace(Link.sources, literal(","), literal("")))
            eras = db.among(Link.era, list(range((self._page_id >> ERA_SHIFT) + 1)))
            count = Link.select(fn.coalesce(fn.sum(commas), literal(0))).where(eras, Link.target_id == Url.id)
            db.execute(Url.update(inlinks=count).where(db.among(Url.id, list(targets))))

    def add(self, page_id: int, source_id: int, targets: Added) -> None:
        """The new ones among the targets have been stored with this link counted."""
        if page_id >> ERA_SHIFT != self._page_id >> ERA_SHIFT:
            self.write()
        self.gather(source_id, targets)
        self._page_id = page_id
        self._since = self._since or time.monotonic()

    def gather(self, source_id: int, targets: Added) -> None:
        sources, entry = self._sources, f"{source_id},"
        for target in targets.ids:
            if target != source_id:
                sources[target].append(entry)
        self._counted.update(targets.new)
        self._count += len(targets.ids)

    def remove(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        self.write()
        db, era, targets = self._db, page_id >> ERA_SHIFT, [target for target in target_ids if target != source_id]
        db.execute(_remove_source(db, f",{source_id},", [era - 1, era], targets))  # See `write_ahead`.
        db.execute(_remove_empty(db, [era - 1, era], targets))
        db.execute(_count_links(db, -1, targets))

    def write_if_due(self) -> None:
        needed_now = self._urls.rules.settings.order == "links" or self._db.is_shared
        overdue = self._since is not None and time.monotonic() > self._since + _LONGEST_PENDING
        if needed_now or overdue or self._count > _MOST_PENDING:
            self.write()

    def write(self) -> None:
        if self._since is not None:
            self._write_sources(self._page_id >> ERA_SHIFT, sorted(self._sources))
            self._finish()
            self._db.execute(_set_linked(self._db, self._page_id))

    def write_ahead(self, era: int, later_ids: list[int]) -> None:
        """Write what was gathered, before its pages have their ids. They must then fall in this era or the next.

        New URLs are ours alone. Others may be another worker's concern too, so they are locked, as late as can be.
        So are `later_ids`, which this commit will change once it has the write lock.
        """
        known = sorted(self._sources.keys() - self._counted)
        self._write_sources(era, sorted(self._counted))
        self._db.rows(_lock(self._db, known + later_ids))
        self._write_sources(era, known)
        self._finish()

    def _write_sources(self, era: int, targets: list[int]) -> None:
        db, sources, by_count = self._db, self._sources, defaultdict(list)
        db.write_rows(
            """INSERT INTO link (era, target_id, sources) VALUES {}
            ON CONFLICT (era, target_id) DO UPDATE SET sources = link.sources || excluded.sources""",
            [(era, target, "".join(sources[target])) for target in targets],
        )
        for target in targets:
            if count := len(sources[target]) - (target in self._counted):
                by_count[count].append(target)
        for count, ids in by_count.items():
            db.execute(_count_links(db, count, ids))

    def _finish(self) -> None:
        if self._urls.rules.settings.order == "links" and self._sources:
            reorder(self._urls, self._db.among(Url.id, list(self._sources)))
        self.forget()

    def forget(self) -> None:
        self._sources.clear()
        self._counted.clear()
        self._count, self._since = 0, None
