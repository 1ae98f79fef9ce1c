"""Keeping each host's ledger, and moving queued URLs as it says. `rules/yields.py` has the decisions."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

from cachetools import LRUCache
from peewee import fn

from pickytui.model.links import LinkKind, unpack_links
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import host_of, url_key
from pickytui.model.values import Job, Result, State, UrlFlag
from pickytui.rules.families import CLOSE, Family, Lead, Part, Relation, lead_of
from pickytui.rules.novelty import Gain
from pickytui.rules.trials import gain_at_a_glance, lead_of_job, may_be_held, settled_gain
from pickytui.rules.yields import MOST_FAMILIES, TIER, Ledger, Yield, first_priority, promise_in
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import IS_QUEUED, IS_TRAPPED, Totals, Trap, Url, literal
from pickytui.store.writer.attempts import write_refusal
from pickytui.store.writer.link_texts import links_at
from pickytui.store.writer.site_words import SiteJudge
from pickytui.store.writer.url_updates import improve, judge_again
from pickytui.store.writer.urls import UrlWriter

_HOSTS_REMEMBERED = 2000
_STORED = [field.name for field in fields(Yield)][:-2]
_SAVE = f"""INSERT INTO trap (host_id, held_at, {", ".join(_STORED)}) VALUES {{}} ON CONFLICT (id) DO UPDATE SET
    held_at = CASE WHEN trap.is_held < excluded.is_held THEN excluded.held_at ELSE trap.held_at END,
    {", ".join(f"{name} = excluded.{name}" for name in _STORED if name not in ("id", "released"))}"""


class _Anchor(NamedTuple):
    text: str = ""
    is_next: bool = False


@prepared
def _records(_db: Database, host_id: int) -> Any:
    records = Trap.select(*(getattr(Trap, name) for name in _STORED)).where(Trap.host_id == host_id)
    return records.order_by(Trap.released.desc(), Trap.is_held.desc(), Trap.tries.desc()).limit(MOST_FAMILIES)


@prepared
def _held_among(db: Database, keys: list[int]) -> Any:
    is_held = fn.coalesce(Url.reason, literal("")) == literal(Reason.TRAP)  # Written so, the index of keys is used.
    return Url.select(Url.key, Url.url, Url.depth).where(db.among(Url.key, keys), is_held)


@prepared
def _move_back(_db: Database, id_: int, priority: int) -> Any:
    return Url.update(priority=priority).where(Url.id == id_, IS_QUEUED, Url.priority > literal(0))


@prepared
def _note_new_page(_db: Database, at: float, wasted: int) -> Any:
    return Totals.update(new_at=at, wasted_since=wasted)


def _set_family(db: Database, url_id: int, family: int | None) -> None:
    db.execute_many("UPDATE url SET family = ? WHERE id = ?", [(family, url_id)])


class FamilyWriter:
    def __init__(self, urls: UrlWriter) -> None:
        self._urls, self._db, self._judge = urls, urls.db, SiteJudge(urls.db)
        self._ledgers = LRUCache[int, Ledger](_HOSTS_REMEMBERED)
        self._unsaved: dict[int, Ledger] = {}
        self._anchors = LRUCache[int | None, dict[int, _Anchor]](64)  # By the linking URL's id, and key.
        self._new_at, self._wasted = 0.0, 0

    def forget(self, host_ids: list[int] | None = None) -> None:
        """A command, or another worker, may have changed their records."""
        for host_id in list(self._ledgers) if host_ids is None else host_ids:
            self._ledgers.pop(host_id, None)

    def _ledger(self, host_id: int) -> Ledger:
        if (ledger := self._unsaved.get(host_id) or self._ledgers.get(host_id)) is None:
            stored = (Yield(*row) for row in self._db.rows(_records(self._db, host_id)))
            ledger = self._ledgers[host_id] = Ledger(stored, may_hold=self._urls.rules.settings.traps)
        return ledger

    def flush(self) -> None:
        """Call this before the transaction ends."""
        self._save()
        if self._new_at:
            self._db.execute(_note_new_page(self._db, self._new_at, self._wasted))
        elif self._wasted:
            self._db.execute(Totals.update(wasted_since=Totals.wasted_since + self._wasted))
        self._new_at, self._wasted = 0.0, 0

    def _save(self) -> None:
        for host_id, ledger in self._unsaved.items():
            values = ([getattr(record, name) for name in _STORED] for record in ledger.changed.values())
            rows = [[host_id, self._db.now(), *(int(v) if isinstance(v, bool) else v for v in one)] for one in values]
            self._db.write_rows(_SAVE, rows)
            ledger.changed.clear()
        self._unsaved.clear()

    # Before a request

    def label(self, job: Job) -> None:
        """A job that is to be held or to wait longer gets a refusal. It then comes back to `place`."""
        if not (lead := lead_of_job(job)).parts or job.is_trapped or job.refusal:
            return
        ledger = self._ledger(job.host_id)
        job.on_trial = ledger.on_trial(lead) if self._urls.rules.settings.traps else None
        if ledger.has_debts and (self._is_held(job, lead, ledger) or self._later_place(job, lead, ledger)):
            job.refusal = Cause(Reason.TRAP)

    def _is_held(self, job: Job, lead: Lead, ledger: Ledger) -> bool:
        return may_be_held(job, self._urls.rules.settings) and bool(ledger.holders(lead))

    def _later_place(self, job: Job, lead: Lead, ledger: Ledger) -> int | None:
        if self._urls.rules.settings.order != "yield" or job.priority <= 0 or job.attempts:
            return None
        priority = ledger.priority(lead, job.url, job.depth)
        return priority if priority // TIER > job.priority // TIER else None

    def place(self, job: Job) -> None:
        """Hold a queued URL, let it through as a sample, or move it back."""
        db, lead, ledger = self._db, lead_of_job(job), self._ledger(job.host_id)
        if self._is_held(job, lead, ledger):
            self._unsaved[job.host_id], holders = ledger, ledger.holders(lead)
            record = ledger.holder(holders[0])
            self._note_verdict(record, job)
            if holders[1:] or not self._is_let_through(job, lead, record):
                cause = Cause(Reason.TRAP, record.pattern)
                self._urls.counters.write(db)  # The trigger takes it out of counters that must hold it by now.
                _set_family(db, job.id, record.id)
                write_refusal(db, job.id, cause)
                self._urls.log("skipped", job.url, str(cause))
                return
            improve(self._urls, [(job.key, job.depth, UrlFlag.VOUCHED)])
        if priority := self._later_place(job, lead, ledger):
            db.execute(_move_back(db, job.id, priority))

    def _is_let_through(self, job: Job, lead: Lead, record: Yield) -> bool:
        if lead.relation is Relation.REVISION and len(lead.parts) == 1 and self._judge.meets_name(job.host_id, lead):
            return True  # No revision of it has been read.
        if job.parent_family is not None:
            return False
        return self._anchor(job).is_next or record.believes(self._promise(job, lead)) or record.is_due_a_sample()

    def _promise(self, job: Job, lead: Lead) -> int:
        return promise_in(self._anchor(job).text, job.url) if lead.relation in CLOSE else 0

    def _anchor(self, job: Job) -> _Anchor:
        """The link that led to a job. It is empty unless it has a number or says rel=next."""
        if job.referrer_id not in self._anchors:
            links = unpack_links(self._db.value(links_at(self._db, job.referrer_id)))
            self._anchors[job.referrer_id] = {
                url_key(url): _Anchor(text, kind == LinkKind.NEXT)
                for url, _, text, kind in links.anchors()
                if kind == LinkKind.NEXT or any(map(str.isdigit, text[:100]))
            }
        return self._anchors[job.referrer_id].get(job.key, _Anchor())

    # After it

    def learn(self, result: Result, queued: list[str]) -> None:
        """Count a stored answer that has newly queued these URLs, and give those their places."""
        job, settings = result.job, self._urls.rules.settings
        if job.flags & UrlFlag.REVISIT or result.state is State.QUEUED or job.only_test:
            return
        lead, gain, blamed = lead_of_job(job), None, None
        if lead.parts and (settings.traps or settings.order == "yield"):
            gain, blamed = self._count(result, lead, queued)
        elif result.parsed:
            self._judge.pass_over(result)
        if gain not in (None, Gain.NEW):
            self._wasted += 1
        elif result.parsed:
            self._new_at, self._wasted = result.at, 0
        if (family := blamed.id if blamed and result.state is State.FETCHED else None) != job.family:
            _set_family(self._db, job.id, family)
        if result.parsed and (ledger := self._ledgers.get(job.host_id)) and ledger.has_debts:
            self._place_links(job, queued, blamed)
            if not blamed:
                self._free_links(result, ledger)

    def _count(self, result: Result, lead: Lead, queued: list[str]) -> tuple[Gain | None, Yield | None]:
        """Returns what the answer brought, if it was judged, and the family that gets the blame, if any."""
        job, ledger = result.job, self._ledger(result.job.host_id)
        if not (job.is_trapped or ledger.is_worth_judging(lead, job.url)):
            self._judge.pass_over(result)
            return None, None
        if (gain := self._gain(result, lead, ledger, queued)) is None:
            ledger.judge_next(lead)
            return None, None
        self._unsaved[job.host_id] = ledger
        blamed = ledger.add(lead, job.url, gain, self._promise(job, lead) if gain is Gain.NOTHING else 0)
        for family in lead.families:
            self._note_verdict(ledger.of(family), job)
        if blamed:
            self._urls.woken.add(job.origin_id)
        return gain, blamed

    def _gain(self, result: Result, lead: Lead, ledger: Ledger, queued: list[str]) -> Gain | None:
        linking = self._judge.linking_page(result.job.referrer_id)
        gain = gain_at_a_glance(result, lead, linking.noindex, linking.language)
        if gain is None and result.parsed:
            gain = self._judge.judge(result, lead, needs_whole_site=ledger.needs_whole_site(lead, result.job.url))
        return settled_gain(result, lead, gain, queued, ledger)

    def _place_links(self, page: Job, queued: list[str], blamed: Yield | None) -> None:
        known, host = self._urls.look_up(map(url_key, queued)), host_of(page.url)
        on_page = replace(page, referrer_id=page.id, referrer=page.url, hops=0, attempts=0, was_tried=False)
        on_page.parent_family = blamed.id if blamed else None
        for url in queued:
            if host_of(url) == host and lead_of(url, page.url, page_was_waste=bool(blamed)).parts:
                row = known[key := url_key(url)]
                priority = first_priority(url, row.depth)
                job = replace(on_page, id=row.id, key=key, url=url, depth=row.depth, flags=row.flags, priority=priority)
                job.only_test = self._urls.rules.only_tests(url, row.flags)
                self.place(job)

    def _free_links(self, result: Result, ledger: Ledger) -> None:
        """A URL is judged by the page that first led to it. From this page, it may belong to a family that pays."""
        held = self._db.rows(_held_among(self._db, result.page.keys)) if self._urls.rules.traps else []
        leads = ((key, depth, lead_of(url, result.job.url)) for key, url, depth in held)
        freed = [(key, depth, UrlFlag.VOUCHED) for key, depth, lead in leads if lead.parts and ledger.pays_well(lead)]
        improve(self._urls, freed)

    def learn_of_held(self, result: Result) -> None:
        """A recrawl asks for a few held URLs. Nothing is stored of them, but one that pays releases its family."""
        job, urls = result.job, self._urls
        if result.state is State.QUEUED or job.family not in urls.rules.traps:
            return
        known, flags = urls.look_up(result.page.keys), job.flags & UrlFlag.TRUSTED | UrlFlag.FOLLOW | UrlFlag.LINKED
        links = zip(result.page.links, result.page.keys, strict=True)
        unknown = [url for url, key in links if key not in known and key not in result.page.embedded]
        queued = [url for url in unknown if not urls.rules.refusal(url, job.depth + 1, 0, flags, None)]
        lead, held = lead_of_job(job), Family(job.family, urls.rules.traps[job.family])
        self._count(result, lead if held in lead.families else lead._replace(parts=(Part(held),)), queued)

    def _note_verdict(self, record: Yield, job: Job) -> None:
        """Act on it if a family has just been held or released."""
        urls, is_held = self._urls, record.holds
        if is_held == (record.id in urls.rules.traps) or not urls.rules.settings.traps:
            return
        self._save()
        self._unsaved[job.host_id] = self._ledger(job.host_id)
        if is_held:
            urls.rules.traps[record.id] = record.pattern
            urls.log("trap", record.pattern, f"held as a trap: its pages bring nothing new, such as {record.example}")
        else:
            urls.log("trap", urls.rules.traps.pop(record.id), f"no longer held: {job.url} brings something new")
            judge_again(urls, IS_TRAPPED & (Url.family == record.id))
        urls.woken.add(job.origin_id)
        urls.rules_changed(job.origin_id)
