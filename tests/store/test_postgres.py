"""What is particular to PostgreSQL. Tests marked `contract` run on both stores."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

import pickytui
from pickytui.store.backends.database import Sql
from pickytui.store.crawl import Crawl
from tests.support.postgres import PASSWORD
from tests.support.programs import program
from tests.support.running import DB, closed_port, is_listening, unused_port, wait_for
from tests.support.web import branching, html, moved


def test_a_crawl_is_copied_there_and_back_whole_and_goes_on(picky, web, postgres_url):
    pages = {"/page-1": html("/gone", "/old", "/a.zip", text="barn owl", set_cookie="k=7f3a91"), "/old": moved("/")}
    site = web.site(branching(12) | pages)
    picky.crawl(site.url, "--max-pages", 7, "--keep-bodies")
    before = picky("export", "--text").out
    picky.run("copy", DB, postgres_url)
    picky.run("copy", postgres_url, "back.sqlite")
    for db in (postgres_url, "back.sqlite"):
        assert picky.run("export", "--text", "--db", db).out == before
        assert site / "page-1" in picky.run("search", "barn owl", "--db", db).out
        picky.run("crawl", db, "--max-pages", "none")
        assert picky.run("status", "--json", "--db", db).records[0]["fetched"] == 10
    assert (site.counts()["/"], site.log[-1].headers["cookie"]) == (1, "k=7f3a91")
    assert "already holds a crawl" in picky.run("copy", DB, postgres_url, code=2).err


def test_the_password_is_never_shown(picky, web, postgres, postgres_url):
    said = [*picky.run("crawl", web.site(branching(3)).url, "--db", postgres_url, "--delay", 0, "--max-pages", 1)[1:]]
    dead = postgres_url.replace(str(postgres.port), str(closed_port()))
    by_query = postgres_url.replace(f":{PASSWORD}", "") + f"&password={PASSWORD}"
    by_query += "&application_name=a@b"
    mistakes = (dead, postgres_url.replace("/postgres?", "/none?"), postgres_url + "x", postgres_url + "&no=1")
    for arguments in (*(["--db", url] for url in (*mistakes, by_query)), [postgres_url]):
        said += picky.run("resume", *arguments, code=None)[1:]
    assert PASSWORD not in "".join(said)
    assert all(words in "".join(said) for words in ("picky@127.0.0.1", "cannot reach", "there is no crawl", "resumed"))


@pytest.mark.parametrize(
    ("change", "words"),
    [("UPDATE {}.pickytui_format SET version = 99", "newer"), ("DROP TABLE {}.pickytui_format", "not a")],
)
def test_a_newer_or_foreign_schema_is_refused(picky, postgres, postgres_url, change, words):
    pickytui.Crawl(postgres_url, create=True).close()
    postgres.execute(change.format(postgres_url.rpartition("=")[2]))
    assert words in picky.run("crawl", "a.localhost", "--db", postgres_url, code=1).err


def test_python_and_configuration_files_take_the_url(picky, web, postgres_url):
    site = web.site(branching(5))
    assert len(list(pickytui.crawl(site.url, db=postgres_url, delay=0, max_pages=2))) == 2
    Path("c.json").write_text(json.dumps({"db": postgres_url, "max_pages": None}))
    picky.run("crawl", "c.json")
    assert site.asked() == list(site.pages)


def test_addresses_too_long_for_an_index_stop_nothing(picky, web, postgres_url):
    long = random.Random(0).randbytes(3000).hex()
    other = web.site({"/": html(f"http://{long}.localhost/")})
    site = web.site({"/": moved(other / f"?ticket={long}")})
    picky.db = postgres_url
    picky.crawl(site.url, "--scope", "domain")
    assert sorted(picky.reasons().values()) == ["invalid", "too-long"]


def test_a_database_that_cannot_hold_all_text_is_refused(picky, postgres):
    postgres.execute("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    url = postgres.url().replace("/postgres?", "/latin?")
    assert "is LATIN1" in picky.run("crawl", "a.localhost", "--db", url, code=1).err


def test_the_servers_default_isolation_does_not_count(postgres_url):
    url = postgres_url + "&options=-c%20default_transaction_isolation%3Dserializable"
    with Crawl(url, create=True) as crawl, crawl.db.transaction():
        assert crawl.db.value(Sql("SHOW transaction_isolation")) == "read committed"


def test_a_pooler_works_by_sessions_and_is_refused_by_transactions(picky, web, postgres, postgres_url):
    port, site = unused_port(), web.site(branching(3))
    server = f"host=127.0.0.1 port={postgres.port} dbname=postgres user=picky password={PASSWORD} pool_mode="
    Path("pool.ini").write_text(
        f"[databases]\nwhole = {server}session\nshared = {server}transaction\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
    )
    user = ["-u", "nobody"] if os.geteuid() == 0 else []
    with subprocess.Popen([program("pgbouncer"), "-q", *user, "pool.ini"]) as pooler:
        try:
            wait_for(lambda: is_listening(port))
            whole, shared = (
                postgres_url.replace(f"{postgres.port}/postgres", f"{port}/{name}") for name in ("whole", "shared")
            )
            assert "pool_mode = session" in picky.run("crawl", site.url, "--db", shared, code=1).err
            assert "3 fetched" in picky.run("crawl", site.url, "--delay", 0, "--db", whole).err
        finally:
            pooler.kill()
