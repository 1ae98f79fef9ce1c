"""Under a login: doing no harm, logging in with a form, and noticing when the session has ended."""

import logging
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import pickytui
from tests.support.web import html, moved, smallest_gap, status, words

COOKIE = ("--header", "Cookie: sid=given")
DOCUMENTS = [f"/doc/{number}" for number in range(12)]
FORM = """<form action="/find"><input name="q"></form>
<form method="post" action="{action}"><input type="hidden" name="ticket" value="t1"><input name="who">
<input type="password" name="secret"><input type="checkbox" name="stay">
<button name="go" value="1">Enter</button></form>"""


def form(action="/gate", **options):
    return html(title="Sign in", text=FORM.format(action=action), **options)


DENIALS = {
    "redirect": moved("/login?next=x"),
    "redirect to any name": moved("/gate"),
    "401": status(401),
    "form": form(),
    "403": status(403),
    "no form": html("/login", title="Permission denied"),
    "anonymous page": html("/login", text=words(0)),
    "home": moved("/"),
    "two hops": lambda visit: moved(f"/start?n={visit.started}"),
    "a new address each time": lambda visit: moved(f"/gate?state={visit.started}"),
}


class Members:
    """A session lasts for `life` pages. The form is at /gate and at /login."""

    def __init__(self, life, denial="redirect", off_limits=()):
        self.life, self.denial, self.off_limits = life, DENIALS[denial], off_limits
        self.sessions, self.posts = {"given": life}, []

    def __call__(self, visit):
        if visit.method == "POST":
            self.posts.append(sent := dict(parse_qsl(visit.body.decode())))
            if sent != {"ticket": "t1", "who": "reader", "secret": "pä&ss", "go": "1"}:
                return form()
            self.sessions[key := f"k{len(self.posts)}"] = self.life
            return moved("/", 303, set_cookie=f"sid={key}; Path=/")
        if visit.path.startswith(("/gate", "/login")):
            return form()
        if visit.path.startswith("/start"):
            return moved("/login")
        key = re.search(r"sid=(\w+)|$", visit.headers.get("cookie", ""))[1]
        if self.sessions.get(key, 0) <= 0 or visit.path in self.off_limits:
            return self.denial(visit) if callable(self.denial) else self.denial
        self.sessions[key] -= 1
        return html(*DOCUMENTS, "/logout", title=visit.path, text=words(visit.path))


def serve(web, members):
    return web.site({"/robots.txt": status(404)}, default=members)


def logging_in(site, password="pä&ss"):
    return site.url, "--login", site / "gate", "--login-as", f"reader:{password}"


def read(picky, site):
    """The documents that are stored as themselves."""
    rows = picky.rows(site, "/doc/")
    return [path for path in DOCUMENTS if rows.get(path, {}).get("title") == path]


def test_links_that_act_are_left_alone_and_can_be_let_through(picky, web):
    marked = '<a href="/a?n=1">Approve</a><a href="/b" data-method="post">b</a><a href="/c"><img alt="Delete"></a>'
    marked += '<a href="/d"><i class="fa fa-trash"></i></a>'
    links = ("/posts/7/delete", "/bounce", "/blog/how-to-delete-a-branch")
    site = web.site({"/": html(*links, text=marked), "/bounce": moved("/logout")}, default=html())
    said = picky.crawl(site.url, *COOKIE).err
    assert set(site.asked()) == {"/", "/bounce", "/blog/how-to-delete-a-branch"}
    assert picky.reasons(site) == dict.fromkeys(["/posts/7/delete", "/logout", "/a?n=1", "/b", "/c", "/d"], "action")
    assert "6 links left alone" in said
    assert '"Approve" on ' + site.url in picky("why", site / "a?n=1").out
    assert "its path has delete" in picky("why", site / "posts/7/delete").out
    picky.crawl("--allow-action", r"/b$")
    assert site.asked()[3:] == ["/b"]


@pytest.mark.parametrize("has_login_from_start", [True, False])
def test_doubtful_links_are_grouped_and_one_step_allows_a_kind(picky, web, has_login_from_start):
    ships = ["/orders/7/ship", "/orders/8/ship"]
    site = web.site({"/": html(*ships, "/orders/7/invoice", "?style=split")}, default=html())
    picky.crawl(site.url, *COOKIE * has_login_from_start, "--max-pages", 1)
    said = picky.crawl(*COOKIE, "--max-pages", "none").err
    assert site.asked() == ["/", "/orders/7/invoice"]
    assert f"in doubt: '/orders/*/ship' 2 links, like {site.url}{ships[0]}" in said
    assert [kind["kind"] for kind in picky.status()["doubtful"]] == ["/orders/*/ship", "?style=*"]
    assert "no link was skipped" in picky("retry", "--allow", "/other", code=2).err
    picky("retry", "--allow", site / "?style=split")
    picky("undo")
    picky("retry", "--allow", "/orders/*/ship")
    picky.crawl()
    assert site.asked()[2:] == ships


@pytest.mark.one_store
@pytest.mark.parametrize("kept_in", ["cookie", "session"])
def test_a_link_that_chooses_a_language_changes_no_later_page(picky, web, kept_in):
    sessions = {}

    def answer(visit):
        cookie = visit.headers.get("cookie", "")
        if "?" in visit.path:
            sessions[cookie] = "fi"
            return moved("/", set_cookie="language=fi" if kept_in == "cookie" else "sid=other")
        language = sessions.get(cookie, "en") if kept_in == "session" else "fi" if "=fi" in cookie else "en"
        return html("?language=fi", *DOCUMENTS[:3], title=language, set_cookie="sid=1")

    site = web.site({"/robots.txt": status(404)}, default=answer)
    picky.crawl(site.url)
    assert {row["title"] for row in picky.rows(site, "status:200").values()} == {"en"}


@pytest.mark.one_store
@pytest.mark.parametrize("back_to", ["/", "/country/us"])
def test_a_site_that_shows_nothing_without_a_choice_gets_its_first(picky, web, back_to):
    pages = {"/": html("/country/us"), "/country/us": moved("/shop", set_cookie="country=us; Path=/")}
    pages["/robots.txt"] = status(404)
    site = web.site(pages, default=lambda visit: html("/p1") if "cookie" in visit.headers else moved(back_to))
    picky.crawl(site.url)
    assert list(picky.rows(site, "status:200")) == ["/", "/shop", "/p1"]


def test_a_page_is_fetched_although_a_script_deletes_it_at_the_same_address(picky, web):
    deleting = "".join(f'<a href="/news/{n}" data-method="delete" data-confirm="Sure?">Delete</a>' for n in (1, 2, 3))
    site = web.site({"/": html("/news/1", "/more", text=deleting), "/more": html("/news/2")}, default=html())
    picky.crawl(site.url, *COOKIE)
    assert picky.reasons(site) == {"/news/3": "action"}


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("flags", "is_login"),
    [
        ([], False),
        (["--auth", "reader:pw"], True),
        (["--cookies", "cookies.txt"], True),
    ],
)
def test_only_a_login_makes_a_link_an_action(picky, web, flags, is_login):
    site = web.site({"/": html("/posts/7/edit", set_cookie="visitor=1")}, default=html())
    Path("cookies.txt").write_text(f"{site.host}\tFALSE\t/\tFALSE\t0\tsid\t1\n")
    picky.crawl(site.url, *flags)
    assert ("/posts/7/edit" not in site.asked()) == is_login


def test_what_was_queued_before_a_login_was_given_is_judged_again(picky, web):
    site = web.site({"/": html("/posts/7/delete", text='<a href="/x?n=1">Delete</a>')})
    picky.crawl(site.url, "--max-pages", 1)
    picky.crawl(site.url, *COOKIE, "--max-pages", 9)
    assert site.asked() == ["/"]


@pytest.mark.one_store
@pytest.mark.parametrize("denial", DENIALS)
def test_a_form_is_sent_at_the_start_and_again_when_the_session_ends(picky, web, denial):
    site = serve(web, members := Members(8, denial))
    shown = picky.crawl(*logging_in(site), delay=0.02)
    assert (read(picky, site), picky.status()["failed"]) == (DOCUMENTS, 0)
    assert 2 <= len(members.posts) <= 3
    assert smallest_gap(site) >= 0.02
    assert "pä&ss" not in shown.out + shown.err + picky("set").out + picky("status", "--json").out


@pytest.mark.one_store
@pytest.mark.parametrize("denial", ["redirect", "403", "anonymous page", "two hops"])
def test_a_lost_session_keeps_its_urls_for_new_cookies(picky, web, denial):
    site = serve(web, members := Members(5, denial))
    assert "login no longer works" in picky.crawl(site.url, *COOKIE, code=3).err
    assert len(read(picky, site)) == 4 and picky.status()["queued"] >= 8
    members.sessions["fresh"] = 99
    picky.crawl(site.url, "--header", "Cookie: sid=fresh")
    assert read(picky, site) == DOCUMENTS


@pytest.mark.parametrize("by_form", [True, False])
def test_a_page_that_is_off_limits_does_not_end_the_crawl(picky, web, by_form):
    site = serve(web, Members(99, off_limits=DOCUMENTS[3:10]))
    picky.crawl(*(logging_in(site) if by_form else (site.url, *COOKIE)))
    assert picky.reasons(site) == dict.fromkeys(DOCUMENTS[3:10], "login") | {"/logout": "action"}
    assert picky("report", "broken", "--format", "jsonl").records == []


def test_redirects_that_led_to_a_login_page_are_asked_again(picky, web):
    site = serve(web, Members(8, "two hops"))
    picky.crawl(*logging_in(site))
    assert read(picky, site) == DOCUMENTS


def test_a_recrawl_with_expired_cookies_keeps_the_pages(picky, web):
    site = serve(web, members := Members(99, "403"))
    picky.crawl(site.url, *COOKIE)
    members.sessions.clear()
    picky("recrawl", code=3)
    assert read(picky, site) == DOCUMENTS


def test_a_login_that_comes_later_fetches_what_was_denied(picky, web):
    site = serve(web, Members(99))
    assert "1 page behind a login" in picky.crawl(site.url, code=None).err
    assert "behind a login" not in picky.crawl(*logging_in(site)).err
    assert (read(picky, site), picky.status()["failed"]) == (DOCUMENTS, 0)


@pytest.mark.one_store
@pytest.mark.parametrize("refusal", [html(text="Wrong password."), html(text="Oh."), moved("/busy"), moved("/")])
def test_a_refusal_of_any_kind_ends_the_trying(picky, web, refusal):
    pages = {"/gate": lambda visit: refusal if visit.method == "POST" else form(), "/busy": status(429)}
    site = web.site(pages | {"/": html(*DOCUMENTS), "/robots.txt": status(404)}, default=status(403))
    picky.crawl(*logging_in(site), code=3)
    assert site.asked("POST") == ["/gate"]


def test_a_wrong_password_is_tried_once(picky, web):
    site = serve(web, members := Members(99))
    assert "refused the login" in picky.crawl(*logging_in(site, "wrong"), code=None).err
    assert (len(members.posts), picky.status()["queued"]) == (1, 1)
    picky.crawl("--login-as", "reader:pä&ss")
    assert read(picky, site) == DOCUMENTS


@pytest.mark.one_store
@pytest.mark.parametrize("by_redirect", [True, False])
def test_the_password_goes_to_no_other_site(picky, web, by_redirect):
    other = web.site(default=html())
    gate = form("/send" if by_redirect else other / "take")
    site = web.site({"/gate": gate, "/send": moved(other / "take", 307), "/": html()})
    picky.crawl(*logging_in(site), code=None)
    assert [visit.body for visit in other.log if visit.body] == []


@pytest.mark.one_store
def test_python_logs_in_with_a_password_from_the_environment(picky, web, monkeypatch, caplog):
    site = serve(web, Members(99))
    monkeypatch.setenv("PICKYTUI_PASSWORD", "pä&ss")
    with caplog.at_level(logging.WARNING, "pickytui"):
        pages = list(pickytui.crawl(site.url, delay=0, login=site / "gate", login_as="reader"))
    assert [page.title for page in pages] == ["/", *DOCUMENTS]
    assert "1 link left alone" in caplog.text


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--login", "a.localhost/in"], "go together"),
        (["--login", "a.localhost", "--login-as", "x"], "PICKYTUI_PASSWORD"),
    ],
)
def test_half_a_login_is_refused(picky, flags, said):
    assert said in picky.crawl("a.localhost", *flags, code=2).err


@pytest.mark.one_store
def test_a_page_that_has_since_been_excluded_is_not_asked_about_the_session(picky, web):
    site = web.site({"/m": html("/logout", "/x", text=words(1)), "/x": status(403)})
    picky.crawl(site / "m", *COOKIE, "--max-pages", 1)
    picky.crawl("--max-pages", "none", "--exclude", "/m$", code=None)
    assert site.asked() == ["/m", "/x"]


def test_a_host_that_the_login_does_not_reach_holds_up_no_other(picky, web):
    members = Members(life=99)
    site, others = serve(web, members), [serve(web, members) for _ in range(2)]
    said = picky.crawl(*(other.url for other in others), *logging_in(site), delay=0.02, code=3).err
    assert read(picky, site) == DOCUMENTS and len(members.posts) <= 3
    assert "does not work on this host" in said and "check the password" not in said
