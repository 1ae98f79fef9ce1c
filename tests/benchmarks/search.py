"""The first 20 hits on 100,000 indexed pages of 600 words and 10 links each."""

import random
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

from pickytui.content.document import Source
from pickytui.content.parse import parse
from pickytui.model.batch import Batch
from pickytui.model.queue import UrlQuery
from pickytui.model.values import Ending, Result, State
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
            body = f"<title>{prose(chance, 5)}</title><p>{prose(chance, 600)}</p>{links}".encode()
            page = parse(body, Source(job.url, "text/html"))
            batch.results.append(Result(job, State.FETCHED, status=200, size=len(body), private=True, page=page))
        writer.commit(batch)
    writer.commit(Batch(ending=(Ending.FINISHED, "finished")))


def timed(work):
    started = time.perf_counter()
    outcome = work()
    return time.perf_counter() - started, outcome


def main():
    prose = Prose()
    word = prose.words
    with tempfile.TemporaryDirectory() as folder, Crawl(Path(folder, "c.db"), create=True) as crawl:
        fill(crawl, prose)
        indexing, ranking = (timed(lambda: work(crawl.db))[0] for work in (update_index, update_ranks))  # noqa: B023
        print(f"indexing {indexing:.0f} s, ranking {ranking:.1f} s")
        phrases = {
            "a rare word": word[25_000],
            "a common word": word[300],
            "the commonest word": word[0],
            "two common words": f"{word[30]} {word[20]}",
            "the two commonest words": f"{word[0]} {word[1]}",
            "six words from one page": " ".join(crawl.text(queries.url(crawl.db, 777)).split()[50:56]),
            "a word on no page": "zyzzyva",
        }
        for name, phrase in phrases.items():
            runs = [timed(lambda: list(islice(search(crawl, phrase), 20))) for _ in range(5)]  # noqa: B023
            print(
                f"{name:<24} {statistics.median(seconds for seconds, _ in runs) * 1000:4.0f} ms  {len(runs[0][1])} hits"
            )


if __name__ == "__main__":
    main()
