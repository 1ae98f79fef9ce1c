"""One page, by a crawl of that page alone, which is then thrown away."""

import asyncio
import os
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from pickytui.api.crawl import plan_of
from pickytui.config.arguments import SettingsByName
from pickytui.content.derived.page import Derived, Wanted
from pickytui.errors import PickyError
from pickytui.launch import Plan
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import route_of
from pickytui.model.values import Ending
from pickytui.results.export.extractor import Extractor
from pickytui.results.export.options import Options
from pickytui.results.parser_client import ParserClient
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable

_READS_DOCUMENTS = {"types": ("pdf", "docx", "odt")}
_ONLY_THIS_PAGE = {"max_depth": 0, "max_pages": None, "keep_bodies": "text", "save": None} | dict.fromkeys(
    ("sitemaps", "watch", "archive", "check_external", "check_assets", "probe_404"), False
)
_MOST_HOPS = 50


class Fetched(NamedTuple):
    url: str  # After redirects.
    title: str | None
    markdown: str
    lacks: str | None  # Why it is not the whole page, if it is not.


def words_of(cause: Cause) -> str:
    """With the remedy, where that is a setting."""
    remedy = cause.reason.remedy
    return printable(f"{cause}; {remedy.words}" if remedy.words and not remedy.needs_crawl else str(cause))


def page_at(crawl: Crawl, url: str) -> UrlRow:
    """The stored page that a URL leads to. Raises an error that says why there is none."""
    row = queries.rows_at(crawl.db, [url]).get(url) or crawl.find(url)
    for _ in range(_MOST_HOPS):
        if not (row and (row.redirect_to or row.reason == Reason.NO_HTTPS)) or row.reason == Reason.LOOP:
            break
        url = row.redirect_to or "http" + row.url.removeprefix("https")
        row = queries.rows_at(crawl.db, [url]).get(url)
    if row and row.has_page:
        return row
    if row and (cause := row.cause or row.last_error):
        raise PickyError(printable(f"{row.url}: {words_of(cause)}"))
    held = [group.example for group in queries.errors(crawl.db).first(10) if group.kind == "held"] if row else []
    why = "".join(held[:1]) or ("not fetched yet" if row else "not in the crawl")
    raise PickyError(printable(f"{url}: {why}"))


def derive_page(crawl: Crawl, row: UrlRow, wanted: Wanted) -> Derived:
    with ParserClient() as parsers:
        ((_, derived),) = Extractor(crawl, Options(), parsers).derive([row], wanted)
    return derived


@contextmanager
def scratch_crawl(within: Path | None = None) -> Iterator[Crawl]:
    with (
        tempfile.TemporaryDirectory(prefix="pickytui-", dir=within) as folder,
        Crawl(Path(folder, "crawl.sqlite"), create=True) as crawl,
    ):
        yield crawl


def run_engine(crawl: Crawl, seconds: float | None = None, **options: Any) -> Ending:
    """In this thread, which must have no running loop. The options are the engine's."""
    from pickytui.engine.run.restarter import Restarter

    async def run() -> Ending:
        engine = Restarter(crawl.db, **options)
        if seconds:
            asyncio.get_running_loop().call_later(seconds, engine.interrupt)
        return await engine.run()

    with crawl.db.claimed():
        return asyncio.run(run())


def fetch_into(crawl: Crawl, plan: Plan, typed: str, seconds: float | None = None, **options: Any) -> UrlRow:
    """`typed` is the plan's one seed as it was given, with any hash route."""
    (seed,) = plan.seeds
    if plan.changes.get("render", "off") != "off":
        seed = seed._replace(url=seed.url + route_of(typed.strip().partition("#")[2]))
    replace(plan, seeds=[seed], changes=_READS_DOCUMENTS | dict(plan.changes) | _ONLY_THIS_PAGE).apply(crawl)
    run_engine(crawl, seconds, **options)
    return page_at(crawl, seed.url)


def fetch_by_plan(plan: Plan, typed: str, *, link_targets: bool) -> Fetched:
    with scratch_crawl() as crawl:
        row = fetch_into(crawl, plan, typed)
        markdown = derive_page(crawl, row, Wanted(True, True, link_targets=link_targets)).markdown or ""
    is_cut = row.cause and row.reason != Reason.TOO_MANY_LINKS
    return Fetched(row.url, row.title, markdown, words_of(row.cause) if row.cause and is_cut else None)


def fetch(
    url: str,
    *,
    link_targets: bool = True,
    config: str | os.PathLike[str] | None = None,
    cookies: str | os.PathLike[str] | Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    **settings: Unpack[SettingsByName],
) -> Fetched:
    """One page's main content as Markdown. It obeys robots.txt, and raises `PickyError` if there is no page."""
    plan, _ = plan_of([url], config, cookies, headers, settings)
    with ThreadPoolExecutor(1) as thread:  # The caller's may have a loop running.
        return thread.submit(fetch_by_plan, plan, url, link_targets=link_targets).result()
