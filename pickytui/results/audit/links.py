"""The checks of where a page's links lead."""

import re
from collections.abc import Iterator

from pickytui.config.folder import CAUGHT
from pickytui.content.derived.facts import Facts
from pickytui.model.reasons import UNRENDERED, UNVERIFIED, Reason
from pickytui.model.urls import INVALID
from pickytui.results.audit.site import Found, Site, last_part
from pickytui.results.link_targets import Fault, Target
from pickytui.store import queries
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import one_line, printable
from pickytui.util.units import show_bytes

_LENGTH = re.compile(r"^content-length: *(\d{1,15})$", re.I | re.M)
_FEWEST_FOLDERS = 3
_NEVER_END = (Reason.LOOP, Reason.REDIRECTS)


def faults_of(site: Site, target: Target) -> Iterator[tuple[str, str]]:
    """Each check that a link to this fails, with its detail."""
    hops, end = site.hops(target), target.row
    if end.reason in _NEVER_END:
        yield "redirect-loop", str(end.cause)
    elif target.trouble:
        yield "broken-link", _trouble(site, target) + (f", after a redirect to {end.url}" if hops else "")
    elif site.meant_by(end):
        yield "broken-link", "it lacks the site's path, and so leads out of the folder"
    elif _is_caught(site, target):
        yield "broken-link", CAUGHT
    elif end.reason in UNVERIFIED:
        if not site.targets.is_accepted(end):
            yield "unverified-link", end.detail if end.reason == Reason.UNVERIFIED and end.detail else str(end.cause)
    elif hops and site.is_inside(hops[0].url) and end.reason != Reason.LOGIN:
        yield "link-to-redirect", f"{'a refresh' if hops[0].is_refresh else hops[0].status} to {end.url}"
        if len(hops) > 1:
            yield "redirect-chain", f"{len(hops)} redirects: " + " → ".join(row.url for row in (*hops[1:], end))


def _is_caught(site: Site, target: Target) -> bool:
    """Where that rule serves an application's shell, the address may be a route of its scripts."""
    is_caught = site.folder and any(site.folder.is_caught(hop.url) for hop in target.redirects)
    return bool(is_caught) and target.row.reason not in UNRENDERED


def _trouble(site: Site, target: Target) -> str:
    path = site.folder.path_in(target.row.url) if site.folder else None
    if site.folder is None or path is None or target.row.status != 404:
        return target.trouble or ""
    is_outside = any(f"{path}/".startswith(f"{name}/") for name in site.folder.leaving)
    return "it is a symbolic link that leads out of the folder" if is_outside else "no such file"


def _quoting(detail: str, text: str, *, is_asset: bool = False) -> str:
    if is_asset:
        return f"{detail}, in {printable(text, 30)}"
    return f'{detail}; the link says "{one_line(text[:80])}"' if text else detail


def _names_address(text: str) -> bool:
    """A manual may well send its reader to a server that they have just started."""
    return bool(re.search(r"localhost|127\.\d+\.\d+\.\d+|\[::1\]", text))


def _repeated_href(site: Site, row: UrlRow, url: str) -> str | None:
    """A relative link in a template fails at another URL in every folder, and is still one mistake."""
    folder = row.url.partition("?")[0].rpartition("/")[0] + "/"
    is_repeated = site.broken_names[hash(last_part(url))] >= _FEWEST_FOLDERS and url.startswith(folder)
    return printable(url.removeprefix(folder)) if is_repeated else None


def check_links(site: Site, row: UrlRow, facts: Facts, faults: list[Fault], *, with_relations: bool) -> Iterator[Found]:
    """`with_relations` has canonicals and alternates judged as links, for when their own checks do not run."""
    for place, target, fragment, text in faults:
        url, in_frame = facts.urls[place], facts.keys[place] in facts.in_frame
        if fragment:
            # A link within its own page is the same link on every page of a template.
            subject, is_own = printable(f"{url}#{fragment}"), target.row.id == row.id
            cause, detail = (
                printable(f"#{fragment}") if is_own else subject,
                _quoting("nothing in the page has this id", text),
            )
            yield Found("broken-fragment", row.id, detail, cause, subject if is_own else None, in_frame=in_frame)
        elif site.is_local((target.redirects or [target.row])[0]):
            if not _names_address(facts.texts[place]):
                detail = _quoting(
                    "it leads to the visitor's own machine", facts.texts[place], is_asset=place in facts.assets
                )
                yield Found("local-link", row.id, detail, printable(url), in_frame=in_frame)
        elif with_relations or facts.keys[place] not in facts.relations:
            for check, detail in faults_of(site, target):
                if row.is_refresh and check == "link-to-redirect":  # The link to this page takes the blame.
                    continue
                subject = printable(url.removeprefix(INVALID))
                detail = _quoting(detail, facts.texts[place], is_asset=place in facts.assets)
                found = Found(check, row.id, detail, subject, in_frame=in_frame)
                if check == "broken-link" and place in facts.relative and (href := _repeated_href(site, row, url)):
                    found = found._replace(cause=href, subject=subject, detail=f"{detail}; it is relative")
                yield found


def check_seeds(site: Site) -> Iterator[Found]:
    """A seed that fails has no page to blame."""
    for url, target in () if site.folder else site.seeds():
        for check, detail in faults_of(site, target):
            if check != "link-to-redirect":
                yield Found(check, (target.redirects or [target.row])[0].id, f"{detail}; it is a seed", url)


def heavy_image(site: Site, row: UrlRow) -> Iterator[Found]:
    """An image that was only tested has just its header to go by."""
    if row.status == 200 and (row.content_type or "").startswith("image/"):
        stated = _LENGTH.search(queries.headers(site.crawl.db, row))
        size = max(row.size or 0, int(stated[1]) if stated else 0)
        if size > site.limits.heavy_image:
            pages = queries.links_to(site.crawl.db, row.id)
            for page in pages if pages.first(1) else [row]:
                yield Found("heavy", page.id, f"an image of {show_bytes(size)}", row.url)
