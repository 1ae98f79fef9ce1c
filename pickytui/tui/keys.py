"""Every action with its key. The bindings, the key bar, the palette and the help all come from this."""

import re
from typing import NamedTuple

from textual.binding import Binding, BindingType


class Action(NamedTuple):
    key: str
    shown: str
    action: str
    name: str
    about: str

    @property
    def slug(self) -> str:
        """The action's name in the file of preferences."""
        return "-".join(re.findall("[a-z]+", self.name.lower().replace("'s", "")))


GROUPS = {
    "Steer the crawl": [
        Action("p", "p", "steer('pause')", "Pause or resume", "also starts an engine that has stopped or died"),
        Action("S", "S", "steer('stop')", "Stop the engine", "the crawl can be resumed later"),
        Action("a", "a", "steer('add')", "Add seeds", "each also widens the scope"),
        Action("c", "c", "steer('settings')", "Change settings", "limits, concurrency, delays and scope"),
        Action("C", "C", "steer('recrawl')", "Recrawl", "ask every page whether it has changed"),
        Action("v", "v", "steer('watch')", "Watch", "stay, and ask for each page again and again"),
        Action("l", "l", "steer('log_in')", "Log in", "with an account, or with a browser's cookies"),
        Action("J", "J", "steer('render')", "Run JavaScript", "where it pays"),
        Action("X", "X", "steer('exclude_crowding')", "Exclude what crowds the queue", "when the strip names it"),
        Action("u", "u", "steer('undo')", "Undo", "take back the latest steering"),
    ],
    "Steer what is selected": [
        Action("m", "m", "mark", "Mark the row", "r, x and e then act on all marked rows"),
        Action("space", "space", "steer('pause_host')", "Pause or resume the host", "also takes back a drop"),
        Action("plus,equals_sign", "+", "steer('delay', 1)", "Lengthen the host's delay", ""),
        Action("minus", "-", "steer('delay', -1)", "Shorten the host's delay", "never below its Crawl-delay"),
        Action("h", "h", "steer('host_settings')", "Set the host's delay, page limit and rendering", ""),
        Action("d", "d", "steer('drop')", "Drop the host", "skip all that it has queued"),
        Action("n", "n", "steer('front')", "Fetch the URL next", "move it to the front of its host's queue"),
        Action(
            "x",
            "x",
            "steer('exclude')",
            "Exclude URLs like it",
            "it proposes the filter first, and shows how many would go",
        ),
        Action(
            "r", "r", "steer('retry')", "Retry or release", "a failure, a held host, a trap or a kind of doubtful link"
        ),
        Action("R", "R", "steer('retry_all')", "Retry all failures", "and release every held host"),
        Action("B", "B", "steer('believe')", "Believe the site", "take as true what most of its pages answer at once"),
    ],
    "Inspect": [
        Action("enter", "enter", "open", "Open", "a host, its URLs, a page, a link in it"),
        Action("escape", "esc", "back", "Back", "leave a filter, the marks, a zoom or a screen"),
        Action("w", "w", "why", "Why", "the verdict, the rule and the path from the seed"),
        Action("W", "W", "why_any", "Why, for any URL", "also one that the crawl has not met"),
        Action("y", "y", "copy", "Copy the URL", "to the terminal's clipboard"),
        Action("b", "b", "browse", "Open in the browser", ""),
        Action("P", "P", "pager", "Open in the pager", "the page's text"),
        Action("A", "A", "app.try_selector", "Try a selector", "and keep it as a column, or as the main content"),
        Action("e", "e", "export", "Export", "what the list shows, after its filter"),
    ],
    "Look": [
        Action("slash", "/", "filter", "Filter the list", "text, host:, status:4xx, ! to negate; in a page, find"),
        Action("s", "s", "sort", "Sort by the next column", "or click a column's title"),
        Action("i", "i", "reverse", "Reverse the order", ""),
        Action("L", "L", "choose_columns", "Choose columns", ""),
        Action("z", "z", "zoom", "Zoom the pane", ""),
        Action("f", "f", "freeze", "Freeze the display", "the crawl goes on"),
        Action("tab", "tab", "app.focus_next", "Next pane", "arrows, j, k, Home and End move in it"),
        Action("t", "t", "app.flip_theme", "Light or dark theme", ""),
    ],
    "Go to": [
        Action("1", "1", "app.go_to('overview')", "Live", "hosts, robots, queue and errors"),
        Action("2", "2", "app.go_to('pages')", "Pages", "every URL"),
        Action("3", "3", "app.go_to('tree')", "Tree", "the folders of each site"),
        Action("4", "4", "app.go_to('traps')", "Traps", "families of URLs, with their yield"),
        Action("5", "5", "app.go_to('log')", "Log", "the latest events"),
        Action("6", "6", "app.go_to('search')", "Search", "the pages that hold exactly a phrase"),
        Action("7", "7", "app.go_to('reports')", "Reports", "broken links, duplicates and more; ← and → choose"),
        Action("8", "8", "app.go_to('workers')", "Workers", "of a crawl in PostgreSQL"),
        Action("9", "9", "app.go_to('fixes')", "Fixes", "the audit, from a cause to its pages"),
        Action("0", "0", "app.go_to('changes')", "Changes", "what a watch or a recrawl found, word by word"),
        Action("o", "o", "app.go_to('summary')", "Summary", "the outcome so far, with charts"),
        Action("question_mark", "?", "app.help", "Help", "the keys and the manual"),
        Action("colon", ":", "app.command_palette", "Command palette", "every action, by name; also ctrl+p"),
        Action("q", "q", "app.quit", "Quit", "stop the crawl, or leave it running"),
    ],
}
ACTIONS = [action for group in GROUPS.values() for action in group]
SCREENS = [action for action in ACTIONS if action.action.startswith("app.go_to")]
# They have priority, so that no widget takes one. Tab is left to a pane that has a use for it.
BINDINGS: list[BindingType] = [
    Binding(one.key, one.action, one.name, show=False, priority=one.key != "tab") for one in ACTIONS
]
