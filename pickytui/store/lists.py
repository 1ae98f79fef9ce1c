"""The lists that a crawl offers: URLs, hosts, errors, events, traps and the tree of a site."""

from collections.abc import Sequence

from pickytui.model.filters import number_range
from pickytui.model.reasons import Reason, reasons_saying
from pickytui.model.urls import url_key
from pickytui.model.values import Event
from pickytui.store.database import Database, among
from pickytui.store.links import sources_of
from pickytui.store.listing import Listing, Test, between, contains, equals
from pickytui.store.rows import Branch, ErrorGroup, HostRow, TrapRow, UrlRow

_PAGE_FIELDS = UrlRow._fields[UrlRow._fields.index("page_id") + 1 :]
_URL_COLUMNS = ", ".join(
    "p.id" if name == "page_id" else f"{'p' if name in _PAGE_FIELDS else 'u'}.{name}" for name in UrlRow._fields
)
_TROUBLED = "(SELECT {} FROM origin WHERE host_id = h.id AND trouble IS NOT NULL ORDER BY holds DESC LIMIT 1)"
_RETRY_AT = """CASE WHEN h.retrying > 0 THEN (
    SELECT min((SELECT min(not_before) FROM url WHERE origin_id = o.id AND state = 'queued' AND attempts > 0))
    FROM origin o WHERE o.host_id = h.id) END"""
_HOST_COLUMNS = ", ".join(
    [
        *(f"h.{name}" for name in HostRow._fields[:-4]),
        *map(_TROUBLED.format, HostRow._fields[-4:-1]),
        _RETRY_AT,
    ]
)
_ERROR_GROUPS = """(
    SELECT 'failed' AS kind, 2 AS urgency, host_id, reason, status, count, example_id, NULL AS words, 0 AS until,
        0 AS part FROM tally WHERE state = 'failed' AND count > 0
    UNION ALL
    SELECT 'retry', 1, host_id, reason, coalesce(status, 0), count(*), min(id), NULL, min(not_before), 0
        FROM url INDEXED BY url_retry WHERE state = 'queued' AND attempts > 0 AND reason IS NOT NULL
        GROUP BY host_id, reason, status
    UNION ALL
    SELECT 'held', 0, host_id, trouble_reason, 0, holds, NULL, trouble, held_until, id
        FROM origin WHERE trouble IS NOT NULL
) g JOIN host h ON h.id = g.host_id"""
_ERROR_ID = "g.kind || ' ' || g.host_id || ' ' || g.reason || ' ' || g.status || ' ' || g.part"
_ERROR_EXAMPLE = "coalesce(g.words, (SELECT url FROM url WHERE id = g.example_id))"
_BRANCHES = """(
    SELECT ?1 || CASE WHEN instr(name, '/') > 0 THEN substr(name, 1, instr(name, '/')) ELSE rest END AS path,
        count(*) AS urls, count(*) FILTER (WHERE state = 'fetched') AS fetched,
        count(*) FILTER (WHERE state = 'queued') AS queued, count(*) FILTER (WHERE state = 'failed') AS failed,
        min(url) AS url
    FROM (
        SELECT *, substr(rest, 1, instr(rest || '?', '?') - 1) AS name FROM (
            SELECT state, url, substr(url, instr(url, '//') + 2 + length(?1)) AS rest FROM url
            WHERE host_id = ?2 AND substr(url, instr(url, '//') + 2, length(?1)) = ?1
        ) AS below
    ) AS named GROUP BY 1
) b"""


def _host_part(url: str) -> str:
    """SQL for the host and port in a URL."""
    rest = f"substr({url}, instr({url}, '//') + 2)"
    return f"substr({rest}, 1, instr({rest} || '/', '/') - 1)"


def _host_test(file: Database, name: str, partly: Test) -> Test:
    """A host's whole name means that host alone; anything else matches part of a name."""

    def test(value: str) -> tuple[str, Sequence[object]]:
        if file.value("SELECT 1 FROM host WHERE name = ?", value):
            return name, [value]
        return partly(value)

    return test


def _reason_test(reason: str, detail: str) -> Test:
    def test(value: str) -> tuple[str, Sequence[object]]:
        if value in list(Reason):
            return f"{reason} = ?", [value]
        in_detail, values = contains(detail)(value)
        return f"{reason} IN (SELECT value FROM json_each(?)) OR {in_detail}", [
            among(reasons_saying(value)),
            *values,
        ]

    return test


class Lists:
    file: Database

    def urls(self, where: str = "") -> Listing[UrlRow]:
        """Every URL that the crawl has met, in the order found, narrowed by a filter such as `status:4xx`."""
        orders = {
            "found": "u.id",
            "turn": "u.priority",
            **{name: f"u.{name}" for name in ("url", "state", "depth", "inlinks")},
            **{name: f"coalesce(u.{name}, 0)" for name in ("status", "rank", "fetched_at")},
            **{name: f"coalesce(p.{name}, '')" for name in ("title", "content_type", "language")},
            "size": "coalesce(p.size, 0)",
        }
        by_name = "u.host_id = (SELECT id FROM host WHERE name = ?)"
        tests = {
            "text": contains("u.url", "p.title"),
            "url": contains("u.url"),
            "title": contains("p.title"),
            "host": _host_test(self.file, by_name, contains(_host_part("u.url"))),
            "status": between("status", "u.status"),
            "depth": between("depth", "u.depth"),
            "reason": _reason_test("u.reason", "u.detail"),
            "state": equals("u.state"),
            "type": contains("p.content_type"),
            "lang": equals("p.language"),
        }
        source = "url u LEFT JOIN page p ON p.url_id = u.id"
        return Listing(self.file, _URL_COLUMNS, source, "u.id", UrlRow._make, orders, tests).filtered(where)

    def queue(self) -> Listing[UrlRow]:
        """What waits, nearest to the seeds first."""
        return self.urls().where("u.state = 'queued'").sorted_by("turn")

    def urls_at(self, urls: Sequence[str]) -> Listing[UrlRow]:
        return self.urls().where("u.key IN (SELECT value FROM json_each(?))", among(map(url_key, urls)))

    def with_pages(self, urls: Listing[UrlRow], page_ids: Sequence[int]) -> Listing[UrlRow]:
        pages = "SELECT url_id FROM page WHERE id IN (SELECT value FROM json_each(?))"
        return urls.where(f"u.id IN ({pages})", among(page_ids))

    def changed(self) -> Listing[UrlRow]:
        return self.urls().where("u.change IS NOT NULL")

    def urls_of_host(self, host_id: int) -> Listing[UrlRow]:
        return self.urls().where("u.host_id = ?", host_id)

    def urls_of_trap(self, trap_id: int) -> Listing[UrlRow]:
        return self.urls().where("u.reason = 'trap' AND u.family = ?", trap_id)

    def urls_of_error(self, group: ErrorGroup) -> Listing[UrlRow]:
        urls = self.urls_of_host(group.host_id).where("u.state = ?", "failed" if group.kind == "failed" else "queued")
        if group.kind == "held":
            return urls
        return urls.where("u.reason = ? AND coalesce(u.status, 0) = ?", group.reason, group.status)

    def links_to(self, url_id: int) -> Listing[UrlRow]:
        return self.urls().where("u.id IN (SELECT value FROM json_each(?))", among(sources_of(self.file, url_id)))

    def hosts(self) -> Listing[HostRow]:
        """Hosts with work first, each in the order found."""
        orders = {
            "work": "CASE WHEN h.queued = 0 THEN 1 ELSE 0 END",
            **{name: f"h.{name}" for name in ("name", "queued", "fetched", "failed", "skipped", "bytes")},
            "delay": "max(coalesce(h.own_delay, 0), coalesce(h.crawl_delay, 0)) + h.strain / 1000",
        }
        tallied = "h.id IN (SELECT host_id FROM tally WHERE count > 0 AND ({}))"

        def tally(test: Test) -> Test:
            return lambda value: (tallied.format(test(value)[0]), test(value)[1])

        tests = {
            "text": contains("h.name"),
            "host": _host_test(self.file, "h.name = ?", contains("h.name")),
            "status": tally(between("status", "status")),
            "reason": tally(_reason_test("reason", "''")),
        }
        return Listing(self.file, _HOST_COLUMNS, "host h", "h.id", HostRow._make, orders, tests)

    def hosts_named(self, name: str) -> Listing[HostRow]:
        return self.hosts().where("h.name = ?", name)

    def hosts_by_id(self, ids: Sequence[int]) -> Listing[HostRow]:
        return self.hosts().where("h.id IN (SELECT value FROM json_each(?))", among(ids))

    def held_hosts(self, now: float) -> Listing[HostRow]:
        troubled = "h.id IN (SELECT host_id FROM origin WHERE trouble IS NOT NULL)"
        return self.hosts().where(f"h.queued > 0 AND ({troubled} OR h.not_before > ?)", now)

    def paused_hosts(self) -> Listing[HostRow]:
        return self.hosts().where("h.paused != 0 AND h.queued > 0")

    def full_hosts(self, limit: int | None) -> Listing[HostRow]:
        return self.hosts().where("h.queued > 0 AND h.fetched + h.failed >= coalesce(h.own_limit, ?)", limit)

    def errors(self) -> Listing[ErrorGroup]:
        """Trouble by cause and host: what holds a host first, then retries, then failures by number."""
        columns = f"""{_ERROR_ID}, g.kind, g.host_id, h.name, g.reason, g.status,
            CASE g.kind WHEN 'held' THEN h.queued ELSE g.count END, {_ERROR_EXAMPLE}, max(g.until, h.not_before)"""
        orders = {
            "urgency": "g.urgency * 1000000000000 - g.count",
            "urls": "g.count",
            "host": "h.name",
            "cause": "g.reason || g.status",
        }
        tests = {
            "text": contains("h.name", "g.reason", "CAST(g.status AS TEXT)", _ERROR_EXAMPLE),
            "host": _host_test(self.file, "h.name = ?", contains("h.name")),
            "status": between("status", "g.status"),
            "reason": _reason_test("g.reason", "g.words"),
        }
        return Listing(self.file, columns, _ERROR_GROUPS, _ERROR_ID, ErrorGroup._make, orders, tests)

    def events(self, *kinds: str) -> Listing[Event]:
        """The log, oldest first: all of it, or some kinds of event."""
        orders = {"time": "id", "kind": "kind", "subject": "subject", "message": "message"}

        def status(value: str) -> tuple[str, Sequence[object]]:
            bounds = [f"{min(max(bound, 0), 999):03} " for bound in number_range("status", value)]
            return "substr(replace(message, 'HTTP ', '') || ' ', 1, 4) BETWEEN ? AND ?", bounds

        tests = {
            "text": contains("subject", "message", "kind"),
            "host": contains(_host_part("subject")),
            "url": contains("subject"),
            "status": status,
            "reason": contains("message", "kind"),
        }
        listing = Listing(self.file, ", ".join(Event._fields), "event", "id", Event._make, orders, tests)
        # The plus keeps SQLite walking by id, which ends early, where the index on kind would sort it all.
        return listing.where("+kind IN (SELECT value FROM json_each(?))", among(kinds)) if kinds else listing

    def traps(self) -> Listing[TrapRow]:
        orders = {"time": "held_at", "pattern": "pattern", "urls": "count"}
        tests = {"text": contains("pattern", "example"), "host": contains(_host_part("example"))}
        columns = "id, pattern, example, count, released, held_at"
        return Listing(self.file, columns, "trap", "id", TrapRow._make, orders, tests)

    def branches(self, host_id: int, folder: str) -> Listing[Branch]:
        """What lies directly in a folder, which is given as a URL without its scheme."""
        orders = {"name": "b.path", **{name: f"b.{name}" for name in ("urls", "fetched", "queued", "failed")}}
        tests = {"text": contains("b.path"), "url": contains("b.path")}
        return Listing(self.file, "b.*", _BRANCHES, "b.path", Branch._make, orders, tests, (), (folder, host_id))
