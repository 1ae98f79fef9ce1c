"""The first 20 hits on 100,000 indexed pages of 600 words and 10 links each."""

import random
import statistics
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from pickytui.content.document import Source
from pickytui.content.parse import parse
from pickytui.model.batch import Batch
from pickytui.model.queue import UrlQuery
from pickytui.model.values import Ending, Result, State
from pickytui.results.passages.search import search_passages
from pickytui.results.search import search
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.search.index import update_index
from pickytui.store.search.ranks import update_ranks
from pickytui.store.writer.writer import Writer
from tests.benchmarks.sites import Prose

PAGES = 100_000


def fill(crawl, prose):
    """Store pages as the engine does, without the network."""
    crawl.set(traps=False)
    crawl.add("http://site.localhost/0")
    writer = Writer(crawl.db)
    while jobs := writer.next_urls([UrlQuery(1, "http://site.localhost", [], 500, False)])[0].fresh:
        batch = Batch()
        for job in jobs:
            number = int(job.url.rpartition("/")[2])
            chance = random.Random(number)
            targets = [(5 * number + n) % PAGES for n in range(1, 6)] + chance.sample(range(PAGES), 5)
            links = "".join(f"<a href=/{target}></a>" for target in targets)
            text = "".join(f"<h2>{prose(chance, 3)}</h2><p>{prose(chance, 197)}</p>" for _ in range(3))
            body = f"<title>{prose(chance, 5)}</title><main>{text}{links}</main>".encode()
            page = parse(body, Source(job.url, "text/html", keep_body=True))
            batch.results.append(
                Result(
                    job, State.FETCHED, status=200, size=len(body), private=True, page=page, content_type="text/html"
                )
            )
        writer.commit(batch)
    writer.commit(Batch(ending=(Ending.FINISHED, "finished")))


def timed(work):
    started = time.perf_counter()
    outcome = work()
    return time.perf_counter() - started, outcome


def main(db=None):
    """`db` is an empty PostgreSQL URL, to measure there."""
    prose = Prose()
    word = prose.words
    with tempfile.TemporaryDirectory() as folder, Crawl(db or Path(folder, "c.db"), create=True) as crawl:
        fill(crawl, prose)
        indexing, ranking = (timed(lambda: work(crawl.db))[0] for work in (update_index, update_ranks))  # noqa: B023
        print(f"indexing {indexing:.0f} s, ranking {ranking:.1f} s")
        print(f"indexing passages {timed(lambda: next(search_passages(crawl, word[0])))[0]:.0f} s")
        phrases = {
            "a rare word": word[25_000],
            "a common word": word[300],
            "the commonest word": word[0],
            "two common words": f"{word[30]} {word[20]}",
            "the two commonest words": f"{word[0]} {word[1]}",
            "six words from one page": " ".join(crawl.text(queries.url(crawl.db, 777)).split()[50:56]),
            "the twelve commonest words": " ".join(word[:12]),
            "a word on no page": "zyzzyva",
        }
        for name, phrase in phrases.items():
            print(f"{name:<28}", end="")
            for how, find, count in (("exact", search, 20), ("ranked", search_passages, 10)):
                runs = [timed(lambda: list(islice(find(crawl, phrase), count)))[0] for _ in range(5)]  # noqa: B023
                print(f"  {how} {statistics.median(runs) * 1000:5.0f} ms", end="")
            print()


if __name__ == "__main__":
    main(*sys.argv[1:])
