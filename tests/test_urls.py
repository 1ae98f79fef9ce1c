import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pickytui.errors import UsageError
from pickytui.model.urls import domain_of, normalise, parse_seed, parse_typed, resolve, url_key

BASE = "http://a.test/b/c?d"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("../../x", "http://a.test/x"),
        ("\\x\\y", "http://a.test/x/y"),
        ("  x\n y ", "http://a.test/b/x%20y"),
        ("?q#top", "http://a.test/b/c?q"),
        ("//B.TEST:80", "http://b.test/"),
        ("https://u:p@bücher.test/@x", "https://xn--bcher-kva.test/@x"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://a.test:99999/", None),
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert resolve(href, BASE) == url


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("/a?utm_source=x&id=1&fbclid=y", "/a?id=1"),
        ("/a;jsessionid=AB12?PHPSESSID=1", "/a"),
        ("/a?sid=0123456789abcdef01", "/a"),
        ("/a?session=k3j9x2m7q1w8e5r4t6", "/a"),
        ("/a?session=keynote2026morning", "/a?session=keynote2026morning"),
        ("/a?session=2026Day2OpeningTalk", "/a?session=2026Day2OpeningTalk"),
        ("/story?sid=42", "/story?sid=42"),
        ("/a?b=1&a=2+3%2f", "/a?b=1&a=2+3%2f"),
    ],
)
def test_only_session_ids_and_tracking_are_stripped(given, kept):
    assert normalise("http://a.test" + given) == "http://a.test" + kept


def test_keys_join_spellings_and_nothing_else():
    def keys(*paths):
        return {url_key("http://a.test" + path) for path in paths}

    assert len(keys("/~a?x=%2f&y", "/%7ea?y&x=%2F", "/~%61?y&&x=%2F")) == 1
    assert len(keys("/a/b", "/a%2Fb", "/A/b", "/a/b/", "/a/b?x=1&x=2", "/a/b?x=2&x=1")) == 6


PARTS = ["/", "//", ".", "..", "%2e", "%7E", "%", "?", "&", "=", ";", "#", "é", " ", "\\", "a", "@", ":"]
PARTS += ["utm_id=1", ";jsessionid=1", ";sid=", f"/(S({'a' * 24}))", "sid=0123456789abcdef"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PARTS), max_size=9))
@example(["a", "/", "..", ";sid=", "/", "a"])
def test_normalising_is_idempotent_and_keeps_the_host(parts):
    once = normalise(resolve("http://a.test/" + "".join(parts)))
    assert once.startswith("http://a.test/") and normalise(resolve(once)) == once


@given(st.dictionaries(st.text("ab~", min_size=1), st.text("ab~"), max_size=4), st.randoms())
def test_a_key_depends_on_neither_the_order_of_parameters_nor_needless_escapes(parameters, chance):
    pairs = [f"{name}={value}" for name, value in parameters.items()]
    respelled = "&".join(chance.sample(pairs, len(pairs))).replace("~", "%7e")
    assert url_key("http://a.test/?" + "&".join(pairs)) == url_key("http://a.test/?" + respelled)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        (" <HTTP://Example.COM/A> ", "http://example.com/A"),
        ("localhost:8000/docs", "http://localhost:8000/docs"),
        ("example.com:443", "https://example.com/"),
        ("[::1]", "http://[::1]/"),
        ("ann:pw@example.com", "https://example.com/"),
    ],
)
def test_seeds_are_read_as_people_type_them(typed, url):
    assert parse_typed(typed).url == url


@pytest.mark.parametrize(
    "typed", ["", "ftp://a.test", "mailto:a@b.test", "http://", "./file", "http//a.test", "a b", "help"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(UsageError):
        parse_seed(typed)


def test_registered_domains_respect_public_and_private_suffixes():
    hosts = ("a.b.co.uk", "ann.github.io", "127.0.0.1", "localhost")
    assert list(map(domain_of, hosts)) == ["b.co.uk", "ann.github.io", "127.0.0.1", "localhost"]
