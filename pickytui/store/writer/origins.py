"""Storing what the engine learns of origins: their robots.txt, their sitemaps, and that they cannot be reached."""

from typing import Any

from pickytui.model.batch import Batch, DeadOrigin, FetchedRobots
from pickytui.model.compression import pack
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, host_of, normalise, origin_host, resolve, split, url_key
from pickytui.model.values import State, UrlFlag
from pickytui.rules.addresses import is_private_host
from pickytui.rules.discovery import Discovery
from pickytui.rules.reservations import TDMREP_PATH
from pickytui.rules.robots import sitemaps_in
from pickytui.rules.scope import site_key, usual_sitemaps
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_FRESH, IS_QUEUED, ZERO, Origin, RobotsFile, Seed, Url
from pickytui.store.writer.discovery import add_seeds, add_urls, send_as
from pickytui.store.writer.queue import robots_file
from pickytui.store.writer.url_updates import judge_again
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch.visits import VisitWriter

_MOST_SITEMAPS = 1000
_MAPPED_AT_ONCE = 200
_MOST_SEEDS = 5  # Of one host, in whose folders a sitemap is looked for.
_SITEMAP = UrlFlag.SITEMAP | UrlFlag.ANY_HOST | UrlFlag.FOLLOW | UrlFlag.LINKED | UrlFlag.VOUCHED
_GUESSED_SEED = UrlFlag.SEED | UrlFlag.GUESSED


@prepared
def _save_robots(_db: Database, origin_id: int, body: bytes, private: bool) -> Any:
    row = RobotsFile.insert(id=origin_id, body=body, private=private)
    return row.on_conflict(conflict_target=[RobotsFile.id], preserve=[RobotsFile.body, RobotsFile.private])


class OriginWriter:
    def __init__(self, urls: UrlWriter, visits: VisitWriter) -> None:
        self._urls, self._db, self._visits = urls, urls.db, visits
        self._mapped_up_to: int | None = None  # How far a search for origins that lack their sitemaps has come.

    @property
    def has_chores(self) -> bool:
        return self._mapped_up_to is not None

    def control_changed(self) -> None:
        """A command may have switched sitemaps on, or begun a recrawl."""
        self._mapped_up_to = 0 if self._urls.rules.settings.asks_sites_for_files else None

    def write(self, batch: Batch) -> None:
        for origin_id, values in batch.origins.items():
            self._db.execute(Origin.update(**values).where(Origin.id == origin_id))
        for origin_id, robots in batch.robots.items():
            self._save_robots(origin_id, robots)
        for origin_id in batch.no_https:
            self._fall_back_to_http(origin_id)
        for origin in batch.dead_origins:
            self._fail_queued(origin)
        if self._mapped_up_to is not None:
            unmapped = Origin.select(Origin.id).where(Origin.mapped == ZERO, Origin.robots_at > ZERO)
            ids = self._db.column(
                unmapped.where(Origin.id > self._mapped_up_to).order_by(Origin.id).limit(_MAPPED_AT_ONCE)
            )
            for origin_id in ids:
                self._queue_own_files(origin_id)
            self._mapped_up_to = ids[-1] if len(ids) == _MAPPED_AT_ONCE else None

    def _save_robots(self, origin_id: int, robots: FetchedRobots) -> None:
        """If the file has changed, what the old one refused gets another chance."""
        db, (old, _) = self._db, robots_file(self._db, origin_id)
        db.execute(_save_robots(db, origin_id, pack(robots.body), robots.private))
        self._urls.robots.forget(origin_id)
        if old is not None and old != robots.body:
            of_host = Url.host_id == Origin.select(Origin.host_id).where(Origin.id == origin_id)  # For its index.
            refused = (Url.reason == Reason.ROBOTS.value) | (Url.error == Reason.ROBOTS.value)
            judge_again(self._urls, of_host & (Url.origin_id == origin_id) & refused)
        if self._urls.rules.settings.asks_sites_for_files:
            self._queue_own_files(origin_id)

    def _queue_own_files(self, origin_id: int) -> None:
        """Queue the sitemaps that robots.txt names, those at the usual places, and tdmrep.json."""
        origin = self._db.value(Origin.update(mapped=True).where(Origin.id == origin_id).returning(Origin.name))
        if not self._urls.rules.scope.reaches(origin):
            return
        body, private = robots_file(self._db, origin_id)
        flags = _SITEMAP | (UrlFlag.TRUSTED if private else 0)
        if self._urls.rules.settings.tdmrep:
            found_first = Discovery(0, flags | UrlFlag.GUESSED | UrlFlag.TDMREP, first=True)
            add_urls(self._urls, [origin + TDMREP_PATH], [url_key(origin + TDMREP_PATH)], found_first)
        if not self._urls.rules.settings.sitemaps:
            return
        named = (resolve(line, origin + "/") for line in sitemaps_in(body or b"")[:_MOST_SITEMAPS])
        urls = [url for url in map(normalise, filter(None, named)) if url.startswith(WEB)]
        moved = [origin + split(url)[1] for url in urls if private and self._is_of_live_site(url)]
        urls = [url for url in urls if not (private and self._is_of_live_site(url))]
        key = site_key(origin_host(origin))
        seeds = self._db.column(Seed.select(Seed.url).where(Seed.site == key).order_by(Seed.id).limit(_MOST_SEEDS))
        for found, own_flags in ((urls, 0), (moved + usual_sitemaps(origin, seeds, urls), UrlFlag.GUESSED)):
            distinct = {url_key(url): url for url in found}
            add_urls(self._urls, list(distinct.values()), list(distinct), Discovery(0, flags | own_flags))

    def _is_of_live_site(self, sitemap: str) -> bool:
        """For one that a private site names. That is a preview, which has its own copy."""
        return not (is_private_host(host_of(sitemap)) or self._urls.rules.scope.reaches(split(sitemap)[0]))

    def _fall_back_to_http(self, origin_id: int) -> None:
        """Replace seeds that were typed without a scheme, and found no HTTPS, by their http:// form."""
        guessed = Url.update(queued=0, state=State.SKIPPED.value, reason=Reason.NO_HTTPS.value).where(
            Url.origin_id == origin_id, IS_FRESH, Url.flags.bin_and(_GUESSED_SEED | UrlFlag.REVISIT) == _GUESSED_SEED
        )
        for url, flags, as_typed in self._db.rows(guessed.returning(Url.url, Url.flags, Url.fetch_as)):
            plain = "http" + url.removeprefix("https")
            add_seeds(self._urls, [plain], Discovery(0, (flags & UrlFlag.TRUSTED) | UrlFlag.LINKED))
            if as_typed:
                send_as(self._urls, plain, "http" + as_typed.removeprefix("https"))
            self._urls.log("scope", url, "nothing answers on HTTPS, so plain HTTP is used")
        self._urls.outdated.add(origin_id)

    def _fail_queued(self, origin: DeadOrigin) -> None:
        db, (reason, detail) = self._db, origin.cause
        state = State.SKIPPED if reason is Reason.UNVERIFIED else State.FAILED
        queued = (Url.origin_id == origin.id) & IS_QUEUED & ~db.among(Url.id, origin.in_flight)
        known = {"state": state.value, "reason": reason.value, "detail": detail, "status": None, "fetched_at": db.now()}
        db.execute(Url.update(**known).where(queued, Url.state != State.FETCHED.value))
        attempt = {"tried_at": db.now(), "error": reason.value, "error_detail": detail, "error_status": None}
        failed = Url.update(queued=0, failures=Url.failures + int(state is State.FAILED), **attempt).where(queued)
        rows = db.rows(failed.returning(Url.id, Url.url))
        for _, url in rows:
            self._urls.log("error", url, str(origin.cause))
        self._visits.plan_again([id_ for id_, _ in rows], origin.id)
        self._urls.outdated.add(origin.id)
