"""Bodies and headers that are cut, corrupt, endless or absurd."""

import asyncio
import gzip
import zlib

import brotli
import pytest

from pickytui.engine.http.lenient_headers import HeadRepairer
from pickytui.model.compression import pack
from tests.support.running import closed_port
from tests.support.web import HANG_UP, Answer, html, one_by_one, served, status, wire, words

pytestmark = pytest.mark.one_store

PAGE = html("/next", title="Whole", text=words("long", 2000)).body
CODINGS = {
    "gzip": gzip.compress,
    "x-gzip": gzip.compress,
    "deflate": zlib.compress,
    "DEFLATE": lambda data: zlib.compress(data)[2:-4],
    "br": brotli.compress,
    "zstd": pack,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}


def coded(body, coding):
    return served(body, "text/html", content_encoding=coding)


def crawl_of(picky, web, pages, *flags):
    """Each answer is a page of its own host, so that no host looks down."""
    sites = {name: web.site({"/": answer, "/next": html()}) for name, answer in pages.items()}
    picky.crawl(*(site.url for site in sites.values()), "--retries", 0, *flags, code=None)
    rows = picky.rows()
    return {name: rows[site / ""] for name, site in sites.items()}


def test_every_coding_is_decoded(picky, web):
    pages = {coding: coded(compress(PAGE), coding) for coding, compress in CODINGS.items()}
    rows = crawl_of(picky, web, pages | {"utf-8": coded(PAGE, "utf-8")})
    assert {(row["title"], row["size"], row["reason"]) for row in rows.values()} == {("Whole", len(PAGE), None)}


def test_half_a_stream_is_never_taken_as_whole(picky, web):
    pages = {coding: coded(compress(PAGE)[:2000], coding) for coding, compress in CODINGS.items()}
    pages["length"] = wire(b"HTTP/1.1 200 X\r\nContent-Type: text/html\r\nContent-Length: 99999\r\n\r\n" + PAGE)
    pages["chunks"] = wire(b"HTTP/1.1 200 X\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n<p>")
    pages["range"] = html(status=206)
    rows = crawl_of(picky, web, pages)
    assert {name: (row["state"], row["reason_code"]) for name, row in rows.items()} == dict.fromkeys(
        pages, ("failed", "cut")
    )


def test_each_fault_has_its_reason(picky, web):
    async def drip():
        for _ in range(200):
            yield b"<p>"
            await asyncio.sleep(0.1)

    pages = {
        "corrupt": coded(PAGE, "gzip"),
        "protocol": wire(b"220 a mail server\r\n\r\n"),
        "disconnected": HANG_UP,
        "timeout": Answer(drip, headers={"Content-Type": "text/html"}),
    }
    rows = crawl_of(picky, web, pages, "--timeout", 4)
    assert [row["reason_code"] for row in rows.values()] == list(pages)
    assert rows["protocol"]["status"] is None


def test_headers_may_be_large_up_to_the_stated_limit(picky, web):
    pages = {
        "long": html(x_policy="a" * 60_000),
        "many": html(**{f"x_{n}": n for n in range(200)}),
        "too long": html(x_policy="a" * 70_000),
        "too many": html(**{f"x_{n}": n for n in range(300)}),
    }
    rows = crawl_of(picky, web, pages)
    assert [row["state"] for row in rows.values()] == ["fetched", "fetched", "failed", "failed"]
    assert "256 headers" in rows["too many"]["reason"]


def test_a_longer_body_is_cut_used_and_marked(picky, web):
    async def endless():
        yield b"<title>Whole</title>"
        for _ in range(5000):
            yield b"<p>" + b"x" * 60_000

    bomb = b"<title>Whole</title>" + b" " * (30 << 20)
    pages = {"endless": Answer(endless, headers={"Content-Type": "text/html"})}
    pages |= {"gzip": coded(gzip.compress(bomb, 1), "gzip"), "br": coded(brotli.compress(bomb, quality=1), "br")}
    rows = crawl_of(picky, web, pages | {"zstd": coded(pack(bomb), "zstd")}, "--max-size", "1MiB")
    facts = {(row["state"], row["reason_code"], row["size"], row["title"]) for row in rows.values()}
    assert facts == {("fetched", "too-large", 1 << 20, "Whole")}


def test_links_past_the_limit_are_left_and_that_is_said(picky, web):
    (row,) = crawl_of(picky, web, {"": html(*(f"/{n}" for n in range(30)))}, "--max-links", 5).values()
    assert (len(row["links"]), row["reason_code"]) == (5, "too-many-links")


def test_a_page_built_to_stall_a_parser_still_gives_its_links(picky, web):
    tangled = served("<b><i><div>" * 150_000 + '<a href="/next">', "text/html")
    (row,) = crawl_of(picky, web, {"": tangled}).values()
    assert [link.rpartition("/")[2] for link in row["links"]] == ["next"]


def test_retries_back_off_and_then_give_up(picky, web):
    site = web.site({"/": html("/down", "/flaky"), "/down": status(500), "/flaky": one_by_one(HANG_UP, html())})
    picky.crawl(site.url, "--retries", 2)
    first, second, third = (visit.started for visit in site.log if visit.path == "/down")
    assert second - first >= 1 and third - second >= 2
    assert picky.reasons(site) == {"/down": "status"}


@pytest.mark.parametrize(("host", "cause"), [("127.0.0.1", "connection refused"), ("nowhere.test", "name not found")])
def test_a_seed_that_cannot_be_reached_is_an_error(picky, host, cause):
    said = picky.crawl(f"http://{host}:{closed_port()}/", "--retries", 0, code=1).err
    assert cause in said and "no seed could be fetched" in said


def test_heads_that_a_browser_tolerates_are_read(picky, web):
    body = b"<title>Whole</title>"
    faults = [
        b"Content-Length: 20\r\nContent-Length: 20\r\n\r\n" + body,
        b"Content-Length: 20, 20\r\n\r\n" + body,
        b"Content-Length: soon\r\n\r\n" + body,
        b"no colon\r\nX Bad: 1\r\nX-Spaced : 1\r\nX-Folded: a\r\n b\r\nX-Nul: \0\r\n\r\n" + body,
        b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n14\r\n" + body + b"\r\n0\r\n\r\n",
        b"Content-Length: 20\n\n" + body + b"and then some",
    ]
    start = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
    pages = {fault: wire(start + fault) for fault in faults}
    pages["hints"] = wire(b"\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + start + faults[0])
    pages["disagreeing"] = wire(start + b"Content-Length: 20\r\nContent-Length: 9\r\n\r\n" + body)
    titles = {name: row["title"] for name, row in crawl_of(picky, web, pages).items()}
    assert titles == dict.fromkeys(pages, "Whole") | {"disagreeing": None}


def test_a_head_may_arrive_a_byte_at_a_time():
    parsed, response = [], b"HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n a "
    receive = HeadRepairer(parsed.append, lambda: None)
    for byte in response + b"extra":
        receive(bytes([byte]))
    assert b"".join(parsed) == response


@pytest.mark.one_store
def test_a_file_gets_time_while_it_keeps_coming_and_a_trickle_does_not(picky, web):
    def stream(size):
        async def pieces():
            for _ in range(8):
                yield b"x" * size
                await asyncio.sleep(0.25)

        return served(pieces, "audio/mpeg")

    site = web.site({"/talk.mp3": stream(100_000), "/radio.mp3": stream(100)})
    picky.crawl(site / "talk.mp3", site / "radio.mp3", "--archive", "--timeout", 1.2, "--retries", 0, "--per-host", 2)
    assert picky.reasons(site) == {"/radio.mp3": "timeout"}
