import json
import re
import subprocess
from pathlib import Path

import pytest

from pickytui.config.file import read_configuration
from pickytui.config.seeds import SeedList
from pickytui.errors import UsageError
from tests.manual import DOCS
from tests.support.web import branching, html

SAME = {
    "a.toml": """seeds = ["a.test", "b.test"]\nmax-size = "1MiB"\njitter = true\nexclude = ['a{1,2}', '\\?']
        [hosts.www.a.test]\ndelay = "500ms"\nheaders = {X-Key = "k"}""",
    "a.json": """{"seed_url": ["a.test", "b.test"], "maxSize": 1048576, "jitter": true, "exclude": ["a{1,2}", "\\\\?"],
        "delay": null, "hosts": {"WWW.a.test": {"delay": 0.5, "headers": {"X-Key": "k"}}}}""",
    "a.properties": """! note\nseed_url = a.test, \\\n  b.test\nmax.size: 1MiB\njitter true
        exclude.1=a{1,2}\nexclude.2=\\\\?
        hosts.www.a.test.delay = 500ms\nhosts.www.a.test.headers.X-Key = k""",
}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_three_formats_say_the_same(tmp_path, name, encoding):
    (tmp_path / name).write_text(SAME[name], encoding, newline="\r\n")
    found = read_configuration(tmp_path / name)
    assert (found.seeds, found.hosts) == (["a.test", "b.test"], {"www.a.test": {"delay": 0.5}})
    changes = {"max_size": 1 << 20, "jitter": True, "exclude": ("a{1,2}", r"\?"), "header": ("www.a.test=X-Key: k",)}
    assert found.changes == changes


def test_the_manuals_files_are_read(tmp_path):
    for suffix, text in re.findall(r"```(toml|properties)\n(.*?)```", (DOCS / "configuration.md").read_text(), re.S):
        (tmp_path / f"c.{suffix}").write_text(text)
        found = read_configuration(tmp_path / f"c.{suffix}")
        assert (found.changes["exclude"], found.hosts["example.com"]["delay"]) == (("/tag/", r"\?print="), 2)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("c.toml", "max_pagse = 3", 'c.toml: unknown setting "max_pagse"; did you mean "max_pages"?'),
        ("c.toml", "[hosts.'a.test']\ndealy = 1", 'did you mean "delay"'),
        ("c.toml", "delay = soon\n", "line 1"),
        ("c.json", '{"delay": true}', "delay must be a time"),
        ("c.json", '{"scope": {}}', "not a table"),
        ("c.json", "[]", "table of names and values"),
        ("c.json", "[" * 100_000, "not valid JSON"),
        ("c.properties", "seed_url = ftp://x", "c.properties: "),
        ("c.properties", "delay = \\u12", "not valid PROPERTIES"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_the_file_and_the_key(picky, name, text, words):
    Path(name).write_text(text)
    assert words in picky("crawl", name, code=2).err


def test_where_a_file_is_looked_for_and_what_wins(picky, web, monkeypatch):
    site = web.site(branching(9), host="www.one.localhost")
    site.pages["/"] = html("/page-1", "/page-2", site.url.replace("www.", ""))
    for name in ("config", "env", "named"):
        given = {"seed_url": site.url, "ignore_robots_txt": False, "allow_www_prefix": False, "user_agent": f"{name}/1"}
        Path(f"{name}.json").write_text(
            json.dumps(given | {"do_head_requests": True, "max_pages": 1, "max_parallel_requests": 5})
        )

    def agent(*arguments):
        picky.run("crawl", *arguments, "--delay", 0, "--db", f"{len(site.log)}.db")
        return site.log[-1].headers["user-agent"].partition("/")[0]

    assert (agent(), site.asked("HEAD")) == ("config", ["/"])
    assert picky.run("export", "--where", "reason:scope").records
    monkeypatch.setenv("CRAWLER_CONFIG", "env.json")
    assert [agent(), agent("named.json"), agent("named.json", "--user-agent", "flag")] == ["env", "named", "flag"]
    assert agent(site.url, "--max-pages", 1) == "pickytui"


def test_a_browser_with_a_path_is_found_from_the_files_folder(tmp_path):
    (browser := tmp_path / "bin" / "chrome").parent.mkdir()
    browser.touch(0o755)
    (tmp_path / "site.toml").write_text('browser = "bin/chrome"')
    assert read_configuration(tmp_path / "site.toml").changes["browser"] == str(browser)


def test_a_file_that_was_only_found_runs_no_code(picky):
    Path("config.json").write_text('{"seeds": "a.localhost", "hooks": "h.py"}')
    assert "give config.json as an argument" in picky.run("crawl", code=2).err


def test_a_hosts_section_applies_to_it_alone(picky, web):
    one, two = web.site(branching(5)), web.site(branching(5))
    section = f"[hosts.'{one.host}']\ndelay = 0.05\nmax_pages = 2\nheaders = {{X-Key = 'k'}}"
    Path("c.toml").write_text(f"seeds = ['{one.url}', '{two.url}']\n{section}")
    picky.crawl("c.toml")
    assert [(len(site.asked()), site.visit("/").headers.get("x-key")) for site in (one, two)] == [(2, "k"), (5, None)]
    assert {host["host"]: host["delay"] for host in picky.status()["host_states"]} == {
        one.host: 0.05,
        f"www.{one.host}": 0.05,
        two.host: 0,
    }


@pytest.mark.parametrize(
    "text",
    [
        "# mine\r\n\r\n  a.test/x,y  # first\r\nhttps://b.test/#top\r\n",
        "https://a.test/x,y https://b.test",
        'Name,Home page,URL\n"Ann, Inc.",c.test,"a.test/x,y"\nBo,,b.test\n',
        "Sites of 2026\n\nrank;site\n1;a.test/x,y\n2;b.test\n;\n",
        "1\thttps://a.test/x,y\tann@c.test\r2\tb.test\tx",
        'name,address,website\nAnn,"1 High St\nTown","a.test/x,y"\nBo,2 Low St,b.test\n',
        "a.test/x,y #old\nb.test\t#todo",
        'url\n"https://a.test/x,y"\nb.test,\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_seed_lists_are_read_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "seeds").write_bytes(text.encode(encoding))
    assert [seed.url for seed in SeedList(str(tmp_path / "seeds"))] == ["https://a.test/x,y", "https://b.test/"]


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"# none\n", "lists no URL"), (b"\0\0\0\1", "not a crawl"), (b"x" * 200_000, "longer than")],
    ids=len,
)
def test_what_is_no_seed_list_is_refused(tmp_path, data, words):
    (tmp_path / "seeds").write_bytes(data)
    with pytest.raises(UsageError, match=words):
        SeedList(str(tmp_path / "seeds"))


def test_seeds_come_from_a_pipe_and_a_bad_line_is_named(picky, web):
    site = web.site(branching(1))
    process = picky.start("-", "--header", "X-Key: k", stdin=subprocess.PIPE)
    assert "standard input, line 1" in process.communicate(f"ftp://x.test\n{site.url}\n")[1]
    assert (process.returncode, site.visit("/").headers["x-key"]) == (0, "k")


@pytest.mark.parametrize(
    ("typed", "offered"), [("rep", "report"), ("crawl --max-d", "--max-depth"), ("report br", "broken")]
)
def test_bash_completes(picky, typed, offered):
    Path("script").write_text(picky.run("completion", "bash").out)
    ask = f"COMP_WORDS=(pickytui {typed}); COMP_CWORD={len(typed.split())}; _shtab_pickytui; echo ${{COMPREPLY[@]}}"
    assert subprocess.run(["bash", "-c", f". ./script; {ask}"], capture_output=True, text=True).stdout.split() == [
        offered
    ]
