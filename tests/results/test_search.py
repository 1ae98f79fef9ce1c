import random

import pytest

import pickytui
from pickytui.results.passages.search import Passage
from pickytui.results.search import search
from pickytui.rules import phrases
from pickytui.store.search import index
from tests.support.languages import SENTENCES
from tests.support.running import wait_for
from tests.support.web import branching, html, text, words

TEXTS = {
    "/call": "Call <code>asyncio.<b>run</b>()</code> once, don’t loop",
    "/apart": "asyncio can run once; concatenate C and C#",
    "/plus": 'C++ and x->y, or "NEAR" 100%',
    "/tokyo": "東京都の天\n気予報です",
    "/street": "Die Straße am Cafe\u0301, Sil\xadben",
}
FOUND = {
    "asyncio.run()": {"/call"},
    "ASYNCIO   can\nrun": {"/apart"},
    "don't": {"/call"},
    "c++": {"/plus"},
    "->": {"/plus"},
    '"NEAR"': {"/plus"},
    "%": {"/plus"},
    "天気": {"/tokyo"},
    "京": {"/tokyo"},
    "STRASSE am café, silben": {"/street"},
    "once; concat": {"/apart"},
    "wrapped line": {"/plain"},
    "catenate": set(),
    "run asyncio": set(),
    "secret": set(),
    "a* OR (b": set(),
}


def found(picky, site, *arguments):
    return [hit["url"].removeprefix(site.url) for hit in picky("search", *arguments, "--format", "jsonl").records]


def test_exactly_the_phrase_is_found(picky, web):
    pages = {path: html(text=words) for path, words in TEXTS.items()}
    pages |= {"/plain": text("a wrapped\r\n  line"), "/hidden": html(text="secret", x_robots_tag="noindex")}
    site = web.site({"/": html(*pages), **pages})
    picky.crawl(site.url)
    assert {phrase: set(found(picky, site, phrase)) for phrase in FOUND} == FOUND
    assert (found(picky, site, "call", "--case"), found(picky, site, "Call", "--case")) == ([], ["/call"])
    assert "Call **asyncio.run()** once" in picky("search", "asyncio.run()").out
    assert site / "plus" in picky.run("search", "--db", picky.db, "--", "->y").out
    assert "give a phrase" in picky("search", " ", code=2).err


@pytest.mark.parametrize("few", [2000, 1])
def test_the_best_pages_come_first(picky, web, monkeypatch, few):
    monkeypatch.setattr(index, "_FEW", few)
    pages = {"/longer": html("/linked", text="owlet"), "/plain": html("/linked", text="owl")}
    pages |= {"/linked": html(text="owl"), "/titled": html(title="Owl")}
    site = web.site({"/": html(*pages), **pages})
    picky.crawl(site.url)
    assert found(picky, site, "owl") == ["/titled", "/linked", "/plain", "/longer"]
    assert found(picky, site, "owl", "--limit", 1, "--where", "!titled") == ["/linked"]


def test_an_idle_engine_indexes_and_a_search_works_beside_it(picky, web):
    site = web.site(branching(50))
    picky.start(site.url, delay=0.5)
    wait_for(site.asked)
    with picky.open() as crawl:
        wait_for(lambda: index.last_indexed(crawl.db))
        assert [hit.url for hit in search(crawl, "page 0")] == [site / ""]


def test_the_index_never_misses_what_the_text_confirms():
    chance, alphabet = random.Random(3), [*"aAsSkK1 _-.'\nßİıΣσςéж東の기ก\u0301\u212a\u017f\u0e34", "ss"]
    for _ in range(3000):
        whole = phrases.tidy("".join(chance.choices(alphabet, k=12)))
        start = chance.randrange(len(whole))
        phrase = phrases.tidy(chance.choice([str, str.upper, str.lower])(whole[start : start + 5])).strip()
        if phrase and any(phrases.find(phrases.pattern(phrase, case=False), whole)):
            wanted, held = (" " + " ".join(phrases.words(part).split()) for part in (phrase, whole))
            assert wanted in held, (phrase, whole)


@pytest.mark.one_store
def test_an_unknown_flag_is_no_part_of_the_phrase(picky, web):
    site = web.site({"/": html(text="use --unknown-flag here")})
    picky.crawl(site.url)
    assert "--unknown-flag" in picky("search", "use", "--unknown-flag", code=2).err
    assert site.url in picky.run("search", "--db", picky.db, "--", "use", "--unknown-flag").out


def test_a_phrase_is_found_wherever_the_page_shows_it(picky, web):
    body = f"<h1>Winter timetable</h1><main><nav>On this page</nav>{words(1)}</main><footer>Dogs travel free</footer>"
    picky.crawl(web.site({"/": html(text=body)}).url)
    for phrase in ("winter timetable", "on this page", "dogs travel"):
        assert len(picky("search", phrase, "--format", "jsonl").records) == 1
    assert picky("export", "--text").records[0]["text"] == words(1)


def test_ranked_search_gives_the_passage_whatever_the_order_and_form_of_the_words(picky, web):
    def guide(advice):
        sections = f'<h2 id="fuel">Fuel</h2><p>Fill it before the winter.<h2 id="ropes">Ropes</h2><p>{advice}'
        return html(title="Guide", text=f"<main><h1>Mooring</h1>{sections}</main>")

    advice = 'Replace a <a href="/x">frayed</a> rope before the winter.'
    pages = {
        "/guide": guide(advice),
        "/copy": guide(advice),
        "/de": html(text=SENTENCES["de"]),
        "/ja": html(text=SENTENCES["ja"]),
    }
    site = web.site(
        {"/": html(*pages, "/hidden", text="A rope."), "/hidden": html(text="frayed", x_robots_tag="noindex"), **pages}
    )
    picky.crawl(site.url)

    def found(query, **options):
        return [hit["url"].removeprefix(site.url) for hit in pickytui.search(picky.db, query, ranked=True, **options)]

    first, second = picky("search", "--ranked", "replacing ropes frayed", "--format", "jsonl").records
    assert first.pop("score") > second["score"] and second["url"] == site / ""
    assert first == {
        "url": site / "guide#ropes",
        "title": "Guide",
        "headings": ["Mooring", "Ropes"],
        "text": "## Ropes\n\nReplace a frayed rope before the winter.",
    }
    assert "a **frayed** rope" in picky("search", "--ranked", "fraying").out
    assert (found("Tür Backer"), found("列車"), found("frayed", where="copy")) == (["/de"], ["/ja"], ["/copy#ropes"])
    site.pages["/guide"] = site.pages["/copy"] = guide("Use chains.")
    picky("recrawl")
    assert (found("frayed"), len(found("chain"))) == ([], 1)
    assert "give words" in picky("search", "--ranked", "?", code=2).err


def test_an_excerpt_shows_no_marks_of_markdown():
    passage = Passage("", None, [], "## Top\n\nSet **wal\\_level** to 1\\.", 1, None, frozenset({"wal"}))
    assert passage.excerpt(80) == [("Set ", False), ("wal", True), ("_level to 1.", False)]
