"""Taking a stored crawl through the checks, and storing what they find."""

import pickle
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, nullcontext, suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from pickytui.content.derived.facts import Facts, Stored, facts_of_pages
from pickytui.content.document import Question, Source
from pickytui.errors import PickyError
from pickytui.model.checks import CHECKS, LINK_CHECKS, SEVERITIES, Trait
from pickytui.model.compression import pack
from pickytui.model.reasons import UNRENDERED, Cause, Reason
from pickytui.model.urls import hash64
from pickytui.model.values import State
from pickytui.results.audit.across import Hosts, Structure
from pickytui.results.audit.alternates import Alternates
from pickytui.results.audit.duplicates import Duplicates
from pickytui.results.audit.gaps import gaps_of
from pickytui.results.audit.links import check_links, check_seeds, heavy_image
from pickytui.results.audit.pages import check_page, check_rendering
from pickytui.results.audit.site import Found, Site, is_page
from pickytui.results.audit.suggestions import likely_fragment, likely_targets
from pickytui.results.link_targets import PageLinks
from pickytui.results.parser_client import Asked, ParserClient
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.commands import audits as writing
from pickytui.store.queries import audits
from pickytui.store.queries.content import StoredBody
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress
from pickytui.util.text import printable

_PAGES_A_QUESTION = 32
_BYTES_A_QUESTION = 1 << 20
_ROWS_A_COMMIT = 10_000
_MOST_SUGGESTED = 20_000
_MOST_FRAGMENTS_SUGGESTED = 300
_FEWEST_IN_TEMPLATE = 3
_FEW_PAGES = 300  # Reading the links of so many takes less than starting a parser.
_ANY = Source("", "text/html")


def facts_of(
    db: Database, rows: Iterable[UrlRow], parsers: ParserClient | None, *, with_bodies: bool
) -> Iterator[tuple[UrlRow, Facts]]:
    """If a batch is too much for a parser, its pages are asked singly, and such a page then without its body.

    Without parsers the work is done here, which is safe only without bodies.
    """

    def pickled(batch: list[UrlRow], with_bodies: bool) -> bytes:
        packed, pages = audits.packed_pages(db, batch), []
        for row in batch:
            headers, links, text, body = packed.get(row.page_id) or (None,) * 4
            answer = StoredBody(headers or "", body)
            source = Source(row.url, row.content_type or "", answer.charset, link_header=answer.link_header)
            has_markup = is_page(row) and row.reason != Reason.TANGLED
            stored = Stored(source, links, text, body, has_markup)
            pages.append(tuple(stored if with_bodies else stored._replace(text=None, body=None)))
        return pickle.dumps(pages)

    def question(batch: list[UrlRow], with_bodies: bool) -> tuple[list[UrlRow], Asked]:
        return batch, (Question(facts_of_pages, _ANY), pack(pickled(batch, with_bodies)))

    def answers(batches: Iterable[list[UrlRow]], with_bodies: bool) -> Iterator[tuple[UrlRow, Facts]]:
        for batch, found in (
            parsers.answers(question(batch, with_bodies) for batch in batches)
            if parsers
            else ((batch, facts_of_pages(pickled(batch, False), _ANY)) for batch in batches)
        ):
            if not isinstance(found, Cause):
                yield from zip(batch, found, strict=True)
            elif len(batch) > 1 or with_bodies:
                yield from answers(([row] for row in batch), with_bodies and len(batch) > 1)
            else:
                raise PickyError(printable(f"cannot read the links of {batch[0].url}: {found.detail}"))

    return answers(_batches(rows), with_bodies)


def _batches(rows: Iterable[UrlRow]) -> Iterator[list[UrlRow]]:
    batch, size = list[UrlRow](), 0
    for row in rows:
        if batch and (len(batch) == _PAGES_A_QUESTION or size + (row.size or 0) > _BYTES_A_QUESTION):
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += row.size or 0
    yield from filter(None, [batch])


def _has_links(row: UrlRow) -> bool:
    is_read = row.state == State.FETCHED or row.reason in (Reason.LOGIN, Reason.HOOK) or row.content_type == "text/css"
    return bool(is_read and row.page_id and not row.redirect_to) or row.is_refresh


def _findings(site: Site, checks: Collection[str], progress: Progress) -> Iterator[Found]:
    crawl, only_links = site.crawl, all(name in LINK_CHECKS for name in checks)
    hosts, everything, is_whole = (
        Hosts(site),
        crawl.urls(),
        not queries.queue(crawl.db).filtered("state:queued").first(1),
    )
    total = everything.count()
    for done, row in enumerate(everything):
        if not done % 1000:
            progress("reading URLs", min(done, total), total)
        site.note(row)
        if not only_links:
            hosts.add(row)
            yield from heavy_image(site, row)
    yield from check_seeds(site)
    for batch in () if only_links or not site.settings.may_render else queries.with_rendering(crawl.db).batches():
        renderings = queries.renderings_of(crawl.db, batch)
        for found in (one for one in batch if one.page_id in renderings):
            yield from check_rendering(found, renderings[found.page_id])

    alternates, structure = Alternates(site), Structure(site)
    duplicates = Duplicates(site, alternates)
    yield from () if only_links else alternates.add_sitemaps()
    sitemaps, last_id = {row.id for row in site.sitemaps}, row.id if total else 0
    pages = (row for row in everything if _has_links(row) and row.id not in sitemaps and row.id <= last_id)
    with closing(structure.graph):
        read = _read_pages(site, pages, progress, with_bodies=not only_links)
        linking = (((row, one), PageLinks(one.urls, one.keys, one.fragments, one.files)) for row, one in read)
        for (row, facts), faults in site.targets.faults(linking):
            yield from check_links(site, row, facts, faults, with_relations="canonical-target" not in checks)
            if only_links or row.redirect_to:
                continue
            structure.add(row, facts)
            if is_page(row):
                is_shell = row.reason in UNRENDERED
                has_content = site.has_content(row, facts) and not is_shell
                site.counts["shells"] += is_shell
                site.counts["without body"] += facts.markup is None and bool(row.size)
                yield from check_page(site, row, facts, has_content=has_content)
                site.counts["judged"] += has_content
                yield from alternates.add(row, facts, has_content=has_content)
                yield from duplicates.add(row, facts) if has_content else ()
        if not only_links:
            yield from chain(alternates.end(), duplicates.end(), structure.end(is_whole=is_whole), hosts.end())


def _read_pages(
    site: Site, pages: Iterable[UrlRow], progress: Progress, *, with_bodies: bool
) -> Iterator[tuple[UrlRow, Facts]]:
    """The parsers end with the last page, before the checks of the whole site need their memory."""
    total = site.pages_by_host.total()
    with ParserClient() if with_bodies or total > _FEW_PAGES else nullcontext() as parsers:
        for done, (row, facts) in enumerate(facts_of(site.crawl.db, pages, parsers, with_bodies=with_bodies)):
            if not done % 20:
                progress("auditing", min(done, total), total)
            yield row, site.with_own_keys(facts)


def _suggestions(site: Site, broken: Collection[str]) -> dict[str, str]:
    listing = site.crawl.urls("status:200")
    working = (row.url for row in listing if row.state != State.FAILED)
    if site.folder is None:
        likely = likely_targets(list(map(site.targets.here, broken)), working)
        return {url: likely[here] for url in broken if (here := site.targets.here(url)) in likely}
    meant = {url: target for url in broken if url.count("/") > 2 and (target := site.folder.meant_by(url))}
    return likely_targets(broken, site.folder.files()) | meant


def _fixes(site: Site, db: Database, audit_id: int, broken: Collection[str]) -> Iterator[tuple[Any, ...]]:
    likely, fragments_left = _suggestions(site, broken), _MOST_FRAGMENTS_SUGGESTED
    for causes in audits.causes(db, audit_id):
        examples = {
            row.id: row for row in queries.with_ids(site.crawl.db, site.crawl.urls(), [one.url_id for one in causes])
        }
        for cause in causes:
            example, suggestion = (
                examples[cause.url_id],
                likely.get(cause.subject or "") if cause.name == "broken-link" else None,
            )
            if cause.name == "broken-fragment" and (fragments_left := fragments_left - 1) >= 0:
                url, _, fragment = (cause.subject or "").partition("#")
                target = site.targets.at(url or example.url)
                ids = next(queries.fragment_names(site.crawl.db, [target.row])) if target else None
                suggestion = (near := likely_fragment(fragment, ids or [])) and printable(f"{url}#{near}")
            is_everywhere = cause.pages > max(site.pages_by_host[example.host_id] / 2, _FEWEST_IN_TEMPLATE)
            is_framed = cause.pages >= _FEWEST_IN_TEMPLATE and 2 * cause.in_frame > cause.pages
            traits = CHECKS[cause.name].traits
            is_pages_own = Trait.NEVER_IN_TEMPLATE in traits or (
                Trait.OWN_WITHOUT_SUBJECT in traits and not cause.subject
            )
            in_template = (is_everywhere or is_framed) and not is_pages_own
            place = (
                (SEVERITIES.index(CHECKS[cause.name].severity) << 50)
                - (cause.pages << 8)
                + list(CHECKS).index(cause.name)
            )
            yield (
                *(audit_id, cause.cause, cause.name, place, cause.subject, cause.pages),
                *(example.url, cause.detail, int(in_template), suggestion),
            )


@lru_cache(1000)
def _cause_key(check: str, cause: str | None, variant: str) -> int:
    return hash64(f"{check} {cause} {variant}".encode())


def run_audit(
    site: Site, checks: Collection[str], db: Database, stamp: str, progress: Progress
) -> tuple[int, dict[str, Any]]:
    """Store the audit in `db`, which need not be the crawl's own. Returns its id and its summary."""
    audit_id = writing.begin_audit(db, stamp)
    broken: dict[str, None] = {}  # The first subjects of broken links, in order.
    try:
        rows = (
            (audit_id, _cause_key(name, cause, variant), name, id_, cause, what, detail[:2000], int(framed))
            for name, id_, detail, cause, what, variant, framed in _findings(site, checks, progress)
            if name in checks
        )
        while part := list(islice(rows, _ROWS_A_COMMIT)):
            writing.add_findings(db, part)
            if len(broken) < _MOST_SUGGESTED:
                broken |= dict.fromkeys(cause or "" for _, _, name, _, cause, *_ in part if name == "broken-link")
        progress("grouping", 0, 0)
        fixes = _fixes(site, db, audit_id, broken)
        while grouped := list(islice(fixes, _ROWS_A_COMMIT)):
            writing.add_fixes(db, grouped)
    except BaseException:
        with suppress(PickyError):
            writing.discard_audit(db, audit_id)
        raise
    summary = {
        "gaps": list(gaps_of(site, checks)),
        "pages": site.pages_by_host.total(),
        "judged": site.counts["judged"],
    }
    writing.finish_audit(db, audit_id, summary)
    return audit_id, summary
