"""The jobs that a crawl can be for, each with its settings."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pickytui.errors import UsageError
from pickytui.util.text import printable


class Preset(NamedTuple):
    title: str
    about: str
    settings: dict[str, Any]
    asked: tuple[str, ...] = ()  # The settings that the dashboard's form shows for it.
    export: str = "csv"  # The format that the dashboard offers first.


JOBS = {
    "explore": Preset("Explore", "see what a site holds, and read and search it", {}, ("scope", "max_depth", "render")),
    "links": Preset(
        "Check links",
        "find broken links and images, also to other sites",
        {"check_external": True, "check_assets": True, "probe_404": True},
        ("scope", "check_external", "check_assets"),
    ),
    "audit": Preset(
        "Audit",
        "list what to fix, for readers and search engines",
        {"sitemaps": True, "check_assets": True, "probe_404": True},
        ("sitemaps", "check_external", "render"),
    ),
    "corpus": Preset(
        "Build a corpus",
        "collect the text of pages and PDFs, as Markdown",
        {"sitemaps": True, "tdmrep": True, "types": "pdf"},
        ("scope", "types", "content_selector", "render"),
        "markdown",
    ),
    "archive": Preset(
        "Archive",
        "keep pages and their files, as WARC or a mirror",
        {"archive": True, "sitemaps": True},
        ("scope", "render", "max_bytes"),
        "warc",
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
        {"sitemaps": True, "tdmrep": True, "types": "pdf", "order": "links"},
        ("scope", "contact", "watch", "every"),
        "chunks",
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


def job_of(settings: Mapping[str, Any]) -> Preset:
    """The job whose export suits a crawl with these settings."""
    if settings["archive"]:
        return JOBS["archive"]
    if settings["sitemaps"] and settings["types"]:
        return JOBS["search" if settings["order"] == "links" else "corpus"]
    return JOBS["explore"]


def preset_named(name: str) -> Preset:
    key = re.sub(r"[\s_]+", "-", name.strip().lower())
    if (preset := PRESETS.get(_ALIASES.get(key, key))) is None:
        raise UsageError(f'unknown preset "{printable(name, 80)}"; use {", ".join(PRESETS)}')
    return preset
