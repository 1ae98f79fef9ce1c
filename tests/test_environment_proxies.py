import json

import pytest

from pickytui.config.environment_proxies import EnvironmentProxies
from pickytui.demo.server import demo_crawl
from tests.support.running import closed_port
from tests.support.web import html, status, text

ALL = {"all_proxy": "socks5://all:1"}


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"http_proxy": "p"}, "http://a.test/", "http://p:1080"),
        ({"http_proxy": "p"}, "https://a.test/", None),
        ({"HTTP_PROXY": "p"}, "http://a.test/", None),
        ({"HTTPS_PROXY": "p:1", **ALL}, "https://a.test/", "http://p:1"),
        ({"HTTPS_PROXY": "p:1", "https_proxy": "q:2"}, "https://a.test/", "http://q:2"),
        (ALL, "http://localhost/", "socks5://all:1"),
        ({"NO_PROXY": "*", **ALL}, "http://a.test/", None),
        ({"no_proxy": "b.test, .A.test", **ALL}, "http://www.a.test:81/", None),
        ({"no_proxy": "a.test", **ALL}, "http://beta.test/", "socks5://all:1"),
        ({"no_proxy": "10.0.0.0/8", **ALL}, "http://10.1.2.3/", None),
        ({"no_proxy": "::1", **ALL}, "http://[::1]:81/", None),
    ],
)
def test_the_variables_are_read_as_curl_reads_them(monkeypatch, variables, url, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = EnvironmentProxies().proxy_for(url)
    assert (found and found.label) == proxy


def test_a_crawl_its_notices_and_robots_go_through_the_proxy(picky, web, monkeypatch):
    """A request to a proxy has a whole URL as its path, and the test server answers for every host."""
    site, hook = web.site(), web.site(default=status(204))
    site.pages |= {site / "": html(text="Before"), site / "robots.txt": text("User-agent: *\nDisallow: /x")}
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{web.port}")
    picky.crawl(site.url, "--notify", hook.url)
    site.pages[site / ""] = html(text="After")
    picky("recrawl")
    assert not picky.run("robots", site.url, "/x").records[0]["allowed"]
    assert json.loads(hook.visit(hook / "").body)["text"]
    assert all(visit.path.startswith("http://") for visit in site.log + hook.log)


def test_nothing_goes_direct_past_a_dead_or_mistyped_proxy_but_the_flag_wins(picky, web, monkeypatch):
    site = web.site(default=html())
    monkeypatch.setenv("http_proxy", "ftp://ann:s3cret@p")
    said = picky.crawl(site.url, code=2).err
    assert "http_proxy" in said and "s3cret" not in said
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{closed_port()}")
    assert "proxy" in picky.crawl("--retries", 0, code=1).err and site.log == []
    picky.run("crawl", site.url, "--proxy", f"127.0.0.1:{web.port}", "--delay", 0, "--db", "other.db")
    assert site / "" in site.asked()


def test_the_demo_and_a_checked_folder_use_none(picky, tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", f"127.0.0.1:{closed_port()}")
    (tmp_path / "public").mkdir()
    (tmp_path / "public/index.html").write_text('<a href="/">Home</a>')
    picky.run("check", "public")
    with demo_crawl(tmp_path) as crawl:
        assert {EnvironmentProxies().proxy_for(seed) for seed in crawl.seeds()} == {None}
