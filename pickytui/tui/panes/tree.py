"""The crawl as a tree of sites and folders. Enter opens and closes a folder."""

from collections.abc import Iterator
from typing import NamedTuple

from pickytui.model.urls import host_of
from pickytui.store import queries
from pickytui.store.queries.rows import Branch
from pickytui.tui.cells import Cell, Column, count
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.tui.panes.pane import Pane, Selection
from pickytui.tui.window import ListSource, Source

_MOST_HOSTS = 20_000
_MOST_IN_FOLDER = 5000


class Node(NamedTuple):
    id: str
    label: str
    level: int
    host_id: int
    branch: Branch
    is_folder: bool


class TreePane(Pane[Node]):
    hints = "enter open or close, w why, / filter, e export"
    empty = "The folders of each site appear here, with how much of each has been crawled."

    def __init__(self, open_crawl: OpenCrawl) -> None:
        super().__init__(open_crawl)
        self._open: set[str] | None = None
        self._walked: list[Node] | None = None

    def heading(self) -> str:
        return "Site tree"

    def source(self) -> ListSource[Node]:
        return ListSource(self._walk)

    def current_source(self) -> Source[Node]:
        """Each folder is sorted by itself, so the list as a whole is not."""
        self._walked = None
        return self.filtered(self.filter)

    def _walk(self) -> list[Node]:
        order, descending = (self.order.order or "" if self.order else ""), self.descending
        if self._walked is None:
            by_host = {"urls": "fetched", "": "work"}.get(order, order)
            hosts = queries.hosts(self.open_crawl.crawl.db).sorted_by(by_host, descending).first(_MOST_HOSTS)
            if self._open is None and hosts:
                self._open = {hosts[0].name}
            nodes = []
            for host in hosts:
                total = host.done + host.queued + host.skipped
                branch = Branch(host.name, total, host.fetched, host.queued, host.failed, "")
                nodes.append(Node(host.name, host.name, 0, host.id, branch, True))
                nodes += self._below(nodes[-1], "", order, descending)
            self._walked = nodes
        return self._walked

    def _below(self, node: Node, folder: str, order: str, descending: bool) -> Iterator[Node]:
        if node.id not in (self._open or ()):
            return
        branches = queries.branches(self.open_crawl.crawl.db, node.host_id, folder).sorted_by(order, descending)
        found = branches.first(_MOST_IN_FOLDER + 1)
        if not folder and len(found) == 1:  # A host with one port needs no level for it.
            yield from self._below(node, found[0].id, order, descending)
            return
        for branch in found[:_MOST_IN_FOLDER]:
            name = branch.id[len(folder) :]
            is_folder = name.endswith("/") and "?" not in name
            child = Node(
                branch.id + ("" if is_folder else " "), name or "./", node.level + 1, node.host_id, branch, is_folder
            )
            yield child
            if is_folder:
                yield from self._below(child, branch.id, order, descending)
        if len(found) > _MOST_IN_FOLDER:
            more = f"… more than {_MOST_IN_FOLDER:,} here; the list has them all"
            yield Node(folder + " more", more, node.level + 1, node.host_id, Branch("", 0, 0, 0, 0, ""), False)

    def toggle(self) -> bool:
        """Open or close the folder under the cursor. Returns False if that is no folder."""
        node = self.window.row
        if node is None or not node.is_folder:
            return False
        self._open = (self._open or set()) ^ {node.id}
        self.window.following = False
        self.reload()
        return True

    def select(self, row: Node) -> Selection:
        if not row.branch.url:
            return Selection(host=row.id if row.is_folder else None)
        if row.is_folder:
            url = row.branch.url.partition("//")[0] + "//" + row.branch.id
            return Selection(url, host_of(url), folder=row.branch)
        return Selection.of_url(row.branch.url)

    def words_of(self, row: Node) -> str:
        return f"{super().words_of(row)} {row.id}"

    def _label(self, node: Node) -> Cell:
        sign = ("▾ " if node.id in (self._open or ()) else "▸ ") if node.is_folder else "  "
        return "  " * node.level + sign + node.label, "accent" if node.is_folder else ""

    def columns(self) -> list[Column[Node]]:
        return [
            Column("PATH", self._label, 20, 1, "name"),
            Column("URLS", lambda node: count(node.branch.urls), 7, 0, "urls", right=True),
            Column("FETCHED", lambda node: count(node.branch.fetched), 8, 0, "fetched", right=True),
            Column("QUEUED", lambda node: count(node.branch.queued), 7, 0, "queued", right=True),
            Column("FAILED", lambda node: count(node.branch.failed, "bad"), 7, 0, "failed", right=True),
        ]
