"""Several workers on one crawl in PostgreSQL."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from pickytui.errors import StoreError
from pickytui.store import queries
from tests.engine.test_durability import assert_sound, facts
from tests.engine.test_rendering import APP, application, script
from tests.engine.test_sessions import DOCUMENTS, Members, logging_in, read, serve
from tests.engine.test_watch import shop, watch
from tests.support.postgres import Postgres
from tests.support.programs import program
from tests.support.running import is_listening, unused_port, wait_for
from tests.support.web import branching, html, moved, smallest_gap, status, text, words

pytestmark = pytest.mark.one_store


@pytest.fixture
def shared(picky, postgres_url):
    picky.db = postgres_url
    return picky


def workers(picky):
    """The process ids of the workers that own hosts."""
    with suppress(StoreError), picky.open() as crawl:
        return [
            int(worker.name.rpartition(":")[2]) for worker in queries.workers(crawl.db) if worker.state == "working"
        ]
    return []


def requests(sites):
    return sum(len(site.log) for site in sites)


def test_a_kill_a_freeze_and_a_restart_lose_no_page_and_break_no_delay(picky, web):
    sites = [web.site(branching(4)) for _ in range(120)]
    for site, following in zip(sites, sites[1:] + sites[:1], strict=True):
        site.pages["/page-3"] = html(following / "page-2", "/gone")
    Path("seeds.txt").write_text("\n".join(site.url for site in sites))
    picky.crawl("seeds.txt", "--quiet")
    alone = facts(picky("export").records)
    for site in sites:
        site.log.clear()

    server = Postgres()
    try:
        picky.db = server.url()
        picky.crawl("seeds.txt", "--max-pages", 0)
        picky("set", "--max-pages", "none", "--delay", 2)
        killed, frozen, steady = (picky.spawn("crawl", "--quiet", "--db", picky.db) for _ in range(3))
        wait_for(lambda: len(workers(picky)) == 3 and requests(sites) > 150)
        killed.kill()
        frozen.send_signal(signal.SIGSTOP)
        with picky.open() as crawl:
            wait_for(lambda: len(queries.workers(crawl.db)) == 1)
            assert crawl.status().queued
        frozen.send_signal(signal.SIGCONT)
        wait_for(lambda: frozen.pid in workers(picky))
        server.stop()
        time.sleep(1)
        server.start()
        assert (frozen.wait(), steady.wait()) == (0, 0), steady.stderr.read()
        assert "waiting to join again" in steady.stderr.read()
        assert facts(picky("export").records) == alone
        assert picky.status()["state"] == "finished"
        assert_sound(picky)
    finally:
        server.close()
    assert min(map(smallest_gap, sites)) >= 2


def test_the_page_limit_is_exact_and_steering_reaches_every_worker(shared, web):
    sites = [web.site(branching(60, after=0.02)) for _ in range(9)]
    sites[0].pages["/robots.txt"] = moved(sites[-1] / "rules")
    sites[-1].pages["/rules"] = text("User-agent: *\nDisallow: /page-1")
    shared.crawl(*(site.url for site in sites), "--max-pages", 0)
    shared("pause")
    processes = [shared.start("--max-pages", 97, delay=0.05) for _ in range(3)]
    wait_for(lambda: len(workers(shared)) == 3)
    assert requests(sites) == 0
    shared("resume")
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sum(len(site.asked()) for site in sites) == 97 + 1
    assert "/page-1" not in sites[0].asked() and sites[0].asked()
    assert min(map(smallest_gap, sites)) >= 0.05

    processes = [shared.start("--max-pages", "none", delay=5) for _ in range(2)]
    wait_for(lambda: len(workers(shared)) == 2)
    shared("stop")
    assert [process.wait() for process in processes] == [0, 0]
    assert shared.status()["message"] == "stopped on request"


HOOKS = """
import os

def visit(page):
    with open(os.path.join({folder!r}, f"seen-{{os.getpid()}}"), "a") as file:
        print(page.url, file=file)
"""


def test_dask_runs_the_workers_with_their_hooks_and_reruns_one_that_dies(shared, web):
    sites, port = [web.site(branching(12)) for _ in range(4)], unused_port()
    Path("hooks.py").write_text(HOOKS.format(folder=os.getcwd()))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    dask, on_loopback = (
        [sys.executable, "-m", "dask"],
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    cluster = [
        subprocess.Popen([*dask, "scheduler", "--port", str(port), *on_loopback], **quiet),
        subprocess.Popen(
            [*dask, "worker", f"tcp://127.0.0.1:{port}", "--nworkers", "2", "--nthreads", "1", *on_loopback], **quiet
        ),
    ]
    try:
        wait_for(lambda: is_listening(port))
        flags = ("--cluster", f"tcp://127.0.0.1:{port}", "--workers", 2, "--hooks", "hooks.py")
        process = shared.start(*(site.url for site in sites), *flags, delay=600, stdout=subprocess.PIPE)
        first = wait_for(lambda: len(found := workers(shared)) == 2 and found, 90)
        os.kill(first[0], signal.SIGKILL)
        wait_for(lambda: len(found := workers(shared)) == 2 and found != first, 90)
        shared("set", "--delay", 0.05)
        printed = process.communicate()[0].split("\n")
    finally:
        for member in cluster:
            os.killpg(member.pid, signal.SIGKILL)
            member.wait()
    pages = {site.url + path for site in sites for path in site.pages}
    seen = [path.read_text().split() for path in Path().glob("seen-*")]
    assert (process.returncode, len(seen), {url for urls in seen for url in urls}) == (0, 2, pages)
    assert {line for line in printed if line.startswith("http")} == pages


def test_a_local_cluster_needs_only_postgres_and_tells_of_a_change_once(shared, web):
    site, told = shop(web, said := {}, size=1), Path("told").absolute()
    assert "needs --db postgresql" in shared.run("crawl", site.url, "--cluster", "local", code=2).err
    Path("hooks.py").write_text(f"def on_change(change):\n    print(change['added'], file=open({str(told)!r}, 'a'))")
    flags = ("--cluster", "local", "--workers", 2, "--every", "1s", "--delay", 0, "--hooks", "hooks.py")
    process = watch(shared, site.url, *flags, stdout=subprocess.PIPE)
    wait_for(lambda: site.counts()["/p0"] > 1 and shared.sql("SELECT count(*) FROM worker") == 2)
    said["/p0"] = "Closed until spring."
    assert json.loads(process.stdout.readline())["added"] == said["/p0"]
    wait_for(told.exists)
    shared("stop")
    assert process.wait() == 0, process.stderr.read()
    assert told.read_text() == "Closed until spring.\n"


def test_workers_keep_one_delay_for_all_hosts_of_an_address(shared, web):
    sites = [web.site(branching(2)) for _ in range(5)]
    shared.crawl(*(site.url for site in sites), "--max-pages", 0)
    shared("pause")
    processes = [shared.start("--max-pages", "none", "--share-delay", "ip", delay=0.1) for _ in range(2)]
    wait_for(lambda: shared.sql("SELECT count(*) FROM worker") == 2)
    shared("resume")
    assert [process.wait() for process in processes] == [0, 0]
    assert shared.status()["fetched"] == 10 and smallest_gap(*sites) >= 0.1


def test_workers_share_delays_by_domain_and_all_have_work(shared, web):
    domains = [[web.site(branching(5), host=f"{name}.d{n}.localhost") for name in "abc"] for n in range(4)]
    shared.crawl(*(site.url for sites in domains for site in sites), "--max-pages", 0)
    processes = [shared.start("--max-pages", "none", "--share-delay", "domain", delay=0.3) for _ in range(2)]
    wait_for(lambda: len(workers(shared)) == 2)
    assert [process.wait() for process in processes] == [0, 0]
    assert shared.status()["fetched"] == 60 and min(smallest_gap(*sites) for sites in domains) >= 0.3


def test_parallel_commits_of_the_same_links_count_each_once_and_lose_no_event(shared, web):
    sites = [web.site() for _ in range(12)]
    for site in sites:
        for number in range(12):
            common = [other / f"p{(number * step) % 12}" for other in sites for step in (1, 5)]
            site.pages[f"/p{number}"] = html(f"/p{(number + 1) % 12}", *common, text=words(site / str(number)))
    shared.crawl(*(site / "p0" for site in sites), "--max-pages", 0)
    shared("pause")
    processes = [shared.start("--max-pages", "none", "--per-host", 2) for _ in range(3)]
    wait_for(lambda: len(workers(shared)) == 3)
    shared("resume")
    with shared.open() as crawl:
        saved, after = [], None
        while (is_running := any(one.poll() is None for one in processes)) | bool(
            news := queries.events(crawl.db, "saved").after(after, 99)
        ):
            saved += [event.subject for _, event in news]
            after = news[-1][0] if news else after
            time.sleep(0.01 * is_running)
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sorted(saved) == sorted(rows := shared.rows()) and len(rows) == shared.status()["fetched"] == 144
    with shared.open() as crawl:
        joined = [event.subject for event in queries.events(crawl.db, "worker") if event.message == "joined"]
    repeated = [site / path for site in sites for path, count in site.counts().items() if count > 1]
    assert repeated == [] or len(joined) > 4  # A starved worker joins again, and what it had not stored is asked anew.
    counted = "SELECT count(*) FROM url WHERE inlinks != (SELECT count(*) FROM links WHERE target_id = url.id)"
    assert shared.sql(counted) == 0
    assert sum(row["rank"] for row in rows.values()) == pytest.approx(1, abs=1e-3)


def test_two_watching_workers_post_a_change_once_and_either_can_go_on_alone(shared, web):
    said, receiver = [{} for _ in range(4)], web.site({"/hook": status(204, after=0.7)})
    sites = [shop(web, own, size=1) for own in said]
    shared.crawl(*(site.url for site in sites), "--max-pages", 0)
    flags = ("--max-pages", "none", "--every", "1s", "--notify", receiver / "hook")
    processes = [watch(shared, *flags) for _ in range(2)]
    wait_for(lambda: shared.sql("SELECT count(*) FROM worker") == 2 and all(s.counts()["/p0"] > 1 for s in sites))
    for number, own in enumerate(said):
        own["/p0"] = f"Closed until {words(number, 3)}."

    def told():
        return sorted(cause["example"] for visit in receiver.log for cause in json.loads(visit.body)["causes"])

    wait_for(lambda: len(told()) >= 4 and not shared.sql("SELECT count(*) FROM notice"))
    assert told() == [site / "p0" for site in sites]
    oldest = int(shared.sql("SELECT name FROM worker ORDER BY id").rpartition(":")[2])
    os.kill(oldest, signal.SIGINT)
    said[0]["/"] = "Moved."
    wait_for(lambda: sites[0] / "" in told())
    shared("stop")
    assert sorted(process.wait() for process in processes) == [0, 130]


def test_a_session_outlives_the_worker_that_logged_in_and_each_worker_renders(shared, web):
    program("chromium")
    members, paths = Members(life=100), ["/", "/a", "/b"]
    private = serve(web, members)
    applications = [web.site(application(paths) | {"/app.js": script(APP)}) for _ in range(4)]
    shared.crawl(*logging_in(private), "--max-pages", 3)
    shared("pause")
    shared("add", *(site.url for site in applications))
    for site in applications:
        shared("set", "--host", site.host, "--render", "always")
    processes = [shared.start("--max-pages", "none", delay=0.2) for _ in range(2)]
    wait_for(lambda: shared.sql("SELECT count(*) FROM worker") == 2)
    shared("resume")
    wait_for(lambda: len(workers(shared)) == 2)
    assert [process.wait() for process in processes] == [0, 0]
    assert read(shared, private) == DOCUMENTS and "/logout" not in private.asked() and len(members.posts) <= 2
    rows = shared.rows()
    assert all(rows[site.url + path]["title"] == f"T{path}" for site in applications for path in paths)


def test_a_worker_that_was_just_killed_keeps_no_notice_back(shared, web):
    site, receiver = shop(web, said := {}, size=1), web.site({"/hook": status(204)})
    process = watch(shared, site.url, "--every", "1h", "--delay", 0, "--notify", receiver / "hook")
    wait_for(lambda: site.log and shared.status()["fetched"] == 2 and not shared.sql("SELECT count(worker) FROM host"))
    process.kill()
    with shared.open() as crawl:
        wait_for(lambda: not crawl.is_running())
    said["/p0"] = "Closed until spring."
    shared("recrawl")
    assert len(receiver.log) == 1
