"""The block of labelled facts at the top of a host's screen and of a URL's."""

from collections import Counter
from statistics import median

from textual.content import Content

from pickytui.errors import PickyError
from pickytui.model.values import Attempt, Rendering
from pickytui.results.status.activity import activity_of
from pickytui.results.why import attempt_words, rendering_lines
from pickytui.rules.politeness import usual_delay
from pickytui.store import queries
from pickytui.store.queries.changes import Freshness, freshness, too_slow
from pickytui.store.queries.rows import HostRow, UrlRow
from pickytui.tui.bars import StableText
from pickytui.tui.cells import STATE_TONES, Cell, line, lines, status_tone
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.text import plural
from pickytui.util.units import show_bytes, show_clock, show_seconds, sparkline

_TROUBLES_SHOWN = 3


def _fact(label: str, *cells: Cell) -> Content:
    return line((f"{label:<10}", "dim"), *cells)


def _stale_words(row: UrlRow) -> str:
    return f"this is from {show_clock(row.fetched_at or 0)}; the latest visit failed: {row.last_error}"


class Summary(StableText):
    def __init__(self, open_crawl: OpenCrawl, id_: int) -> None:
        super().__init__(classes="pane")
        self.open_crawl, self.subject_id = open_crawl, id_
        self._stamp: object = None
        self._busy = self._loaded = False

    def read(self) -> None:
        """Runs in a thread."""
        raise NotImplementedError

    def describe(self) -> tuple[str, list[Content]]:
        raise NotImplementedError

    def tick(self) -> None:
        if self._stamp != self.open_crawl.stamp and not self._busy:
            self._stamp, self._busy = self.open_crawl.stamp, True
            self.run_worker(self._load)  # type: ignore[arg-type]
        if self._loaded:
            title, facts = self.describe()
            self.border_title = line(title)
            self.show(lines(facts))

    async def _load(self) -> None:
        try:
            await self.open_crawl.read(self.read)
            self._loaded = True
        except PickyError as error:
            self.show(line((str(error), "bad")))
        self._busy = False
        self.tick()


class HostSummary(Summary):
    _host: HostRow
    _codes: Counter[int]
    _fresh: list[Freshness]

    def read(self) -> None:
        crawl, codes, settings = self.open_crawl.crawl, Counter[int](), self.open_crawl.status.settings
        self._fresh = freshness(crawl.db, settings, self.subject_id) if settings.watch else []
        for _, _, status, count in queries.outcomes(crawl.db, self.subject_id):
            codes[status] += count if status else 0
        (self._host,), self._codes = queries.hosts_by_id(crawl.db, [self.subject_id]).first(1), +codes

    def describe(self) -> tuple[str, list[Content]]:
        host, status, now = self._host, self.open_crawl.status, self.open_crawl.now
        activity, limit = activity_of(host, status, now), host.limit(status.settings)
        usual = usual_delay(status.settings, host.pace)
        delay = f"{show_seconds(activity.delay.seconds)} from {activity.delay.source}".replace("from set", "set")
        delay += f"; usually {show_seconds(usual.seconds)}" if usual != activity.delay else ""
        if host.crawl_delay is not None and activity.delay.source != "Crawl-delay":
            delay += f"; robots.txt asks for {show_seconds(host.crawl_delay)}"
        codes: list[Cell] = []
        for code, count in self._codes.most_common(8):
            codes += [(str(code), status_tone(code)), f" ×{count:,}  "]
        latencies = [float(ms) / 1000 for ms in (host.latencies or "").split()]
        typical = (
            f" median {show_seconds(median(latencies))}, worst {show_seconds(max(latencies))}" if latencies else ""
        )
        pages = f"{host.fetched:,} done, {host.queued:,} queued, {host.failed:,} failed, {host.skipped:,} skipped"
        return host.name, [
            _fact("State", (activity.state, STATE_TONES.get(activity.state, "strong")), f": {activity.sentence(now)}"),
            _fact("Delay", delay),
            _fact("Pages", pages, (f"; limit {limit:,}" if limit is not None else "", "dim")),
            *(
                _fact(
                    "Fresh",
                    f"{one.fresh:,} of {one.pages:,}",
                    (f"; {words}" if (words := too_slow(one, status.settings)) else "", "warn"),
                )
                for one in self._fresh
            ),
            _fact("Statuses", *(codes or ["none yet"])),
            _fact("Latency", (sparkline(latencies), "accent"), typical or "no answer yet"),
            _fact("Traffic", show_bytes(host.bytes), f" through {host.proxy}" if host.proxy else ", direct (no proxy)"),
        ]


class UrlSummary(Summary):
    _row: UrlRow
    _attempts: list[Attempt]
    _chain: list[UrlRow]
    _rendering: Rendering | None
    _named: dict[int | None, str]

    def read(self) -> None:
        crawl = self.open_crawl.crawl
        row = queries.url(crawl.db, self.subject_id)
        self._row, self._attempts, self._chain = (
            row,
            queries.attempts(crawl.db, row.id),
            queries.redirect_chain(crawl.db, row),
        )
        self._rendering = queries.renderings_of(crawl.db, [row]).get(row.page_id)
        self._named = queries.addresses(crawl.db, [row.parent_id, row.duplicate_of])

    def describe(self) -> tuple[str, list[Content]]:
        row = self._row
        size = show_bytes(row.size) if row.size else None
        about = [row.status, row.content_type, size, row.language, "noindex" if row.noindex else None]
        summary = (
            str(row.cause) if row.cause and not row.size else ", ".join(map(str, filter(None, [*about, row.cause])))
        )
        summary = summary or (str(row.last_error) if row.last_error else "")
        found = f"on {self._named[row.parent_id]}" if row.parent_id else "as a starting point"
        facts = [
            _fact("State", (row.state, STATE_TONES.get(row.state, "strong")), f": {summary}" if summary else ""),
            _fact("Stale", (_stale_words(row), "warn")) if row.is_stale else None,
            _fact("Title", row.title) if row.title else None,
            _fact("Found", f"{show_clock(row.found_at)} {found}"),
            _fact("Place", f"depth {row.depth}, {plural(row.inlinks, 'link')} in"),
        ]
        if self._attempts:
            tries = f" (try {len(self._attempts)}; w lists all)" if len(self._attempts) > 1 else ""
            facts.append(_fact("Timing", attempt_words(self._attempts[-1]), (tries, "dim")))
        if len(self._chain) > 1:
            hops = (f"{hop.url.partition('://')[2] or hop.url} ({hop.status or hop.state})" for hop in self._chain)
            facts.append(_fact("Redirects", " → ".join(hops)[:300]))
        if row.canonical and row.canonical != row.url:
            facts.append(_fact("Canonical", row.canonical))
        if row.duplicate_of:
            facts.append(_fact("Same as", self._named[row.duplicate_of]))
        if self._rendering:
            first, *troubles = rendering_lines(self._rendering)
            facts.append(_fact("Browser", first))
            facts += [_fact("", (words, "warn")) for words in troubles[:_TROUBLES_SHOWN]]
            if troubles[_TROUBLES_SHOWN:]:
                facts.append(_fact("", (f"and {len(troubles) - _TROUBLES_SHOWN} more; w lists all", "dim")))
        return row.url[:500], [fact for fact in facts if fact]
