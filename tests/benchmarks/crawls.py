"""Large crawl files, with many URLs queued."""

import shutil

from pickytui.model.urls import url_key
from pickytui.model.values import UrlFlag
from pickytui.store.backends.database import Sql
from pickytui.store.crawl import Crawl
from pickytui.store.schema import FORMAT
from pickytui.store.writer.urls import UrlWriter
from tests.benchmarks.sites import CACHE

#: The files name their URLs, so their server always has this port.
PORT = 28_311


def _make(path, urls, hosts):
    """Each host has /0.html, /1.html and so on queued."""
    flags, each = UrlFlag.TRUSTED | UrlFlag.FOLLOW | UrlFlag.LINKED | UrlFlag.VOUCHED, urls // hosts
    with Crawl(path, create=True) as crawl:
        crawl.set(scope="all", delay=0, max_pages_per_host=None)
        db, writer = crawl.db, UrlWriter(crawl.db)
        db.use_cache(3_000_000)
        db.value(Sql("PRAGMA journal_mode = off"))
        with db.transaction():
            places = {
                origin: writer.origin_ids(origin) for origin in (f"http://h{n}.localhost:{PORT}" for n in range(hosts))
            }
            found = ((f"{origin}/{page}.html", place, page) for origin, place in places.items() for page in range(each))
            db.execute_many(
                f"""INSERT INTO url (key, url, host_id, origin_id, state, queued, depth, priority, marks, found_at)
                VALUES (?, ?, ?, ?, 'queued', 1, ?5, ?5, {flags}, 0)""",
                ((url_key(url), url, *place, min(page, 1)) for url, place, page in found),
            )
            db.execute(Sql("UPDATE host SET queued = ?", [each]))
            db.execute(Sql("UPDATE totals SET queued = ?", [each * hosts]))
        crawl.add(f"http://h0.localhost:{PORT}/0.html")


def large_crawl(folder, urls, hosts):
    """A fresh copy of a crawl that has this many URLs queued."""
    kept = CACHE / f"crawl-{urls}-{hosts}-format-{FORMAT}.sqlite"
    if not kept.exists():
        CACHE.mkdir(exist_ok=True)
        partial = folder / "making.sqlite"
        _make(partial, urls, hosts)
        shutil.move(partial, kept)
    return shutil.copy(kept, folder / "large.sqlite")
