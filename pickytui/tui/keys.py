"""Every action, and the few that have a key. The bindings, the menu, the palette and the help all come from this."""

import re
from typing import NamedTuple

from textual.binding import Binding, BindingType

_SHOWN = {"escape": "esc", "slash": "/", "question_mark": "?", "colon": ":", "left": "←", "right": "→"}


class Action(NamedTuple):
    name: str
    action: str
    about: str = ""
    key: str = ""

    @property
    def shown(self) -> str:
        return _SHOWN.get(self.key, self.key)

    @property
    def slug(self) -> str:
        """The action's name in the file of preferences."""
        return "-".join(re.findall("[a-z]+", self.name.lower().replace("'s", "")))


# Users' preferences name an action by its first words, and the first that begins so is meant. Add new ones after it.
GROUPS = {
    "The crawl": [
        Action("Pause or resume", "steer('pause')", "also starts an engine that has stopped or died", "p"),
        Action("Stop the engine", "steer('stop')", "the crawl can be resumed later"),
        Action("Add seeds", "steer('add')", "each also widens the scope", "a"),
        Action("Change settings", "steer('settings')", "limits, concurrency, delays and scope"),
        Action("Recrawl", "steer('recrawl')", "ask every page whether it has changed"),
        Action("Watch", "steer('watch')", "stay, and ask for each page again and again"),
        Action("Log in", "steer('log_in')", "with an account, or with a browser's cookies"),
        Action("Run JavaScript", "steer('render')", "where it pays"),
        Action("Exclude what crowds the queue", "steer('exclude_crowding')", "once its pages have proved empty"),
        Action("Undo", "steer('undo')", "take back the latest steering", "u"),
    ],
    "Hosts and URLs": [
        Action("Mark the row", "mark", "to retry, exclude or export several at once", "space"),
        Action("Pause or resume the host", "steer('pause_host')", "also takes back a drop"),
        Action("Lengthen the host's delay", "steer('delay', 1)"),
        Action("Shorten the host's delay", "steer('delay', -1)", "never below its Crawl-delay"),
        Action("Set the host's delay, page limit and rendering", "steer('host_settings')"),
        Action("Drop the host", "steer('drop')", "skip all that it has queued"),
        Action("Fetch the URL next", "steer('front')", "move it to the front of its host's queue"),
        Action("Exclude URLs like it", "steer('exclude')", "it shows first what would go"),
        Action("Retry or release", "steer('retry')", "a failure, a held host, a trap or a kind of doubtful link"),
        Action("Retry all failures", "steer('retry_all')", "but no 404s; it releases every held host"),
        Action("Believe the site", "steer('believe')", "take as true what most of its pages answer at once"),
    ],
    "Inspect": [
        Action("Open", "open", "a host, its URLs, a page, a link in it; a problem's way on", "enter"),
        Action("Back", "back", "leave a filter, the marks, a zoom or a screen", "escape"),
        Action("Why", "why", "the verdict, the rule and the path from the seed", "w"),
        Action("Why, for any URL", "why_any", "also one that the crawl has not met"),
        Action("Copy the URL", "copy", "to the terminal's clipboard"),
        Action("Open in the browser", "browse"),
        Action("Open in the pager", "pager", "the page's text"),
        Action("Try a selector", "app.try_selector", "and keep it as a column, or as the main content"),
        Action("Export", "export", "the fetched pages, or what the list shows", "e"),
    ],
    "Look": [
        Action("Filter the list", "filter", "by anything that a row shows; in a page, find", "slash"),
        Action("Sort by the next column", "sort", "or click a column's title"),
        Action("Reverse the order", "reverse"),
        Action("Choose columns", "choose_columns"),
        Action("Zoom the pane", "zoom"),
        Action("Freeze the display", "freeze", "the crawl goes on"),
        Action("Next pane", "app.focus_next", "in a page, the next link", "tab"),
        Action("Next tab", "step(1)", "of a view or a page", "right"),
        Action("Previous tab", "step(-1)", "", "left"),
        Action("Next hit", "hit(1)", "in a page", "n"),
        Action("Previous hit", "hit(-1)"),
        Action("Light or dark theme", "app.flip_theme"),
    ],
    "Go to": [
        Action("Live", "app.go_to('live')", "hosts, what was just fetched, the queue, robots and errors", "1"),
        Action("Pages", "app.go_to('pages')", "every URL, as a list or a tree", "2"),
        Action("Problems", "app.go_to('problems')", "what went unread, what to fix, traps and reports", "3"),
        Action("Changes", "app.go_to('changes')", "what a watch or a recrawl found, word by word", "4"),
        Action("Log", "app.go_to('log')", "the latest events", "5"),
        Action("Search", "app.search", "an exact phrase, or the best passages", "ctrl+f"),
        Action("Summary", "app.go_to('summary')", "the outcome so far, with charts"),
        Action("Tree", "app.go_to('tree')", "the folders of each site"),
        Action("Traps", "app.go_to('traps')", "families of URLs, with their yield"),
        Action("Reports", "app.go_to('report broken')", "broken links, duplicates and more"),
        Action("Fixes", "app.audit", "audit the site now, whatever its size"),
        Action("Whole queue", "app.list_queue", "also what waits on held hosts"),
        Action("Workers", "app.go_to('workers')", "of a crawl in PostgreSQL"),
        Action("Menu", "menu", "all that can be done with the row under the cursor", "m"),
        Action("Command palette", "app.command_palette", "every action, by name; also ctrl+p", "colon"),
        Action("Help", "app.help", "the keys and the manual", "question_mark"),
        Action("Quit", "app.quit", "stop the crawl, or leave it running", "q"),
    ],
}
ACTIONS = [action for group in GROUPS.values() for action in group]
KEYED = [action for action in ACTIONS if action.key]
NAMED = {action.slug: action for action in ACTIONS}
# They have priority, so that no widget takes one. Tab is left to a pane that has a use for it.
BINDINGS: list[BindingType] = [
    Binding(one.key, one.action, one.name, show=False, priority=one.key != "tab") for one in KEYED
]


def key_order(action: Action) -> tuple[bool, bool, bool]:
    """For a list of the keys: the menu, the views, single keys, and then the rest."""
    return action.key != "m", not action.key.isdigit(), not (len(action.shown) == 1 and action.shown.isascii())
