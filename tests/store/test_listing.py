import pytest

from pickytui.errors import UsageError
from pickytui.store import queries
from pickytui.store.queries.url_rows import with_own_orders
from tests.support.web import branching, html, status


@pytest.fixture
def crawl(picky, web):
    docs = web.site(
        {"/": html("/Über", "/gone", "/err", "/100%.zip"), "/%C3%9Cber": html(title="Über uns")}, host="docs.localhost"
    )
    docs.pages["/err"] = status(501)
    picky.crawl(docs.url, web.site(branching(7), host="blog.localhost").url)
    with picky.open() as crawl:
        yield crawl


@pytest.mark.contract
def test_filters_select_by_text_and_by_field(crawl):
    expected = {
        "host:docs status:4xx": ["gone"],
        "status:404,5xx": ["gone", "err"],
        "ÜBER": ["%C3%9Cber"],
        "100%": ["100%.zip"],
        "reason:suffix": ["100%.zip"],
        "host:docs !status:200 !gone": ["err", "100%.zip"],
        '"page 5"': ["page-5"],
        "depth:>1 !page-4": ["page-5", "page-6"],
        "'; DROP TABLE url; --": [],
    }
    assert {text: [row.url.rpartition("/")[2] for row in crawl.urls(text)] for text in expected} == expected
    with pytest.raises(UsageError, match='did you mean "status"'):
        crawl.urls("stauts:404")


@pytest.mark.contract
def test_windows_tile_every_order_in_both_directions(crawl):
    for whole in (crawl.urls(), queries.hosts(crawl.db), queries.errors(crawl.db), queries.events(crawl.db)):
        for order in whole.orders:
            for descending in (False, True):
                listing = whole.sorted_by(order, descending)
                pairs = listing.after(None, 1000)
                assert len(pairs) == listing.count() > 1
                assert [row for batch in listing.batches(3) for row in batch] == [row for _, row in pairs]
                assert listing.before(pairs[-1][0], 1000) == pairs[:-1]


@pytest.mark.contract
def test_a_column_of_numbers_sorts_by_their_values(picky, web, store, request):
    if store == "postgres":  # Most databases sort as a dictionary does, passing over spaces and signs.
        by_dictionary = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-u-ka-shifted'"
        request.getfixturevalue("postgres").execute(f"CREATE DATABASE english {by_dictionary}")
        picky.db = picky.db.replace("/postgres?", "/english?")
    values = ["", "-12", "-5", "-1.5", "-1", "0", "2.5", "10", "none"]
    site = web.site({f"/{n}": html(text=f"<i>{value}</i>") for n, value in enumerate(values)})
    picky.crawl(*(site.url + path for path in reversed(site.pages)), "--extract", "v=i")
    with picky.open() as crawl:
        listing = with_own_orders(crawl.db, crawl.urls(), ["v"]).sorted_by("own:v")
        assert [row.url for row in listing] == [site.url + path for path in site.pages]
