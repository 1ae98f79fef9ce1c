"""The keys and the manual."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Label, Markdown, OptionList, Static
from textual.widgets.option_list import Option

from pickytui.tui.cells import line
from pickytui.tui.keys import GROUPS, KEYED, key_order

_DOCS = files("pickytui") / "docs"


def manual_pages() -> dict[str, str]:
    """Each page's title by its file name, in the order of the manual's index."""
    index = (_DOCS / "README.md").read_text("utf-8")
    return {name: title for title, name in re.findall(r"^- \[(.+?)\]\(([\w-]+\.md)\)", index, re.M)}


def _keys() -> Iterator[Widget]:
    keyless = {
        f"In the menu: {group.lower()}": [one for one in actions if not one.key] for group, actions in GROUPS.items()
    }
    for group, actions in {"Keys": sorted(KEYED, key=key_order), **keyless}.items():
        yield Static(line((group, "strong")), classes="group")
        for action in actions:
            words = Static(line(action.name, (f": {action.about}" if action.about else "", "dim")))
            yield Horizontal(Label(line((f"{action.shown:>6}", "accent"))), words, classes="section")


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark", "dismiss"),
        Binding("ctrl+f", "app.search"),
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
            await text.mount_all(_keys())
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
