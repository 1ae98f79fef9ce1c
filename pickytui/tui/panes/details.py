"""The lists inside a host's and a URL's screens: robots.txt, headers, and links out."""

from typing import NamedTuple

from pickytui.rules.robots import Robots, lines_of, robots_names
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.tui.cells import STATE_TONES, Cell, Column, status_tone
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource, Loaded
from pickytui.util.units import show_seconds

_MOST_LINES = 20_000


class RobotsLine(NamedTuple):
    number: int
    text: str
    ours: bool


class RobotsFilePane(Pane[RobotsLine]):
    empty = "The host's robots.txt appears here once it has been fetched."

    def __init__(self, open_crawl: OpenCrawl, host_id: int) -> None:
        super().__init__(open_crawl, id="robots-file")
        self._host_id = host_id
        self._read: tuple[object, list[RobotsLine]] = None, []
        self._fetched_at = 0.0

    def heading(self) -> str:
        if not self._fetched_at:
            return "robots.txt"
        age = show_seconds(max(round(self.open_crawl.now - self._fetched_at), 1))
        use = "IGNORED" if self.open_crawl.status.settings.ignore_robots else "▌ marks our group"
        return f"robots.txt, {age} old; {use}"

    def source(self) -> ListSource[RobotsLine]:
        return ListSource(self._lines_of_files)

    def _lines_of_files(self) -> list[RobotsLine]:
        files = queries.robots_files(self.open_crawl.crawl.db, self._host_id)
        token = robots_names(self.open_crawl.status.settings)
        version = token, [file[:4] for file in files]
        if version != self._read[0]:
            rows = []
            for file in files:
                texts = lines_of(file.body)
                ours = set(Robots(file.body, token).group_lines)
                if (len(files) > 1 or not texts) and (note := file.note or file.trouble):
                    rows.append(RobotsLine(0, f"{file.origin}: {note}" if len(files) > 1 else note, False))
                for number, text in enumerate(texts[:_MOST_LINES], 1):
                    rows.append(RobotsLine(number, text[:500].decode(errors="replace"), number in ours))
                if len(texts) > _MOST_LINES:
                    rows.append(RobotsLine(0, f"… and {len(texts) - _MOST_LINES:,} more lines", False))
            self._read, self._fetched_at = (version, rows), max((file.fetched_at for file in files), default=0)
        return self._read[1]

    def select(self, row: RobotsLine) -> Selection:
        return Selection(text=row.text)

    def columns(self) -> list[Column[RobotsLine]]:
        return [
            Column("LINE", lambda line: (str(line.number or ""), "dim"), 5, 0, "number", right=True),
            Column("", lambda line: ("▌" if line.ours else "", "accent"), 1),
            Column("TEXT", lambda line: (line.text, "" if line.ours else "dim"), 10, 1, "text"),
        ]


class Header(NamedTuple):
    name: str
    value: str


class HeadersPane(Pane[Header]):
    empty = "The response's headers appear here once the URL has been fetched."

    def __init__(self, open_crawl: OpenCrawl, url_id: int) -> None:
        super().__init__(open_crawl, id="headers")
        self._url_id = url_id

    def heading(self) -> str:
        return "Headers"

    def source(self) -> ListSource[Header]:
        crawl = self.open_crawl.crawl
        return ListSource(
            lambda: [
                Header(*text.partition(": ")[::2])
                for text in queries.headers(crawl.db, queries.url(crawl.db, self._url_id)).splitlines()
            ]
        )

    def select(self, row: Header) -> Selection:
        return Selection(text=f"{row.name}: {row.value}")

    def columns(self) -> list[Column[Header]]:
        return [
            Column("NAME", lambda header: (header.name, "accent"), 16, 1, "name"),
            Column("VALUE", lambda header: header.value, 10, 5, "value"),
        ]


class LinkOut(NamedTuple):
    url: str
    text: str


class LinksOutPane(Pane[LinkOut]):
    empty = "The page's links appear here."

    def __init__(self, open_crawl: OpenCrawl, url_id: int) -> None:
        super().__init__(open_crawl, id="links-out")
        self._url_id = url_id
        self._read: tuple[int | None, list[LinkOut]] = None, []
        self._targets: dict[str, UrlRow] = {}

    def heading(self) -> str:
        return f"Links out ({len(self._read[1]):,})"

    def source(self) -> ListSource[LinkOut]:
        return ListSource(self._links)

    def _links(self) -> list[LinkOut]:
        row = queries.url(self.open_crawl.crawl.db, self._url_id)
        if row.page_id != self._read[0]:
            texts = {
                anchor.url: " ".join(anchor.text.split())
                for anchor in reversed(queries.anchors(self.open_crawl.crawl.db, row))
            }
            urls = queries.links_from(self.open_crawl.crawl.db, [row]).get(row.page_id, [])
            self._read = row.page_id, [LinkOut(url, texts.get(url, "")) for url in urls]
        return self._read[1]

    def complete(self, loaded: Loaded[LinkOut]) -> Loaded[LinkOut]:
        self._targets = {
            row.url: row for row in queries.urls_at(self.open_crawl.crawl.db, [link.url for _, link in loaded.rows])
        }
        return loaded

    def select(self, row: LinkOut) -> Selection:
        return Selection.of_url(row.url)

    def _outcome(self, link: LinkOut) -> Cell:
        if (row := self._targets.get(link.url)) is None:
            return ""
        return (str(row.status), status_tone(row.status)) if row.status else (row.state, STATE_TONES.get(row.state, ""))

    def columns(self) -> list[Column[LinkOut]]:
        return [
            Column("STATUS", self._outcome, 7),
            Column("URL", lambda link: self.open_crawl.short(link.url), 12, 2, "url", keep_end=True),
            Column("TEXT", lambda link: link.text, 10, 1, "text", needs=60),
        ]
