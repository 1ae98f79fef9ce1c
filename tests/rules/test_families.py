import pytest

from pickytui.rules.families import Relation, lead_of
from tests.support.values import SITE

HASH = "1f2e3d4c5b6a7988"


@pytest.mark.parametrize(
    ("page", "link", "relation", "patterns"),
    [
        ("/", "/about", "OTHER", []),
        ("/docs/index.html", "/api/index.html", "OTHER", []),
        ("/shop", "/shop/17", "OTHER", []),
        ("/blog/", "/2026/05/a-post", "OTHER", []),
        ("/v/3.10/", "/v/3.11/os.html", "OTHER", []),
        ("/en/knots", "/de/knots", "OTHER", []),
        ("/shop", "/shop/page/2", "OTHER", []),
        ("/shop", "/shop?wood=oak", "VIEW", ["/**?wood=*", "/**?wood=oak"]),
        ("/shop?wood=oak", "/shop?wood=oak&by=age&q=", "VIEW", ["/**?wood=*", "/**?by=*", "/**?by=age"]),
        ("/wiki/Knots", "/user/login?next=%2Fwiki%2FKnots", "VIEW", ["/user/login?next=*"]),
        ("/topic/knots", "/topic/knots?post=17", "NEAR", ["/**?post=*"]),
        ("/wiki/Knots", "/wiki/Knots/print", "NEAR", ["/*/print"]),
        ("/rows/7", "/rows/7.json", "NEAR", ["/*.json"]),
        ("/wiki/Knots", "/wiki/Talk:Knots", "NEAR", ["/wiki/Talk:*"]),
        ("/shop", "/shop?state=open&page=2", "NEXT_PAGE", ["/**?page=*"]),
        ("/shop?by=age", "/shop?by=age&page=2", "NEXT_PAGE", ["/**?by=*", "/**?page=*"]),
        ("/shop", "/shop?lang=de", "TRANSLATION", ["/**?lang=*", "/**?lang=de"]),
        ("/agenda?day=2026-05-01", "/agenda?day=2026-05-02", "SERIES", ["/**?day=*"]),
        ("/agenda/2026/may", "/agenda/2026/june", "PATH_SERIES", ["/agenda/*"]),
        ("/", f"/tree/{HASH}/src/a.c", "REVISION", ["/tree/*/**"]),
        (f"/repo/commit?id={HASH}", f"/repo/commit?id=9{HASH}", "REVISION", ["/repo/commit?id=*"]),
        ("/", "/view.php?id=17", "OTHER", ["/view.php?id=*"]),
        ("/timeline", "/wiki/Knots?version=2", "OTHER", ["/wiki/*?version=*"]),
    ],
)
def test_a_link_is_in_one_family_for_each_part_that_may_be_blamed(page, link, relation, patterns):
    lead = lead_of(SITE + link, SITE + page)
    assert (lead.relation, [family.pattern.removeprefix("a.test") for family in lead.families]) == (
        Relation[relation],
        patterns,
    )


def test_the_next_page_of_a_wasted_one_is_only_a_series():
    assert lead_of(SITE + "/find?page=8", SITE + "/find?page=7", page_was_waste=True).relation is Relation.SERIES
