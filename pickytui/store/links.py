"""The link graph: who links to a URL, and how many do."""

from collections import Counter

from pickytui.store.file import CrawlFile, among
from pickytui.store.intake import Intake
from pickytui.store.schema import ERA_SHIFT

#: For `era IN (...)`, which turns a lookup by target into one seek for each era.
ERAS = f"""WITH RECURSIVE eras (n) AS (
    SELECT 0 UNION ALL SELECT n + 1 FROM eras WHERE n < (SELECT max(id) FROM page) >> {ERA_SHIFT}
) SELECT n FROM eras"""


def sources_of(file: CrawlFile, target_id: int) -> list[int]:
    sql = f"SELECT source_id FROM link WHERE era IN ({ERAS}) AND target_id = ?"
    return [source for (source,) in file.rows(sql, target_id)]


class LinkWriter:
    """Gathers the links of one transaction, so that each target's count is written once."""

    def __init__(self, intake: Intake) -> None:
        self._intake, self._file = intake, intake.file
        self._rows: list[tuple[int, int, int]] = []
        self._counts: Counter[int] = Counter()

    def add(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        era = page_id >> ERA_SHIFT
        targets = [target for target in target_ids if target != source_id]
        self._rows += [(era, target, source_id) for target in targets]
        self._counts.update(targets)

    def remove(self, page_id: int, source_id: int, target_ids: list[int]) -> None:
        self.flush()
        targets = [target for target in target_ids if target != source_id]
        sql = "DELETE FROM link WHERE era = ? AND target_id = ? AND source_id = ?"
        self._file.run_many(sql, [(page_id >> ERA_SHIFT, target, source_id) for target in targets])
        self._counts.subtract(targets)

    def flush(self) -> None:
        self._file.run_many("INSERT OR IGNORE INTO link (era, target_id, source_id) VALUES (?, ?, ?)", self._rows)
        changes = [(count, target) for target, count in sorted(self._counts.items()) if count]
        self._file.run_many("UPDATE url SET inlinks = inlinks + ? WHERE id = ?", changes)
        if changes and self._intake.rules.settings.order == "links":
            self._intake.reorder("id IN (SELECT value FROM json_each(?))", among(self._counts))
        self._rows.clear()
        self._counts.clear()
