"""Text to read: its links can be followed, and a phrase found in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import ClassVar
from urllib.parse import unquote

from textual.binding import Binding, BindingType

from pickytui.errors import PickyError
from pickytui.model.readable import Paragraph
from pickytui.model.urls import route_of
from pickytui.tui.cells import Cell, Column
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.text_wrap import Line, Wrapped, wrap
from pickytui.tui.window import Numbered

_WIDEST = 110
_MARGINS = 4


@dataclass
class Place:
    """Where the reader is. Without a paragraph it starts at the fragment or the headline, or the next hit."""

    phrase: str = ""
    fragment: str = ""
    paragraph: int | None = None


class TextPane(Pane[Line]):
    has_head = False
    empty = "Loading…"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "link(1)"),
        Binding("shift+tab", "link(-1)"),
    ]

    def __init__(
        self,
        open_crawl: OpenCrawl,
        title: str,
        read: Callable[[], Awaitable[list[Paragraph]]],
        nothing: str,
        place: Place,
    ) -> None:
        super().__init__(open_crawl, id="text")
        self._title, self._read, self._nothing, self._place = title, read, nothing, place
        self._paragraphs: list[Paragraph] | None = None
        self._wrapped = Wrapped([], [], [])
        self._wrapped_for: tuple[int, str] | None = None  # The width and the phrase.
        self._is_wrapping = False
        self._hit = -1
        self._link: tuple[int, int] | None = None

    def heading(self) -> str:
        return self._title

    def source(self) -> Numbered[Line]:
        return Numbered(self._wrapped.lines)

    def current_source(self) -> Numbered[Line]:
        return self.source()

    def columns(self) -> list[Column[Line]]:
        return [Column("", self._cells, 1, 1)]

    def _cells(self, line: Line) -> list[Cell]:
        first = self._link[1] if self._link and line is self._wrapped.lines[self._link[0]] else len(line.runs)
        last = next(
            (n for n in range(first, len(line.runs)) if line.runs[n].link != line.runs[first].link), len(line.runs)
        )
        return [*((run.text, "chosen" if first <= n < last else run.look) for n, run in enumerate(line.runs)), ""]

    def footing(self) -> list[str]:
        hits, phrase = len(self._wrapped.hits), self._place.phrase[:30]
        found = f"“{phrase}” {self._hit + 1:,} of {hits:,}" if hits else f"“{phrase}” is not here"
        link, lines = self._chosen_link(), len(self._wrapped.lines)
        return [
            f"→ {self.open_crawl.short(link)[-50:]}" if link else "",
            found if phrase and self._wrapped_for else "",
            f"{100 * (self._cursor + 1) // lines}%" if lines > self.height_in_rows else "",
        ]

    @property
    def is_ready(self) -> bool:
        return self._wrapped_for is not None and not self._is_wrapping and super().is_ready

    @property
    def has_hits(self) -> bool:
        return bool(self._wrapped.hits)

    @property
    def _cursor(self) -> int:
        return int(self.window.key[0]) if self.window.key else 0

    def as_text(self) -> str:
        return "\n".join("".join(run.text for run in line.runs) for line in self._wrapped.lines)

    def on_unmount(self) -> None:
        """A closed screen lingers until the next full collection, and a page may take many megabytes."""
        self._paragraphs, self._wrapped = [], Wrapped([], [], [])

    # Wrapping

    def tick(self) -> None:
        wanted = min(self.size.width - _MARGINS, _WIDEST), self._place.phrase
        if wanted != self._wrapped_for and wanted[0] > _MARGINS and not self._is_wrapping:
            self._is_wrapping = True
            self.run_worker(self._wrap(*wanted))
        elif self.is_ready and self.window.row:
            self._place.paragraph = self.window.row.paragraph
        super().tick()

    async def _wrap(self, width: int, phrase: str) -> None:
        try:
            paragraphs = self._paragraphs = await self._read() if self._paragraphs is None else self._paragraphs
            self.empty = self._nothing
        except PickyError as error:
            paragraphs, self.empty = [], str(error)
        is_new_phrase = phrase != self._wrapped_for[1] if self._wrapped_for else self._place.paragraph is None
        self._wrapped = lines, hits, _ = await self.open_crawl.read(lambda: wrap(paragraphs, width, phrase))
        self._wrapped_for, self._link, self._is_wrapping = (width, phrase), None, False
        start = bisect_left(lines, self._first_paragraph(paragraphs), key=lambda line: line.paragraph)
        self._hit = bisect_left(hits, start) % len(hits) if hits else -1
        self._show(hits[self._hit] if hits and is_new_phrase else start)

    def _first_paragraph(self, paragraphs: list[Paragraph]) -> int:
        if self._place.paragraph is not None:
            return self._place.paragraph
        fragment, numbered = unquote(self._place.fragment), list(enumerate(paragraphs[:20_000]))
        named = [number for number, one in numbered if fragment and one.fragment == fragment]
        headlines = [number for number, one in numbered if one.is_headline]
        return next(iter(named + headlines), 0)

    def _show(self, number: int) -> None:
        window, lines = self.window, self._wrapped.lines
        visible = window.rows[window.top : window.top + self.height_in_rows]
        if number >= len(lines):
            self.reload(afresh=True)
        elif any(line is lines[number] for _, line in visible):
            self.action_move(number - self._cursor)
        else:
            self.go_to((number, number), lines[number])

    # Finding and following

    def set_filter(self, text: str) -> None:
        if text.strip() != self.filter:
            self.filter = self._place.phrase = text.strip()
            self.tick()

    def mark(self) -> None:
        """Lines are not marked."""

    def go_to_hit(self, steps: int) -> None:
        if hits := self._wrapped.hits:
            if hits[self._hit] == self._cursor:
                self._hit = (self._hit + steps) % len(hits)
            else:
                self._hit = (bisect_left(hits, self._cursor) - (steps < 0)) % len(hits)
            self._show(hits[self._hit])

    def action_link(self, steps: int) -> None:
        if links := self._wrapped.links:
            here = self._link if self._link and self._link[0] == self._cursor else (self._cursor, 0)
            self._link = links[(bisect_right(links, here) if steps > 0 else bisect_left(links, here) - 1) % len(links)]
            self._show(self._link[0])

    def _chosen_link(self) -> str | None:
        is_here = self._link and self._link[0] == self._cursor
        return self._wrapped.lines[self._link[0]].runs[self._link[1]].link if self._link and is_here else None

    def toggle(self) -> bool:
        """Enter follows the chosen link, or else the first on the line."""
        if not self._chosen_link():
            self._link = next((link for link in self._wrapped.links if link[0] == self._cursor), None)
        return self._link is None

    def select(self, row: Line) -> Selection:
        if link := self._chosen_link():
            address, _, fragment = link.partition("#")
            return replace(Selection.of_url(address + route_of(fragment)), fragment=fragment, is_link=True)
        return Selection()
