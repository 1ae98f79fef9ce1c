"""Kills, outages, lockouts, locks and steering at random: python -m tests.benchmarks.soak [SEED [FAULTS]]

A crawl, a recrawl and a watch each get a third of the faults, and the sites are edited between them. After each, every
export must equal that of a crawl that nothing disturbed. No export may shrink meanwhile, and no request may come early.
"""

import json
import logging
import random
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import warcio

import pickytui
from tests.benchmarks.measuring import PICKYTUI
from tests.support.web import HANG_UP, Web, branching, html, moved, served, smallest_gap, status, words

DELAY = 0.25
HOSTS = 4
STAGES = ("crawl", "recrawl", "watch")
COMPARED = ("url", "state", "status", "reason_code", "depth", "title", "redirect_to", "inlinks", "links", "text")
NOTICE = html(title="Maintenance", text="We will be back in a few minutes.")


def exports_of(db):
    """Each as a set, without what depends on the order or the time of the requests."""
    found = {"rows": {json.dumps([row[name] for name in COMPARED]) for row in pickytui.records(db, text=True)}}
    found["broken links"] = set(map(json.dumps, pickytui.report(db, "broken")))
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("a.chunks.jsonl", "a.links.csv", "a.xml", "llms.txt"):
            pickytui.export(db, path := Path(scratch, name))
            found[name] = {line for line in path.read_text().splitlines() if not line.startswith("# ")}
        pickytui.export(db, path := Path(scratch, "a.warc"))
        with path.open("rb") as file:
            names = ("WARC-Target-URI", "WARC-Payload-Digest")
            found["warc"] = {tuple(map(record.rec_headers.get, names)) for record in warcio.ArchiveIterator(file)}
    for format_ in ("markdown", "mirror"):  # Into the same folder each time.
        pickytui.export(db, folder := db.with_suffix(f".{format_}"), format=format_)
        found[format_] = {(file.name, re.sub("fetched_at: .*", "", file.read_text())) for file in folder.glob("*/*")}
    return found


class Soak:
    def __init__(self, seed, size):
        self.chance, self.web, self.size = random.Random(seed), Web(), size
        self.down, self.engine, self.shrank = {}, None, 0
        self.sites = [self._site(number) for number in range(HOSTS)]

    def _site(self, number):
        def answer(visit):
            until, failure = self.down.get(number, (0, None))
            page = self.pages.get(visit.path, status(404))
            own = replace(page, body=page.body.replace(b"<p>", b"<p>Site %d: " % number))  # Or they would be twins.
            return failure if time.monotonic() < until else own

        return self.web.site(default=answer)

    def edit(self, stage):
        """At each stage a page goes, one moves, and a tenth get another paragraph."""
        last, self.stage = self.size - 1, stage
        self.pages = branching(self.size) | {"/broken": status(500), "/old": moved("/page-1")}
        self.pages[f"/page-{last}"] = html("/gone", "/broken", "/old")
        for edition in range(1, STAGES.index(stage) + 1):
            del self.pages[f"/page-{last - edition}"]
            self.pages |= {f"/page-{last - 2 - edition}": moved(f"/new-{edition}")}
            self.pages |= {f"/new-{edition}": html(title=f"New {edition}", text=words(edition))}
            for path in (f"/page-{number}" for number in range(edition, last - 5, 10)):
                self.pages[path] = served(self.pages[path].body + f"<p>{words(edition, 9)}".encode(), "text/html")

    def begin(self, db, stage, delay):
        self.db, self.delay = db, delay
        self.edit(stage)
        if stage == "recrawl":
            with pickytui.Crawl(db) as crawl:
                crawl.recrawl()
        self.start()

    def start(self):
        how = ["watch", "--every", "5s"] if self.stage == "watch" else ["crawl"]
        flags = ["--db", self.db, "--delay", str(self.delay), "--archive", "--quiet"]
        command = [*PICKYTUI, *how, *(site.url for site in self.sites), *flags]
        self.engine = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def finish(self):
        """Run until all is done, and return the exports."""
        time.sleep(max([0, *(until - time.monotonic() for until, _ in self.down.values())]))
        if self.stage == "watch":
            self._finish_round()
        while self.stage != "watch" and (self.engine.wait() != 0 or self._status().state != "finished"):
            self.engine.wait()
            with pickytui.Crawl(self.db) as crawl:
                crawl.retry(crawl.urls("visit:failed"))
            self.start()
        if self.stage == "recrawl":  # A single blank answer is a failed attempt, which waits for the next visit.
            with pickytui.Crawl(self.db) as crawl:
                crawl.retry(crawl.urls("visit:failed"))
            self.start()
            self.engine.wait()
        return exports_of(self.db)

    def _finish_round(self):
        began = time.time()
        with pickytui.Crawl(self.db) as crawl:
            while any((row.tried_at or 0) < began or row.is_stale or row.error == "doubted" for row in crawl.urls()):
                if self.engine.poll() is not None:
                    self.start()
                time.sleep(0.5)
        self.engine.terminate()
        self.engine.wait()

    def _status(self):
        with pickytui.Crawl(self.db) as crawl:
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

    def _answer_with(self, failure, seconds):
        hosts = self.chance.sample(range(HOSTS), self.chance.choice([1, 1, HOSTS]))
        self.down |= dict.fromkeys(hosts, (time.monotonic() + seconds, failure))

    def outage(self):
        self._answer_with(self.chance.choice([HANG_UP, status(502), status(500)]), self.chance.uniform(0.1, 3))

    def lockout(self):
        """Only a revisit can tell this from the site's true answer."""
        failure = self.chance.choice([status(403), NOTICE, served("", "text/html")])
        self._answer_with(failure, self.chance.uniform(0.1, 3))

    def lock(self):
        with closing(sqlite3.connect(self.db, timeout=60, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(self.chance.uniform(0, 2.5))

    def steer(self):
        host = self.chance.choice(self.sites).host
        with pickytui.Crawl(self.db) as crawl:
            commands = [crawl.pause, lambda: crawl.pause(host), lambda: crawl.drop(host), lambda: crawl.exclude(r"7$")]
            self.chance.choice(commands)()
            time.sleep(self.chance.uniform(0, 0.4))
            crawl.undo()

    def _look(self, fewest):
        pages = [row for row in pickytui.records(self.db, text=True) if len(row["text"] or "") > 100]
        self.shrank += len(pages) < fewest

    def disturb(self, faults):
        kinds, done = [self.kill, self.kill_a_parser, self.suspend, self.outage, self.lock, self.steer], Counter()
        kinds += [self.lockout] * (self.stage != "crawl")
        while not self.db.exists() or not self.sites[-1].log:
            time.sleep(0.05)
        while done.total() < faults:
            time.sleep(self.chance.uniform(0.1, 0.9))
            if self.engine.poll() is None:
                fault = self.chance.choice(kinds)
                with suppress(psutil.NoSuchProcess):
                    fault()
                done[fault.__name__] += 1
                self._look(0 if self.stage == "crawl" else HOSTS * (self.size - 5))
            elif self._status().state == "finished":
                break
            else:
                self.start()
        return done


def main(seed=1, faults=300):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # In a background job, the engines would ignore it.
    logging.getLogger("pickytui").disabled = True
    each, has_failed = int(faults) // len(STAGES), False
    with tempfile.TemporaryDirectory() as scratch:
        soak, calm = Soak(int(seed), size=3 * each), {}
        for stage in STAGES:
            soak.begin(Path(scratch, "calm.sqlite"), stage, delay=0)
            calm[stage] = soak.finish()
        for site in soak.sites:
            site.log.clear()
        for stage in STAGES:
            soak.begin(Path(scratch, "disturbed.sqlite"), stage, DELAY)
            done = soak.disturb(each)
            disturbed = soak.finish()
            differing = {name: odd for name, lines in calm[stage].items() if (odd := lines ^ disturbed[name])}
            print(f"{stage}: {done.total()} faults {dict(done)}; {len(disturbed['rows']):,} rows", flush=True)
            for name, lines in differing.items():
                print(
                    f"  {name}: {len(lines)} differ", *(f"    {str(line)[:200]}" for line in list(lines)[:4]), sep="\n"
                )
            has_failed |= bool(differing) or done.total() < each
    gap = min(map(smallest_gap, soak.sites))
    print(f"an export was too short {soak.shrank} times; smallest gap {gap:.3f} s")
    return int(has_failed or soak.shrank > 0 or gap < DELAY)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
