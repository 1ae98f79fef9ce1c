"""Whether a visit found a page new, changed or gone. Its contents have been compared by then."""

from typing import Any

from pickytui.model.changes import Change, Difference, Edit
from pickytui.model.reasons import Reason
from pickytui.model.urls import hash64
from pickytui.model.values import Result, State, UrlFlag
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Origin, Page, Url
from pickytui.store.writer import changes
from pickytui.store.writer.pages import OldRow, redirect_of
from pickytui.store.writer.urls import UrlWriter

_NONE = Difference([], [], {})


@prepared
def _is_found_in_watch(_db: Database, url_id: int) -> Any:
    urls = Url.select(Url.id).join(Origin, on=Origin.id == Url.origin_id)
    return urls.where(Url.id == url_id, Url.found_at >= Origin.watched_since)


def _of_values(**values: tuple[object, object]) -> Difference:
    differing = {name: pair for name, pair in values.items() if pair[0] != pair[1]}
    said = [["" if one is None else f"{name}: {one}" for one in pair] for name, pair in differing.items()]
    return Difference(
        list(differing), [Edit(old, new, hash64(f"{old} {new}".encode())) for old, new in said], differing
    )


class ChangeJudge:
    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._db = urls, urls.db

    def note(self, result: Result, old: OldRow | None, *, stands: bool, now_noindex: bool, recrawling: bool) -> bool:
        """`stands` says that the old page is kept. Returns whether there was a change."""
        job, settings = result.job, self._urls.rules.settings
        is_revisit = bool(job.flags & UrlFlag.REVISIT)
        if not (recrawling or is_revisit or (settings.watch and self._db.value(_is_found_in_watch(self._db, job.id)))):
            return False
        kind, difference = self._judge(result, old, stands=stands, now_noindex=now_noindex)
        if kind is None:
            return False
        is_minor = self._is_minor(result, old)
        change = Change(
            0, job.url, result.at, kind, difference.fields, difference.edits, is_minor, job.id, old and old.fetched_at
        )
        changes.record(self._db, change, difference, settings.versions)
        return True

    def _judge(
        self, result: Result, old: OldRow | None, *, stands: bool, now_noindex: bool
    ) -> tuple[str | None, Difference]:
        if old is None or old.status is None:
            return "new" if result.state is State.FETCHED and not stands else None, _NONE
        was_gone = changes.latest_kind(self._db, result.job.id) == "gone"  # A soft 404 leaves the old page in place.
        if result.state is not State.FETCHED:
            is_soft = result.cause is not None and result.cause.reason is Reason.SOFT_404
            is_gone = result.state is State.FAILED and (is_soft or not stands) and not was_gone
            return "gone" if is_gone else None, _of_values(
                status=(old.status, "soft 404" if is_soft else result.status)
            )
        if was_gone:
            return "new", _NONE
        if stands:
            return "changed" if now_noindex else None, _of_values(noindex=("no", "yes"))
        is_back_hidden = bool(old.redirect_to) and result.page.noindex  # Its version before the redirect is not kept.
        found = _of_values(
            status=(old.status, result.status),
            redirect=(old.redirect_to, redirect_of(result)),
            noindex=("no", "yes" if is_back_hidden else "no"),
        )
        if not (old.redirect_to or result.location) and (content := result.difference):
            found = Difference(
                found.fields + content.fields,
                found.edits + content.edits,
                found.values | content.values,
                content.packed_texts,
            )
        return "changed" if found.fields else None, found

    def _is_minor(self, result: Result, old: OldRow | None) -> bool:
        """A sitemap or a feed is no page. A wiki's lists of revisions are noindex, and change with every edit."""
        if result.page.lists or result.job.flags & UrlFlag.SITEMAP:
            return True
        is_hidden = (result.page.noindex or not result.parsed) and (
            old.noindex if old and old.status else result.parsed
        )
        if not (is_hidden and "?" in result.job.url):
            return False
        of_seeds = (
            Page.select().join(Url, on=Url.id == Page.url_id).where(Url.id <= 50, Url.flags.bin_and(UrlFlag.SEED) != 0)
        )
        return not self._db.exists(of_seeds.where(Page.noindex != 0))  # Where all is noindex, that tells nothing.
