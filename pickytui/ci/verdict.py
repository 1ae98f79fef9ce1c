"""What a check comes to, and whether it saw enough of the site to say so."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from pickytui.model.checks import SEVERITIES
from pickytui.model.reasons import UNRENDERED, Reason, Stage
from pickytui.model.urls import WEB, split
from pickytui.model.values import Ending, UrlFlag
from pickytui.results.audit.stored import Finding, Fix
from pickytui.results.export.records import Record
from pickytui.results.link_targets import Targets
from pickytui.results.network import network_words, silent_hosts
from pickytui.results.status.activity import activity_of
from pickytui.results.status.summary import seed_trouble
from pickytui.rules.scope import Scope
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import plural

_CUTS = {reason: reason.remedy.setting for reason in Reason if reason.stage is Stage.IN_PART and reason.remedy.setting}


@dataclass
class Checked:
    """`exit_code` is 0 if the site is clean, 1 if it fails, and 3 if `unseen` says why it could not be seen."""

    groups: list[tuple[Fix, list[Finding]]] = field(default_factory=list)  # The worst first.
    moves: list[Record] | None = None
    pages: int = 0
    checks: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    fail_on: str = "error"
    noun: str = "page"  # What `pages` counts.

    @property
    def fixes(self) -> list[Fix]:
        return [fix for fix, _ in self.groups]

    @property
    def findings(self) -> list[Finding]:
        return [finding for _, findings in self.groups for finding in findings]

    def fails(self, severity: str) -> bool:
        return self.fail_on in SEVERITIES[SEVERITIES.index(severity) :]

    @property
    def exit_code(self) -> int:
        return 3 if self.unseen else int(any(self.fails(fix.severity) for fix in self.fixes))

    def __str__(self) -> str:
        counts = {name: sum(finding.severity == name for finding in self.findings) for name in SEVERITIES}
        found = ", ".join(plural(count, name) for name, count in counts.items() if count)
        if found and self.moves is None:
            found += f", from {plural(len(self.groups), 'cause')}"
        verdict = {0: "passed", 1: "failed", 3: "could not see the site"}[self.exit_code]
        checked = plural(self.pages, self.noun)
        return f"{verdict}: {checked} checked; {found or 'no findings'}"


def why_unseen(crawl: Crawl, ending: Ending, starts: list[str], chosen: Collection[str]) -> Iterator[str]:
    """`chosen` are the settings that the user gave. A limit among them cuts the check short by their wish."""
    if trouble := seed_trouble(crawl, ending):
        yield trouble
        return
    yield from _left_queued(crawl, ending, chosen)
    if hosts := silent_hosts(crawl):
        yield network_words(hosts)
    scope, targets = queries.load_rules(crawl.db).scope, Targets(crawl, ())
    seeds = [target.row for target in targets.of(set(starts)).values()]
    pages = crawl.urls("state:fetched status:200 type:html size:>0").count()
    if not pages:
        yield "no HTML page was found"
    for reason in (Reason.CHALLENGE, *UNRENDERED, Reason.ROBOTS, Reason.LOGIN, *_CUTS):
        rows = [
            row
            for row in crawl.urls(f"reason:{reason}")
            if row.reason == reason and row.flags & (UrlFlag.LINKED | UrlFlag.SEED) and _is_in(scope, row.url)
        ]
        # Wikis and shops close their URLs with a query on purpose.
        plain = sum("?" not in row.url for row in rows)
        is_most = plain > (pages / 2 if reason in UNRENDERED else pages)
        is_start = any(seed.reason == reason for seed in seeds)
        is_grave = _CUTS[reason] not in chosen if reason in _CUTS else reason is Reason.CHALLENGE or is_most or is_start
        if rows and is_grave:
            yield f"{plural(len(rows), 'page')} unseen, such as {rows[0].url}: {rows[0].cause}"


def _is_in(scope: Scope, url: str) -> bool:
    return url.startswith(WEB) and scope.contains(*split(url))


def _left_queued(crawl: Crawl, ending: Ending, chosen: Collection[str]) -> Iterator[str]:
    status, now, scope = crawl.status(), crawl.db.now(), queries.load_rules(crawl.db).scope
    if not status.queued:
        return
    if ending not in (Ending.HELD, Ending.LIMIT):
        yield f"the crawl {status.message or 'ended'}, with {plural(status.queued, 'URL')} still queued"
    for host in queries.held_hosts(crawl.db, now):
        if host.queued and scope.reaches(f"http://{host.name}"):
            why = activity_of(host, status, now).words
            yield f"{host.name} is held, with {plural(host.queued, 'URL')} queued: {why}"
    if "max_pages_per_host" not in chosen:
        for host in queries.full_hosts(crawl.db, status.settings.max_pages_per_host):
            yield f"{host.name} has over {host.limit(status.settings):,} pages; raise --max-pages-per-host"
