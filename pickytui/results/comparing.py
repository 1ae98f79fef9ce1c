"""Two crawls side by side. Where their sites differ, as staging and production do, pages are matched by path."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, tee
from operator import itemgetter

from pickytui.content.derived.facts import Facts, is_loaded
from pickytui.model.checks import CHECKS, OF_HOSTS
from pickytui.model.media import binary_suffix
from pickytui.model.reasons import Reason
from pickytui.model.urls import split, url_key, without_scheme
from pickytui.model.values import State
from pickytui.results.asking import Asker
from pickytui.results.audit.running import facts_of
from pickytui.results.audit.site import is_page
from pickytui.results.audit.stored import Audit
from pickytui.results.records import Record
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


def _mover(sites: dict[str, str]) -> Callable[[str], str]:
    def moved(url: str) -> str:
        return next((new + url[len(old) :] for old, new in sites.items() if url.startswith(f"{old}/")), url)

    return moved


def _was_asked(row: UrlRow) -> bool:
    return row.state in (State.FETCHED, State.FAILED) and row.reason not in (Reason.CHALLENGE, Reason.LOGIN)


class Comparison:
    """`changes` counts the differences as they are read."""

    def __init__(self, old: Crawl, new: Crawl, progress: Progress = no_progress) -> None:
        self._old, self._new, self._progress = old, new, progress
        old_sites, new_sites = _sites(old), _sites(new)
        only_old = [site for site in old_sites if site not in new_sites]
        self._pairs = dict(zip(only_old, (site for site in new_sites if site not in old_sites), strict=False))
        self._to_new, self._to_old = _mover(self._pairs), _mover({new: old for old, new in self._pairs.items()})
        # Staging often names production in its links and canonicals, so on both sides either name means the site.
        self._key = lru_cache(50_000)(lambda url: url and url_key(self._to_new(url)))
        self._collect_alike = old.settings().collects_assets == new.settings().collects_assets
        self.changes, self._same, self._without_bodies = Counter[str](), 0, 0

    def differences(self) -> Iterator[Record]:
        with Asker() as asker:
            for url, change, fields in chain(self._of_shared(asker), self._of_one_side()):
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

    def _of_shared(self, asker: Asker) -> Iterator[tuple[str, str, list[str]]]:
        pairs = ((old, new) for old, new in self._matched(self._old, self._new) if new and _was_asked(new))
        sides = [
            facts_of(crawl.db, map(itemgetter(side), copy), asker, with_bodies=True)
            for side, (crawl, copy) in enumerate(zip((self._old, self._new), tee(pairs), strict=True))
        ]
        for (old, old_facts), (new, new_facts) in zip(*sides, strict=True):
            if fields := self._differing(old, old_facts, new, new_facts):
                yield new.url, "changed", fields
            self._same += not fields

    def _of_one_side(self) -> Iterator[tuple[str, str, list[str]]]:
        """A page is gone or new only if the other crawl went to its end, and had no reason to leave it out."""
        for ours, theirs, change in ((self._old, self._new, "gone"), (self._new, self._old, "new")):
            is_whole = not (theirs.status().queued or theirs.urls(f"reason:{Reason.DEPTH}").first(1))
            for row, other in self._matched(ours, theirs):
                if not (other and _was_asked(other)):
                    yield row.url, change if is_whole and other is None else "unread", []

    def _differing(self, old: UrlRow, old_facts: Facts, new: UrlRow, new_facts: Facts) -> list[str]:
        if (old.status, old.state) != (new.status, new.state):
            return ["status"]
        if old.state == State.FAILED:
            return []
        markups = old_facts.markup, new_facts.markup
        self._without_bodies += is_page(old) and not all(markups)
        differs = {
            "redirect": self._key(old.redirect_to) != self._key(new.redirect_to),
            "title": old.title != new.title,
            "description": all(markups) and len({markup.description or "" for markup in markups if markup}) > 1,
            "canonical": self._key(old.canonical) != self._key(new.canonical),
            "noindex": bool(old.noindex) != bool(new.noindex),
            "text": old_facts.text_digest != new_facts.text_digest
            and self._text(self._old, old) != self._text(self._new, new),
            "links": not old.redirect_to and self._links(old_facts) != self._links(new_facts),
        }
        return [name for name, does in differs.items() if does]

    def _text(self, crawl: Crawl, row: UrlRow) -> list[str]:
        text = crawl.text(row)
        for site in chain(self._pairs, self._pairs.values()):
            text = text.replace(site, "\0")
        return text.split()

    def _links(self, facts: Facts) -> set[object]:
        """Without what a page loads, which only some crawls collect."""
        entries = zip(facts.urls, facts.keys, facts.texts, strict=True)
        urls = (url for url, key, text in entries if key not in facts.relations and not is_loaded(text))
        fragments = {(self._key(facts.urls[place]), fragment) for place, fragment, _ in facts.fragments}
        return {*fragments, *(self._key(url) for url in urls if self._collect_alike or not binary_suffix(url))}

    def _findings(self, crawl: Crawl, checks: set[str]) -> dict[int, str]:
        """The check of each finding, by a hash of what it is about."""
        with Audit(crawl, self._progress) as audit:
            return {
                hash(check if check in OF_HOSTS else (check, self._to_new(url), self._to_new(subject or ""))): check
                for check, _, url, subject, *_ in audit.findings()
                if check in checks
            }

    def summary(self) -> list[str]:
        """Ask for this after the differences."""
        lines = [
            f"matched by path: {without_scheme(old)} with {without_scheme(new)}" for old, new in self._pairs.items()
        ]
        counts = [f"{self.changes[change]:,} {change}" for change in ("changed", "new", "gone")]
        unread = [f"{self.changes['unread']:,} unread in one of the crawls"] if self.changes["unread"] else []
        lines.append("pages: " + ", ".join([*counts, *unread, f"{self._same:,} the same"]))
        checks = set(CHECKS).difference(self._old.settings().skip_check, self._new.settings().skip_check)
        old, new = self._findings(self._old, checks), self._findings(self._new, checks)
        for word, ours, theirs in (("gained", new, old), ("lost", old, new)):
            by_check = Counter(check for key, check in ours.items() if key not in theirs)
            listed = ", ".join(f"{by_check[name]:,} {name}" for name in CHECKS if by_check[name])
            lines.append(f"findings {word}: {listed or 'none'}")
        if self._without_bodies:
            lines.append(
                f"not compared: the descriptions of {plural(self._without_bodies, 'page')} with no stored body"
            )
        return lines
