"""Noting that a visit found a page new, changed or gone. `rules/changes.py` has the judgement."""

from typing import Any

from pickytui.model.changes import Change, Difference
from pickytui.model.urls import split
from pickytui.model.values import Result, UrlFlag
from pickytui.rules.captures import Stored, answer_of, is_hidden_view, is_list, is_same_loop
from pickytui.rules.changes import judge, of_values
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Origin, Page, Url
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch import changes


@prepared
def _is_found_in_watch(_db: Database, url_id: int) -> Any:
    urls = Url.select(Url.id).join(Origin, on=Origin.id == Url.origin_id)
    return urls.where(Url.id == url_id, Url.found_at >= Origin.watched_since)


class ChangeDetector:
    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._db = urls, urls.db

    def looks_for_changes(self, result: Result, *, recrawling: bool) -> bool:
        """A crawl's first pass looks for none, since everything is new there."""
        db, job = self._db, result.job
        if recrawling or job.flags & UrlFlag.REVISIT:
            return True
        return self._urls.rules.settings.watch and bool(db.value(_is_found_in_watch(db, job.id)))

    def note(self, result: Result, old: Stored | None, *, is_minor: bool) -> bool:
        """For an answer that replaces the stored one. Returns whether that is a change."""
        if old and is_same_loop(result, old):
            return False
        kind, difference = judge(old and old.answer, answer_of(result), result.difference)
        if kind:
            self._record(result, old, kind, difference, is_minor=is_minor or self._is_minor(result, old))
        return kind is not None

    def note_noindex(self, result: Result, old: Stored) -> None:
        self._record(result, old, "changed", of_values(noindex=("no", "yes")), is_minor=self._is_minor(result, old))

    def _record(self, result: Result, old: Stored | None, kind: str, found: Difference, *, is_minor: bool) -> None:
        job, rules = result.job, self._urls.rules
        is_private = rules.logins.carries_login(split(job.url)[0]) or bool(old and old.is_private)
        about = (is_minor, job.id, old and old.fetched_at, is_private)
        change = Change(0, job.url, result.at, kind, found.fields, found.edits, *about)
        changes.record(self._db, change, found, rules.settings.versions, old and old.digest)

    def _is_minor(self, result: Result, old: Stored | None) -> bool:
        if is_list(result) or not is_hidden_view(result, old):
            return is_list(result)
        of_seeds = (
            Page.select().join(Url, on=Url.id == Page.url_id).where(Url.id <= 50, Url.flags.bin_and(UrlFlag.SEED) != 0)
        )
        return not self._db.exists(of_seeds.where(Page.noindex != 0))  # Where all is noindex, that tells nothing.
