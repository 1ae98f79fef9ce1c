"""The check of a site, on a server or in a folder: its crawl, its audit, and what was not seen."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pickytui.ci import crawls
from pickytui.ci.baseline import Ignored, Paths
from pickytui.ci.cache import LinkCache
from pickytui.ci.moves import judge_moves
from pickytui.ci.options import CheckOptions
from pickytui.ci.verdict import Checked, why_unseen
from pickytui.config.folder import NO_ADDRESS, StaticSite, without_stand_in
from pickytui.config.moves import Move, read_moves
from pickytui.errors import UsageError
from pickytui.launch import Plan
from pickytui.model.checks import CHECKS, LINK_CHECKS
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, host_of, split, without_www
from pickytui.model.values import Ending
from pickytui.results.audit.stored import Audit, Finding, Fix
from pickytui.results.link_targets import Targets
from pickytui.results.status.coverage import gaps
from pickytui.rules.production import as_given
from pickytui.rules.scope import folder_of
from pickytui.store import commands, queries
from pickytui.store.backends.database import Address
from pickytui.store.crawl import Crawl
from pickytui.util.progress import Progress
from pickytui.util.text import plural

T = TypeVar("T", Fix, Finding)


@contextmanager
def _fresh_crawl(db: Address | None) -> Iterator[Crawl]:
    with (
        tempfile.TemporaryDirectory(prefix="pickytui-") as scratch,
        Crawl(db or Path(scratch, "check.sqlite"), create=True) as crawl,
    ):
        if crawl.seeds(1):
            raise UsageError(f"a check starts fresh, and {crawl.db.name} holds a crawl; delete it or name another")
        yield crawl


@dataclass
class SiteCheck:
    plan: Plan
    options: CheckOptions
    db: Address | None
    run: crawls.RunEngine
    progress: Progress

    @contextmanager
    def _crawl(self, folder: StaticSite | None) -> Iterator[Crawl]:
        """A folder's crawl runs without manners for a while, so it must never be left where it could be resumed."""
        with _fresh_crawl(self.db) as kept, _fresh_crawl(None) if folder and self.db else nullcontext(kept) as crawl:
            yield crawl
            if crawl is not kept:
                commands.copy(crawl.db, kept.db, self.progress)

    def of_site(self, folder: StaticSite | None) -> tuple[Checked, Paths]:
        """Without a folder, that of the plan's seeds."""
        plan, is_audit = self.plan, self.options.audit
        cache = LinkCache(self.options.cache) if self.options.cache and plan.changes.get("check_external") else None
        with self._crawl(folder) as crawl:
            with crawl.db.claimed():
                if folder:
                    ending = crawls.crawl_folder(crawl, plan, self.run, folder, cache, audit=is_audit)
                else:
                    ending = crawls.crawl_site(crawl, plan, self.run, cache, audit=is_audit)
            if ending is Ending.INTERRUPTED:
                raise KeyboardInterrupt
            checked = self._verdict(crawl, folder, ending)
            if cache:
                cache.record(crawl, checked.findings)
                checked.remarks.append(f"{plural(len(cache.spared), 'outside link')} known from {self.options.cache}")
            if folder:
                _place_in_files(checked, crawl, folder)
            return checked, _paths_of(crawl, folder)

    def _verdict(self, crawl: Crawl, folder: StaticSite | None, ending: Ending) -> Checked:
        with Audit(crawl, self.progress, checks=CHECKS if self.options.audit else LINK_CHECKS, folder=folder) as audit:
            checked = Checked([(fix, list(found)) for fix, found in audit.groups()], None, audit.pages, audit.checks)
        starts = [folder.base] if folder else crawl.seeds()
        checked.unseen = list(why_unseen(crawl, ending, starts, self.plan.changes))
        is_hidden = any(fix.check == "site-noindex" for fix in checked.fixes)
        if self.options.audit and not (audit.judged or checked.unseen or is_hidden):
            checked.unseen.append("the audit judged no page")
        if production := queries.production(crawl.db):
            how = "" if self.plan.changes.get("base_url") else "; --base-url overrides that"
            checked.remarks.append(f"{production}{how}")
        unread = (gap for gap in gaps(crawl, crawl.status()) if gap.what not in checked.unseen)
        checked.remarks += [f"not read: {gap.what if gap.remedy.needs_crawl else gap}" for gap in unread]
        checked.remarks += [f"not checked: {gap}" for gap in audit.gaps]
        return checked

    def of_moves(self, name: str, folder: StaticSite | None, ignored: Ignored) -> Checked:
        plan, base_url = self.plan, self.plan.changes.get("base_url")
        moves = read_moves(name, folder.base if folder else plan.seeds[0].url if plan.seeds else base_url)
        production = as_given(base_url, plan.seeds[0].url) if base_url and plan.seeds else None
        if folder:
            _require_in_folder(moves, name, folder)
        elif production:
            moves = [one._replace(old=one.old._replace(url=production.on_preview(one.old.url))) for one in moves]
        with self._crawl(folder) as crawl:
            if production:
                commands.set_production(crawl.db, production)
            with crawl.db.claimed():
                ending = crawls.crawl_moves(crawl, plan, self.run, (move.old for move in moves), folder)
            if ending is Ending.INTERRUPTED:
                raise KeyboardInterrupt
            checked = judge_moves(crawl, moves, name, ignored, folder)
        _hide_stand_in(checked)
        return checked


def _require_in_folder(moves: list[Move], name: str, folder: StaticSite) -> None:
    if stranger := next((move for move in moves if not folder.contains(move.old.url)), None):
        where = f"{name}, line {stranger.line}: {without_stand_in(stranger.old.url)}"
        raise UsageError(f"{where} is not at the folder's address; give that as --base-url")


def _hide_stand_in(checked: Checked) -> None:
    def shown(value: T) -> T:
        return type(value)._make(map(without_stand_in, value))

    checked.groups = [(shown(fix), list(map(shown, findings))) for fix, findings in checked.groups]
    checked.unseen = list(map(without_stand_in, checked.unseen))


def _place_in_files(checked: Checked, crawl: Crawl, folder: StaticSite) -> None:
    from pickytui.ci.lines import located

    to_edit = [
        (finding, fix.subject or "" if fix.check == "sitemap-not-indexable" else finding.url)
        for fix, findings in checked.groups
        for finding in findings
    ]
    placed = located(to_edit, folder, {row.url for row in crawl.urls(f"reason:{Reason.TANGLED}")})
    checked.groups = [(fix, [placed[one] for one in findings]) for fix, findings in checked.groups]
    _hide_stand_in(checked)


def _paths_of(crawl: Crawl, folder: StaticSite | None) -> Paths:
    if folder:
        return Paths({without_www(host_of(folder.base))}, split(folder.base)[1], _with_stand_in)
    seed, targets = crawl.seeds(1)[0], Targets(crawl, ())
    ends = [target.row.url for target in targets.of({seed}).values() if target.row.url.startswith(WEB)]
    base = targets.production.preview if targets.production else seed
    return Paths({without_www(host_of(url)) for url in (seed, *ends)}, folder_of(split(base)[1]), targets.here)


def _with_stand_in(text: str) -> str:
    return NO_ADDRESS + text if text.startswith("/") else text
