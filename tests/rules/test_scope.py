import pytest

from pickytui.model.urls import host_of, split
from pickytui.rules.scope import Scope, folder_of, site_key, usual_sitemaps


def scope_of(kind, *seeds, www=True):
    return Scope(kind, www, lambda low, high: [seed for seed in seeds if low <= site_key(host_of(seed)) <= high])


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("/", "/"),
        ("/docs", "/docs/"),
        ("/docs/", "/docs/"),
        ("/docs/index.html?from=/a/b", "/docs/"),
        ("/docs/3.11", "/docs/3.11/"),
    ],
)
def test_a_seed_stands_for_its_folder(path, folder):
    assert folder_of(path) == folder


@pytest.mark.parametrize(
    ("url", "narrowest"),
    [
        ("http://one.test/docs", "prefix"),
        ("http://one.test/docs/a/b?c", "prefix"),
        ("https://www.one.test:8443/docs/a", "prefix"),
        ("http://one.test/docs-beside", "host"),
        ("http://one.test/?go=/docs/", "host"),
        ("http://sub.one.test/docs/", "domain"),
        ("http://someone.test/docs/", "all"),
        ("http://one.test.two.test/docs/", "all"),
    ],
)
def test_each_scope_contains_the_narrower_ones(url, narrowest):
    kinds = ["prefix", "host", "domain", "all"]
    containing = [kind for kind in kinds if scope_of(kind, "http://one.test/docs/").contains(*split(url))]
    assert containing == kinds[kinds.index(narrowest) :]


def test_the_www_twin_can_be_left_out():
    assert not scope_of("host", "http://one.test/", www=False).contains("http://www.one.test", "/")


def test_sites_under_a_shared_suffix_are_different_domains():
    assert not scope_of("domain", "http://ann.github.io/").reaches("http://bob.github.io")


def test_a_seed_that_is_stored_later_widens_the_scope():
    scope = scope_of("prefix", "http://one.test/a/")
    assert scope.reaches("http://one.test") and not scope.contains("http://one.test", "/b/c")
    scope.remember(["http://one.test/b/"])
    assert scope.contains("http://one.test", "/a/c") and scope.contains("http://one.test", "/b/c")


@pytest.mark.parametrize(
    ("seed", "named", "folders"),
    [
        ("/", [], ["/"]),
        ("/", ["/maps/a.xml"], []),
        ("/manual/en/index.html", [], ["/", "/manual/", "/manual/en/"]),
        ("/manual", ["/sitemap.xml"], ["/manual/"]),
        ("/manual/", ["/manual/map.xml"], []),
        ("/feeds/all.xml", [], ["/"]),
    ],
)
def test_a_site_under_a_path_may_have_its_sitemap_there(seed, named, folders):
    site = "http://a.test"
    found = usual_sitemaps(site, [site + seed, "https://a.test/other/"], [site + path for path in named])
    assert found == [f"{site}{folder}sitemap.xml" for folder in folders]
