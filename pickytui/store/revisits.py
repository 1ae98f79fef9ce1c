"""Starting a recrawl. From then on it is a crawl like any other, and resumes like one."""

from pickytui.model.values import Ending, UrlFlag
from pickytui.rules.robots import MAX_AGE
from pickytui.store.database import Database

#: A host that stays down must not keep a nightly recrawl from starting afresh.
_WAITS_FOR_HELD = 6 * 3600


def _is_at_limit(file: Database) -> bool:
    settings = file.settings()
    used = file.rows("SELECT fetched + failed, bytes, elapsed FROM totals, run")[0]
    limits = (settings.max_pages, settings.max_bytes, settings.max_time)
    if any(most is not None and amount >= most for amount, most in zip(used, limits, strict=True)):
        return True
    sql = "SELECT 1 FROM host WHERE queued > 0 AND NOT coalesce(fetched + failed >= coalesce(own_limit, ?), FALSE)"
    return not file.value(sql + " LIMIT 1", settings.max_pages_per_host)


def are_unfinished(file: Database) -> bool:
    began, ending, queued = file.rows("SELECT recrawl_at, ending, queued FROM control, run, totals")[0]
    if began is None or not queued:
        return False
    if ending == Ending.HELD:
        return bool(file.now() - began < _WAITS_FOR_HELD)
    if ending == Ending.LIMIT and _is_at_limit(file):
        return False
    waiting = "SELECT 1 FROM url WHERE state = 'queued' AND marks & ? != 0 LIMIT 1"
    return ending != Ending.LIMIT or bool(file.value(waiting, UrlFlag.REVISIT))


def begin(file: Database, older_than: float) -> int:
    """Returns how many URLs were queued. The limits on bytes and time count from here."""
    now = file.now()
    file.run("UPDATE control SET recrawl_at = ?", now)
    file.run("UPDATE url SET change = NULL WHERE change IS NOT NULL")
    file.run("UPDATE origin SET mapped = 0, robots_at = ? WHERE robots_at > 0", now - MAX_AGE)
    for table in ("totals", "host"):
        file.run(f"UPDATE {table} SET bytes = 0")
    file.run("UPDATE run SET elapsed = 0, ending = CASE WHEN ending IS NOT NULL THEN ? END", Ending.STOPPED.value)
    return file.changed(
        """UPDATE url SET state = 'queued', reason = NULL, detail = NULL, status = NULL, attempts = 0, not_before = 0,
            priority = 0, marks = marks | ?
        WHERE (state IN ('fetched', 'failed') OR reason IN ('tested', 'no-sitemap')) AND fetched_at <= ?""",
        UrlFlag.REVISIT | UrlFlag.VOUCHED,
        now - older_than,
    )
