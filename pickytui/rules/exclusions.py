"""Patterns for --exclude: made from URLs or a filter, and advised where the crawl has shown that one would pay."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pickytui.model.filters import Term
from pickytui.model.urls import WEB, split

_FEWEST_WASTED = 20
_WASTED_SHARE = 0.9
_CANDIDATES = 8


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


class Advice(NamedTuple):
    pattern: str
    tried: int  # Pages that it matches, among the latest.
    wasted: int
    share: float  # Of the queue.


def advise(pages: Sequence[tuple[str, bool]], queued: Callable[[], Sequence[str]]) -> Advice | None:
    """A pattern that matches over half of the queue, and whose pages have brought next to nothing.

    `pages` are the latest URLs that were fetched, each with whether it was wasted. `queued` gives a sample.
    """
    counts = Counter(pattern for url, is_wasted in pages if is_wasted for pattern in propose_patterns(url, None))
    waiting: Sequence[str] = ()
    for pattern, count in counts.most_common(_CANDIDATES):
        if count < _FEWEST_WASTED:
            break
        matches = re.compile(pattern).search
        tried = [is_wasted for url, is_wasted in pages if matches(url)]
        if sum(tried) >= _WASTED_SHARE * len(tried) and (waiting := waiting or queued()):
            share = sum(bool(matches(url)) for url in waiting) / len(waiting)
            if share > 0.5:
                return Advice(pattern, len(tried), sum(tried), share)
    return None
