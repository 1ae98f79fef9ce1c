"""URLs with their pages: lists of them, single ones, and the ways between them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from peewee import JOIN, SQL, Case, NodeList, Select, fn

from pickytui.config.selectors import names_in
from pickytui.config.settings import SETTINGS
from pickytui.errors import UsageError
from pickytui.model.checks import CHECKS
from pickytui.model.filters import YES, moment_of
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import reasons_saying
from pickytui.model.urls import hide_login, parse_typed, url_key
from pickytui.model.values import State
from pickytui.rules.patterns import SlowPatternError, url_pattern
from pickytui.store.backends.database import Database, Later, prepared
from pickytui.store.queries.audits import has_finding
from pickytui.store.queries.changes import changed_since
from pickytui.store.queries.conditions import (
    before_first,
    between,
    contains,
    equals,
    host_in,
    host_is,
    reason_is,
    within,
)
from pickytui.store.queries.links import edges, sources_of
from pickytui.store.queries.listing import Listing, Test, any_of
from pickytui.store.queries.overview import settings
from pickytui.store.queries.rows import ErrorCause, RobotsRow, UrlRow
from pickytui.store.schema import (
    IS_DISALLOWED,
    IS_FRESH,
    IS_QUEUED,
    IS_RETRY,
    IS_STALE,
    IS_TRAPPED,
    STALE,
    ZERO,
    Content,
    EarlierPage,
    Host,
    Origin,
    Page,
    Tally,
    Url,
    literal,
)
from pickytui.util.text import printable

_DIGITS = 16
_SHOWN_TEXTS = ("content_type", "language", "canonical")
_LONGEST_PATH = 10_000
_COLUMNS = [
    Page.id if name == "page_id" else getattr(Url if hasattr(Url, name) else Page, name) for name in UrlRow._fields
]
_URLS = Url.select(*_COLUMNS).join(Page, JOIN.LEFT_OUTER, on=Page.url_id == Url.id)
_ORDERS = {
    "found": Url.id,
    "turn": Url.priority,
    **{name: getattr(Url, name) for name in ("url", "state", "depth", "inlinks")},
    **{name: fn.coalesce(getattr(Url, name), ZERO) for name in ("status", "rank", "fetched_at")},
    **{
        name: fn.coalesce(getattr(Page, name), literal(""))
        for name in ("title", "content_type", "language", "canonical")
    },
    **{name: fn.coalesce(getattr(Page, name), ZERO) for name in ("size", "seconds", "noindex")},
}

# Lists


def urls(db: Database, where: str = "") -> Listing[UrlRow]:
    """Every URL that the crawl has met, in the order found, narrowed by a filter such as `status:4xx`."""

    def on_host(name: str) -> Any:
        return Url.host_id == Host.select(Host.id).where(Host.name == name)

    tests: dict[str, Test] = {
        "text": contains(db, Url.url, Page.title),
        "url": contains(db, Url.url),
        "title": contains(db, Page.title),
        "host": host_is(db, on_host, contains(db, host_in(db, Url.url))),
        "status": between("status", Url.status),
        "depth": between("depth", Url.depth),
        "reason": reason_is(db, Url.reason, Url.detail),
        "state": equals(Url.state),
        "visit": lambda value: IS_QUEUED if value == "queued" else IS_STALE,
        "type": contains(db, Page.content_type),
        "lang": equals(Page.language),
        "url~": partial(db.matches, Url.url),
        "title~": partial(db.matches, Page.title),
        "source": lambda value: db.among(Url.id, Later(partial(_linked_from, db, value))),
        "seconds": within("seconds", Page.seconds),
        "size": within("size", Page.size),
        "noindex": lambda value: Page.noindex == int(value in YES),
        "check": lambda name: has_finding(db, [name]),
        "change": equals(Url.change),
        "since": lambda value: changed_since(db, moment_of(value, db.now())),
        "severity": lambda level: has_finding(db, [one.name for one in CHECKS.values() if one.severity == level]),
    }
    columns = cache(lambda: {name.lower(): name for name in names_in(settings(db).extract)})

    def own_test(field: str) -> Test | None:
        if (name := columns().get(field.removesuffix("~"))) is None:
            return None
        value = Content.select(db.json_text(Content.columns, name)).where(Content.id == Page.id)
        return partial(db.matches, value) if field.endswith("~") else contains(db, NodeList([value]))

    listing = Listing(db, _URLS, _COLUMNS, Url.id, UrlRow._make, _ORDERS, tests, own_columns=columns, own_test=own_test)
    return listing.filtered(where)


def matching_columns(db: Database, listing: Listing[UrlRow], shown: Collection[str]) -> Listing[UrlRow]:
    """Make a filter's plain words match what these columns show too. They are named as the list's orders are."""

    def test(word: str) -> Any:
        found = [listing.tests["text"](word)]
        if "status" in shown:
            found.append(contains(db, Url.state, Url.status.cast("TEXT"))(word))
            found += [IS_STALE] if word.lower() in STALE else []
        if "title" in shown:  # A URL without a title shows its reason, or where it redirects to.
            has_reason = db.among(Url.reason, reasons_saying(word.lower()))
            found.append(contains(db, Url.detail, Page.redirect_to)(word) | has_reason)
        found += [contains(db, getattr(Page, name))(word) for name in _SHOWN_TEXTS if name in shown]
        own = (listing.own_test(name[4:].lower()) for name in shown if name.startswith("own:"))
        return any_of([*found, *(own_test(word) for own_test in own if own_test)])

    return replace(listing, tests={**listing.tests, "text": test})


def with_own_orders(db: Database, listing: Listing[UrlRow], names: Iterable[str]) -> Listing[UrlRow]:
    """Make a list sortable by the user's columns, as `own:NAME`. Short values without letters sort as numbers."""

    def order(name: str) -> Any:
        # It is read in a query of its own, since inside the others it would nest deeper than SQLite can parse.
        text = fn.coalesce(db.json_text(Content.columns, name), literal("")).alias("own")
        of_page = Content.select(text).where(Content.id == Page.id).alias("of_page")
        value = of_page.c.own
        is_number = (fn.upper(value) == fn.lower(value)) & (fn.length(value) < literal(_DIGITS))
        padded = fn.substr(literal(" " * _DIGITS).concat(value), fn.length(before_first(db, value, ".")) + literal(1))
        is_negative = is_number & (fn.substr(value, literal(1), literal(1)) == literal("-"))
        cases = [(value == literal(""), value), (is_negative, _reversed(padded)), (is_number, padded)]
        sortable = Select([of_page], [Case(None, cases, fn.substr(value, literal(1), literal(200)))])
        return db.by_code_point(fn.coalesce(sortable, literal("")))

    return replace(listing, orders={**listing.orders, **{f"own:{name}": order(name) for name in names}})


def _reversed(number: Any) -> Any:
    """A text that sorts before any padded number, and the earlier the larger this one is."""
    for digit, letter in zip(" -0123456789", "lkjihgfedcba", strict=True):
        number = fn.replace(number, literal(digit), literal(letter))
    return literal("\t").concat(number).concat(literal("~"))


def _linked_from(db: Database, part: str) -> list[int]:
    """The ids of the URLs that are linked from pages with this in their own URL."""
    sources = set(db.column(Url.select(Url.id).where(contains(db, Url.url)(part))))
    return list({target for source, target in edges(db) if source in sources}) if sources else []


def queue(db: Database) -> Listing[UrlRow]:
    """What waits, nearest to the seeds first."""
    return urls(db).where(IS_QUEUED).sorted_by("turn")


@prepared
def _front_of(_db: Database, origin_id: int, limit: int) -> Any:
    return Url.select(Url.id).where(Url.origin_id == origin_id, IS_FRESH).order_by(Url.priority, Url.id).limit(limit)


@prepared
def _retries_of(_db: Database, origin_id: int, limit: int) -> Any:
    return Url.select(Url.id).where(Url.origin_id == origin_id, IS_RETRY).order_by(Url.not_before).limit(limit)


def queue_fronts(db: Database, wanted: Mapping[int, int]) -> list[UrlRow]:
    """The next URLs of hosts, each host's in their order. `wanted` says how many, by host id."""
    origins = Origin.select(Origin.id, Origin.host_id, Host.retrying).join(Host, on=Host.id == Origin.host_id)
    ids = []
    for id_, host_id, retrying in db.rows(origins.where(db.among(Host.id, list(wanted)), Origin.trouble.is_null())):
        ids += db.column(_front_of(db, id_, wanted[host_id]))
        ids += db.column(_retries_of(db, id_, wanted[host_id])) if retrying else []
    return sorted(with_ids(db, urls(db), ids), key=lambda row: (row.priority, row.id))


def latest_pages(db: Database, limit: int) -> list[tuple[str, bool]]:
    """The URLs of the pages that were stored last, each with whether it brought nothing new."""
    pages = Page.select(Url.url, Url.family, Page.duplicate_of).join(Url, on=Url.id == Page.url_id)
    rows = db.rows(pages.order_by(Page.id.desc()).limit(limit))
    return [(address, family is not None or twin is not None) for address, family, twin in rows]


def urls_at(db: Database, addresses: Iterable[str]) -> Listing[UrlRow]:
    return urls(db).where(db.among(Url.key, list(map(url_key, addresses))))


def urls_in_any(db: Database, lists: Iterable[Listing[UrlRow]]) -> Listing[UrlRow]:
    return urls(db).where(any_of(Url.id.in_(one.query.columns(Url.id)) for one in lists))


def with_pages(db: Database, listing: Listing[UrlRow], page_ids: list[int]) -> Listing[UrlRow]:
    pages = Page.alias()
    return listing.where(Url.id.in_(pages.select(pages.url_id).where(db.among(pages.id, page_ids))))


def changed(db: Database) -> Listing[UrlRow]:
    return urls(db).where(Url.change.is_null(False))


def redirecting(db: Database) -> Listing[UrlRow]:
    """By their status, or by a script."""
    return urls(db).where(Url.status.is_null(False), Page.redirect_to.is_null(False))


def urls_of_host(db: Database, host_id: int) -> Listing[UrlRow]:
    return urls(db).where(Url.host_id == host_id)


def sample_of_pages(db: Database, host_id: int, size: int) -> list[UrlRow]:
    """Distinct HTML pages from all over a host, and the same ones each time: a URL's key is a hash."""
    is_page = (Page.status == 200) & Page.content_type.in_(HTML_TYPES) & Page.duplicate_of.is_null()
    query = _URLS.where(Url.host_id == host_id, is_page).order_by(Url.key + ZERO).limit(size)
    return list(map(UrlRow._make, db.rows(query)))


def with_items(db: Database, listing: Listing[UrlRow]) -> Listing[UrlRow]:
    has_items = Content.select(SQL("1")).where(Content.id == Page.id, Content.item_lines.is_null(False))
    return listing.where(fn.EXISTS(has_items))


def with_rendering(db: Database) -> Listing[UrlRow]:
    noted = Content.select(SQL("1")).where(Content.id == Page.id, Content.rendering.is_null(False))
    return urls(db).where(fn.EXISTS(noted))


def with_ids(db: Database, listing: Listing[UrlRow], ids: list[int]) -> list[UrlRow]:
    """The rows of the list that have one of these ids."""
    return list(listing.where(db.among(Url.id, ids)))


def urls_of_trap(db: Database, trap_id: int) -> Listing[UrlRow]:
    return urls(db).where(IS_TRAPPED, Url.family == trap_id)


def urls_of_error(db: Database, cause: ErrorCause) -> Listing[UrlRow]:
    """On all hosts. Each condition names the hosts too, so that an index serves."""
    if cause.kind == "held":
        return urls(db).where(
            IS_QUEUED, Url.host_id.in_(Origin.select(Origin.host_id).where(Origin.trouble == cause.example))
        )
    is_alike = (Url.error == cause.reason) & (fn.coalesce(Url.error_status, ZERO) == cause.status)
    if cause.kind == "retry":
        return urls(db).where(Url.host_id.in_(Host.select(Host.id).where(Host.retrying > ZERO)), IS_RETRY, is_alike)
    tallied = Tally.select(Tally.host_id).where(
        Tally.state == cause.kind, Tally.reason == cause.reason, Tally.status == cause.status, Tally.count > ZERO
    )
    listing = urls(db).where(Url.host_id.in_(tallied))
    if cause.kind == STALE:
        return listing.where(IS_STALE, is_alike)
    return listing.where(
        Url.state == State.FAILED.value, Url.reason == cause.reason, fn.coalesce(Url.status, ZERO) == cause.status
    )


def urls_refused_by(db: Database, rule: RobotsRow) -> Listing[UrlRow]:
    return urls(db, f"host:{rule.host}").where(IS_DISALLOWED, Url.detail == rule.words)


def links_to(db: Database, url_id: int) -> Listing[UrlRow]:
    return urls(db).where(db.among(Url.id, sources_of(db, url_id)))


def pages_after(db: Database, page_id: int | None) -> list[UrlRow]:
    """The next pages in the order of their commits, or with None the latest one."""
    if page_id is None:
        ids = Page.select(Page.id).order_by(Page.id.desc()).limit(1)
    else:
        ids = Page.select(Page.id).where(Page.id > page_id).order_by(Page.id).limit(500)
    return sorted(with_pages(db, urls(db), db.column(ids)), key=lambda row: row.page_id or 0)


# Single URLs


@prepared
def _by_id(_db: Database, id_: int) -> Any:
    return _URLS.where(Url.id == id_)


@prepared
def _by_keys(db: Database, keys: list[int]) -> Any:
    return _URLS.where(db.among(Url.key, keys))


def url(db: Database, id_: int) -> UrlRow:
    return UrlRow._make(db.row(_by_id(db, id_)))


@prepared
def _address(_db: Database, id_: int) -> Any:
    return Url.select(Url.url).where(Url.id == id_)


def address_of(db: Database, id_: int) -> str:
    return str(db.value(_address(db, id_)))


def _row_at(db: Database, address: str) -> UrlRow | None:
    row = db.row(_by_keys(db, [url_key(address)]))
    return UrlRow._make(row) if row else None


def rows_at(db: Database, addresses: Collection[str]) -> dict[str, UrlRow]:
    """The rows of URLs, by the spelling given."""
    keys = {address: url_key(address) for address in addresses}
    found = map(UrlRow._make, db.rows(_by_keys(db, list(keys.values()))) if keys else ())
    rows = {url_key(row.url): row for row in found}
    return {address: rows[key] for address, key in keys.items() if key in rows}


def find(db: Database, address: str) -> UrlRow | None:
    """The row of a URL in any spelling. Without a scheme, either scheme will do."""
    if row := _row_at(db, printable(address)):
        return row  # As it is stored, which need not be a web address.
    typed = parse_typed(address).url
    if (row := _row_at(db, typed)) or "://" in address:
        return row
    scheme, _, rest = typed.partition("://")
    return _row_at(db, f"{'http' if scheme == 'https' else 'https'}://{rest}")


def known(db: Database, address: str) -> UrlRow:
    if row := find(db, address):
        return row
    raise UsageError(f"this crawl has not met {hide_login(address)}")


def earlier_pages(db: Database, rows: Iterable[UrlRow]) -> dict[int, list[UrlRow]]:
    """What an archive has kept of these URLs, by their ids. Each is a row as it was then, the oldest first."""
    by_id, found = {row.id: row for row in rows}, dict[int, list[UrlRow]]()
    names = ["status", "reason", *UrlRow._fields[UrlRow._fields.index("page_id") + 1 :]]
    pages = EarlierPage.select(EarlierPage.url_id, EarlierPage.id, *(getattr(EarlierPage, name) for name in names))
    for url_id, page_id, *values in db.rows(
        pages.where(db.among(EarlierPage.url_id, list(by_id))).order_by(EarlierPage.id)
    ):
        then = by_id[url_id]._replace(**dict(zip(names, values, strict=True)))
        found.setdefault(url_id, []).append(
            then._replace(state=State.FETCHED, detail=None, page_id=page_id, fetched_at=then.captured_at)
        )
    return found


def addresses(db: Database, ids: Iterable[int | None]) -> dict[int | None, str]:
    return dict(db.rows(Url.select(Url.id, Url.url).where(db.among(Url.id, list(set(ids) - {None})))))


# The ways between them


def path_to(db: Database, row: UrlRow) -> list[UrlRow]:
    """The pages by which a URL was first found, from the seed to the URL itself."""
    path = [row]
    while len(path) < _LONGEST_PATH and (parent_id := path[-1].parent_id):
        path.append(url(db, parent_id))
    return path[::-1]


def redirects_from(db: Database, row: UrlRow) -> list[UrlRow]:
    """A URL, and those that its redirects lead through. A loop is given once."""
    chain = [row]
    while (target := chain[-1].redirect_to) and (found := _row_at(db, target)) and found not in chain:
        chain.append(found)
    return chain


def redirect_chain(db: Database, row: UrlRow) -> list[UrlRow]:
    """The redirects that first led to a URL, the URL, and those that lead on."""
    chain = redirects_from(db, row)
    while chain[0].parent_id and (parent := url(db, chain[0].parent_id)).redirect_to and parent not in chain:
        chain.insert(0, parent)
    return chain


# Counts


def languages(db: Database, listing: Listing[UrlRow]) -> list[tuple[str | None, int, int]]:
    """Each language with its numbers of pages and of hosts, the commonest first."""
    pages, count = listing.where(Url.state == State.FETCHED.value, Page.size > ZERO).query, fn.count(SQL("*"))
    query = pages.columns(Page.language, count, fn.count(Url.host_id.distinct())).group_by(Page.language)
    return db.rows(query.order_by(count.desc(), Page.language.asc(nulls="last")))


def depths(db: Database) -> list[tuple[int, int]]:
    fetched = Url.select(Url.depth, fn.count(SQL("*"))).where(Url.state == State.FETCHED.value)
    return db.rows(fetched.group_by(Url.depth).order_by(Url.depth))


def would_exclude(db: Database, pattern: str) -> tuple[int, list[str]]:
    """How many queued URLs a pattern would remove, and the first few."""
    count, examples, last_id = 0, list[str](), 0
    if not (patterns := SETTINGS["exclude"].parse(pattern)):
        return count, examples
    matches = url_pattern(patterns[0]).matches
    queued = Url.select(Url.id, Url.url).where(db.unindexed(Url.queued) == literal(1))
    while rows := db.rows(queued.where(Url.id > last_id).order_by(Url.id).limit(5000)):
        try:
            last_id, found = rows[-1][0], [address for _, address in rows if matches(address)]
        except SlowPatternError:
            raise UsageError("this pattern takes too long; write it without a repeat inside a repeat") from None
        count += len(found)
        examples += found[: 5 - len(examples)]
    return count, examples
