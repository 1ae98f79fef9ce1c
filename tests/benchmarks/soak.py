"""Kills, outages, locks and steering at random: python -m tests.benchmarks.soak [SEED [FAULTS]]

It must end with the same rows as a crawl that nothing disturbed, and no request may come early.
"""

import json
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from pickytui import Crawl
from tests.benchmarks.measuring import PICKYTUI
from tests.support.web import HANG_UP, Web, branching, html, moved, smallest_gap, status

DELAY = 0.25
HOSTS = 4
COMPARED = ("url", "state", "status", "reason_code", "depth", "title", "redirect_to", "inlinks", "links")


class Soak:
    def __init__(self, folder, seed, pages):
        self.folder, self.chance, self.web = folder, random.Random(seed), Web()
        self.down, self.engine = {}, None
        self.sites = [self._site(number, pages) for number in range(HOSTS)]

    def _site(self, number, size):
        pages = branching(size)
        pages[f"/page-{size - 1}"] = html("/gone", "/broken", "/old")
        pages |= {"/broken": status(500), "/old": moved("/page-1")}

        def answer(visit):
            until, failure = self.down.get(number, (0, None))
            return failure if time.monotonic() < until else pages.get(visit.path, status(404))

        return self.web.site(default=answer)

    def start(self, db, delay=DELAY):
        command = [*PICKYTUI, "crawl", *(site.url for site in self.sites), "--db", db, "--delay", str(delay), "--quiet"]
        self.db, self.engine = db, subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def finish(self):
        """Run until it says that it has finished, and return its rows."""
        while self.engine.wait() != 0 or self._status().state != "finished":
            self.start(self.db)
        rows = subprocess.run([*PICKYTUI, "export", "--db", self.db], capture_output=True, check=True).stdout
        return {(row := json.loads(line))["url"]: [row[name] for name in COMPARED] for line in rows.splitlines()}

    def _status(self):
        with Crawl(self.db) as crawl:
            return crawl.status()

    # The faults

    def kill(self):
        self.engine.send_signal(self.chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM]))
        self.engine.wait()

    def kill_a_parser(self):
        for child in psutil.Process(self.engine.pid).children()[:1]:
            child.kill()

    def suspend(self):
        self.engine.send_signal(signal.SIGSTOP)
        time.sleep(self.chance.uniform(0, 1))
        self.engine.send_signal(signal.SIGCONT)

    def outage(self):
        until, failure = (
            time.monotonic() + self.chance.uniform(0.1, 3),
            self.chance.choice([HANG_UP, status(502), status(500)]),
        )
        self.down |= dict.fromkeys(
            self.chance.sample(range(HOSTS), self.chance.choice([1, 1, HOSTS])), (until, failure)
        )

    def lock(self):
        with closing(sqlite3.connect(self.db, timeout=60, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(self.chance.uniform(0, 2.5))

    def steer(self):
        host = self.chance.choice(self.sites).host
        with Crawl(self.db) as crawl:
            commands = [crawl.pause, lambda: crawl.pause(host), lambda: crawl.drop(host), lambda: crawl.exclude(r"7$")]
            self.chance.choice(commands)()
            time.sleep(self.chance.uniform(0, 0.4))
            crawl.undo()

    def disturb(self, faults):
        kinds, done = [self.kill, self.kill_a_parser, self.suspend, self.outage, self.lock, self.steer], Counter()
        while not self.db.exists() or not self.sites[-1].log:
            time.sleep(0.05)
        while done.total() < faults:
            time.sleep(self.chance.uniform(0.1, 0.9))
            if self.engine.poll() is None:
                fault = self.chance.choice(kinds)
                with suppress(psutil.NoSuchProcess):
                    fault()
                done[fault.__name__] += 1
            elif self._status().state == "finished":
                break
            else:
                self.start(self.db)
        return done


def main(seed=1, faults=300):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # In a background job, the engines would ignore it.
    with tempfile.TemporaryDirectory() as scratch:
        soak = Soak(Path(scratch), int(seed), pages=4 * int(faults))
        soak.start(soak.folder / "calm.sqlite", delay=0)
        calm = soak.finish()
        for site in soak.sites:
            site.log.clear()
        soak.start(soak.folder / "disturbed.sqlite")
        done = soak.disturb(int(faults))
        disturbed = soak.finish()
    differing = [url for url in calm.keys() | disturbed.keys() if calm.get(url) != disturbed.get(url)]
    gap = min(map(smallest_gap, soak.sites))
    print(f"{done.total()} faults {dict(done)}; {len(calm):,} rows, {len(differing)} differ; smallest gap {gap:.3f} s")
    for url in differing[:10]:
        print(calm.get(url), disturbed.get(url), sep="\n")
    return 1 if differing or gap < DELAY or done.total() < int(faults) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
