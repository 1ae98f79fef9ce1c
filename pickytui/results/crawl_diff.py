"""Two crawls side by side. Where their sites differ, as staging and production do, pages are matched by path."""

import pickle
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, starmap

from pickytui.content.derived.difference import Options, difference
from pickytui.content.document import Question, Source
from pickytui.model.changes import Version
from pickytui.model.checks import CHECKS, OF_HOSTS
from pickytui.model.compression import pack
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import host_of, split, without_scheme
from pickytui.model.values import State
from pickytui.results.audit.site import is_page
from pickytui.results.audit.stored import Audit
from pickytui.results.export.records import Record
from pickytui.results.parser_client import Asked, ParserClient
from pickytui.rules.changes import Answer, by_bytes, judge, moved
from pickytui.rules.scope import folder_of
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import plural

FIELDS: dict[str, type] = {"url": str, "change": str, "fields": list}


def _sites(crawl: Crawl) -> list[str]:
    """The origins where its seeds end, in order. With --scope prefix, each has its folder."""
    rows = queries.rows_at(crawl.db, seeds := crawl.seeds())
    ends = (queries.redirects_from(crawl.db, rows[seed])[-1] for seed in seeds if seed in rows)
    places, has_folders = (
        [split(row.url) for row in ends if row.state == State.FETCHED],
        crawl.settings().scope == "prefix",
    )
    return list(dict.fromkeys(origin + (folder_of(path)[:-1] if has_folders else "") for origin, path in places))


def _as_preview(crawl: Crawl, sites: list[str]) -> dict[str, str]:
    """If the crawl is of a preview of one of these sites, that site with its place there. The paths may differ."""
    known = queries.production(crawl.db)
    if known is None or not any(host_of(f"{site}/") == host_of(known.live) for site in sites):
        return {}
    return {known.live[:-1]: known.preview[:-1]}


def _was_asked(row: UrlRow) -> bool:
    return row.state in (State.FETCHED, State.FAILED) and row.reason not in (Reason.CHALLENGE, Reason.LOGIN)


def _answer_of(row: UrlRow, sites: dict[str, str]) -> Answer:
    target = row.redirect_to and moved(row.redirect_to, sites)
    return Answer(row.state == State.FETCHED, row.status, row.reason, target, row.content_type, bool(row.noindex))


class Comparison:
    """`changes` counts the differences as they are read."""

    def __init__(self, old: Crawl, new: Crawl, progress: Progress = no_progress) -> None:
        self._old, self._new, self._progress = old, new, progress
        old_sites, new_sites = _sites(old), _sites(new)
        only_old = [site for site in old_sites if site not in new_sites]
        self._pairs = dict(zip(only_old, (site for site in new_sites if site not in old_sites), strict=False))
        self._pairs = (
            _as_preview(new, old_sites) or {b: a for a, b in _as_preview(old, new_sites).items()} or self._pairs
        )
        self._to_new = partial(moved, sites=self._pairs)
        self._to_old = partial(moved, sites={new: old for old, new in self._pairs.items()})
        ours, theirs = old.settings(), new.settings()
        self._options = Options(
            ours.ignore_changes + theirs.ignore_changes, ours.ignore_text + theirs.ignore_text, self._pairs
        )
        self.changes, self._same, self._without_bodies = Counter[str](), 0, 0

    def differences(self) -> Iterator[Record]:
        with ParserClient() as parsers:
            for url, change, fields in chain(self._of_shared(parsers), self._of_one_side()):
                self.changes[change] += 1
                yield {"url": url, "change": change, "fields": fields}

    def _matched(self, ours: Crawl, theirs: Crawl) -> Iterator[tuple[UrlRow, UrlRow | None]]:
        move, listing = self._to_new if ours is self._old else self._to_old, ours.urls("state:fetched,failed")
        done, total = 0, listing.count()
        for batch in listing.batches():
            self._progress("comparing", min(done, total), total)
            found = queries.rows_at(theirs.db, [move(row.url) for row in batch])
            yield from ((row, found.get(move(row.url))) for row in batch if _was_asked(row))
            done += len(batch)

    def _of_shared(self, parsers: ParserClient) -> Iterator[tuple[str, str, list[str]]]:
        pairs = ((old, new) for old, new in self._matched(self._old, self._new) if new and _was_asked(new))
        for (old, new, versions), content in parsers.answers(starmap(self._question, pairs)):
            if versions and isinstance(content, Cause):
                content = by_bytes(*versions, only_text=True)
            change, found = judge(_answer_of(old, self._pairs), _answer_of(new, self._pairs), content)
            if change:
                yield new.url, change, found.fields
            self._same += not change

    def _question(
        self, old: UrlRow, new: UrlRow
    ) -> tuple[tuple[UrlRow, UrlRow, tuple[Version, Version] | None], Asked]:
        glances = [(row.digest, bool(row.noindex), row.canonical) for row in (old, new)]
        if not (old.has_page and new.has_page) or (old.digest is not None and glances[0] == glances[1]):
            return (old, new, None), None
        before, after = queries.stored_version(self._old.db, old.id), queries.stored_version(self._new.db, new.id)
        if before is None or after is None:
            return (old, new, None), None
        self._without_bodies += is_page(old) and not (before.body and after.body)
        question = Question(difference, Source(new.url, after.content_type), (self._options,))
        return (old, new, (before, after)), (question, pack(pickle.dumps((before, after))))

    def _of_one_side(self) -> Iterator[tuple[str, str, list[str]]]:
        """A page is gone or new only if the other crawl went to its end, and had no reason to leave it out."""
        for ours, theirs, change in ((self._old, self._new, "gone"), (self._new, self._old, "new")):
            is_whole = not (theirs.status().queued or theirs.urls(f"reason:{Reason.DEPTH}").first(1))
            for row, other in self._matched(ours, theirs):
                if not (other and _was_asked(other)):
                    is_unknown = other is None and not (self._pairs and queries.rows_at(theirs.db, [row.url]))
                    yield row.url, change if is_whole and is_unknown else "unread", []

    def _findings(self, crawl: Crawl, checks: set[str]) -> dict[int, str]:
        """The check of each finding, by a hash of what it is about."""
        with Audit(crawl, self._progress) as audit:
            return {
                hash(check if check in OF_HOSTS else (check, self._to_new(url), self._to_new(subject or ""))): check
                for check, _, url, subject, *_ in audit.findings()
                if check in checks
            }

    def findings_changed(self) -> tuple[Counter[str], Counter[str]]:
        """By check, those that were gained and those that were lost."""
        checks = set(CHECKS).difference(self._old.settings().skip_check, self._new.settings().skip_check)
        old, new = self._findings(self._old, checks), self._findings(self._new, checks)
        return (
            Counter(check for key, check in new.items() if key not in old),
            Counter(check for key, check in old.items() if key not in new),
        )

    def summary(self) -> list[str]:
        """Ask for this after the differences."""
        lines = [
            f"matched by path: {without_scheme(old)} with {without_scheme(new)}" for old, new in self._pairs.items()
        ]
        counts = [f"{self.changes[change]:,} {change}" for change in ("changed", "new", "gone")]
        unread = [f"{self.changes['unread']:,} unread in one of the crawls"] if self.changes["unread"] else []
        lines.append("pages: " + ", ".join([*counts, *unread, f"{self._same:,} the same"]))
        for word, by_check in zip(("gained", "lost"), self.findings_changed(), strict=True):
            listed = ", ".join(f"{by_check[name]:,} {name}" for name in CHECKS if by_check[name])
            lines.append(f"findings {word}: {listed or 'none'}")
        if self._without_bodies:
            pages = plural(self._without_bodies, "page")
            lines.append(f"not compared: the descriptions and pictures of {pages} with no stored body")
        return lines
