"""This code beside the latest release, in turn: python -m tests.benchmarks.release [MEASURE ...]"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path

import psycopg

from tests.benchmarks.measuring import PICKYTUI, RELEASE, released, run, running, share_of_a_core
from tests.benchmarks.sites import PYTHON_MANUAL, generated_site, nginx, rate_of, seed_list
from tests.support.postgres import Postgres
from tests.support.running import wait_for

_numbers = count()


def side_by_side(title, measure, rounds=10):
    """`measure(command)` gives figures by their names. The medians are printed."""
    runs = {"now": [], RELEASE: []}
    for _ in range(rounds):
        for command, figures in zip((PICKYTUI, released()), runs.values(), strict=True):
            figures.append(measure(command))
    print(title)
    for name in runs["now"][0]:
        new, old = (statistics.median(figures[name] for figures in side) for side in runs.values())
        print(f"  {name}: {new:,.2f} against {old:,.2f}, {new / old:.2f}×", flush=True)


def _new_file(folder):
    return folder / f"{next(_numbers)}.db"


def new_links(folder):
    def measure(command):
        crawl = ["crawl", "-q", seed_list(folder, server.port, 200), "--db", _new_file(folder), "--delay", 0]
        cost = run([*command, *crawl, "--max-pages", 8000])
        pages = sum(line.status == 200 for line in server.take_log())
        rates = {"pages/s": pages / cost.seconds, "ms of CPU a page": 1000 * cost.cpu / pages}
        return rates | {"MB": cost.megabytes, "busiest": cost.busiest}

    with nginx(generated_site()) as server:
        side_by_side("200 hosts, most links new", measure)


def starting(folder):
    def measure(command):
        path, started = _new_file(folder), time.time()
        with running([*command, "crawl", f"127.0.0.1:{server.port}/0.html", "--db", path]):
            first = wait_for(server.take_log)[0].at - started
        server.take_log()
        return {
            "ms to the first request": 1000 * first,
            "ms for status": 1000 * run([*command, "status", "--db", path]).seconds,
        }

    with nginx(generated_site(100)) as server:
        side_by_side("Starting", measure, rounds=9)


def checking(folder):
    def measure(root, command):
        cost = run([*command, "check", root], cwd=folder)
        return {"seconds": cost.seconds, "seconds of CPU": cost.cpu, "MB": cost.megabytes}

    for title, root in (("the Python manual", PYTHON_MANUAL), ("50 pages", generated_site(50))):
        side_by_side(f"Checking a folder: {title}", partial(measure, root))


def seeds(folder):
    def measure(command):
        cost = run([*command, "crawl", "-q", listed, "--db", path := _new_file(folder), "--max-pages", 0])
        path.unlink()
        return {"seconds": cost.seconds, "MB": cost.megabytes}

    listed = seed_list(folder, 80, 1_000_000)
    side_by_side("1,000,000 seeds on as many hosts", measure, rounds=1)


def _share_locked(postgres, seconds):
    """For how much of the time somebody holds the write lock."""
    samples, deadline = [], time.monotonic() + seconds
    with psycopg.connect(postgres.url().partition("?")[0], autocommit=True) as connection:
        while time.monotonic() < deadline:
            held = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 0 AND granted"
            samples += connection.execute(held).fetchone()
            time.sleep(0.01)
    return statistics.mean(samples)


def postgresql(folder):
    def measure(command):
        crawl = [*command, "crawl", "-q", "--db", postgres.url(f"crawl_{next(_numbers)}"), "--delay", 0]
        run([*crawl, seed_list(folder, server.port, 200), "--max-pages", 0])
        with ExitStack() as stack:
            for _ in range(2):
                stack.enter_context(running([*crawl, "--max-pages", "none"]))
            time.sleep(5)
            server.take_log()
            cpu = share_of_a_core(postgres.process.pid, 10)
            rate = rate_of(server.take_log())
            locked = _share_locked(postgres, 6) / rate_of(server.take_log())
        return {
            "pages/s": rate,
            "ms of the database's CPU a page": 1000 * cpu / rate,
            "ms locked a page": 1000 * locked,
        }

    with closing(Postgres()) as postgres, nginx(generated_site()) as server:
        side_by_side("PostgreSQL, two workers, 200 hosts, most links new", measure, rounds=3)


MEASURES = {one.__name__: one for one in (new_links, starting, checking, seeds, postgresql)}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        with tempfile.TemporaryDirectory() as scratch:
            MEASURES[name](Path(scratch))
