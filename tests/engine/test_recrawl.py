from tests.support.running import wait_for
from tests.support.web import branching, html, moved, status, words

DATE = "Tue, 01 Dec 2026 10:00:00 GMT"


def conditional(page, tag='"1"'):
    page.headers |= {"ETag": tag, "Last-Modified": DATE}
    return lambda visit: status(304) if visit.headers.get("if-none-match") == tag else page


def changes(picky, site):
    rows = picky("report", "changes", "--format", "jsonl").records
    return {row["url"].removeprefix(site.url): row["change"] for row in rows}


def test_a_recrawl_asks_what_changed(picky, web):
    pages = {"/same": conditional(html("/deep", text="still here")), "/deep": html(), "/edit": conditional(html())}
    pages |= {"/gone": html(text="farewell"), "/down": html(text="kept safe"), "/token": html(head="<!-- 1 -->")}
    site = web.site({"/": html(*pages, "/mended"), **pages})
    picky.crawl(site.url, "--retries", 0)
    site.pages |= {"/edit": conditional(html("/born"), '"2"'), "/born": html(), "/mended": html(), "/gone": status(410)}
    site.pages |= {"/down": status(501), "/token": html(head="<!-- 2 -->")}
    picky("recrawl")

    sent = site.visit("/same").headers
    assert (sent["if-none-match"], sent["if-modified-since"], sent.get("referer")) == ('"1"', DATE, None)
    assert changes(picky, site) == {"/edit": "changed", "/gone": "gone", "/mended": "new", "/born": "new"}
    rows = picky.rows(site)
    assert (rows["/same"]["status"], rows["/same"]["links"], rows["/deep"]["inlinks"]) == (200, [site / "deep"], 2)
    assert [bool(picky("search", phrase).out) for phrase in ("still here", "kept safe", "farewell")] == [
        True,
        True,
        False,
    ]

    picky("recrawl")
    assert changes(picky, site) == {}


def test_only_old_pages_are_revisited_on_request(picky, web):
    site = web.site(branching(4))
    picky.crawl(site.url)
    picky.sql(f"UPDATE url SET fetched_at = fetched_at - 7200 WHERE url = '{site / 'page-2'}'")
    picky("recrawl", "--older-than", "1h")
    assert site.asked()[4:] == ["/page-2"]


def test_a_page_is_fetched_whole_when_more_is_wanted_of_it(picky, web):
    site = web.site({"/": conditional(html(text="<b>bold</b>"))})
    picky.crawl(site.url)
    picky("recrawl", "--extract", "loud=b")
    assert (picky.rows(site)["/"]["loud"], changes(picky, site)) == ("bold", {})


def test_a_killed_recrawl_goes_on_where_it_stopped(picky, web):
    site = web.site(branching(60))
    picky.crawl(site.url)
    site.pages["/page-1"] = html(text=words("other"))
    site.log.clear()
    process = picky.spawn("recrawl", "--db", picky.db, "--delay", 0.03)
    wait_for(lambda: len(site.asked()) > 20)
    process.kill()
    process.wait()
    picky("recrawl", "--delay", 0)
    assert len(set(site.asked())) == 60 and site.counts()["/"] == 1
    assert changes(picky, site) == {"/page-1": "changed"}


def test_a_recrawl_that_a_limit_cut_short_does_not_block_the_next(picky, web):
    site = web.site(branching(3))
    picky.crawl(site.url, "--max-pages", 3)
    site.pages |= {"/page-1": moved("/new"), "/new": html()}
    picky("recrawl")
    picky("recrawl")
    assert site.counts()["/"] == 3
