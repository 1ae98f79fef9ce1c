"""Pages as a browser reads them."""

import random

import pytest

from pickytui.content.document import Document, Source
from pickytui.content.language import language_of
from pickytui.content.language_model import load_detector
from pickytui.content.links import add_links
from pickytui.content.parse import parse
from pickytui.content.sitemap import is_sitemap
from pickytui.hooks.page import Page
from pickytui.model.compression import unpack
from pickytui.model.links import LinkKind
from pickytui.model.urls import resolve
from pickytui.model.values import ParsedPage
from pickytui.rules.robots import Robots, sitemaps_in
from tests.support.languages import SENTENCES

URL = "http://a.test/dir/page"


def reading(body, media_type="text/html", **source):
    return parse(body.encode() if isinstance(body, str) else body, Source(URL, media_type, **source))


def links(body, *arguments, **source):
    return [link.removeprefix("http://a.test") for link in reading(body, *arguments, **source).links]


@pytest.mark.parametrize(
    ("markup", "found"),
    [
        ("<A HREF=x>1<a href='y'>2", ["/dir/x", "/dir/y"]),
        ("</body></html><a href=/late>", ["/late"]),
        ("<a href=x></a><base href=/one/><base href=/two/>", ["/one/x"]),
        ("<base href='javascript:1'><a href=x>", ["/dir/x"]),
        ("<a href='?a=1&copy=2&amp;b=3'>", ["/dir/page?a=1&copy=2&b=3"]),
        ("<script>'<a href=/no>'; location='/no'</script><a href='javascript:go(\"/no\")'>", []),
        ("<!-- <a href=/no> --><textarea><a href=/no></textarea><template><a href=/no></template>", []),
        ("<map><area href=/map></map><iframe src=/frame></iframe><svg><a xlink:href=/svg>", ["/map", "/frame", "/svg"]),
        ("<meta http-equiv=Refresh content=\"0; URL='/next'\">", ["/next"]),
        ("<div>" * 3000 + "<a href=/deep>", ["/deep"]),
        ("\0<a href=/after>x<meta", ["/after"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_links_are_those_that_a_browser_would_follow(markup, found):
    assert links(markup) == found


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        ("<title>Привет</title>".encode("cp1251"), "windows-1251"),
        ("<meta charset=koi8-r><title>Привет</title>".encode("koi8-r"), None),
        ("<meta charset=koi8-r><title>Привет</title>".encode(), "utf-8"),
        ("<title>Привет</title>".encode("utf-8-sig"), "latin1"),
        ("<title>Привет</title>".encode("utf-16"), None),
        ("<title>Привет</title>".encode(), "no-such-charset"),
    ],
)
def test_the_encoding_is_found_in_a_browsers_order(body, charset):
    assert reading(body, charset=charset).title == "Привет"


UNDECLARED = f"<style>{'p{} ' * 4000}</style><title>Привет, это главная страница</title><h1>Привет</h1>".encode(
    "cp1251"
)


@pytest.mark.parametrize("media_type", ["text/html", "application/xhtml+xml"])
def test_columns_and_the_selector_get_the_encoding_that_the_parser_chose(media_type):
    found = reading(UNDECLARED, media_type, extract=("heading=h1",))
    assert (found.title, found.columns) == ("Привет, это главная страница", {"heading": "Привет"})
    assert Page(URL, 200, media_type, 0, {}, UNDECLARED, None, found).selector.css("h1::text").get() == "Привет"


def test_a_page_read_as_a_stream_has_the_same_encoding():
    for body in (UNDECLARED, "<meta charset=koi8-r><title>Да</title>".encode("koi8-r")):
        assert reading(body, flat=True).title == reading(body).title


def test_plain_text_declares_no_encoding_with_a_tag():
    assert unpack(reading("<meta charset=koi8-r> Да", "text/plain").packed_text).decode() == "<meta charset=koi8-r> Да"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_sitemap_is_read_as_editors_save_it(encoding):
    body = "<urlset><url><loc>http://a.test/café</loc></url></urlset>".encode(encoding)
    assert is_sitemap(body) and links(body, sitemap=True) == ["/caf%C3%A9"]


def test_a_query_is_sent_in_the_encoding_of_its_page():
    assert links("<a href='/é?é'>".encode("latin-1"), charset="iso-8859-1") == ["/%C3%A9?%E9"]


def test_xhtml_is_read_as_xml():
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><script/></head><body><a href="x"/></body></html>'
    assert links(page, "application/xhtml+xml") == ["/dir/x"]


def test_a_sitemap_expands_no_entity_and_survives_a_bare_ampersand():
    body = """<!DOCTYPE x [<!ENTITY e SYSTEM "file:///etc/passwd">]><s:urlset><s:loc>/a?x&y</s:loc>
        <!-- <s:loc>/no</s:loc> --><image:loc>/no.png</image:loc><s:loc>/&e;</s:loc>
        <s:loc><![CDATA[/b?x&amp;]]></s:loc><s:loc>/c?x&amp;y</s:loc><s:loc>/cut"""
    assert links(body, sitemap=True) == ["/a?x&y", "/&e;", "/b?x&amp;", "/c?x&y"]


def test_a_sitemap_stops_at_the_protocols_limit():
    found = reading("".join(f"http://a.test/{n}\n" for n in range(50_001)), sitemap=True)
    assert (len(found.links), found.shortfall.reason) == (50_000, "too-many-links")


PIECES = [
    *b"< > </ <a href= <base <meta charset= <title> <svg> <table> <script> <!-- <![CDATA[ ]]> ' \" &#x &#0; &".split(),
    *b"<urlset> <loc> </loc> <html> <body> </html> <?xml encoding= utf-16 shift_jis http:// // [ % @ : # ? *".split(),
    *(b"User-agent: *\n", b"Disallow:", b"Allow: /", b"Crawl-delay:", b"Sitemap:", b"$", b"\r", b"\n", b" ", b"9e999"),
    *(b"\xff\xfe", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\x00", b"\x1b", "é東".encode()),
]


@pytest.mark.parametrize("seed", range(3))
def test_no_bytes_crash_a_parser(seed):
    chance = random.Random(seed)
    for _ in range(400):
        body = b"".join(chance.choice([*PIECES, chance.randbytes(3)]) for _ in range(chance.randint(0, 40)))
        charset = chance.choice([None, "utf-8", "utf-16", "gbk", "replacement", "x-user-defined", "idna"])
        readings = [
            reading(body, kind, charset=charset) for kind in ("text/html", "application/xhtml+xml", "text/plain")
        ]
        for found in (*readings, reading(body, charset=charset, flat=True), reading(body, sitemap=True)):
            assert len(found.links) == len(found.keys)
            assert "\x1b" not in "".join([found.title or "", *found.links]).encode().decode()
        assert all(map(str.isascii, sitemaps_in(body)))
        if is_sitemap(body):
            assert b"<urlset" in body or b"http://" in body
        verdict = Robots(b"User-agent: *\n" + body, "pickytui").check(URL)
        assert verdict.allowed or verdict.line


RARER = {
    "is": "Ferjan fer frá bryggjunni snemma á morgnana og kemur aftur þegar dimmir á kvöldin.",
    "eu": "Trena goizean goiz ateratzen da geltokitik eta gauean itzultzen da herrira.",
    "sw": "Treni huondoka kituoni mapema asubuhi na hurudi mjini wakati wa usiku.",
    "so": "Tareenku wuxuu ka baxaa saldhigga subaxda hore, wuxuuna magaalada ku soo noqdaa habeenkii.",
    "zh": "早班火车在面包师开门之前就离开了港口，晚上才回到城里。",
}


@pytest.mark.parametrize(("language", "text"), [*(SENTENCES | RARER).items(), (None, "go"), (None, "12 345 67 " * 9)])
def test_a_language_is_told_or_left_open(language, text):
    assert language_of(text) == language


def test_the_language_model_is_unpacked_once_and_again_if_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load_detector()
    (weights,) = tmp_path.rglob("eighths.npy")
    weights.write_bytes(weights.read_bytes()[:500])
    load_detector()
    monkeypatch.delattr("pickytui.content.language_model.load_model")
    assert load_detector().classify(SENTENCES["fr"])[0] == "fr"


def test_plain_links_resolve_as_a_browser_resolves_them():
    chance, pieces = random.Random(1), ["a", "B", "/", ".", "..", "~", "-", "_", "1", "//", "%2e", "é", "\\"]
    for base in ("http://a.test/", "http://a.test/x/y.html?p=/q/", "https://a.test:8/x/", "http://a.test/#/guide/x"):
        for href in ("".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(400)):
            add_links(page := ParsedPage(), Document(links=[(href, "", LinkKind.ANCHOR)]), base, 9)
            assert page.links == [resolve(href, base) or f"invalid:{href}"], (base, href)
