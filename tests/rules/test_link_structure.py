import pytest

from pickytui.model.values import UrlFlag
from pickytui.rules.choices import Link, is_choice, offers_choice
from pickytui.rules.link_structure import DOUBTFUL, kinds_of, structure_flags
from tests.support.web import words

SITE = "https://site.test"
NAMES = words("names", 40).split()


def judged(page, links):
    """`links` has each target with its text."""
    return {
        url.removeprefix(SITE): flags
        for url, flags in structure_flags(SITE + page, [(SITE + path, text) for path, text in links.items()]).items()
    }


def kinds(page, links):
    return {kind for path, flags in judged(page, links).items() for kind in kinds_of(SITE + path, flags)}


def rows(*shapes):
    """A table of three items, with a link of each shape and text in each row."""
    return {path.format(n): text.format(NAMES[n]) for n in (7, 8, 9) for path, text in shapes}


DOUBTS = [
    ("/", {"/orders/7/ship": "Ship"}, "/orders/*/ship"),
    ("/", {"/bestellungen/7/versenden": "Los"}, "/bestellungen/*/versenden"),
    ("/", {"/keys/7/rotate-keys": ""}, "/keys/*/rotate-keys"),
    ("/", {"/orders/7/status/shipped": "Shipped"}, "/orders/*/status/shipped"),
    ("/", {"/tickets/7/assign/3": "Ann"}, "/tickets/*/assign/*"),
    ("/", {"/Orders/0c9f2a71-77aa/Void": "Void"}, "/Orders/*/Void"),
    ("/", {"/users/ann/promote": "Promote"}, "/users/*/promote"),
    ("/", {"/topic/tides-3/change/sticky/": "Change to sticky"}, "/topic/*/change/sticky"),
    ("/orders/7", {"/orders/ship/7": "Go"}, "/orders/ship/*"),
    ("/order.php?id=7", {"/ship.php?id=7": "Ship it"}, "/ship"),
    ("/", {"/order.php?id=7&op=ship": "Go"}, "?op=ship"),
    ("/", rows(("/items/{}", "{}"), ("/x/{}?s=2", "Done")), "/x/*"),
    ("/", rows(("/ship/{}", "Ship")), "/ship/*"),
    ("/", rows(("/t.php?id={}", "{}"), ("/t.php?id={}&s=2", "Done")), "?s=*"),
    ("/", rows(("/a/b{}x", "{}"), ("/a/b{}x/wake", "Wake")), "/a/*/wake"),
    ("/commit/1", {"/commit/1?style=split": "Split view"}, "?style=*"),
    ("/issues", {"/issues?per_page=100": "100"}, "?per_page=*"),
    ("/issues", {"/issues?compact=1": "Compact"}, "?compact=*"),
    ("/", {f"/?lang={name[:2]}": name for name in NAMES}, "?lang=*"),
    ("/projects/apollo", {"/projects/apollo/freeze": "Freeze"}, "/projects/*/freeze"),
    ("/", rows(("/todo/finish/{}", "✓")), "/todo/finish/*"),
    ("/orders/7", {"/orders/7?state=shipped": "Ship"}, "?state=*"),
    ("/", {"/orders/7/mark-as-fully-paid": "Paid"}, "/orders/*/mark-as-fully-paid"),
    ("/", {"/orders/9/set-as-default": "Default"}, "/orders/*/set-as-default"),
    ("/", {"/parcels/7/ship.html": "Ship"}, "/parcels/*/ship"),
    ("/", {"/shipments/AB12CD/dispatch": "Go"}, "/shipments/*/dispatch"),
    ("/diff", {"/diff?view=parallel": "Side by side"}, "?view=*"),
    ("/", {"/language/fi": "Suomi"}, "/language/*"),
]
PAGES = [
    ("/", dict.fromkeys(["/users/7", "/users/7/posts", "/orders/7/invoice", "/orders/7/items/3", "/a/7/view"], "")),
    ("/", dict.fromkeys(["/2024/05/ship", "/blog/2024/hello", "/3/install", "/posts/7/how-tides-work"], "")),
    ("/", dict.fromkeys(["/projects/5/wiki/Ship", "/a/7/photo.jpg", "/a/7/паром", "/docs/ship"], "")),
    ("/", {f"/products/{n}/{name}": name for n, name in enumerate(NAMES[:5])}),
    ("/", {f"/courses/7/{name}": name for name in NAMES}),
    ("/", {f"/doc/{n}": "go" for n in range(12)}),
    ("/", rows(("/p/{}", "Read more"), ("/p/{}/comments", "Comments"))),
    ("/issues", dict.fromkeys(["/issues?page=2", "/issues?state=closed", "/issues?tab=all", "/issues?offset=20"], "")),
    ("/index.php", dict.fromkeys(["/index.php?title=Tea", "/index.php?p=12", "/index.php?action=show&id=3"], "")),
    ("/p/loom", rows(("/p/loom/issues?tracker_id={}", "{}"), ("/p/loom/issues?tracker_id={}&state=c", "0"))),
    ("/docs/3.12", dict.fromkeys(["/docs/3.12/setup", "/units/algebra", "/mobile/android", "/style/guide"], "")),
    ("/a?lang=en", {"/b?lang=en": "b"}),
    ("/", {f"/{name}?lang=en": name for name in NAMES}),
]


@pytest.mark.parametrize(("page", "links", "kind"), DOUBTS, ids=[kind for *_, kind in DOUBTS])
def test_a_link_that_may_act_is_doubtful(page, links, kind):
    assert kinds(page, links) == {kind}


@pytest.mark.parametrize(("page", "links"), PAGES, ids=[next(iter(links)) for _, links in PAGES])
def test_parts_and_siblings_are_not(page, links):
    assert [path for path, flags in judged(page, links).items() if flags & DOUBTFUL] == []


@pytest.mark.parametrize("shape", ["/x.php?action={}", "/admin?cmd={}", "/admin/{}"])
def test_a_long_toolbar_is_no_list_of_pages(shape):
    found = judged("/", {shape.format(name): name for name in [*NAMES, "purge"]})
    assert [path for path, flags in found.items() if flags & UrlFlag.LISTED] == []


@pytest.mark.parametrize("shape", ["/help?cmd={}", "/git/{}"])
def test_a_long_list_may_name_pages_after_commands_but_a_short_one_may_not(shape):
    def listed(names):
        found = judged("/", {shape.format(name): name for name in [*names, "revert", "logout"]})
        return [path for path, flags in found.items() if flags & UrlFlag.LISTED]

    assert (listed(NAMES), listed(NAMES[:5])) == ([shape.format("revert")], [])


@pytest.mark.parametrize(
    ("target", "cookie", "redirect", "is_one"),
    [
        ("/?language=fi", "language=fi; Path=/", "/", True),
        ("/to/fi", "l=fi-FI", None, True),
        ("/x", ".AspNetCore.Culture=c%3Dfi%7Cuic%3Dfi", None, True),
        ("/flip", "d=1", "/from", True),
        ("/toggle", "sidebar=closed", None, True),
        ("/x", "visitor=1", None, False),
        ("/x?sid=1", "sid=1", "/from", False),
        ("/x", "lang=en", "/x", False),
        ("/enter", "age=ok", "/from", False),
        ("/in?key=0123456789abcdef", "k=0123456789abcdef", "/from", False),
    ],
)
def test_a_cookie_that_records_a_choice_is_known(target, cookie, redirect, is_one):
    assert is_choice(cookie, Link(SITE + target, SITE + "/from", False), redirect and SITE + redirect) == is_one


def test_a_link_offers_a_choice_if_it_adds_a_preference_to_its_own_page():
    targets = ["/a?lang=fi", "/lang/fi", "/setlang?lang=fi", "/a?lang=en", "/b?lang=fi", "/a?lang=en&page=2"]
    assert [one for one in targets if offers_choice(Link(SITE + one, SITE + "/a?lang=en", False))] == targets[:3]
