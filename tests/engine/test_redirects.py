import pytest

from tests.support.web import branching, html, moved, status, text, wire


def test_a_target_is_fetched_once_and_meets_every_rule(picky, web):
    other = web.site(default=html())
    hops = {"/a": moved("/new", 301), "/b": moved("/new", 308), "/c": moved("/no"), "/d": moved(other / "x")}
    site = web.site({"/robots.txt": text("User-agent: *\nDisallow: /no"), "/": html(*hops), "/new": html(), **hops})
    picky.crawl(site.url)
    assert site.counts()["/new"] == 1
    assert picky.reasons(site) == {"/no": "robots", other / "x": "scope"}
    rows = picky.rows(site)
    assert (rows["/a"]["redirect_to"], rows["/new"]["depth"]) == (site / "new", 1)
    assert site.visit("/new").headers["referer"] == site / ""


def test_loops_and_endless_chains_end_with_a_reason(picky, web):
    pages = {"/": html("/self", "/x", "/hop/1", "/blank"), "/self": moved("/self"), "/blank": status(302)}
    pages |= {"/x": moved("/y"), "/y": moved("/x"), "/robots.txt": status(404)}
    site = web.site(pages, default=lambda visit: moved(f"/hop/{int(visit.path[5:]) + 1}"))
    picky.crawl(site.url, "--max-redirects", 3)
    expected = {"/self": "loop", "/x": "loop", "/y": "loop", "/hop/5": "redirects", "/blank": "bad-redirect"}
    assert picky.reasons(site) == expected


def test_a_redirect_that_sets_a_cookie_and_leads_back_works(picky, web):
    def gated(visit):
        return html(title="Inside") if visit.headers.get("cookie") == "seen=1" else moved("/gate")

    site = web.site({"/": gated, "/gate": moved("/", set_cookie="seen=1")})
    picky.crawl(site.url)
    assert picky.rows(site)["/"]["title"] == "Inside"


def test_the_scope_follows_a_seed_that_redirects(picky, web):
    new = web.site(branching(4))
    old = web.site({"/": moved(new.url)})
    assert "the scope follows" in picky.crawl(old.url).err
    assert len(new.asked()) == 4


def test_a_location_keeps_its_bytes(picky, web):
    answer = wire(b"HTTP/1.1 302 X\r\nLocation: /caf\xe9 x\r\nX-Odd: \xff\r\nContent-Length: 0\r\n\r\n")
    site = web.site({"/": answer}, default=html())
    picky.crawl(site.url)
    assert site.asked() == ["/", "/caf%E9%20x"]


def test_cookies_survive_a_restart_and_stay_with_their_site(picky, web):
    other = web.site(default=html())
    site = web.site({"/": html("/a", other / "b", set_cookie="token=a=b/c; Max-Age=600"), "/a": html()})
    picky.crawl(site.url, "--scope", "all", "--max-pages", 1)
    picky.crawl("--max-pages", 9)
    assert site.visit("/a").headers["cookie"] == "token=a=b/c"
    assert "cookie" not in other.visit("/b").headers


@pytest.mark.parametrize("gate", ["/gate?next={}", "/gate"])
def test_a_gate_is_passed_again_when_its_cookie_runs_out(picky, web, gate):
    pages = branching(20)

    def answer(visit):
        ticket = f"t={len({v.path for v in site.log if v.path in pages}) // 9}"
        if visit.path.startswith("/gate"):
            return moved(visit.path.partition("=")[2] or "/", set_cookie=ticket)
        return pages[visit.path] if visit.headers.get("cookie") == ticket else moved(gate.format(visit.path))

    site = web.site({"/robots.txt": status(404)}, default=answer)
    picky.crawl(site.url)
    assert [path for path, row in picky.rows(site).items() if path in pages and not row["title"]] == []


def test_a_session_id_that_a_redirect_hands_out_is_used(picky, web):
    site = web.site({"/": moved("/home?PHPSESSID=a1"), "/home": moved("/"), "/home?PHPSESSID=a1": html(title="In")})
    picky.crawl(site.url)
    assert picky.rows(site)["/home"]["title"] == "In"


def test_a_cookie_goes_back_as_it_came(picky, web):
    site = web.site({"/": html("/a", set_cookie='k="a b==";\tPath=/; Priority=High'), "/a": html()})
    picky.crawl(site.url)
    assert site.visit("/a").headers["cookie"] == 'k="a b=="'


@pytest.mark.one_store
def test_a_cookie_is_deleted_although_its_last_value_looks_like_a_choice(picky, web):
    pages = {"/": html("/a", set_cookie="k=1"), "/a": html("/b", set_cookie="k=gone; Max-Age=0"), "/b": html()}
    site = web.site(pages)
    picky.crawl(site.url)
    assert "cookie" not in site.visit("/b").headers


def test_a_seed_that_redirects_to_nothing_is_an_error(picky, web):
    assert "404" in picky.crawl(web.site({"/": moved("/gone")}).url, code=1).err


def test_undoing_a_seed_takes_back_where_it_redirected(picky, web):
    picky.crawl(web.site({"/": html()}).url)
    picky.crawl(web.site({"/": moved(web.site(branching(9)).url)}).url)
    picky("undo")
    assert "out of scope" in picky("why", "http://site2.localhost/unseen").out
