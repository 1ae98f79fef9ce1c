"""Many hosts, many URLs and long runs: python -m tests.benchmarks.scale [MEASURE ...]"""

import json
import os
import ssl
import statistics
import sys
import tempfile
import time
from contextlib import closing, nullcontext
from pathlib import Path
from threading import Thread
from urllib.request import Request, urlopen

import trustme

from pickytui import Crawl
from pickytui.store.schema import Control
from tests.benchmarks.crawls import PORT, large_crawl
from tests.benchmarks.dashboard import dashboard
from tests.benchmarks.measuring import PICKYTUI, megabytes, run, running, share_of_a_core
from tests.benchmarks.sites import generated_site, nginx, rate_of, seed_list, smallest_gap
from tests.support.running import is_listening, unused_port, wait_for
from tests.support.web import Web, html

CRAWL = [*PICKYTUI, "crawl", "--quiet"]


def _seeds(folder, port, count):
    return [seed_list(folder, port, count), "--db", folder / "c.db"]


def hosts(folder):
    for small in (True, False):
        with nginx(generated_site(100, small=small), latency=0.1) as server:
            run([*CRAWL, *_seeds(folder, server.port, 2000), "--concurrency", 400, "--max-time", 20])
            log = server.take_log()
        (folder / "c.db").unlink()
        size = "2 KB" if small else "25 KB"
        print(f"2,000 hosts, {size} pages: {rate_of(log, 5):.0f} pages/s, smallest gap {smallest_gap(log):.3f} s")


def known_urls(folder):
    with nginx(generated_site(100), port=PORT) as server:
        for urls in (100_000, 10_000_000):
            path = large_crawl(folder, urls, urls // 100)
            os.sync()
            cost = run([*CRAWL, "--db", path, "--max-time", 25])
            print(f"{urls:,} URLs: {rate_of(server.take_log(), 5):.0f} pages/s, {cost.megabytes:.0f} MB")
        with running([*CRAWL, "--db", path, "--max-time", "none"]) as process:
            wait_for(server.take_log)
            process.kill()
        server.take_log()
        started = time.time()
        with running([*CRAWL, "--db", path]):
            print(f"first request after kill -9: {wait_for(server.take_log)[0].at - started:.2f} s")
        print(f"status: {statistics.median(run([*PICKYTUI, 'status', '--db', path]).seconds for _ in range(5)):.2f} s")


def long_run(folder):
    samples = []

    def watch(pid):
        wal = folder / "c.db-wal"
        samples.append((megabytes(pid), wal.stat().st_size / 1e6 if wal.exists() else 0))

    with nginx(generated_site()) as server:
        cost = run([*CRAWL, *_seeds(folder, server.port, 10), "--delay", 0, "--per-host", 2], watch)
        print(f"{sum(line.status == 200 for line in server.take_log()):,} pages in {cost.seconds:.0f} s; by fifths:")
    fifths = [samples[n * len(samples) // 5 : (n + 1) * len(samples) // 5] for n in range(5)]
    for column, name in enumerate(("memory", "WAL")):
        print(f"  {name}", *(f"{max(sample[column] for sample in fifth):.0f}" for fifth in fifths), "MB")


def waiting(folder):
    with (
        nginx(generated_site(100)) as server,
        running([*CRAWL, *_seeds(folder, server.port, 2000), "--delay", 600]) as process,
    ):
        time.sleep(8)
        print(f"2,000 hosts waiting: {share_of_a_core(process.pid, 10):.1%} of a core")


def handshakes(folder):
    """Each connection has a port of its own."""
    (authority := trustme.CA()).cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("*.tls.localhost").configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    with closing(Web()) as web:
        sites = [
            web.site({"/": html("/a")}, default=html(), host=f"h{n}.tls.localhost", tls=context) for n in range(20)
        ]
        run([*CRAWL, *(site.url for site in sites), "--delay", 30, "--ca-file", "ca.pem"], cwd=folder)
    requests, ports = sum(len(site.log) for site in sites), [{visit.port for visit in site.log} for site in sites]
    print(f"20 hosts at a delay of 30 s: {requests} requests, {sum(map(len, ports))} TLS handshakes")


def serving(folder):
    port = unused_port()
    with (
        nginx(generated_site(100)) as server,
        running([*PICKYTUI, "serve", "--port", port, "--allow-private", "--delay", 600], cwd=folder) as process,
    ):
        wait_for(lambda: is_listening(port))
        for number in range(300):
            order = json.dumps({"domain": f"http://h{number}.localhost:{server.port}/0.html"}).encode()
            urlopen(
                Request(f"http://127.0.0.1:{port}/api/add_domain", order, {"Content-Type": "application/json"})
            ).close()
        time.sleep(10)
        assert len(server.take_log()) >= 300
        print(f"serve with 300 waiting domains: {share_of_a_core(process.pid, 40):.1%} of a core")


def watching(folder):
    with nginx(generated_site(100)) as server:
        command = [*PICKYTUI, "watch", f"127.0.0.1:{server.port}/0.html", "--db", folder / "c.db", "--delay", 0]
        with running(command) as process:
            time.sleep(12)
            print(f"a watch between its visits: {share_of_a_core(process.pid, 20):.1%} of a core")


def attached(folder):
    rates = {False: [], True: []}
    with nginx(generated_site()) as server:
        for number, watched in enumerate([False, True] * 3):
            command = [*CRAWL, f"127.0.0.1:{server.port}/0.html", "--db", folder / f"{number}.db", "--delay", 0]
            run([*command, "--max-pages", 0])
            with dashboard(folder / f"{number}.db") if watched else nullcontext() as terminal:
                if terminal:
                    terminal.drain(2)
                crawl = Thread(target=run, args=([*command, "--max-pages", 6000, "--per-host", 16],))
                crawl.start()
                while crawl.is_alive():
                    terminal.drain(0.2) if terminal else crawl.join()
            rates[watched].append(rate_of(server.take_log(), 0))
    alone, watched = map(statistics.median, rates.values())
    print(f"{alone:.0f} pages/s alone, {watched:.0f} with a dashboard: {1 - watched / alone:.0%} less")


def steering(folder):
    """One host has 300,000 URLs queued. Twenty others are crawled beside it, at a delay of 0.1 s."""
    with nginx(generated_site(), port=PORT) as server:
        path = large_crawl(folder, 300_000, 1)
        with Crawl(path) as crawl:
            crawl.set(delay=0.1)
            crawl.add(*(f"http://h{n}.localhost:{PORT}/0.html" for n in range(1, 21)))
            commands = {
                "nothing": lambda: None,
                "exclude": lambda: crawl.exclude("//h0[.]"),
                "undo": crawl.undo,
                "drop": lambda: crawl.drop("h0.localhost"),
            }
            with running([*CRAWL, "--db", path]):
                time.sleep(6)
                for name, command in commands.items():
                    server.take_log()
                    started = time.time()
                    command()
                    time.sleep(8)
                    while crawl.db.value(Control.select(Control.review_after)) is not None:
                        time.sleep(0.2)
                    seconds, others = time.time() - started, [x for x in server.take_log() if x.host != "h0.localhost"]
                    print(f"{name}: the others make {len(others) / seconds:.0f} requests/s, over {seconds:.0f} s")


_ALL = (hosts, known_urls, long_run, waiting, handshakes, serving, watching, attached, steering)
MEASURES = {one.__name__: one for one in _ALL}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        with tempfile.TemporaryDirectory() as scratch:
            MEASURES[name](Path(scratch))
