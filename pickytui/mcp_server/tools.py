"""What the tools do. Each returns text for a model, or raises `PickyError` with the reason."""

import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from cachetools import TTLCache

from pickytui.api.fetch import derive_page, fetch_into, page_at, scratch_crawl, words_of
from pickytui.content.derived.chunks import Chunk
from pickytui.content.derived.page import Wanted
from pickytui.engine.shared_hosts import SharedHosts
from pickytui.errors import PickyError, UsageError
from pickytui.launch import Plan
from pickytui.mcp_server.jobs import CrawlJob
from pickytui.mcp_server.paging import Document, page_of
from pickytui.model.reasons import Reason
from pickytui.model.urls import host_of, parse_seed
from pickytui.results.parser_client import ParserClient
from pickytui.results.passages.search import Passage, search_passages
from pickytui.results.reservations import Reservations
from pickytui.results.status.coverage import unread
from pickytui.store.backends.database import Address
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural, printable
from pickytui.util.units import show_seconds

#: The settings that would give a model's address a credential, write files, or keep a crawl from ending.
NOT_FOR_AGENTS = ("header", "auth", "login", "login_as", "save", "screenshots", "notify", "watch", "every")
MOST_PAGES = 1000
_PURPOSE = "ai-input"
_PASSAGES_A_PAGE, _MOST_RESERVED = 5, 200
_FETCHING_TAKES = 90.0
_AT_ONCE, _MOST_CRAWLS = 3, 30
_KEPT_FOR = 600  # Seconds, for the further pages of an answer.
_CHUNK = 4000


class Tools:
    def __init__(self, db: Address | None, changes: Mapping[str, Any]) -> None:
        self._db = db
        self._changes = {name: value for name, value in changes.items() if name not in NOT_FOR_AGENTS}
        self._folder, self._hosts = Path(tempfile.mkdtemp(prefix="pickytui-")), SharedHosts()
        self._jobs: list[CrawlJob] = []
        self._fetched: TTLCache[tuple[str, bool], Document] = TTLCache(20, _KEPT_FOR)
        self._lock, self._fetching = threading.Lock(), threading.Semaphore(2 * _AT_ONCE)

    def close(self) -> None:
        for job in self._jobs:
            job.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _crawls(self) -> list[Address]:
        """The newest first."""
        if not (crawls := [*(job.path for job in reversed(self._jobs)), *filter(None, [self._db])]):
            raise UsageError("there is no crawl: start one with the tool crawl, or use fetch for one page")
        return crawls

    def _plan(self, url: str, **changes: Any) -> Plan:
        """An address from a model is not one that the user typed."""
        seed = parse_seed(url)._replace(login=None, trusted=False)
        if (wait := self._hosts.wait_asked_by(host_of(seed.url))) > _FETCHING_TAKES / 2:
            raise PickyError(f"{host_of(seed.url)} has asked to be left alone for another {show_seconds(round(wait))}")
        return Plan([seed], self._changes | {"tdmrep": True} | changes)

    # Stored pages

    def search(self, query: str, page: int) -> str:
        wanted, found, reserved, gaps = page * _PASSAGES_A_PAGE + 1, list[Passage](), set[str](), list[str]()
        for address in self._crawls():
            with Crawl(address) as crawl, _reservations(crawl) as reservations:
                with closing(search_passages(crawl, query)) as passages:
                    found += islice(_allowed(passages, reservations, reserved), wanted)
                gaps += (f"Not crawled: {str(gap).partition('; ')[0]}." for gap in unread(crawl, crawl.status()))
        distinct = {(one.url, one.text): one for one in sorted(found, key=lambda one: -one.score)}
        shown = list(distinct.values())[wanted - 1 - _PASSAGES_A_PAGE : wanted]
        if distinct and not shown:
            raise UsageError(f"there is no page {page}: these words give {plural(len(distinct), 'passage')}")
        parts = [f"## {one.place}\n{one.url}\n\n{one.text}" for one in shown[:_PASSAGES_A_PAGE]]
        notes = [f"Left out: {plural(len(reserved), 'page')} whose site reserves {_PURPOSE}."] * bool(reserved)
        notes += [f"There are more: ask for page {page + 1}."] * (len(shown) > _PASSAGES_A_PAGE)
        return "\n\n---\n\n".join([*(parts or ["No passage has these words."]), "\n".join([*notes, *gaps[:5]])]).strip(
            "-\n"
        )

    def read(self, url: str, page: int | None, *, links: bool) -> str:
        troubles = []
        for address in self._crawls():
            with Crawl(address) as crawl:
                try:
                    row = page_at(crawl, url.strip())
                except PickyError as error:
                    troubles.append(str(error))
                    continue
                return page_of(_document(crawl, row, links=links), page, url)
        raise PickyError(f"{max(troubles, key=len)}; the tool fetch asks the site itself")

    # The web

    def fetch(self, url: str, page: int | None, *, links: bool) -> str:
        key = url.strip(), links
        with self._lock:
            document = self._fetched.get(key) if page else None
        if document is None:
            with self._fetching, scratch_crawl(self._folder) as crawl:
                row = fetch_into(crawl, self._plan(url), url, _FETCHING_TAKES, shared_hosts=self._hosts)
                document = _document(crawl, row, links=links)
            with self._lock:
                self._fetched[key] = document
        return page_of(document, page, url)

    def crawl(self, url: str, max_pages: int) -> str:
        most = min(max_pages, self._changes.get("max_pages") or MOST_PAGES)
        usual = {"scope": "prefix", "types": ("pdf",), "max_bytes": 1 << 30}
        plan = self._plan(
            url, **{name: self._changes.get(name, value) for name, value in usual.items()}, max_pages=most
        )
        with self._lock:
            if sum(job.is_running for job in self._jobs) >= _AT_ONCE:
                raise PickyError(f"{_AT_ONCE} crawls are running; wait for one with crawl_status")
            if len(self._jobs) >= _MOST_CRAWLS:
                raise PickyError(f"this server has made its {_MOST_CRAWLS} crawls; use fetch for single pages")
            job = CrawlJob(self._folder / f"{len(self._jobs)}.sqlite", plan, {"shared_hosts": self._hosts})
            self._jobs.append(job)
        job.wait(1)
        return (
            f"Started, for at most {plural(most, 'page')}. search and read cover them as they come.\n{job.standing()}"
        )

    def crawl_status(self, wait: float) -> str:
        for job in [job for job in self._jobs if job.is_running][-1:]:
            job.wait(wait)
        return "\n".join(job.standing() for job in self._jobs) or "No crawl has been started."


@contextmanager
def _reservations(crawl: Crawl) -> Iterator[Reservations]:
    with ParserClient() as parsers:
        yield Reservations(crawl, parsers)


def _reserved_by(reservations: Reservations, row: UrlRow) -> str | None:
    ((_, reserved),) = reservations.of([row])
    return reserved.get(_PURPOSE)


def _allowed(passages: Iterator[Passage], reservations: Reservations, reserved: set[str]) -> Iterator[Passage]:
    """The pages of the others join `reserved`."""
    for passage in passages:
        if passage.row.url in reserved or _reserved_by(reservations, passage.row):
            reserved.add(passage.row.url)
            if len(reserved) >= _MOST_RESERVED:
                return
        else:
            yield passage


def _document(crawl: Crawl, row: UrlRow, *, links: bool) -> Document:
    with _reservations(crawl) as reservations:
        if said := _reserved_by(reservations, row):
            raise PickyError(printable(f"{row.url} is left out, since its site reserves {_PURPOSE}: {said}"))
    chunks: list[Chunk] = derive_page(crawl, row, Wanted(True, True, _CHUNK, link_targets=links)).chunks
    lacks = words_of(row.cause) if row.cause and row.reason != Reason.TOO_MANY_LINKS else None
    return Document(row.url, row.title, chunks, lacks)
