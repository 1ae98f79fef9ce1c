"""Two workers' commits, with one in the midst of the other."""

import time

import pytest

from pickytui.model.batch import Batch
from pickytui.model.urls import url_key
from pickytui.model.values import Job, ParsedPage, Result, State, UrlFlag
from pickytui.store.backends.factory import open_database
from pickytui.store.crawl import Crawl
from pickytui.store.writer.writer import Writer

SITE = "http://site.localhost/"


class Pair:
    def __init__(self, crawl, writers):
        self.crawl, (self._first, self._second) = crawl, writers

    def page(self, path, *paths, redirects=False):
        row, links = self.crawl.find(SITE + path), [SITE + one for one in paths]
        flags = UrlFlag.TRUSTED | UrlFlag.FOLLOW
        job = Job(
            row.id, url_key(row.url), row.url, row.host_id, 1, None, row.depth, 0, 0, flags, *[None, 0, 0], *[None] * 3
        )
        page = ParsedPage(links=links, keys=list(map(url_key, links)))
        answer = {"status": 301, "location": links[0]} if redirects else {"status": 200, "parsed": True}
        return Batch([Result(job, State.FETCHED, private=True, at=time.time(), page=page, **answer)])

    def commit(self, batch, meanwhile=None):
        """`meanwhile` happens once the first worker has looked its links up."""
        results, read = self._first._results, self._first._results._read

        def interrupted(some):
            read(some)
            results._read = read
            meanwhile()

        if meanwhile:
            results._read = interrupted
        self._first.commit(batch)

    def other_commits(self, batch):
        return lambda: self._second.commit(batch)


@pytest.fixture
def pair(postgres_url):
    with Crawl(postgres_url, create=True) as crawl:
        crawl.add(SITE + "a", SITE + "b")
        databases = [open_database(postgres_url) for _ in range(2)]
        writers = [Writer(db) for db in databases]
        for writer in writers:
            writer.commit(Batch(starting=True))
        yield Pair(crawl, writers)
        for db in databases:
            db.close()


@pytest.mark.parametrize("redirects", [False, True])
def test_a_url_that_both_find_is_stored_once_with_both_links(pair, redirects):
    pair.commit(pair.page("a", "new", redirects=redirects), pair.other_commits(pair.page("b", "new")))
    status = pair.crawl.status()
    assert (pair.crawl.find(SITE + "new").inlinks, status.queued, status.fetched) == (2, 1, 2)


def test_a_shorter_way_that_is_found_meanwhile_reaches_the_children(pair):
    pair.commit(pair.page("b", "middle"))
    pair.commit(pair.page("middle", "deep"))
    pair.commit(pair.page("deep", "child"), pair.other_commits(pair.page("a", "deep")))
    assert pair.crawl.find(SITE + "child").depth == 2


def test_a_rule_that_comes_meanwhile_holds_for_the_new_links(pair):
    pair.commit(pair.page("a", "new"), lambda: pair.crawl.exclude("new"))
    assert pair.crawl.find(SITE + "new").reason == "excluded"
