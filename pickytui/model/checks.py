"""The audit's checks: their names, how bad each is, why it matters and what to do. `results/audit/` runs them."""

import re
from collections.abc import Callable, Iterable
from enum import Flag, auto
from typing import Any, NamedTuple

from pickytui.util.text import closest
from pickytui.util.units import parse_bytes, parse_count, parse_seconds

#: The worst first.
SEVERITIES = ("error", "warning", "notice")


class Trait(Flag):
    NEEDS_BODY = auto()
    NEEDS_SITEMAP = auto()
    NEEDS_SERVER = auto()  # A folder has none.
    OF_LINKS = auto()  # `pickytui check` runs it even without --audit.
    OF_HOST = auto()  # It judges a whole host, and its page is only an example.
    NEVER_IN_TEMPLATE = auto()  # What it finds is a page's own, on however many pages.
    OWN_WITHOUT_SUBJECT = auto()  # So is a finding of it that has no subject.


class Check(NamedTuple):
    name: str
    severity: str
    title: str  # For a reader who does not know its name.
    when: str
    why: str
    advice: str
    traits: Trait = Trait(0)


# fmt: off
CHECKS = {check.name: check for check in (
    Check("broken-link", "error", "Broken link",
        "A link, image, script or style fails, is a soft 404, or has a mistyped scheme; HTML comes for a file; "
        "a `mailto:` reaches no one",
        "Visitors and search engines reach a dead end.", "Correct the address, or remove the link.", Trait.OF_LINKS),
    Check("broken-fragment", "error", "Link to a missing part of a page",
        "The `#fragment` names nothing in the page",
        "Visitors land at the top of the page instead of the part that was meant.",
        "Correct the fragment, or give that part this id.", Trait.OF_LINKS),
    Check("redirect-loop", "error", "Redirects that never end",
        "A link's redirects never end",
        "The page can never be opened.", "Correct the server's rules so that they end at a page.", Trait.OF_LINKS),
    Check("local-link", "error", "Link to a developer's machine",
        "A public site links to `localhost` or a loopback address, unless the link's text says so",
        "It works only on its author's machine.", "Link to the site's own address, or by a path.", Trait.OF_LINKS),
    Check("title-missing", "error", "Missing title",
        "No title, or an empty one",
        "Tabs, bookmarks and search results have no name to show.", "Give each page a title of its own."),
    Check("canonical-target", "error", "Wrong canonical address",
        "The canonical fails, redirects, is `noindex` or names yet another; or two canonicals disagree",
        "Search engines may drop the page or choose the wrong copy.",
        "Name one canonical that answers with 200 and may be indexed."),
    Check("canonical-outside-head", "error", "Canonical that is ignored",
        "The canonical stands after an element that ends the head",
        "Search engines ignore it there.", "Move it up, or move that element into the body.", Trait.NEEDS_BODY),
    Check("sitemap-not-indexable", "error", "Wrong entry in the sitemap",
        "The sitemap lists a URL that fails, redirects, is `noindex`, disallowed or not canonical",
        "Search engines trust a sitemap less when it lists what they cannot index.",
        "List only final, indexable addresses.", Trait.NEEDS_SITEMAP | Trait.NEVER_IN_TEMPLATE),
    Check("mixed-content", "error", "Insecure content",
        "An HTTPS page loads from, or posts a form to, HTTP",
        "Browsers block it or warn that the page is not secure.", "Change the address to HTTPS.", Trait.NEEDS_BODY),
    Check("structured-data-invalid", "error", "Broken structured data",
        "JSON-LD does not parse",
        "Search engines ignore the whole block.", "Correct the JSON.", Trait.NEEDS_BODY),
    Check("site-noindex", "error", "Site hidden from search engines",
        "The seed, or most of the site, is `noindex` or disallowed",
        "The site will vanish from search results.",
        "Unless it is meant to be hidden, remove the noindex or the rule in robots.txt.", Trait.OF_HOST),
    Check("redirect-chain", "warning", "Chain of redirects",
        "A link within the site takes two redirects or more",
        "Each redirect slows the visit.", "Redirect straight to the final address."),
    Check("link-to-redirect", "warning", "Link to an old address",
        "A link within the site redirects",
        "Every visit pays for a second request.", "Link to the final address."),
    Check("title-duplicate", "warning", "Repeated title",
        "Pages of a host share a title",
        "People and search engines cannot tell the pages apart.", "Give each page a title of its own."),
    Check("description-duplicate", "warning", "Repeated description",
        "Pages of a host share a description",
        "Their search results all read the same.", "Describe each page by itself.", Trait.NEEDS_BODY),
    Check("content-duplicate", "warning", "Repeated text",
        "Pages of a host have the same text",
        "The copies compete with one another in search results.",
        "Keep one address, and redirect the others to it or name it as their canonical.", Trait.NEVER_IN_TEMPLATE),
    Check("near-duplicate", "warning", "Nearly the same text",
        "Pages of a host differ in a few words of hundreds",
        "Search engines list only one of them, and may take them for doorway pages.",
        "Give each a text of its own, or name one as the canonical of the others.", Trait.NEVER_IN_TEMPLATE),
    Check("description-missing", "warning", "Missing description",
        "No meta description",
        "Search results show whatever text the engine picks.", "Add a meta description of a sentence or two.",
        Trait.NEEDS_BODY),
    Check("h1-missing", "warning", "Missing main heading",
        "No `<h1>`",
        "Readers and screen readers look for a main heading.", "Add one h1 that names the page.", Trait.NEEDS_BODY),
    Check("lang-missing", "warning", "Language not declared",
        "No `lang` on `<html>`",
        "Screen readers and translators must guess the language.", "Add a lang attribute to the html element.",
        Trait.NEEDS_BODY),
    Check("viewport-missing", "warning", "Not set up for phones",
        "No viewport meta tag",
        "Phones show the page shrunk.", "Add a viewport meta tag with width=device-width.", Trait.NEEDS_BODY),
    Check("hreflang-return", "warning", "Translation that does not link back",
        "The alternate does not link back",
        "Search engines ignore alternates that do not name each other.",
        "Add the hreflang link back on the other page."),
    Check("hreflang-invalid", "warning", "Wrong link to a translation",
        "A bad code, no full URL, a target that is not indexable, or a page that is not among its own alternates",
        "Search engines ignore this alternate.",
        "Use a code such as de or en-GB and a full, indexable address, and list the page too."),
    Check("orphan", "warning", "Page that nothing links to",
        "In the sitemap, and no page links to it",
        "Visitors cannot find the page, and it ranks badly.", "Link to it, or take it out of the sitemap.",
        Trait.NEEDS_SITEMAP | Trait.NEVER_IN_TEMPLATE),
    Check("alt-missing", "warning", "Image without a description",
        "An image has no `alt`. An empty one counts, as for a decoration",
        "Screen readers read out the file's name.",
        "Describe the image in an alt attribute, or leave that empty if it only decorates.", Trait.NEEDS_BODY),
    Check("slow", "warning", "Slow page",
        "An answer over the limit",
        "Visitors give up on slow pages.", "Cache the page, or find what holds it up.",
        Trait.NEEDS_SERVER | Trait.NEVER_IN_TEMPLATE),
    Check("heavy", "warning", "Heavy page or image",
        "HTML or a tested image over its limit",
        "It is slow to load, most of all on phones.", "Split the page, or compress and scale the image.",
        Trait.OWN_WITHOUT_SUBJECT),
    Check("certificate-expiring", "warning", "Certificate about to expire",
        "The certificate expires within the limit",
        "Browsers will refuse the whole site.", "Renew the certificate.", Trait.NEEDS_SERVER | Trait.OF_HOST),
    Check("script-error", "warning", "Failing script",
        "A script of a rendered page throws an error",
        "Part of the page may be missing or dead.", "Mend the script; the browser's console shows where it fails."),
    Check("resource-refused", "warning", "Missing script or style",
        "A script, style or data of a rendered page failed or was not fetched",
        "The page was judged without it, as a search engine may judge it.",
        "Mend its address, or allow it in robots.txt, if the page needs it."),
    Check("resource-disallowed", "warning", "Script or style closed to search engines",
        "robots.txt keeps search engines from a page's script or style",
        "They cannot see the page as visitors do.", "Allow the file in robots.txt.", Trait.NEEDS_BODY),
    Check("unverified-link", "notice", "Link that could not be tested",
        "The target turned the crawler away",
        "Nothing is known of whether the link works.", "Try it in a browser.", Trait.OF_LINKS),
    Check("title-length", "notice", "Title too long or too short",
        "A title outside the limits",
        "Search results cut a long title, and a short one says little.", "Reword the title.",
        Trait.OWN_WITHOUT_SUBJECT),
    Check("description-length", "notice", "Description too long or too short",
        "A description outside the limits",
        "Search results cut a long description, and replace a short one.", "Reword the description.",
        Trait.NEEDS_BODY | Trait.OWN_WITHOUT_SUBJECT),
    Check("h1-multiple", "notice", "Several main headings",
        "Several `<h1>`",
        "It is unclear which is the main heading.", "Keep one h1, and make the others h2.", Trait.NEEDS_BODY),
    Check("heading-skipped", "notice", "Skipped level of heading",
        "A heading skips a level, outside menus and footers",
        "People who move by headings think that they have missed a part.", "Go down one level at a time.",
        Trait.NEEDS_BODY),
    Check("link-text-empty", "notice", "Link without text",
        "A link has no text, label or described image",
        "Screen readers cannot say where it leads.", "Give the link a text or an aria-label.", Trait.NEEDS_BODY),
    Check("canonical-missing", "notice", "Missing canonical address",
        "No canonical",
        "Search engines must guess which of the page's addresses to list.", "Add a canonical link to the page itself."),
    Check("noindex", "notice", "Page hidden from search engines",
        "The page is `noindex`",
        "It will not be in search results.", "Remove the noindex unless that is meant."),
    Check("thin", "notice", "Page with little text",
        "Fewer words than the limit",
        "Pages with little text rank badly.", "Say more, or merge it with another page.", Trait.NEVER_IN_TEMPLATE),
    Check("deep", "notice", "Page that is hard to reach",
        "It takes more clicks to reach from a seed than the limit",
        "Few visitors get that far.", "Link to it from a page nearer the start.", Trait.NEVER_IN_TEMPLATE),
    Check("not-in-sitemap", "notice", "Page missing from the sitemap",
        "Indexable and not listed, where a sitemap was read",
        "Search engines find it and its changes later.", "Add it to the sitemap.",
        Trait.NEEDS_SITEMAP | Trait.NEVER_IN_TEMPLATE),
    Check("lang-mismatch", "notice", "Wrong language declared",
        "The declared language is not the text's",
        "Screen readers pronounce the text wrongly.", "Correct the lang attribute.", Trait.NEEDS_BODY),
    Check("security-headers", "notice", "Missing security header",
        "Once for each host: no HSTS or `nosniff`",
        "Browsers then allow some attacks that they could stop.", "Have the server send the missing header.",
        Trait.NEEDS_SERVER | Trait.OF_HOST),
    Check("uncompressed", "notice", "Pages sent uncompressed",
        "Once for each host: text sent without compression",
        "Pages take several times as long to load.", "Turn on gzip or Brotli in the server.",
        Trait.NEEDS_SERVER | Trait.OF_HOST),
)}
# fmt: on
#: This is no part of the audit. `pickytui check --moves` runs it.
MOVE = Check(
    "broken-move",
    "error",
    "Old address that is lost",
    "An old URL does not end at its new one",
    "Links and bookmarks to the old address are lost.",
    "Redirect it to the new address.",
)
DESCRIBED = CHECKS | {MOVE.name: MOVE}


def checks_with(trait: Trait) -> list[str]:
    return [check.name for check in CHECKS.values() if trait in check.traits]


LINK_CHECKS, OF_HOSTS = checks_with(Trait.OF_LINKS), checks_with(Trait.OF_HOST)


class Limits(NamedTuple):
    title_length: tuple[int, int] = (30, 60)
    description_length: tuple[int, int] = (70, 155)
    thin: int = 200  # Words.
    deep: int = 3  # Links.
    slow: float = 3.0  # Seconds.
    heavy: int = 2_000_000  # Bytes, as is the next.
    heavy_image: int = 500_000
    certificate_expiring: int = 14  # Days.


def _between(value: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6}) *(?:-|\.\.|to) *(\d{1,6})", value.strip())
    if not match or int(match[1]) > int(match[2]):
        raise ValueError("must be a range such as 30-60")
    return int(match[1]), int(match[2])


_LIMIT_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("title_length", "description_length"), _between),
    **dict.fromkeys(("thin", "deep"), parse_count),
    **dict.fromkeys(("heavy", "heavy_image"), parse_bytes),
    "slow": parse_seconds,
    "certificate_expiring": lambda days: parse_count(days.strip().removesuffix("d")),
}


def read_limits(entries: Iterable[str]) -> Limits:
    pairs = (entry.partition("=")[::2] for entry in entries)
    named = {name.strip().lower().replace("-", "_"): value for name, value in pairs}
    if named.keys() - _LIMIT_READERS.keys():
        raise ValueError(f"must be NAME=VALUE, with one of {', '.join(Limits._fields).replace('_', '-')}")
    return Limits(**{name: _LIMIT_READERS[name](value) for name, value in named.items()})


def check_limit(entry: object) -> str:
    read_limits([str(entry)])
    return str(entry).strip()


def check_name(value: object) -> str:
    if (name := str(value).strip().lower().replace("_", "-")) not in CHECKS:
        raise ValueError(f'must name a check, such as "{closest(name, list(CHECKS)) or "thin"}"')
    return name
