"""Keeping doubtful answers apart from the captures until it is clear what they mean. See `rules/incidents.py`."""

from dataclasses import asdict, fields
from typing import Any

from cachetools import LRUCache
from peewee import SQL, Select, fn

from pickytui.model.changes import ERROR, INCIDENT, Change, Edit
from pickytui.model.urls import split
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.captures import Stored, redirect_of
from pickytui.rules.changes import NO_DIFFERENCE
from pickytui.rules.doubts import Doubt, Loss, counts_as_page, doubt_of
from pickytui.rules.incidents import WITNESSES, Incident, Stage, Step
from pickytui.store import schema
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_FRESH, IS_QUEUED, IS_RETRY, ZERO, Origin, Page, Url, literal
from pickytui.store.writer.attempts import write_attempt
from pickytui.store.writer.url_updates import revisit
from pickytui.store.writer.urls import UrlWriter
from pickytui.store.writer.watch import changes
from pickytui.util.text import plural

_KEPT_BYTES = 8 << 20  # Of answers in doubt. One that is no longer at hand when it is believed is asked for again.
_OVERHEAD = 2000
_table = schema.Incident
_COLUMNS = [getattr(_table, field.name) for field in fields(Incident)]


@prepared
def _of_origins(db: Database, origin_ids: list[int]) -> Any:
    return _table.select(*_COLUMNS).where(db.among(_table.origin_id, origin_ids)).order_by(_table.id)


@prepared
def _has_visits_left(db: Database, origin_id: int) -> Any:
    """Revisits go before new URLs, which a limit may keep in the queue for good."""
    fresh = Select([db.indexed_by(Url, "url_fresh")], [literal(1)]).where(IS_FRESH, Url.priority <= ZERO)
    retries = Select([db.indexed_by(Url, "url_retry")], [literal(1)]).where(IS_RETRY, Url.priority <= ZERO)
    of_origin = Url.origin_id == origin_id
    return Select(columns=[fn.EXISTS(fresh.where(of_origin)) | fn.EXISTS(retries.where(of_origin))])


def members_of(incident_id: int) -> Any:
    """The condition on a URL."""
    return Url.incident_id.is_null(False) & (Url.incident_id == incident_id)


def _of_origin(origin_id: int) -> Any:
    return (Url.host_id == Origin.select(Origin.host_id).where(Origin.id == origin_id)) & (Url.origin_id == origin_id)


def _pages_that_are_well(origin_id: int) -> Any:
    flags = Url.flags.bin_and(literal(UrlFlag.SITEMAP | UrlFlag.EMBEDDED | UrlFlag.LINKED))
    is_page = flags.in_([ZERO, literal(UrlFlag.LINKED), literal(UrlFlag.EMBEDDED | UrlFlag.LINKED)])
    return (
        Url.select(Url.id)
        .join(Page, on=Page.url_id == Url.id)
        .where(_of_origin(origin_id), Url.state == literal(State.FETCHED), Url.error.is_null(), is_page)
        .where(Page.redirect_to.is_null(), Page.duplicate_of.is_null())
    )


def _weight(result: Result) -> int:
    page = result.page
    packed = (page.packed_body, page.packed_text, result.packed_served)
    return _OVERHEAD + sum(len(one or b"") for one in packed) + 200 * len(page.links)


class IncidentWriter:
    """In each commit: `begin`, then `withholds` for each revisit, then `decide`."""

    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._db = urls, urls.db
        self._by_origin: dict[int, list[Incident]] = {}
        self._answers = LRUCache[int, Result](_KEPT_BYTES, _weight)  # By URL id.
        self._gates = LRUCache[int, set[str]](1000)  # By origin.
        self._recrawl_at: float | None = None
        self._looks_at_all = False

    def control_changed(self) -> None:
        """A command may have ended the visits that an incident was waiting for."""
        self._looks_at_all = True
        self._gates.clear()

    def begin(self, results: list[Result], recrawl_at: float | None) -> None:
        db, self._recrawl_at = self._db, recrawl_at
        origin_ids = {one.job.origin_id for one in results if one.job.flags & UrlFlag.REVISIT or one.job.priority <= 0}
        if self._looks_at_all:
            origin_ids.update(db.column(_table.select(_table.origin_id).distinct()))
            self._looks_at_all = False
        self._by_origin = {}
        for row in db.rows(_of_origins(db, list(origin_ids))) if origin_ids else ():
            incident = Incident(*row)
            self._by_origin.setdefault(incident.origin_id, []).append(incident)

    def withholds(self, result: Result, old: Stored, *, is_copy: bool) -> bool:
        """Count a site's answer to a revisit. Returns whether it is in doubt, and was written as a failed attempt."""
        incidents = self._by_origin.setdefault(result.job.origin_id, [])
        by_signature = {incident.signature: incident for incident in incidents}
        doubt = doubt_of(result, old, suspects=by_signature, is_copy=is_copy)
        if doubt and self._leads_to_gate(result):
            doubt = None
        own = (by_signature.get(doubt.signature) or self._open(result, old, doubt, incidents)) if doubt else None
        is_page = counts_as_page(old, result.job.flags)
        for incident in incidents:
            if incident is own:
                incident.pages += is_page and old.incident_id != own.id
            elif incident.is_undecided:
                incident.others += is_page or not incident.pages
            elif incident.id == old.incident_id and not doubt:
                incident.recovered += is_page
        if not (doubt and own):
            return False
        is_repeat = own.stage == Stage.DECLARED and old.incident_id == own.id
        if is_repeat and own.note_repeat(self._urls.rules.settings, self._recrawl_at, self._db.now()):
            self._log(own, f"{own.words} has lasted, and is taken as true")
            self._look_again(own, Url.id != result.job.id)
        if own.stage == Stage.BELIEVED:
            return False
        write_attempt(self._db, result, doubt.cause, incident_id=own.id)
        if own.is_undecided and doubt.loss is not Loss.FAULT and _weight(result) < _KEPT_BYTES:
            self._answers[result.job.id] = result
        return True

    def _leads_to_gate(self, result: Result) -> bool:
        """A redirect to a gate is followed at once, since it leads back with the cookie that the site wants."""
        origin_id = result.job.origin_id
        if (target := redirect_of(result)) and origin_id not in self._gates:
            is_gate = Url.flags.bin_and(literal(UrlFlag.GATE)) != ZERO
            host_id = result.job.host_id
            linked = Url.select(Url.url).where(Url.host_id == host_id, is_gate)
            self._gates[origin_id] = {url.partition("?")[0] for url in self._db.column(linked)}
        return target is not None and target.partition("?")[0] in self._gates[origin_id]

    def _open(self, result: Result, old: Stored, doubt: Doubt, incidents: list[Incident]) -> Incident:
        """An incident that a witness opens has no witnesses of its own, or that might never end."""
        stage = Stage.ASKED if any(other.stage == Stage.ASKED for other in incidents) else Stage.OPEN
        now = self._db.now()
        incident = Incident(0, result.job.origin_id, doubt.signature, doubt.words, doubt.loss.value, stage, now, now)
        for earlier in (one for one in incidents if one.id == old.incident_id and one.stage == Stage.DECLARED):
            incident.rounds, incident.round_at, incident.began_at = earlier.rounds, earlier.round_at, earlier.began_at
            incident.note_repeat(self._urls.rules.settings, self._recrawl_at, now)  # The trouble has only changed form.
        if any(one.id == old.incident_id and one.stage == Stage.BELIEVED for one in incidents):
            incident.rounds = 2  # It answers a second look.
        incident.id = self._db.value(_table.insert(**_values(incident)).returning(_table.id))
        incidents.append(incident)
        return incident

    # Deciding

    def decide(self) -> list[Result]:
        """Returns the answers that were in doubt and are now believed. The caller stores them."""
        db, believed = self._db, list[Result]()
        for origin_id, incidents in self._by_origin.items():
            has_visits_left = bool(incidents and db.value(_has_visits_left(db, origin_id)))
            for incident in sorted(incidents, key=lambda one: -one.pages):
                if incident.is_undecided and (incident.is_outweighed or not has_visits_left):
                    believed += self._decide(incident, incidents)
                elif incident.stage == Stage.DECLARED and incident.is_over:
                    self._end(incident)
            for incident in incidents:
                self._save(incident, believed)
        return believed

    def _decide(self, incident: Incident, incidents: list[Incident]) -> list[Result]:
        db, well = self._db, _pages_that_are_well(incident.origin_id)
        if incident.is_outweighed:
            return self._believe(incident)
        if not incident.pages and (largest := max(incidents, key=lambda one: one.pages)).pages:
            if largest.stage == Stage.DECLARED:
                db.execute(Url.update(incident_id=largest.id).where(members_of(incident.id)))
            if largest.stage == Stage.DECLARED or (largest.is_undecided and self._has_visits_left(incident)):
                return []
        count = (
            db.value(Select([well.limit(incident.pages).alias("well")], [fn.count(SQL("*"))])) if incident.pages else 0
        )
        step = incident.next_step(count, is_watch=self._urls.rules.settings.watch)
        if step is Step.DECLARE and incident.has_lasted(self._urls.rules.settings, db.now()):
            self._look_again(incident, members_of(incident.id))
        elif step is Step.ASK:
            if not self._has_visits_left(incident):  # Otherwise another incident has just asked for them.
                witnesses = db.column(well.order_by(Url.key + ZERO).limit(WITNESSES))  # A key is a hash.
                revisit(self._urls, db.among(Url.id, witnesses) & ~IS_QUEUED)
            incident.stage, incident.pages_before, incident.others = Stage.ASKED, incident.pages, 0
        elif step is Step.DECLARE:
            self._declare(incident)
        return self._believe(incident) if step is Step.BELIEVE else []

    def _has_visits_left(self, incident: Incident) -> bool:
        return bool(self._db.value(_has_visits_left(self._db, incident.origin_id)))

    def _declare(self, incident: Incident) -> None:
        db, incident.stage = self._db, Stage.DECLARED
        words = f"{plural(incident.pages, 'page')} at once answered with {incident.words}; the stored pages are kept"
        url_id, url = db.row(Url.select(Url.id, Url.url).where(members_of(incident.id)).order_by(Url.id).limit(1)) or (
            0,
            "",
        )
        if url_id:
            self._log(incident, words)
            is_private = self._urls.rules.logins.carries_login(split(url)[0])
            edits = [Edit("", words, incident.signature)]
            changes.record(
                db,
                Change(0, url, db.now(), ERROR, [INCIDENT], edits, False, url_id, None, is_private),
                NO_DIFFERENCE,
                0,
            )

    def _believe(self, incident: Incident) -> list[Result]:
        db, members = self._db, members_of(incident.id)
        incident.stage = Stage.BELIEVED
        if incident.loss == Loss.FAULT:  # Each stays a failed attempt.
            faulty = Url.update(incident_id=None, faulty=Url.faulty + 1).where(members)
            for url in db.column(faulty.returning(Url.url)):
                self._urls.log("error", url, f"{incident.words}; the stored page is kept")
            return []
        rows = (
            [] if incident.needs_second_look else db.rows(Url.select(Url.id, Url.tried_at).where(members, ~IS_QUEUED))
        )
        answers = [(self._answers.pop(id_, None), tried_at) for id_, tried_at in rows]
        at_hand = [answer for answer, tried_at in answers if answer and answer.at == tried_at]
        self._look_again(incident, ~db.among(Url.id, [answer.job.id for answer in at_hand]))
        return at_hand

    def _look_again(self, incident: Incident, condition: Any) -> None:
        incident.stage = Stage.BELIEVED
        revisit(self._urls, members_of(incident.id) & ~IS_QUEUED & condition)

    def _end(self, incident: Incident) -> None:
        revisit(self._urls, members_of(incident.id) & ~IS_QUEUED)
        self._db.execute(Url.update(incident_id=None).where(members_of(incident.id)))

    def _save(self, incident: Incident, believed: list[Result]) -> None:
        db, row = self._db, _table.id == incident.id
        left = Url.select().where(members_of(incident.id), ~db.among(Url.id, [answer.job.id for answer in believed]))
        if incident.stage == Stage.BELIEVED and not db.exists(left.where(IS_QUEUED)):  # Their second visit has failed.
            db.execute(Url.update(incident_id=None).where(members_of(incident.id)))
        if db.exists(left):
            db.execute(_table.update(**_values(incident)).where(row))
            return
        db.execute(_table.delete().where(row))
        if incident.stage == Stage.DECLARED and incident.recovered:
            self._log(incident, "its pages answer as before")

    def _log(self, incident: Incident, words: str) -> None:
        self._urls.log(
            INCIDENT, self._db.value(Origin.select(Origin.name).where(Origin.id == incident.origin_id)), words
        )


def _values(incident: Incident) -> dict[str, Any]:
    return {
        name: str(value) if isinstance(value, str) else value
        for name, value in asdict(incident).items()
        if name != "id"
    }
