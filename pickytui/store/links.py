"""The link graph, read backwards: who links to a URL, and how many do."""

import time
from collections import defaultdict

from pickytui.model.packing import unpack_links
from pickytui.model.urls import url_key
from pickytui.store.backends.database import Database, SharedDatabase
from pickytui.store.intake import Intake
from pickytui.store.schema import ERA_SHIFT

_SOURCES = f"""WITH RECURSIVE eras (n) AS (
    SELECT 0 UNION ALL SELECT n + 1 FROM eras WHERE n < (SELECT max(id) FROM page) >> {ERA_SHIFT}
) SELECT sources FROM link WHERE era IN (SELECT n FROM eras) AND target_id = ?"""
_MOST_PENDING = 60_000
_LONGEST_PENDING = 1.5


def ids_in(sources: str) -> list[int]:
    return [int(id_) for id_ in sources.split(",") if id_]


def sources_of(file: Database, target_id: int) -> list[int]:
    return [id_ for (sources,) in file.rows(_SOURCES, target_id) for id_ in ids_in(sources)]


class LinkWriter:
    """Gathers links over several commits, so that a much-linked URL is written once for many pages.

    A crash loses none: each page holds its own links, and `catch_up` reads those past the last that were written.
    """

    def __init__(self, intake: Intake) -> None:
        self._intake, self._file = intake, intake.file
        self._sources: defaultdict[int, list[str]] = defaultdict(list)
        self._count = self._page_id = 0
        self._since: float | None = None

    def targets_of(self, packed_links: bytes | None) -> list[int]:
        keys = [url_key(url) for url in unpack_links(packed_links).urls]
        known = self._intake.recall(keys)
        return [known[key].id for key in keys if key in known]

    def catch_up(self) -> None:
        sql = """SELECT id, url_id, links FROM page JOIN content USING (id)
            WHERE id > (SELECT linked FROM derived) ORDER BY id"""
        for page_id, url_id, links in self._file.rows(sql):
            self.add(page_id, url_id, self.targets_of(links))
        self.write()

    def add(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        if page_id >> ERA_SHIFT != self._page_id >> ERA_SHIFT:
            self.write()
        sources, entry = self._sources, f"{source_id},"
        for target in target_ids:
            if target != source_id:
                sources[target].append(entry)
        self._count, self._page_id, self._since = (
            self._count + len(target_ids),
            page_id,
            self._since or time.monotonic(),
        )

    def remove(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        self.write()
        targets = [target for target in target_ids if target != source_id]
        sql = """UPDATE link SET sources = substr(replace(',' || sources, ?, ','), 2)
            WHERE era = ? AND target_id IN (SELECT value FROM json_each(?))"""
        self._file.run(sql, f",{source_id},", page_id >> ERA_SHIFT, targets)
        self._file.run("UPDATE url SET inlinks = inlinks - 1 WHERE id IN (SELECT value FROM json_each(?))", targets)

    @property
    def is_due(self) -> bool:
        if self._since is None:
            return False
        needed_now = self._intake.rules.settings.order == "links" or isinstance(self._file, SharedDatabase)
        return needed_now or self._count > _MOST_PENDING or time.monotonic() > self._since + _LONGEST_PENDING

    def write(self) -> None:
        if self._since is None:
            return
        era, targets = self._page_id >> ERA_SHIFT, sorted(self._sources.items())
        self._file.run_many(
            """INSERT INTO link (era, target_id, sources) VALUES (?, ?, ?)
            ON CONFLICT (era, target_id) DO UPDATE SET sources = link.sources || excluded.sources""",
            [(era, target, "".join(sources)) for target, sources in targets],
        )
        by_count = defaultdict(list)
        for target, sources in targets:
            by_count[len(sources)].append(target)
        sql = "UPDATE url SET inlinks = inlinks + ? WHERE id IN (SELECT value FROM json_each(?))"
        self._file.run_many(sql, [(count, list(ids)) for count, ids in by_count.items()])
        self._file.run("UPDATE derived SET linked = ?", self._page_id)
        if self._intake.rules.settings.order == "links":
            self._intake.reorder("id IN (SELECT value FROM json_each(?))", list(self._sources))
        self._sources.clear()
        self._count, self._since = 0, None
