"""SQLite has no statistics, so a query that is worded another way may come to scan a table of millions."""

from contextlib import contextmanager

import pytest

from pickytui.store import queries
from pickytui.store.backends.database import Sql
from pickytui.store.backends.sqlite import SqliteCrawl
from tests.support.running import DB
from tests.support.web import branching, html, moved, one_by_one, status, text

LARGE = ("url", "page", "content", "link", "request")
PARTIAL_INDEXES = {"url_queued", "url_retry", "url_change"}


@pytest.fixture
def scans(picky, monkeypatch):
    """Gives the statements within the block that read the whole of a large table."""
    picky.db = DB

    @contextmanager
    def watching():
        found, real = set(), SqliteCrawl._cursor

        def cursor(db, query):
            sql = db.compile(query)
            plan = (
                []
                if sql.text.startswith("PRAGMA")
                else list(real(db, Sql(f"EXPLAIN QUERY PLAN {sql.text}", sql.values)))
            )
            for step in (row[3].split() for row in plan):
                is_whole = step[0] == "SCAN" and not set(step) & PARTIAL_INDEXES and "LIMIT" not in sql.text
                if is_whole and any(step[1] == name or f'"{name}" AS "{step[1]}"' in sql.text for name in LARGE):
                    found.add(sql.text)
            return real(db, query)

        with monkeypatch.context() as patch:
            patch.setattr(SqliteCrawl, "_cursor", cursor)
            yield found

    return watching


def test_neither_a_crawl_nor_its_dashboard_scans_a_large_table(picky, web, scans):
    pages = {"/page-1": html("/old", "/flaky"), "/old": moved("/"), "/flaky": one_by_one(status(500), html())}
    site = web.site(branching(9) | pages | {"/robots.txt": text("")})
    with scans() as found:
        picky.crawl(site.url, "--sitemaps", "--order", "links")
        with picky.open() as crawl:
            db, row = crawl.db, crawl.find(site / "old")
            lists = (queries.queue, queries.hosts, queries.errors, queries.traps, queries.changed)
            for listing in (*(make(db) for make in lists), queries.links_to(db, row.id), queries.urls_of_host(db, 1)):
                listing.first(5), listing.count()
            queries.stamp(db), queries.recent_rates(db, db.now(), 5), queries.attempts(db, row.id)
            queries.redirect_chain(db, row), queries.branches(db, 1, "site1.localhost/").first(5)
    assert found == set()
    with scans() as found, picky.open() as crawl:
        crawl.urls("title:x").count()
    assert len(found) == 1
