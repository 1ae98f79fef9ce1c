"""A crawl can be handed on: its secrets are sealed, and one that is removed is gone."""

import json
import os
from pathlib import Path

import pytest

from pickytui.store import schema
from pickytui.store.backends.database import Sql
from tests.support.running import DB
from tests.support.web import branching, html, moved

SECRETS = {
    "--auth": "ann:s3cret",
    "--header": "X-Key: s3cret",
    "--notify": "http://hook.localhost/s3cret",
    "--cookies": "cookies.txt",
}


@pytest.fixture
def site(picky, web):
    site = web.site(branching(4, set_cookie="sid=s3cret"))
    lines = [f"{host}\tFALSE\t/\tFALSE\t0\tjar\t{value}" for host, value in ((site.host, "s3cret"), ("b.test", "b"))]
    Path("cookies.txt").write_text("\n".join(lines))
    return site


def everything(picky):
    with picky.open() as crawl:
        rows = [crawl.db.rows(Sql(f"SELECT * FROM {schema.describe(table).name}")) for table in schema.TABLES]
    return repr(rows).encode() + b"".join(path.read_bytes() for path in Path().glob(f"{DB}*"))


def test_no_secret_is_stored_as_it_is_and_its_owner_resumes(picky, site):
    picky.crawl(site.url, *sum(SECRETS.items(), ()), "--max-pages", 1)
    picky.crawl("--max-pages", "none")
    sent = site.log[-1].headers
    assert (sent["x-key"], sorted(sent["cookie"].split("; "))) == ("s3cret", ["jar=s3cret", "sid=s3cret"])
    assert b"s3cret" not in everything(picky) and b"b.test" not in everything(picky)
    assert os.stat(".config/pickytui/key").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("flag", SECRETS)
@pytest.mark.parametrize("gives_it", [True, False])
def test_without_the_key_all_else_opens_and_the_secret_is_asked_for(picky, site, monkeypatch, flag, gives_it):
    picky.crawl(site.url, flag, SECRETS[flag], "--max-pages", 1)
    monkeypatch.setenv("PICKYTUI_KEY", "another")
    assert picky.rows(site)["/"]["title"] == "Page 0"
    assert f"needs {flag} again" in picky.crawl("--max-pages", "none", code=2).err
    assert site.asked() == ["/"]
    picky.crawl(flag, SECRETS[flag] if gives_it else "")
    assert picky.status()["fetched"] == 4


def test_a_change_by_someone_without_the_key_leaves_the_secret(picky, site, monkeypatch):
    picky.crawl(site.url, "--header", "X-Key: s3cret", "--max-pages", 1)
    with monkeypatch.context() as other:
        other.setenv("PICKYTUI_KEY", "another")
        picky("set", "--max-pages", "none")
    picky.crawl()
    assert site.log[-1].headers["x-key"] == "s3cret"


@pytest.mark.one_store
def test_where_no_key_can_be_kept_the_crawl_runs_and_stores_no_secret(picky, site, monkeypatch):
    Path(".config").write_text("")
    crawl = picky.start(site.url, "--header", "X-Key: s3cret", "--per-host", 2)
    assert "for this run only" in crawl.communicate()[1] and crawl.returncode == 0
    assert site.log[-1].headers["x-key"] == "s3cret" and b"s3cret" not in everything(picky)
    assert "needs --header again" in picky("recrawl", code=2).err


def test_a_removed_login_is_gone_with_its_session_even_for_undo(picky, site):
    picky.crawl(site.url, "--auth", "ann:s3cret", "--max-pages", 1)
    picky("set", "--auth", "")
    assert picky.sql("SELECT count(*) FROM cookie") == 0
    assert "gAAAA" not in picky.sql("SELECT settings FROM control") + picky.sql("SELECT max(inverse) FROM undo")
    assert "needs --auth again" in picky("undo").out


def test_adding_a_secret_can_be_undone(picky, site):
    picky.crawl(site.url, "--header", "X-Key: s3cret", "--max-pages", 0)
    picky("set", "--header", "X-Key: s3cret", "--header", "X-More: 1")
    picky("undo")
    picky.crawl("--max-pages", 1)
    assert {"x-key", "x-more"} & set(site.visit("/").headers) == {"x-key"}


def test_the_cookies_of_other_sites_are_not_sent(picky, web):
    bank = web.site(default=html())
    site = web.site({"/": html(bank / "account")})
    Path("cookies.txt").write_text("".join(f"{one.host}\tFALSE\t/\tFALSE\t0\tsid\t1\n" for one in (site, bank)))
    picky.crawl(site.url, "--cookies", "cookies.txt", "--scope", "all")
    assert "cookie" in site.visit("/").headers and "cookie" not in bank.visit("/account").headers


@pytest.mark.one_store
def test_a_crawl_that_was_handed_on_names_no_program(picky, site):
    picky.crawl(site.url, "--max-pages", 0, "--browser", "/bin/true")
    with picky.open() as crawl:
        assert crawl.settings().browser == "/bin/true"
    picky.sql("UPDATE control SET settings = json_set(settings, '$.browser', '/bin/false')")
    with picky.open() as crawl:
        assert crawl.settings().browser is None


@pytest.mark.one_store
@pytest.mark.parametrize(
    "given",
    [
        {"browser": "/bin/true"},
        {"login": "a.localhost/in", "login_as": "ann"},
        {"proxy": "p.localhost:1", "insecure": True},
        {"db": "postgresql://db.localhost/x"},
        {"save": "../elsewhere"},
        {"save": ".git/hooks"},
        {"screenshots": "link"},
        {"seeds_file": "/etc/hostname"},
        {"cookies": "~/cookies.txt"},
    ],
    ids=str,
)
def test_a_configuration_that_was_only_found_stays_in_its_folder(picky, site, monkeypatch, given):
    monkeypatch.setenv("PICKYTUI_PASSWORD", "s3cret")
    Path("link").symlink_to("..")
    Path("config.json").write_text(json.dumps({"seeds": [site.url], **given}))
    assert "give config.json as an argument" in picky.run("crawl", code=2).err
    assert site.log == []


@pytest.mark.one_store
def test_a_forms_password_is_neither_stored_nor_sent_to_a_new_site(picky, web, monkeypatch):
    form = '<form method="get" action="/in"><input name="u"><input type="password" name="p"></form>'
    pages = {"/form": html(text=form), "/in?u=ann&p=s3cret": moved("/", set_cookie="sid=1"), "/": html("/logout")}
    site, other = web.site(pages), web.site(pages)
    picky.crawl(site.url, "--login", site / "form", "--login-as", "ann:s3cret")
    assert "/in?u=ann&p=s3cret" in site.asked() and b"s3cret" not in everything(picky)
    assert "give --login-as again" in picky.crawl(other.url, "--login", other / "form", code=2).err
    monkeypatch.setenv("PICKYTUI_KEY", "another")
    picky("recrawl", "--login-as", "")
    assert other.log == []


@pytest.mark.one_store
def test_a_new_file_of_cookies_replaces_the_old_and_other_hosts_stay_out(picky, web):
    site = web.site(default=html(), host="docs.corp.localhost")
    for name in ("old", "new"):
        hosts = {".corp.localhost\tTRUE": name, "mail.corp.localhost\tFALSE": "mail"}
        Path("cookies.txt").write_text("".join(f"{host}\t/\tFALSE\t0\t{key}\t1\n" for host, key in hosts.items()))
        picky("crawl" if name == "old" else "recrawl", site.url, "--delay", 0, "--cookies", "cookies.txt")
    assert site.log[-1].headers["cookie"] == "new=1" and b"mail.corp" not in everything(picky)
