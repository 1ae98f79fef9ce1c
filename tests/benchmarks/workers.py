"""1, 2 and 4 workers on PostgreSQL, where latency is the limit: 8 connections each, to hosts that take 200 ms."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from pickytui.store.crawl import Crawl
from tests.benchmarks.measuring import PICKYTUI, run, running, share_of_a_core
from tests.benchmarks.sites import generated_site, nginx
from tests.support.postgres import Postgres

SECONDS = 12


def measure(postgres, server, seeds, schema, workers, concurrency):
    """Pages a second, and the database's CPU seconds a page."""
    url = postgres.url(schema)
    run([*PICKYTUI, "crawl", seeds, "--db", url, "--delay", 0, "--concurrency", concurrency, "--max-pages", 0])
    with ExitStack() as stack, Crawl(url) as crawl:
        crawl.set(max_pages=None)
        for _ in range(workers):
            stack.enter_context(running([*PICKYTUI, "crawl", "--quiet", "--db", url]))
        time.sleep(7)
        done, started = crawl.status().done, time.monotonic()
        cpu = share_of_a_core(postgres.process.pid, SECONDS)
        rate = (crawl.status().done - done) / (time.monotonic() - started)
    server.take_log()
    return rate, cpu / rate


def main():
    postgres = Postgres()
    try:
        with tempfile.TemporaryDirectory() as folder, nginx(generated_site(100, small=True), latency=0.2) as server:
            seeds = Path(folder, "seeds.txt")
            seeds.write_text("".join(f"http://h{n}.localhost:{server.port}/0.html\n" for n in range(200)))
            for workers, concurrency in ((1, 8), (2, 8), (4, 8), (2, 100)):
                rate, cpu = measure(postgres, server, seeds, f"w{workers}_{concurrency}", workers, concurrency)
                print(f"{workers} × {concurrency}: {rate:.0f} pages/s, {1000 * cpu:.2f} ms of its CPU a page")
    finally:
        postgres.close()


if __name__ == "__main__":
    main()
