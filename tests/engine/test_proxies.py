"""Against real proxies: tinyproxy for HTTP, microsocks for SOCKS."""

import subprocess
from pathlib import Path

import pytest

from tests.support.programs import program
from tests.support.running import closed_port, is_listening, unused_port, wait_for
from tests.support.web import branching, smallest_gap

pytestmark = pytest.mark.one_store


@pytest.fixture
def start_proxy(picky):
    processes = []

    def start(kind):
        port = unused_port()
        if kind == "http":
            Path(f"{port}.conf").write_text(
                f'Port {port}\nListen 127.0.0.1\nBasicAuth ann s3cret\nViaProxyName "p{port}"\n'
            )
            command = [program("tinyproxy"), "-d", "-c", f"{port}.conf"]
        else:
            command = [program("microsocks"), "-i", "127.0.0.1", "-p", str(port), "-u", "ann", "-P", "s3cret"]
        processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        wait_for(lambda: is_listening(port))
        return f"{kind}://ann:s3cret@127.0.0.1:{port}"

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("kind", ["http", "socks5"])
def test_a_proxy_is_used_with_its_login_or_not_at_all(picky, web, start_proxy, kind):
    site, proxy = web.site(branching(5), host="127.0.0.1"), start_proxy(kind)
    said = picky.crawl(site.url, "--proxy", proxy.replace("s3cret", "wr0ng"), "--retries", 0, code=None).err
    assert site.log == []
    assert "refused the login" in said and "wr0ng" not in said
    picky.crawl("--proxy", proxy)
    assert len(site.asked()) == 5
    assert picky.status()["host_states"][0]["proxy"] == proxy.replace("ann:s3cret@", "")


def test_dead_proxies_cost_no_page_and_a_host_keeps_the_live_one(picky, web, start_proxy):
    site = web.site(branching(8), host="127.0.0.1")
    dead = [f"127.0.0.1:{closed_port()}" for _ in range(48)]
    Path("proxies.txt").write_text(
        "\r\n".join(["# pool", *dead, "", start_proxy("http"), start_proxy("http")]), "utf-16"
    )
    picky.crawl(site.url, "--proxy-list", "proxies.txt", "--retries", 0, delay=0.02)
    assert sorted(site.asked()) == sorted(site.pages)
    assert len({visit.headers["via"] for visit in site.log}) == 1
    assert smallest_gap(site) >= 0.02


def test_traffic_never_falls_back_to_a_direct_connection(picky, web):
    site = web.site(branching(2), host="127.0.0.1")
    said = picky.crawl(site.url, "--proxy", f"127.0.0.1:{closed_port()}", "--retries", 0, code=1).err
    assert (site.log, picky.status()["queued"]) == ([], 1)
    assert "proxy failed" in said
