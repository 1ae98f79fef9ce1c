"""A table that draws only its visible lines, from rows that a thread loads. Its list may have millions."""

import textwrap
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import ClassVar, Generic

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from pickytui.errors import PickyError
from pickytui.model.filters import Term, parse_filter
from pickytui.store.queries.listing import Key, Listing
from pickytui.tui.cells import TONES, Cell, Column, Row, Tone, fit, lay_out, line, telling, toned, words_in
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.window import Loaded, Sieve, Source, Window, load
from pickytui.util.text import plural

_GUTTER = 2
_RIGHT_BUTTON = 3
_SOONEST_RELOAD = 0.4
_RELOAD_SHARE = 8  # A list that took 1 s to read is left alone for 8 s.

_Line = tuple[tuple[tuple[str, Tone], ...], str]


class Table(Widget, Generic[Row], can_focus=True):
    """A pane says what to list through `source`, `columns`, `heading` and `empty`."""

    empty = ""
    has_head = True
    counts_rows = False  # Also without a filter.
    is_long = False  # Too long to look at each row, so the store matches a filter's words.
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"table--{name}" for name in (*filter(None, TONES), "head", "cursor")}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", priority=True),
        Binding("down,j", "move(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("home", "home", priority=True),
        Binding("end", "end", priority=True),
    ]

    @dataclass
    class Clicked(Message):
        """A double click or a right click asks for an action on the row under the cursor."""

        action: str

    def __init__(self, open_crawl: OpenCrawl, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self.open_crawl = open_crawl
        self.window: Window[Row] = Window()
        self.filter = ""
        self.order: Column[Row] | None = None
        self.descending = False
        self.marked: dict[object, Row] = {}  # By id.
        self.total: int | None = None
        self._columns = self._chosen_columns()
        self._widths: list[tuple[Column[Row], int]] = []
        self._lines: list[_Line] = []
        self._looks: dict[tuple[str, Tone], Style] = {}
        self._titles = ("", "")
        self._trouble: str | None = None
        self._stamp: object = None
        self._version = 0  # Rises when the list itself changes, so that a load under way is dropped.
        self._busy = self._to_end = False
        self._urgent = self._blank = True
        self._reload_at = self._count_at = 0.0
        self._is_count_stale = False

    def source(self) -> Source[Row]:
        raise NotImplementedError

    def columns(self) -> list[Column[Row]]:
        raise NotImplementedError

    def heading(self) -> str:
        raise NotImplementedError

    def complete(self, loaded: Loaded[Row]) -> Loaded[Row]:
        """Runs in a thread. A pane overrides it to look up more about the rows."""
        return loaded

    @property
    def list_name(self) -> str:
        """The list's name in the file of preferences."""
        return type(self).__name__.removesuffix("Pane").lower()

    @property
    def shown_columns(self) -> list[Column[Row]]:
        return [column for column, _ in self._widths]

    def _chosen_columns(self) -> list[Column[Row]]:
        columns = self.columns()
        titled = {column.title.lower().partition(" ")[0]: column for column in columns}  # Its first word will do.
        titled |= {column.title.lower(): column for column in columns}
        titles = self.open_crawl.preferences.columns(self.list_name)
        chosen = [replace(titled[title], needs=0) for title in titles if title in titled]
        return chosen or [column for column in columns if not column.is_optional]

    def take_columns(self) -> None:
        """Call this when the list has other columns, or the user has chosen others."""
        self._columns = self._chosen_columns()
        self.order = next((one for one in self._columns if self.order and one.title == self.order.title), None)
        self.on_resize()

    def words_of(self, row: Row) -> str:
        """What a filter's plain words are looked for in."""
        return " ".join(words_in(column.cell(row)) for column in self._columns)

    def matching(self, terms: Sequence[Term]) -> Source[Row]:
        return self.source().matching(terms)

    def filtered(self, text: str) -> Source[Row]:
        """Raises UsageError if the text is no filter for this list. `state:` is about the column of that name."""
        source = self.source()
        if self.is_long and isinstance(source, Listing):
            return source.filtered(text)
        state = next((column for column in self.columns() if column.title == "STATE"), None)
        terms = parse_filter(text, ["state"] if state else [])
        of_words = [term for term in terms if term.field == "text" or (state and term.field == "state")]

        def passes(row: Row) -> bool:
            shown = {"text": self.words_of(row), "state": words_in(state.cell(row)) if state else ""}
            return all((term.values[0].casefold() in shown[term.field].casefold()) != term.negated for term in of_words)

        narrowed = self.matching([term for term in terms if term not in of_words])
        return Sieve(narrowed, passes) if of_words else narrowed

    def current_source(self) -> Source[Row]:
        source = self.filtered(self.filter)
        return source.sorted_by(self.order.order or "", self.descending) if self.order else source

    # Loading

    @property
    def height_in_rows(self) -> int:
        return max(self.size.height - self.has_head, 1)

    @property
    def is_ready(self) -> bool:
        return not self._blank

    def stamp(self) -> object:
        """Changes whenever the rows may have."""
        return self.open_crawl.stamp

    def tick(self) -> None:
        """Load again if the crawl has changed and that is affordable, and redraw what time has changed."""
        due = self._stamp != self.stamp() and time.monotonic() >= self._reload_at and not self.open_crawl.frozen
        if (due or self._urgent) and not self._busy and self.display:
            self._busy, self._urgent = True, False
            self.run_worker(self._load)  # type: ignore[arg-type]
        if self._is_count_stale and (self.filter or self.counts_rows) and time.monotonic() >= self._count_at:
            self._count_at = float("inf")
            self.run_worker(self._count_all)  # type: ignore[arg-type]
        self.redraw()

    def reload(self, *, afresh: bool = False) -> None:
        """Load at once; `afresh` when the list is now another one, to be shown from its top."""
        if afresh:
            self._version += 1
            self.window, self._blank, self._to_end, self.total = Window(), True, False, None
        self._urgent = True
        self.tick()

    async def _load(self) -> None:
        has_news = self._stamp != self.stamp()
        version, started, self._stamp = self._version, time.monotonic(), self.stamp()
        to_end, self._to_end = self._to_end, False
        asked = None if self.window.following else self.window.key
        try:
            loaded = await self.open_crawl.read(lambda: self.complete(load(self.current_source(), asked, to_end)))
        except PickyError as error:
            self._trouble, loaded = str(error), Loaded([], 0, False, False)
        else:
            self._trouble = None
        if version == self._version:
            self._blank = False
            self._urgent |= not self.window.take(loaded, asked, self.height_in_rows)
            self._count(loaded, has_news=has_news)
        self._reload_at = time.monotonic() + max(_SOONEST_RELOAD, _RELOAD_SHARE * (time.monotonic() - started))
        self._busy = False
        self.tick()

    def _count(self, loaded: Loaded[Row], *, has_news: bool) -> None:
        self._is_count_stale |= has_news or self.total is None
        if not (loaded.more_before or loaded.more_after):
            self.total, self._is_count_stale = len(loaded.rows), False

    async def _count_all(self) -> None:
        version, started, self._is_count_stale = self._version, time.monotonic(), False
        with suppress(PickyError):
            total = await self.open_crawl.run_long(lambda: self.current_source().count())
            self.total = total if version == self._version else self.total
        took = time.monotonic() - started if version == self._version else 0
        self._count_at = time.monotonic() + _RELOAD_SHARE * took
        self.redraw()

    # Drawing

    def on_resize(self) -> None:
        self._widths = lay_out(self._columns, self.size.width - _GUTTER - 1)
        self.window.place(self.window.cursor, self.window.top, self.height_in_rows)
        self.tick()

    def _head(self) -> _Line:
        def title(column: Column[Row], width: int) -> str:
            mark = ("▼" if self.descending else "▲") if column is self.order else ""
            return fit(column.title[: width - len(mark)] + mark, width, right=column.right)

        return (("  " + " ".join(title(*pair) for pair in self._widths), ""),), "head"

    def _cells_of(self, row: Row) -> list[tuple[Column[Row], Cell | list[Cell], int]]:
        cells: list[tuple[Column[Row], Cell | list[Cell], int]] = []
        for column, width in self._widths:
            if (cell := column.cell(row)) is None and cells:
                cells[-1] = *cells[-1][:2], cells[-1][2] + 1 + width
            else:
                cells.append((column, cell or "", width))
        return cells

    def _row_line(self, number: int, chosen: bool) -> _Line:
        rows = self.window.rows
        (_, id_), row = rows[number]
        parts: list[tuple[str, Tone]] = [
            ("❯" if chosen else " ", "accent"),
            ("●" if id_ in self.marked else " ", "warn"),
        ]
        for column, cell, width in self._cells_of(row):
            if column.keep_end and isinstance(cell, str) and len(cell) > width:
                near = (column.cell(other) for _, other in rows[max(number - 1, 0) : number + 2])
                cell = telling(cell, [one for one in near if isinstance(one, str)], width)
            *pieces, (text, tone) = map(toned, cell if isinstance(cell, list) else [cell])
            for piece, piece_tone in pieces:
                size = min(cell_len(piece), width)
                parts.append((fit(piece, size), piece_tone))
                width -= size
            parts.append((fit(text, width, right=column.right, keep_end=column.keep_end) + " ", tone))
        return tuple(parts), "cursor" if chosen else ""

    def _notice(self) -> list[_Line]:
        words = "Loading…" if self._blank else self._trouble or ("Nothing matches." if self.filter else self.empty)
        width = max(self.size.width - 2 * _GUTTER, 1)
        return [((("  " + fit(part, width), "dim"),), "") for part in textwrap.wrap(words, width)]

    def redraw(self) -> None:
        window, is_current = self.window, self.has_class("current")
        visible = range(window.top, min(window.top + self.height_in_rows, len(window.rows)))
        rows = [self._row_line(number, is_current and number == window.cursor) for number in visible]
        drawn = self._notice() if not rows else [self._head(), *rows] if self.has_head else rows
        changed = [y for y, (new, old) in enumerate(zip_longest(drawn, self._lines)) if new != old]
        self._lines = drawn
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))
        above = window.top > 0 or window.more_before
        below = window.top + self.height_in_rows < len(window.rows) or window.more_after
        more = "↕ more" if above and below else "↑ more" if above else "↓ more" if below else ""
        titles = self.heading(), "  ".join(filter(None, (*self.footing(), more)))
        if titles != self._titles:
            self._titles = titles
            self.border_title, self.border_subtitle = line(titles[0]), line(titles[1])

    def footing(self) -> list[str]:
        is_counted = self.total is not None and (self.filter or self.counts_rows)
        return [
            self.filter and f"/{self.filter}",
            plural(self.total or 0, "row") if is_counted else "",
            f"{len(self.marked):,} marked" if self.marked else "",
        ]

    def render_line(self, y: int) -> Strip:
        parts, kind = self._lines[y] if y < len(self._lines) else ((), "")
        segments = [Segment(text, self._look(kind, tone)) for text, tone in parts]
        return Strip(segments).adjust_cell_length(self.size.width, self._look(kind, ""))

    def _look(self, kind: str, tone: Tone) -> Style:
        """Working a style out costs more than drawing a line with it."""
        if (kind, tone) not in self._looks:
            style = self.get_component_rich_style(f"table--{kind}") if kind else self.rich_style
            own = self.get_component_rich_style(f"table--{tone}") if tone else Style()
            marks = Style(bold=own.bold, italic=own.italic, underline=own.underline, reverse=own.reverse)
            self._looks[kind, tone] = style + Style(color=own.color) + marks
        return self._looks[kind, tone]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._looks.clear()

    # Moving, sorting and filtering

    def action_move(self, steps: int) -> None:
        self.window.move(steps, self.height_in_rows)
        self._urgent |= self.window.runs_short()
        self.tick()

    def action_page(self, pages: int) -> None:
        self.window.top += pages * self.height_in_rows
        self.action_move(pages * self.height_in_rows)

    def action_home(self) -> None:
        self.window.place(0, 0, self.height_in_rows)
        self.window.following = True
        self.reload()

    def action_end(self) -> None:
        self._to_end = self.window.more_after
        self.action_move(len(self.window.rows))

    def go_to(self, key: Key, row: Row) -> None:
        """Show a row a few lines from the top, wherever it is in the list."""
        self._version += 1
        self.window = Window.at(key, row, min(3, self.height_in_rows // 3))
        self.reload()

    def mark(self) -> None:
        if (key := self.window.key) and (row := self.window.row) is not None:
            if self.marked.pop(key[1], None) is None:
                self.marked[key[1]] = row
            self.action_move(1)

    def set_filter(self, text: str) -> None:
        """Raises UsageError, and changes nothing, if the text is not a filter for this list."""
        self.filtered(text)
        if text.strip() != self.filter:
            self.filter = text.strip()
            self.reload(afresh=True)

    def sort_by(self, column: Column[Row] | None, descending: bool) -> None:
        self.order, self.descending = column, descending
        self.reload(afresh=True)

    def sort_by_next(self) -> None:
        """Go through the visible columns that sort, and then back to the list's own order."""
        choices = [None, *(column for column, _ in self._widths if column.order)]
        column = choices[(choices.index(self.order) + 1) % len(choices) if self.order in choices else 0]
        self.sort_by(column, bool(column and column.right))

    def reverse(self) -> None:
        if self.order is None:
            self.sort_by_next()
        self.sort_by(self.order, not self.descending)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None or not self.window.rows:
            return
        if offset.y >= self.has_head:
            if (number := self.window.top + offset.y - self.has_head) < len(self.window.rows):
                self.action_move(number - self.window.cursor)
                if event.chain == 2 or event.button == _RIGHT_BUTTON:
                    self.post_message(self.Clicked("open" if event.chain == 2 else "menu"))
            return
        left = _GUTTER
        for column, width in self._widths:
            if left <= offset.x < left + width and column.order:
                self.sort_by(column, not self.descending if column is self.order else column.right)
            left += width + 1

    def on_mouse_scroll_down(self) -> None:
        self.window.top += 3
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.window.top -= 3
        self.action_move(-3)
