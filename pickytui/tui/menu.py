"""What the menu offers for the row under the cursor, in the words that fit that row."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pickytui.model.reasons import Reason
from pickytui.store import queries
from pickytui.store.queries.rows import HostRow, UrlRow
from pickytui.tui.keys import ACTIONS, NAMED
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.strip import pressing_needs, standing_way
from pickytui.tui.ways import RESUME, Way
from pickytui.util.text import plural

_BY_ACTION = {action.action: action for action in ACTIONS}


class Section(NamedTuple):
    title: str
    ways: list[Way]


def _way(slug: str, label: str = "") -> Way:
    return Way(label or NAMED[slug].name, NAMED[slug].action)


def pause_label(open_crawl: OpenCrawl) -> str | None:
    """What `p` does now. None if the crawl has nothing left to do."""
    status = open_crawl.status
    if status.alive or open_crawl.starting:
        return "resume" if status.paused else "pause"
    way = standing_way(open_crawl) if status.queued or status.state == "stopped" else None
    return way and way.label.lower()


def _for_url(row: UrlRow) -> Iterator[Way]:
    if row.state == "failed" or row.is_stale:
        yield _way("retry-or-release", "Retry it")
    if row.reason in (Reason.TRAP, Reason.DOUBTFUL):
        yield _way("retry-or-release", "Release its family" if row.reason == Reason.TRAP else "Follow this kind")
    if row.queued:
        yield _way("fetch-the-url-next")
    if row.has_page:
        yield _way("open-in-the-pager")


def _for_host(host: HostRow, *, is_chosen: bool) -> Iterator[Way]:
    if is_chosen and (host.trouble or host.failed):
        yield _way("retry-or-release", "Try the host now" if host.trouble else "Retry the host's failures")
    yield _way("pause-or-resume-the-host", "Resume the host" if host.paused or host.dropped else "Pause the host")
    yield from map(_way, ("lengthen-the-host-delay", "shorten-the-host-delay"))
    yield _way("set-the-host-delay-page-limit-and-rendering")
    if not host.dropped:
        yield _way("drop-the-host")


def _for_row(open_crawl: OpenCrawl, chosen: Selection) -> Iterator[Way]:
    db = open_crawl.crawl.db
    if chosen.way:
        yield chosen.way
    if chosen.urls or chosen.hosts or chosen.fix:
        yield Way("List the hosts" if chosen.hosts else "List its pages" if chosen.fix else "List its URLs", "open_row")
    elif chosen.url or chosen.host:
        yield Way("Open", "open_row")
    if chosen.cause and chosen.cause.kind != "retry":
        yield _way("retry-or-release", "Try now" if chosen.cause.kind == "held" else "Retry these")
    if (chosen.url or chosen.host) and not chosen.fix:
        yield _way("why")
    if chosen.url:
        if not (chosen.urls or chosen.folder) and (row := queries.rows_at(db, [chosen.url]).get(chosen.url)):
            yield from _for_url(row)
        if chosen.fix:  # The row is named for the fault, and its URL is that of a page that has it.
            yield from (_way("copy-the-url", "Copy the page's URL"), _way("open-in-the-browser", "Browse to the page"))
        else:
            yield from map(_way, ("exclude-urls-like-it", "copy-the-url", "open-in-the-browser"))
    elif chosen.text or chosen.host:
        yield _way("copy-the-url", "Copy")
    for host in queries.hosts_named(db, chosen.host).first(1) if chosen.host else ():
        yield from _for_host(host, is_chosen=not (chosen.url or chosen.cause))


def _for_list(pane: Pane[Any]) -> Iterator[Way]:
    yield _way("export")
    if pane.has_head:
        yield from map(_way, ("filter-the-list", "mark-the-row", "choose-columns"))
    yield from map(_way, ("zoom-the-pane", "try-a-selector"))
    for place, column in enumerate(pane.shown_columns):
        if column.order and column is not pane.order:
            yield Way(f"Sort by {column.title.lower()}", f"sort_by({place})")
    if pane.order:
        yield from (_way("reverse-the-order"), Way("Sort no more", "sort_by(None)"))


def _for_crawl(open_crawl: OpenCrawl) -> Iterator[Way]:
    status = open_crawl.status
    if status.alive:
        yield _way("pause-or-resume", "Resume the crawl" if status.paused else "Pause the crawl")
        yield _way("stop-the-engine")
    yield from map(_way, ("change-settings", "add-seeds", "retry-all-failures", "recrawl", "watch", "log-in", "undo"))
    yield _way("freeze-the-display", "Thaw the display" if open_crawl.frozen else "")


def menu_for(open_crawl: OpenCrawl, pane: Pane[Any], chosen: Selection) -> list[Section]:
    """Every action is in one of the sections. What needs the user comes first, unless the row has its own way on."""
    row = Section(chosen.text or chosen.url or chosen.host or "This row", list(_for_row(open_crawl, chosen)))
    if pane.marked:
        labels = {"retry-or-release": "Retry them", "exclude-urls-like-it": "Exclude them", "export": "Export them"}
        row = Section(f"{plural(len(pane.marked), 'row')} marked", [_way(*pair) for pair in labels.items()])
    standing = standing_way(open_crawl)
    ways = [None if standing is RESUME else standing, *(way for _, way in pressing_needs(open_crawl))]
    needs = Section("Needs you", list(filter(None, ways)))
    sections = [
        *([row, needs] if chosen.way or pane.marked or not standing else [needs, row]),
        Section("This list", list(_for_list(pane))),
        Section("The crawl", list(_for_crawl(open_crawl))),
    ]
    hidden = {"open", "menu"} | (set() if open_crawl.has_workers else {NAMED["workers"].action})
    sections.append(Section("More", [Way(one.name, one.action) for one in ACTIONS if one.action not in hidden]))
    seen, once = set[str](), []
    for title, ways_of_it in sections:
        new = list({way.action: way for way in reversed(ways_of_it) if way.action not in seen}.values())
        seen.update(way.action for way in new)
        once.append(Section(title, sorted(new, key=ways_of_it.index)))
    return [section for section in once if section.ways]


def key_of(open_crawl: OpenCrawl, way: Way) -> str:
    return open_crawl.preferences.key_for(action) if (action := _BY_ACTION.get(way.action)) else ""


def words_for(way: Way) -> str:
    """What typing in the menu looks through."""
    return f"{way.label} {action.name if (action := _BY_ACTION.get(way.action)) else ''}".lower()
