"""How URLs enter the store: as seeds, as links, and from sitemaps."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

from pickytui.model.reasons import Reason
from pickytui.model.urls import host_of, split, url_key
from pickytui.model.values import Event, ParsedPage, State, UrlFlag
from pickytui.rules.admission import is_archived
from pickytui.rules.discovery import Discovery, link_flags
from pickytui.rules.scope import site_key
from pickytui.rules.yields import first_priority
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_QUEUED, ZERO, Seed, Tally, Url
from pickytui.store.writer.errands import write_errands
from pickytui.store.writer.url_updates import ask_for_review, improve
from pickytui.store.writer.urls import Known, UrlWriter

_FRONT = -1  # The priority of a URL that goes before all others.
_COLUMNS = """id, key, url, host_id, origin_id, marks,
    depth, priority, parent_id, referrer_id, hops, inlinks, found_at"""


class Added(NamedTuple):
    ids: list[int]  # Of all the URLs, new or not.
    queued: list[str]  # The new ones that were not refused.
    new: list[int]  # The ids of all new ones.


@prepared
def _seeds_among(db: Database, urls: list[str]) -> Any:
    return Seed.select(Seed.url).where(db.among(Seed.url, urls))


def add_links(urls: UrlWriter, page: ParsedPage, discovery: Discovery, part: slice = slice(None)) -> Added:
    """Add a page's links, or a part of them. Those that are only embedded, were vetoed or act are flagged so."""
    addresses, keys = page.links[part], page.keys[part]
    if page.errands:
        write_errands(urls, {key: page.errands[key] for key in keys if key in page.errands}, discovery.parent_id)
    if not (page.errands or page.followed or page.embedded or page.vetoed or page.acting or page.referring_links):
        return add_urls(urls, addresses, keys, discovery)
    groups: dict[int, dict[int, str]] = {}
    for url, key in zip(addresses, keys, strict=True):
        groups.setdefault(link_flags(page, key, discovery.flags), {})[key] = url
    added = Added([], [], [])
    for flags, group in groups.items():
        is_first = discovery.first or is_archived(urls.rules.settings, flags)  # So a limit leaves no page without them.
        more = add_urls(urls, list(group.values()), list(group), discovery._replace(flags=flags, first=is_first))
        added = Added(added.ids + more.ids, added.queued + more.queued, added.new + more.new)
    return added


def add_urls(urls: UrlWriter, addresses: Sequence[str], keys: Sequence[int], discovery: Discovery) -> Added:
    """Add distinct URLs. Those that are known may gain a shorter way or new flags."""
    found = list(map(urls.known.get, keys))
    if not all(found):
        found = list(map(urls.look_up(keys).get, keys))
    depth, flags = discovery.depth, discovery.flags & ~(UrlFlag.REFERRING | UrlFlag.JUDGED)
    ids = [known.id for known in found if known]
    improved = [
        (key, depth, gained)
        for key, known in zip(keys, found, strict=True)
        if known and ((gained := flags & ~known.flags) or depth < known.depth)
    ]
    added = Added([], [], [])
    if len(ids) < len(keys):
        is_new = [known is None for known in found]
        added = _insert(urls, list(compress(addresses, is_new)), list(compress(keys, is_new)), discovery)
    if improved and not discovery.only_new:
        improve(urls, improved)
    if production := urls.rules.production:
        twins = {url_key(twin): twin for url in addresses if (twin := production.on_preview(url)) != url}
        if twins:
            add_urls(urls, list(twins.values()), list(twins), discovery._replace(inlinks=0))
    return added._replace(ids=ids + added.ids)


def add_seeds(urls: UrlWriter, addresses: Sequence[str], discovery: Discovery) -> int:
    """Queue seeds and widen the scope to them. Returns how many were not seeds before."""
    db, scope, distinct = urls.db, urls.rules.scope, dict[int, str]()
    for url in addresses:
        distinct.setdefault(url_key(url), url)
    outside = Tally.select().where(Tally.state == State.SKIPPED.value, Tally.host_id == ZERO, Tally.count > ZERO)
    has_outside_urls = urls.counters.has_outside_urls or db.exists(outside)
    if has_outside_urls and not all(scope.contains(*split(url)) for url in distinct.values()):
        ask_for_review(db)
    old, is_typed = set(db.column(_seeds_among(db, list(distinct.values())))), int(discovery.parent_id is None)
    new = [(url, site_key(host_of(url)), is_typed) for url in distinct.values() if url not in old]
    db.write_rows("INSERT INTO seed (url, site, typed) VALUES {}", new)
    scope.remember(distinct.values())
    flags = discovery.flags | UrlFlag.SEED | UrlFlag.FOLLOW | UrlFlag.VOUCHED
    add_urls(urls, list(distinct.values()), list(distinct), discovery._replace(flags=flags))
    return len(new)


def send_as(urls: UrlWriter, url: str, spelling: str) -> None:
    urls.db.execute(Url.update(fetch_as=spelling).where(Url.key == url_key(url), IS_QUEUED))


def _insert(urls: UrlWriter, addresses: list[str], keys: list[int], discovery: Discovery) -> Added:
    depth, hops, now, ids = discovery.depth, discovery.hops, urls.db.now(), urls.new_ids(keys)
    flags, by_yield = discovery.flags, urls.rules.settings.order == "yield"
    placed = urls.place(addresses, list(urls.rules.refusals(addresses, depth, hops, flags)), discovery.language)
    route = (discovery.parent_id, discovery.referrer_id, hops, discovery.inlinks, now)
    queued, skipped, known = [], [], urls.known
    for id_, key, url, (cause, host_id, origin_id) in zip(ids, keys, addresses, placed, strict=True):
        known[key] = Known(id_, depth, flags)
        priority = _FRONT if discovery.first else first_priority(url, depth) if by_yield and "?" in url else depth
        if cause is None:  # It has a statement of its own, since sqlite3 is slow to bind a null.
            queued.append((id_, key, url, host_id, origin_id, flags, depth, priority, *route, "queued", 1))
            continue
        reason = cause.reason.value, cause.detail
        skipped.append((id_, key, url, host_id, origin_id, flags, depth, priority, *route, "skipped", *reason))
        urls.counters.add_skipped(id_, host_id, cause)
        if cause.reason is not Reason.ROBOTS:
            urls.events.append(Event("skipped", url[: urls.rules.settings.max_url_length], str(cause), now))
    urls.counters.add_queued([row[3] for row in queued])
    urls.db.write_rows(f"INSERT INTO url ({_COLUMNS}, state, queued) VALUES {{}}", queued)
    urls.db.write_rows(f"INSERT INTO url ({_COLUMNS}, state, reason, detail) VALUES {{}}", skipped)
    return Added(ids, [row[2] for row in queued], ids)
