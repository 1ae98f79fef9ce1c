"""Choosing a list's columns, and naming a new one."""

from collections.abc import Iterable
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, SelectionList, Static

from pickytui.errors import PickyError
from pickytui.tui.cells import line
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.table import Table
from pickytui.util.units import progress_bar


class ColumnsDialog(CrawlDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "keep", priority=True)]
    heading = "Columns"
    hint = "space show or hide · enter keep · esc cancel"

    def __init__(self, open_crawl: OpenCrawl, table: Table[Any]) -> None:
        super().__init__(open_crawl)
        self._table, shown = table, [column.title for column in table.shown_columns]
        self._titles = [column.title for column in table.columns() if column.title]
        self._list = SelectionList(
            *((line(title.lower()), title, title in shown) for title in self._titles), compact=True
        )

    def body(self) -> Iterable[Widget]:
        return self._list, Static(line(("With none chosen, the list shows as many as fit.", "dim")))

    def action_keep(self) -> None:
        chosen = [title.lower() for title in self._titles if title in self._list.selected]
        try:
            self.open_crawl.preferences.keep(self._table.list_name, chosen, "columns")
            message = None
        except PickyError as error:
            message = f"{error}; the columns hold until you quit"
        self._table.take_columns()
        self.dismiss(message)


class NewColumnDialog(CrawlDialog):
    heading = "Keep as a column"
    hint = "enter keep · esc cancel"

    def __init__(self, open_crawl: OpenCrawl, selector: str) -> None:
        super().__init__(open_crawl)
        self._selector, self._doing = selector, Static(line(f"What shall the column of {selector} be called?"))

    def body(self) -> Iterable[Widget]:
        return self._doing, Input(placeholder="a name, such as price", compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        from pickytui.results.export.columns import add_column

        name, crawl, app = "_".join(event.value.split()), self.open_crawl.crawl, self.app

        def progress(label: str, done: int, total: int) -> None:
            if self.open_crawl.closed or not self.is_attached:
                raise PickyError("cancelled")
            app.call_from_thread(self._doing.update, line((progress_bar(done, total), "accent"), f" {label}"))

        async def keep() -> str:
            message = await self.open_crawl.run_long(lambda: add_column(crawl, name, self._selector, progress))
            if chosen := self.open_crawl.preferences.columns("urls"):
                self.open_crawl.preferences.keep("urls", list(dict.fromkeys([*chosen, name.lower()])), "columns")
            return message

        if name:
            self.finish_with(keep)
