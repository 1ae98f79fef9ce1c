"""The settings as keyword arguments, for type checkers. `python -m tests.manual` writes the fields."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

_Path = str | os.PathLike[str]


class SettingsByName(TypedDict, total=False):
    preset: Literal["explore", "links", "audit", "corpus", "archive", "watch", "search", "pickybot"]
    delay: float | str
    fallback_delay: float | str | None
    max_crawl_delay: float | str
    jitter: bool
    share_delay: Literal["host", "domain", "ip"]
    concurrency: int
    per_host: int
    user_agent: str
    contact: str | None
    robots_alias: str | None
    ignore_robots: bool
    robots_unreachable: Literal["hold", "allow"]
    scope: Literal["host", "prefix", "domain", "all"]
    www: bool
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    order: Literal["yield", "breadth", "links", "language"]
    check_external: bool
    check_assets: bool
    probe_404: bool
    base_url: str | None
    sitemaps: bool
    tdmrep: bool
    head: bool
    traps: bool
    strip_param: str | Sequence[str]
    follow_nofollow: bool
    binary: bool
    types: str | Sequence[str]
    save: _Path | None
    extract: str | Sequence[str] | Mapping[str, str]
    keep_bodies: Literal["text", "on", "off"] | bool
    archive: bool
    content_selector: str | None
    drop_selector: str | None
    hook_concurrency: int
    render: Literal["off", "auto", "always"] | bool
    browser: _Path | None
    tabs: int
    wait_for: str | None
    scroll: int
    click: str | None
    screenshots: _Path | None
    watch: bool
    every: float | str
    ignore_changes: str | Sequence[str]
    ignore_text: str | Sequence[str]
    versions: int
    notify: str | None
    notify_private: bool
    max_pages: int | None
    max_pages_per_host: int | None
    max_depth: int | None
    max_bytes: int | str | None
    max_time: float | str | None
    max_size: int | str | None
    max_file_size: int | str
    max_links: int
    max_url_length: int
    max_redirects: int
    timeout: float | str
    retries: int
    proxy: str | Sequence[str]
    header: str | Sequence[str] | Mapping[str, str]
    auth: str | Sequence[str]
    login: str | None
    login_as: str | None
    allow_action: str | Sequence[str]
    full_referer: bool
    ca_file: _Path | None
    insecure: bool
    allow_private: bool
    skip_check: str | Sequence[str]
    audit_limit: str | Sequence[str] | Mapping[str, str]
    accept: int | str | Sequence[int | str]
