"""Excluding URLs like the selected one, with a count of what would go."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input, Static

from pickytui.errors import PickyError
from pickytui.model.filters import Term
from pickytui.model.urls import WEB, split
from pickytui.store import queries
from pickytui.tui.cells import fit, line, lines
from pickytui.tui.dialogs.dialog import CrawlDialog
from pickytui.tui.open_crawl import OpenCrawl
from pickytui.util.text import plural


def _literal(text: str) -> str:
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)


def pattern_of_urls(urls: list[str]) -> str:
    return f"^(?:{'|'.join(map(_literal, urls))})$"


def pattern_of_filter(terms: Sequence[Term]) -> str | None:
    """None unless all terms are about the URL, and one is no negation."""
    ways: dict[str, Callable[[str], str]] = {
        "text": _literal,
        "url": _literal,
        "url~": lambda pattern: f"(?:{pattern})",
        "host": lambda name: f"://{_literal(name)}[:/]" if "." in name else f"://[^/]*{_literal(name)}",
    }
    parts = [("|".join(map(ways[term.field], term.values)), term.negated) for term in terms if term.field in ways]
    if len(parts) < len(terms) or all(is_negated for _, is_negated in parts):
        return None
    if len(parts) == 1:
        return f"(?i){parts[0][0]}"
    return "(?i)^" + "".join(f"(?{'!' if is_negated else '='}.*(?:{part}))" for part, is_negated in parts)


def propose_patterns(url: str | None, host: str | None, *, is_folder: bool = False) -> list[str]:
    """Patterns that match the URL, the likeliest first: by its parameters, its folders, its suffix, or itself."""
    if not url or not url.startswith(WEB):
        return [f"://{_literal(host)}[:/]"] if host else [""]
    origin, target = split(url)
    path, _, query = target.partition("?")
    site = _literal(origin.partition(":")[2])
    patterns = [f"[?&]{_literal(pair.partition('=')[0])}=" for pair in reversed(query.split("&")) if "=" in pair]
    patterns += [f"{site}{_literal(path)}\\?"] if query else []
    folders = [path[: cut + 1] for cut in range(len(path) - 1, 0, -1) if path[cut] == "/"]
    if path.endswith("/") and len(folders) > 1 and not is_folder:
        folders[:2] = folders[1::-1]  # /tags/red/ is more likely one of many than a section.
    patterns += [site + _literal(folder) for folder in folders]
    if suffix := re.search(r"\.(?!html?$)[A-Za-z0-9]{1,5}$", path):
        patterns.append(f"{_literal(suffix[0])}($|\\?)")
    if re.search(r"\d", path):
        patterns.append(site + re.sub(r"\d+", r"\\d+", _literal(path)) + "$")
    return list(dict.fromkeys([*patterns, f"{site}{_literal(target)}$"]))


class ExcludeDialog(CrawlDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "propose(1)"), Binding("up", "propose(-1)")]
    heading = "Exclude URLs that match"
    hint = "↑↓ other patterns · enter exclude · esc cancel"

    def __init__(self, open_crawl: OpenCrawl, patterns: list[str]) -> None:
        super().__init__(open_crawl)
        self._patterns, self._chosen = patterns, 0
        self._input = Input(patterns[0], "a regular expression", select_on_focus=False, compact=True)
        self._preview = Static(id="preview")
        self._counting = False

    def body(self) -> Iterable[Widget]:
        return self._input, self._preview

    def action_propose(self, step: int) -> None:
        self._chosen = (self._chosen + step) % len(self._patterns)
        self._input.value = self._patterns[self._chosen]
        self._input.action_end()

    def on_input_changed(self) -> None:
        self._preview.update(line(("Counting…", "dim")))
        if not self._counting:
            self._counting = True
            self.run_worker(self._count())

    async def _count(self) -> None:
        """One count at a time; the last one is for what the field holds now."""
        pattern = None
        while pattern != self._input.value:
            pattern = self._input.value
            try:
                count, examples = await self.open_crawl.run_long(
                    partial(queries.would_exclude, self.open_crawl.crawl.db, pattern)
                )
            except PickyError as error:
                self._preview.update("")
                self.complain(str(error))
                continue
            self.complain(None)
            total = f" of {plural(self.open_crawl.status.queued, 'queued URL')}; u brings them back."
            width = max(self._preview.size.width - 2, 20)
            shown = [line(("  " + fit(url, width, keep_end=True), "dim")) for url in examples]
            self._preview.update(lines([line("Would remove ", (f"{count:,}", "strong"), total), *shown]))
        self._counting = False

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value:
            self.apply(lambda: self.open_crawl.crawl.exclude(event.value))
