"""The checks that lacked their data. They say so, and do not pass in silence."""

from collections.abc import Collection, Iterator

from pickytui.model.checks import Trait, checks_with
from pickytui.results.audit.site import Site
from pickytui.util.text import plural


def _lacks(site: Site) -> Iterator[tuple[Collection[str], str, str]]:
    """The checks that are concerned, what they lack, and how to get it."""
    settings, counts, folder = site.settings, site.counts, site.folder
    if site.pages_by_host.total() and not (counts["judged"] or counts["shells"]):
        yield (
            ["title-missing", "description-missing", "h1-missing"],
            "no page's content was judged, since each is noindex or names another as its canonical",
            "if this is a preview, give --base-url",
        )
    if counts["judged"] and (pages := site.noindex.by_preview_host):
        yield ["noindex"], f"the noindex header on {plural(pages, 'page')} was taken to be the preview's own", ""
    if counts["without body"]:
        yield (
            checks_with(Trait.NEEDS_BODY),
            f"{plural(counts['without body'], 'page')} had no body to read",
            "recrawl with --keep-bodies",
        )
    if counts["shells"]:
        yield (
            ["thin", "h1-missing"],
            f"no content was judged on {plural(counts['shells'], 'page')} that JavaScript fills",
            "" if settings.may_render else "--render auto runs it",
        )
    if not (settings.check_assets or settings.archive):
        yield ["broken-link", "heavy"], "images, scripts and styles were not tested", "recrawl with --check-assets"
    if counts["outside links"] and not settings.check_external:
        where = "out of the folder" if folder else "to other sites"
        yield (
            ["broken-link"],
            f"{plural(counts['outside links'], 'link')} {where} went untested",
            "--check-external tests them",
        )
    if counts["disallowed"]:
        untested = f"{plural(counts['disallowed'], 'URL')} that robots.txt disallows went untested"
        yield ["broken-link"], untested, "on a site of your own, --ignore-robots tests them"
    if site.targets.unread_fragments:
        untested = (
            f"the pages of {plural(site.targets.unread_fragments, 'link')} with a fragment were tested, but not read"
        )
        yield ["broken-fragment"], untested, ""
    if counts["alternates"]:
        yield (
            ["hreflang-return"],
            f"{plural(counts['alternates'], 'alternate')} lay outside the scope",
            "give --base-url" if folder else "widen --scope",
        )
    if not site.sitemaps:
        was_sought = settings.sitemaps or folder
        yield (
            checks_with(Trait.NEEDS_SITEMAP),
            "the site has no sitemap" if was_sought else "no sitemap was read",
            "" if was_sought else "crawl with --sitemaps",
        )
    elif site.crawl.status().queued:
        yield ["orphan"], "not every page has been read", "crawl to the end"
    if counts["no page as seed"]:
        yield ["deep"], "no seed is a page to count from", "add the home page as a seed"
    if folder:
        yield checks_with(Trait.NEEDS_SERVER), "a folder has no server", ""
    if counts["certificates"]:
        how = "recrawl without --insecure" if settings.insecure else "recrawl"
        yield ["certificate-expiring"], f"the certificate of {plural(counts['certificates'], 'host')} is not known", how


def gaps_of(site: Site, checks: Collection[str]) -> Iterator[tuple[str, str]]:
    """What is lacking, and how to get it."""
    for concerned, lack, remedy in _lacks(site):
        if names := [name for name in concerned if name in checks]:
            yield f"{lack} ({', '.join(names)})", remedy
