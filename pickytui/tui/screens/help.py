"""The keys and the manual."""

import re
from importlib.resources import files
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Markdown, OptionList, Static
from textual.widgets.option_list import Option

from pickytui.tui.cells import line, lines
from pickytui.tui.keys import GROUPS

_DOCS = files("pickytui") / "docs"


def manual_pages() -> dict[str, str]:
    """Each page's title by its file name, in the order of the manual's index."""
    index = (_DOCS / "README.md").read_text("utf-8")
    return {name: title for title, name in re.findall(r"^\| \[(.+?)\]\(([\w-]+\.md)\)", index, re.M)}


def _keys() -> Static:
    rows = []
    for group, actions in GROUPS.items():
        rows.append(line((group, "strong")))
        for action in actions:
            about = f": {action.about}" if action.about else ""
            rows.append(line((f"{action.shown:>6}  ", "accent"), action.name, (about, "dim")))
        rows.append(line(""))
    return Static(lines(rows), id="keys")


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark", "dismiss"),
        Binding("left,right", "app.focus_next", priority=True),
    ]

    def compose(self) -> ComposeResult:
        pages = [Option(title, name) for name, title in manual_pages().items()]
        topics, text = OptionList(Option("Keys", "keys"), *pages, markup=False), VerticalScroll(id="text")
        topics.border_title, text.border_subtitle = "Help", "↑↓ move · tab switch side · esc close"
        yield Horizontal(topics, text)

    async def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        text, name = self.query_one("#text"), event.option.id or "keys"
        await text.remove_children()
        if name == "keys":
            await text.mount(_keys())
        else:
            page = re.sub(r"!\[.*?\]\(.*?\)\n", "", (_DOCS / name).read_text("utf-8"))
            await text.mount(Markdown(page, open_links=False))
        text.scroll_home(animate=False)

    def on_option_list_option_selected(self) -> None:
        self.query_one("#text").focus()

    def on_markdown_link_clicked(self, event: Markdown.LinkClicked) -> None:
        if (name := event.href.partition("#")[0]) in manual_pages():
            topics = self.query_one(OptionList)
            topics.highlighted = topics.get_option_index(name)
