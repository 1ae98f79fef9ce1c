"""Storing what became of each URL, with its page and its links."""

import json
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from pickytui.model.batch import Batch, LinkPart
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import WEB, split, url_key
from pickytui.model.values import Event, Job, Result, State, UrlFlag
from pickytui.rules.captures import Stored, has_failed, is_broken, is_only_an_attempt, redirect_of
from pickytui.rules.discovery import Discovery, discovery_of
from pickytui.rules.link_structure import DOUBTFUL
from pickytui.store.schema import IS_QUEUED, Totals, Url
from pickytui.store.search.index import note_replaced
from pickytui.store.writer.attempts import write_answer, write_attempt, write_refusal
from pickytui.store.writer.discovery import Added, add_links, add_seeds, add_urls, send_as
from pickytui.store.writer.errands import has_old_meta, retire_posts
from pickytui.store.writer.families import FamilyWriter
from pickytui.store.writer.incidents import IncidentWriter
from pickytui.store.writer.links import LinkWriter
from pickytui.store.writer.pages import PageWriter
from pickytui.store.writer.previews import PreviewDetector
from pickytui.store.writer.redirects import check_redirect, heads_of_redirects
from pickytui.store.writer.tokens import note_swaps, pin_tokens, repeats_predecessor
from pickytui.store.writer.url_updates import ask_again, improve, judge_skipped_again, requeue
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch.change_detector import ChangeDetector
from pickytui.store.writer.watch.visits import VisitWriter
from pickytui.util.text import plural

_MOST_TRIES_BEHIND_LOGIN = 3
_LONGEST_SEED = 2048  # PostgreSQL indexes little more.


@lru_cache(100)
def _saved_event(status: int | None, content_type: str | None) -> tuple[str, str]:
    message = "304 not modified" if status == 304 else f"{status} {content_type or ''}".strip()
    return message, json.dumps({"status": status, "content_type": content_type})


class ResultWriter:
    def __init__(
        self, urls: UrlWriter, links: LinkWriter, families: FamilyWriter, visits: VisitWriter, *, detailed_log: bool
    ) -> None:
        self._db, self._urls, self._links, self._detailed_log = urls.db, urls, links, detailed_log
        self._pages = PageWriter(urls, links)
        self._families, self._visits, self._detector = families, visits, ChangeDetector(urls)
        self._incidents, self._previews = IncidentWriter(urls), PreviewDetector(urls)
        self._recrawl_at: float | None = None
        self._has_read = False
        # What a page has newly queued so far, by its URL's id:
        self._ahead: dict[int, list[str]] = {}  # for pages that were written ahead,
        self._in_parts: dict[int, list[str]] = {}  # and for those whose links are going in ahead of them.

    def write_ahead(self, batch: Batch, era: int) -> None:
        """In a shared crawl, most of a commit needs no write lock: new URLs, contents and links. `write` follows."""
        self._read(batch.results)
        later_ids = [result.job.id for result in batch.results]
        for result in map(self._with_known_job, batch.results):
            job = result.job
            is_first = not (
                job.flags & UrlFlag.REVISIT or job.is_trapped or self._pages.old(job.id) or job.id in self._in_parts
            )
            if is_first and result.parsed and result.state is State.FETCHED and not result.location:
                discovery = discovery_of(result, self._urls.rules)._replace(inlinks=1, only_new=True)
                added = add_links(self._urls, result.page, discovery)
                self._ahead[job.id] = list(added.queued)
                self._pages.store_ahead(result, added)
            else:
                known = self._urls.look_up(result.page.keys)
                later_ids += [known[key].id for key in result.page.keys if key in known]
        self._links.write_ahead(era, later_ids)
        self._urls.read_again([result.job.key for result in batch.results])  # Their rows are locked now.
        self._has_read = True

    def roll_back(self) -> None:
        """What was written ahead is gone."""
        self._ahead.clear()
        self._pages.forget_ahead()
        self._links.forget()
        self._urls.roll_back()
        self._has_read = False

    def _read(self, results: list[Result]) -> None:
        self._pages.read_old(results)
        links = chain.from_iterable(result.page.keys for result in results)
        self._urls.look_up(chain(links, (result.job.key for result in results)))  # All in one query.

    def control_changed(self) -> None:
        self._incidents.control_changed()
        self._families.forget()

    def write(self, batch: Batch, recrawl_at: float | None) -> dict[int, Result]:
        """Returns those results that were stored otherwise than they came, by URL id."""
        urls, amended, self._recrawl_at = self._urls, {}, recrawl_at
        self._write_link_parts(batch.link_parts)
        self._incidents.begin(batch.results, recrawl_at)
        if batch.results:
            if not self._has_read or batch.link_parts:
                self._read(batch.results)
            self._pages.begin(batch.results)
            self._has_read = False
        for result in batch.results:
            if result.requested:
                if (stored := self._receive(self._with_known_job(result))) is not result:
                    amended[result.job.id] = stored
            elif result.cause:
                self._refuse(result.job, result.cause)
        self._pages.forget_ahead()
        if batch.requeue:
            ask_again(urls, self._db.among(Url.id, batch.requeue) & Url.error.is_null(False) & ~IS_QUEUED)
        if believed := self._incidents.decide():
            self._read(believed)
            self._pages.begin(believed)
            for result in map(self._with_known_job, believed):
                self._believe(self._checked(result), self._pages.old(result.job.id))
        if self._pages.replaced:
            note_replaced(self._db, self._pages.replaced)
            self._pages.replaced = 0
        if batch.denied_redirects:
            self._links.write()
            heads = self._db.among(Url.id, heads_of_redirects(self._db, batch.denied_redirects))
            ask_again(urls, heads & ~IS_QUEUED & (Url.attempts < _MOST_TRIES_BEHIND_LOGIN))
        self._families.flush()
        return amended

    def _write_link_parts(self, parts: list[LinkPart]) -> None:
        if parts:
            self._pages.read_old([given for given, _ in parts])
        for given, part in parts:
            result = pin_tokens(self._urls, self._with_known_job(given), self._pages.old(given.job.id)).result
            added = add_links(self._urls, result.page, discovery_of(result, self._urls.rules), part)
            self._in_parts.setdefault(result.job.id, []).extend(added.queued)

    def _with_known_job(self, result: Result) -> Result:
        """A shorter way to the URL, or a new flag, may have been found since it set out."""
        job = result.job
        known = self._urls.look_up([job.key])[job.key]
        if job.flags & UrlFlag.REVISIT:
            known.flags |= UrlFlag.REVISIT | UrlFlag.VOUCHED
        if (known.depth, known.flags) == (job.depth, job.flags):
            return result
        return replace(result, job=replace(job, depth=known.depth, flags=known.flags))

    def _checked(self, result: Result) -> Result:
        return check_redirect(self._urls, self._links, result) if redirect_of(result) else result

    def _receive(self, result: Result) -> Result:
        """Store the result of a request. Returns it as it was stored."""
        job, urls, old = result.job, self._urls, self._pages.old(result.job.id)
        urls.counters.add_bytes(job.host_id, result.size)
        if job.verdict and not job.attempts:
            urls.log("allowed", job.url, str(job.verdict), {"line": job.verdict.line} if job.verdict.line else None)
        if job.is_trapped:
            write_attempt(self._db, result, result.cause if result.state is State.QUEUED else None)
            self._families.learn_of_held(result)
            return result
        result = self._checked(result)
        is_answer = old and job.flags & UrlFlag.REVISIT and not self._is_only_an_attempt(result, old)
        if old and is_answer and self._incidents.withholds(result, old, is_copy=self._pages.is_copy(result)):
            self._in_parts.pop(job.id, None)
            self._visits.plan_again([job.id], job.origin_id)
        else:
            self._believe(result, old)
        return result

    def _is_only_an_attempt(self, result: Result, old: Stored | None) -> bool:
        in_scope = old is not None and has_failed(result) and self._urls.rules.scope.reaches(split(result.job.url)[0])
        return is_only_an_attempt(result, old, in_scope=in_scope)

    def _believe(self, result: Result, old: Stored | None) -> None:
        job, urls = result.job, self._urls
        queued = self._in_parts.pop(job.id, []) + self._ahead.pop(job.id, [])
        is_outdated = self._recrawl_at is not None and has_old_meta(self._db, job)
        if self._is_only_an_attempt(result, old):
            write_attempt(self._db, result, result.cause, is_broken=is_broken(result))
            self._visits.plan_again([] if result.state is State.QUEUED else [job.id], job.origin_id)
        else:
            self._store_answer(result, old, queued)
            if self._recrawl_at and old and (result.page.followed is not None or job.is_post):
                retire_posts(self._db, job.id, self._recrawl_at)
        if is_outdated or (
            job.flags & (UrlFlag.HAS_ERRAND | UrlFlag.SEED) == UrlFlag.HAS_ERRAND and job.errand is None
        ):
            requeue(urls, (Url.id == job.id) & ~IS_QUEUED)  # That came while the URL was on its way.
        self._families.learn(result, queued)
        if result.state is State.FETCHED:
            message, data = _saved_event(result.status, None if result.status == 304 else result.content_type)
            urls.events.append(Event("saved", job.url, message, self._db.now(), data=data))
            if self._detailed_log:
                self._log_links(result, queued)
        elif result.cause:
            kind = "skipped" if result.state is State.SKIPPED else "error"
            urls.log(kind, job.url, f"{result.cause}{'; it will be tried again' * (result.state is State.QUEUED)}")

    def _store_answer(self, result: Result, old: Stored | None, queued: list[str]) -> None:
        """The URLs that it newly queues join `queued`."""
        urls, has_changed = self._urls, False
        self._previews.note(result)
        looks_for_changes = self._detector.looks_for_changes(result, recrawling=self._recrawl_at is not None)
        if old and self._pages.is_confirmed(result, old):
            write_answer(self._db, result, old.page_status)
            if has_changed := self._pages.confirm(result, old):
                self._detector.note_noindex(result, old)
        else:
            write_answer(self._db, result, result.status)
            swaps = pin_tokens(urls, result, old)
            result = swaps.result
            if looks_for_changes:
                is_token = old is None and repeats_predecessor(urls, result)
                has_changed = self._detector.note(result, old, is_minor=is_token)
            queued.extend(self._store_page(result, is_news=has_changed or not swaps.pinned))
            note_swaps(urls, swaps)
        if urls.rules.settings.watch:
            self._visits.note(result, old and old.links, found_new=bool(queued), has_changed=has_changed)

    def _refuse(self, job: Job, cause: Cause) -> None:
        if cause.reason is Reason.TRAP:
            self._families.place(job)
            return
        if cause.reason in (Reason.ACTION, Reason.DOUBTFUL):
            improve(self._urls, [(job.key, job.depth, job.flags & (UrlFlag.ACTS_BY_TEXT | DOUBTFUL))])
        write_refusal(self._db, job.id, cause)
        if cause.reason is Reason.ROBOTS:
            self._urls.log("disallowed", job.url, cause.detail)
            self._visits.plan_again([job.id] if job.flags & UrlFlag.REVISIT else [], job.origin_id)
            return
        self._urls.log("skipped", job.url, str(cause))
        if cause.reason is not Reason.PRIVATE:  # A command or a shorter way may have lifted the refusal meanwhile.
            judge_skipped_again(self._urls, [job.id])

    # The page and its links

    def _store_page(self, result: Result, *, is_news: bool) -> list[str]:
        """Returns the URLs that it newly queued."""
        target, discovery = redirect_of(result), discovery_of(result, self._urls.rules)
        if target and result.job.flags & UrlFlag.SEED and target.startswith(WEB):
            self._follow_seed(result.job, target, discovery)
        added = add_links(self._urls, result.page, discovery._replace(inlinks=1), slice(1 if target else None))
        if target and result.page.links[1:]:  # A page that refreshes at once has links like any other.
            as_page = discovery_of(replace(result, location=None), self._urls.rules)._replace(inlinks=1)
            more = add_links(self._urls, result.page, as_page, slice(1, None))
            added = Added(added.ids + more.ids, added.queued + more.queued, added.new + more.new)
        if target and self._urls.rules.logins.carries_login(split(result.job.url)[0]):
            # If it was a login page last time, the engine must see that again to know what this redirect means.
            requeue(
                self._urls, (Url.id == added.ids[0]) & (Url.error == Reason.LOGIN.value) & ~IS_QUEUED & (Url.hops > 0)
            )
        if target and target != result.location:  # Without the session id, the server might only redirect again.
            send_as(self._urls, target, result.location or target)
        self._pages.store(result, added, is_news=is_news)
        return added.queued

    def _follow_seed(self, job: Job, target: str, discovery: Discovery) -> None:
        urls, production = self._urls, self._urls.rules.production
        if urls.rules.settings.fixed_scope or (production and production.on_preview(target) != target):
            return
        if urls.rules.scope.contains(*split(target)):
            add_urls(urls, [target], [url_key(target)], discovery._replace(flags=discovery.flags | UrlFlag.SEED))
            return
        if len(target) > _LONGEST_SEED:
            target = split(target)[0][:_LONGEST_SEED] + "/"
        add_seeds(urls, [target], discovery)
        urls.rules_changed(urls.origin_ids(split(target)[0])[1])
        urls.log("scope", job.url, f"the seed redirects to {target}, so the scope follows it there")

    def _log_links(self, result: Result, queued: list[str]) -> None:
        found, new = len(result.page.links), len(queued)
        queue_len = self._db.value(Totals.select(Totals.queued)) + self._urls.counters.queued
        data = {"found": found, "new": new, "queue_len": queue_len}
        self._urls.log("links_found", result.job.url, f"{plural(found, 'link')}, {new:,} new", data)
