"""Large crawl files, made through the store as an engine would have left them."""

import shutil

from pickytui.model import Mark
from pickytui.store.crawl import Crawl
from pickytui.store.intake import Intake, Via
from pickytui.urls import url_key
from tests.benchmarks.sites import CACHE

#: The files name their URLs, so their server always has this port.
PORT = 28_311


def _make(path, urls, hosts):
    marks = Mark.TRUSTED | Mark.FOLLOW | Mark.LINKED | Mark.VOUCHED
    with Crawl(path, create=True) as crawl:
        crawl.set(scope="all", delay=0, max_pages_per_host=None, traps=False)
        crawl.add(f"http://h0.localhost:{PORT}/0.html")
        crawl.file.run("PRAGMA cache_size = -1000000")
        intake = Intake(crawl.file)
        for page in range(urls // hosts):
            batch = [f"http://h{host}.localhost:{PORT}/{page}.html" for host in range(hosts)]
            with crawl.file.writing():
                intake.offer(batch, list(map(url_key, batch)), Via(1 + page // 30, marks, 1, 1))


def large_crawl(folder, urls, hosts):
    """A fresh copy of a crawl that has this many URLs queued."""
    kept = CACHE / f"crawl-{urls}-{hosts}.sqlite"
    if not kept.exists():
        CACHE.mkdir(exist_ok=True)
        partial = folder / "making.sqlite"
        _make(partial, urls, hosts)
        shutil.move(partial, kept)
    return shutil.copy(kept, folder / "large.sqlite")
