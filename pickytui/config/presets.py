"""The jobs that a crawl can be for, each with its settings."""

import re
from typing import Any, NamedTuple

from pickytui.errors import UsageError
from pickytui.util.text import printable


class Preset(NamedTuple):
    title: str
    about: str
    settings: dict[str, Any]
    asked: tuple[str, ...] = ()  # The settings that the dashboard's form shows for it.


JOBS = {
    "explore": Preset("Explore", "see what a site holds, and read and search it", {}, ("scope", "max_depth", "render")),
    "links": Preset(
        "Check links",
        "find broken links and images, also to other sites",
        {"check_external": True, "check_assets": True},
        ("scope", "check_external", "check_assets"),
    ),
    "audit": Preset(
        "Audit",
        "list what to fix, for readers and search engines",
        {"sitemaps": True, "check_assets": True},
        ("sitemaps", "check_external", "render"),
    ),
    "corpus": Preset(
        "Build a corpus",
        "collect the text of pages and PDFs, as Markdown",
        {"sitemaps": True, "types": "pdf"},
        ("scope", "types", "content_selector", "render"),
    ),
    "archive": Preset(
        "Archive",
        "keep a copy with styles and images, to read offline",
        {"archive": True, "sitemaps": True},
        ("scope", "binary", "max_bytes"),
    ),
    "watch": Preset(
        "Watch",
        "stay, and be told what changes",
        {"watch": True, "sitemaps": True},
        ("every", "ignore_changes", "notify"),
    ),
    "search": Preset(
        "Feed a search engine",
        "take the most linked pages first, to index them",
        {"sitemaps": True, "types": "pdf", "order": "links"},
        ("scope", "contact", "watch", "every"),
    ),
}
PRESETS = JOBS | {
    "pickybot": Preset(
        "The whole web",
        "a search engine's crawl of any host that it finds",
        {
            "scope": "all",
            "delay": 0,
            "fallback_delay": 10,
            "binary": True,
            "order": "language",
            "robots_unreachable": "allow",
            "robots_alias": "PickyBot",
            "full_referer": True,
            "keep_bodies": False,
        },
    )
}
_ALIASES = {"check": "links", "check-links": "links", "search-engine": "search", "feed": "search"}


def preset_named(name: str) -> Preset:
    key = re.sub(r"[\s_]+", "-", name.strip().lower())
    if (preset := PRESETS.get(_ALIASES.get(key, key))) is None:
        raise UsageError(f'unknown preset "{printable(name, 80)}"; use {", ".join(PRESETS)}')
    return preset
