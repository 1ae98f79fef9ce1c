"""Kills, interrupts, a second engine and a full disk."""

import os
import random
import resource
import signal
import subprocess
from collections import Counter

import pytest

from tests.support.running import wait_for
from tests.support.web import branching, html, moved, smallest_gap, text

COMPARED = ("state", "status", "reason", "depth", "title", "size", "redirect_to", "links", "inlinks")


def facts(records):
    return {record["url"]: [record[name] for name in COMPARED] for record in records}


def assert_sound(picky):
    with picky.open() as crawl:
        assert crawl.db.is_shared or picky.sql("PRAGMA integrity_check") == "ok"
        status = crawl.status()
        for state in ("queued", "fetched", "skipped", "failed"):
            assert getattr(status, state) == crawl.urls(f"state:{state}").count()


def test_kills_at_random_moments_lose_nothing(picky, web, store):
    extras = {
        "/robots.txt": text("User-agent: *\nDisallow: /no"),
        "/page-20": html("/no", "/gone", "/old", "/a.zip"),
        "/old": moved("/new"),
        "/new": html(),
    }
    sites = [web.site(branching(45, after=0.03) | extras) for _ in range(3)]
    seeds, chance = [site.url for site in sites], random.Random(store)
    picky.run("crawl", *seeds, "--db", "whole.sqlite", "--delay", 0, "--per-host", 9)
    whole = facts(picky.run("export", "--db", "whole.sqlite").records)
    for site in sites:
        site.log.clear()

    def requests():
        return [site.url + path for site in sites for path in site.asked()]

    asked_when_stored = {}  # Of each page, how often it had been requested when a kill first found it stored.
    for _ in range(4 if store == "sqlite" else 2):  # There, each kill costs a wait for the dead worker's hosts.
        goal, process = len(requests()) + chance.randint(1, 28), picky.start(*seeds)
        wait_for(lambda: len(requests()) >= goal)  # noqa: B023
        process.kill()
        process.wait()
        wait_for(lambda: picky.status()["state"] == "stopped")  # PostgreSQL takes a moment to see it.
        assert_sound(picky)
        stored, asked = set(picky.rows(where="state:fetched")), Counter(requests())
        assert stored >= asked_when_stored.keys()
        asked_when_stored = {url: asked[url] for url in stored} | asked_when_stored
    picky.crawl(*seeds)
    assert facts(picky("export").records) == whole
    assert asked_when_stored and {url: requests().count(url) for url in asked_when_stored} == asked_when_stored
    assert len(requests()) - len(set(requests())) <= 4 * 3 * (1 + 9)  # In flight, and 0.25 s of work.


def test_after_a_kill_the_delay_still_holds(picky, web):
    site = web.site(branching(2))
    process = picky.start(site.url, delay=1.5)
    wait_for(site.asked)
    process.kill()
    process.wait()
    picky.crawl("--max-pages", 2, delay=1.5)
    assert smallest_gap(site) >= 1.5


def test_what_was_printed_was_committed(picky, web):
    process = picky.start(web.site(branching(200, after=0.01)).url, stdout=subprocess.PIPE)
    printed = [process.stdout.readline() for _ in range(40)]
    process.kill()
    process.wait()
    assert {line.strip() for line in printed if line[0] != " "} <= set(picky.rows(where="state:fetched"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_repeats_nothing(picky, web, number):
    site = web.site(branching(14, after=0.2))
    process = picky.start(site.url, "--per-host", 3)
    wait_for(lambda: len(site.asked()) >= 3)
    process.send_signal(number)
    assert process.wait() == 130
    assert "to go on, run this: pickytui crawl --db" in process.stderr.read()
    picky.crawl()
    assert sorted(site.asked()) == sorted(site.pages)


@pytest.mark.one_store
def test_a_second_engine_is_refused_and_changes_nothing(picky, web):
    site = web.site(branching(9))
    picky.start(site.url, delay=30)
    wait_for(lambda: site.log)
    assert "already being crawled" in picky.crawl(site.url, code=1).err
    assert picky.status()["host_states"][0]["delay"] == 30


@pytest.mark.one_store
def test_a_full_disk_stops_the_crawl_and_leaves_a_sound_file(picky, web):
    site = web.site(branching(400))
    process = picky.start(site.url, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000)))
    assert process.wait() == 1
    said = process.stderr.read()
    assert "the disk is full" in said and "Traceback" not in said
    assert_sound(picky)
    picky.crawl("--per-host", 8)
    assert picky.status()["fetched"] == 400


def test_a_closed_pipe_ends_the_crawl_quietly(picky, web):
    process = picky.start(web.site(branching(2000, after=0.01)).url, stdout=subprocess.PIPE)
    process.stdout.readline()
    process.stdout.close()
    assert process.wait() == 0
    assert [line for line in process.stderr if not line.startswith("worker: ")] == []
    assert picky.status()["queued"]


def test_a_crawl_goes_on_when_its_writer_is_killed_and_the_writer_ends_with_its_engine(picky, web):
    site = web.site(branching(150, after=0.02))
    engine = picky.start(site.url, "--per-host", 2)

    def writers():
        found = subprocess.run(["pgrep", "-P", str(engine.pid), "-f", "writer_process"], capture_output=True)
        return list(map(int, found.stdout.split()))

    wait_for(lambda: len(site.log) > 20)
    if not (first := writers()):
        pytest.skip("with one core, commits stay in a thread")
    os.kill(first[0], signal.SIGKILL)
    (second,) = wait_for(lambda: set(writers()) - set(first))
    assert engine.wait() == 0 and picky.status()["fetched"] == 150
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)
