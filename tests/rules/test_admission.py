import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickytui.config.settings import Settings
from pickytui.model.values import UrlFlag
from pickytui.rules.admission import Rules, resource_refusal
from tests.rules.test_scope import scope_of
from tests.support.values import SITE

LINK = UrlFlag.FOLLOW | UrlFlag.LINKED
IMAGE = UrlFlag.FOLLOW | UrlFlag.EMBEDDED
LOGIN = {"header": ["a.test=Cookie: sid=1"]}


def rules_with(settings):
    settings = Settings().changed(settings)
    return Rules(settings, scope_of(settings.scope, SITE + "/"), dropped_hosts={"dropped.test"})


def reason(url, settings, flags=LINK, depth=1, hops=0):
    cause = rules_with(settings).refusal(SITE + url if url[0] == "/" else url, depth, hops, flags, None)
    return cause and cause.reason


@pytest.mark.parametrize(
    ("url", "settings", "flags", "refused_as"),
    [
        ("/page", {}, LINK, None),
        ("invalid:http://[", {}, LINK, "invalid"),
        ("htp://a.test/", {}, LINK, "invalid"),
        (f"http://{'a' * 300}.test/", {"scope": "all"}, LINK, "invalid"),
        ("mailto:a@b.test", {}, LINK, "scheme"),
        ("http://b.test/", {}, LINK, "scope"),
        ("http://b.test/sitemap.xml", {}, LINK | UrlFlag.SITEMAP | UrlFlag.ANY_HOST, None),
        ("/" + "x" * 3000, {}, LINK, "too-long"),
        ("/old", {"exclude": "/old$", "include": "old"}, LINK, "excluded"),
        ("/old", {"exclude": "/old$"}, LINK | UrlFlag.SEED, "excluded"),
        ("/other", {"include": "keep"}, LINK, "not-included"),
        ("/other", {"include": "keep"}, LINK | UrlFlag.SEED, None),
        ("/a.zip", {}, LINK, "suffix"),
        ("/a.zip", {"binary": True}, LINK, None),
        ("/a.zip", {"check_assets": True}, LINK, None),
        ("/a.png", {}, IMAGE, "embedded"),
        ("/a.png", {"types": "png"}, IMAGE, None),
        ("http://cdn.test/a.png", {"archive": True, "max_depth": 0}, UrlFlag.EMBEDDED, None),
        ("http://b.test/", {"check_external": True, "max_depth": 0}, LINK, None),
        ("http://b.test/a.png", {"check_external": True}, IMAGE, "scope"),
        ("/img/img/img/img/", {}, LINK, "repeating"),
        ("/img/img/img/img/", {"traps": False}, LINK, None),
        ("/1/1/1/1/tile", {}, LINK, None),
        ("http://dropped.test/", {"scope": "all"}, LINK, "dropped"),
        ("http://10.0.0.1/", {"scope": "all"}, LINK, "private"),
        ("http://10.0.0.1/", {"scope": "all"}, LINK | UrlFlag.TRUSTED, None),
        ("http://10.0.0.1/", {"scope": "all", "allow_private": True}, LINK, None),
        ("/page", {}, LINK | UrlFlag.WITHDRAWN, "withdrawn"),
        ("/page", {}, UrlFlag.LINKED, "nofollow"),
        ("/page", {"follow_nofollow": True}, UrlFlag.LINKED, None),
        ("/page", {"max_depth": 0}, LINK, "depth"),
        ("/page", {"max_depth": 1}, LINK, None),
        ("/posts/7/delete", {}, LINK, None),
        ("/posts/7/delete", LOGIN, LINK, "action"),
        ("/posts/7/delete", LOGIN, LINK | UrlFlag.SEED, None),
        ("/posts/7/delete", LOGIN | {"allow_action": "delete$"}, LINK, None),
        ("/page", LOGIN, LINK | UrlFlag.ACTS_BY_TEXT, "action"),
        ("/page", LOGIN, LINK | UrlFlag.ACTS_BY_MARKUP, "action"),
        ("/page", LOGIN, UrlFlag.FOLLOW | UrlFlag.SCRIPTED, "action"),
        ("/page", LOGIN, LINK | UrlFlag.SCRIPTED, None),
        ("/orders/7/ship", LOGIN, LINK | UrlFlag.DOUBTFUL_PATH, "doubtful"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_first_rule_that_refuses_gives_the_reason(url, settings, flags, refused_as):
    assert reason(url, settings, flags) == refused_as


def test_redirects_are_limited_unless_a_link_leads_there_too():
    limit = {"max_redirects": 3}
    assert [reason("/a", limit, UrlFlag.FOLLOW, hops=hops) for hops in (3, 4)] == [None, "redirects"]
    assert reason("/a", limit, LINK, hops=4) is None


def test_where_a_seed_redirects_to_may_be_an_action():
    assert reason("/logout", LOGIN, UrlFlag.FOLLOW | UrlFlag.SEED, hops=1) == "action"


ORIGINS = st.sampled_from([SITE, "http://b.test", "http://a.test.b.test", "http://dropped.test"])
PATHS = st.sampled_from(["/", "/a", "/a/b.html", "/a.zip", "/old", "/logout", "/img" * 5, "/a?b=1", "/" + "x" * 3000])
SETTINGS = [{}, {"scope": "all"}, {"exclude": "old"}, {"check_external": True}, {"max_depth": 0}, LOGIN]


@given(st.lists(st.tuples(ORIGINS, PATHS).map("".join), max_size=8), st.sampled_from(SETTINGS))
def test_links_judged_together_fare_as_each_would_alone(urls, settings):
    rules = rules_with(settings)
    together = list(rules.refusals(urls, 1, 0, LINK))
    assert together == [rules.refusal(url, 1, 0, LINK, None) for url in urls]


@pytest.mark.parametrize(
    ("url", "settings", "refused_as"),
    [
        ("http://cdn.test/a.zip", {"max_depth": 0, "include": "keep"}, None),
        ("http://cdn.test/" + "x" * 20_000, {}, "too-long"),
        ("http://10.0.0.1/a.js", {}, "private"),
        ("http://cdn.test/ads.js", {"exclude": "ads"}, "excluded"),
        (SITE + "/api/logout", LOGIN, "action"),
        (SITE + "/js/logout.js", LOGIN, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_rendered_page_gets_what_it_needs_whatever_the_scope(url, settings, refused_as):
    cause = resource_refusal(Settings().changed(settings), url, trusted=False, is_dropped=False, is_data=False)
    assert (cause and cause.reason) == refused_as
