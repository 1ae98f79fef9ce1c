"""One check, from what the user gave to the verdict."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

from pickytui.ci import crawls
from pickytui.ci.baseline import Ignored, Key, key_of, read_baseline, write_baseline
from pickytui.ci.moves import judge_moves
from pickytui.ci.options import CheckOptions
from pickytui.ci.verdict import Checked, why_unseen
from pickytui.config.folder import NO_ADDRESS, StaticSite
from pickytui.config.moves import read_moves
from pickytui.errors import UsageError
from pickytui.launch import Plan
from pickytui.model.checks import CHECKS, LINK_CHECKS
from pickytui.model.reasons import Reason
from pickytui.model.urls import WEB, host_of, parse_seed, split, without_www
from pickytui.model.values import Ending
from pickytui.results.audit.stored import Audit, Finding, Fix, regrouped
from pickytui.results.link_targets import Targets
from pickytui.results.status.coverage import gaps
from pickytui.rules.scope import folder_of
from pickytui.store import commands
from pickytui.store.backends.database import Address
from pickytui.store.crawl import Crawl
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import plural

T = TypeVar("T", Fix, Finding)


def folder_among(targets: Sequence[str]) -> Path | None:
    """None if they are URLs. A slip in a folder's name must not be taken for a host."""
    for target in targets:
        path = Path(os.path.expanduser(target))
        if "://" in target:
            continue
        if os.path.isdir(path):
            if targets[1:]:
                raise UsageError("give one folder, or URLs")
            return path
        if os.path.exists(path):
            raise UsageError(f"{target} is a file; give the folder that the site was built in, or its URL")
        first = target.partition("/")[0]
        if first != "localhost" and not re.search(r"\w\.\w|:", first):
            raise UsageError(f"there is no folder {target}; for a host of that name write http://{target}")
    return None


@contextmanager
def _fresh_crawl(db: Address | None) -> Iterator[Crawl]:
    with (
        tempfile.TemporaryDirectory(prefix="pickytui-") as scratch,
        Crawl(db or Path(scratch, "check.sqlite"), create=True) as crawl,
    ):
        if crawl.seeds(1):
            raise UsageError(f"a check starts fresh, and {crawl.db.name} holds a crawl; delete it or name another")
        yield crawl


def run_check(
    root: Path | None,
    plan: Plan,
    options: CheckOptions,
    db: Address | None,
    run: crawls.RunEngine,
    progress: Progress = no_progress,
) -> Checked:
    """Check the folder at `root`, or else the plan's seeds. All that the user gave is read before any request."""
    ignored = Ignored(options)
    if options.moves:
        return _check_moves(root, plan, options, db, run, ignored)
    if not (root or plan.has_seeds):
        raise UsageError("give a URL or a folder to check")
    if options.base_url and not root:
        raise UsageError("--base-url says where a folder will be served, so it needs a folder")
    baseline = read_baseline(options.baseline) if options.baseline else None
    folder = StaticSite(root, options.base_url) if root else None
    if folder and not folder.pages():
        return Checked(unseen=[f"there is no HTML file in {root}"])

    # A folder's crawl runs without manners for a while, so it must never be left where it could be resumed.
    with _fresh_crawl(db) as kept, _fresh_crawl(None) if folder and db else nullcontext(kept) as crawl:
        with crawl.db.claimed():
            if folder:
                ending = crawls.crawl_folder(crawl, plan, run, folder, audit=options.audit)
            else:
                ending = crawls.crawl_site(crawl, plan, run, audit=options.audit)
        if ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        with Audit(crawl, progress, checks=CHECKS if options.audit else LINK_CHECKS, folder=folder) as audit:
            checked = Checked([(fix, list(found)) for fix, found in audit.groups()], None, audit.pages, audit.checks)
        starts = [folder.base] if folder else crawl.seeds()
        checked.fail_on, checked.unseen = options.fail_on, list(why_unseen(crawl, ending, starts, plan.changes))
        checked.remarks += [
            f"not read: {gap.what if gap.remedy.needs_crawl else gap}" for gap in gaps(crawl, crawl.status())
        ]
        checked.remarks += [f"not checked: {gap}" for gap in audit.gaps]
        if folder:
            _place_in_files(checked, crawl, folder)
        relative = _relative_to_site(crawl)
        if crawl is not kept:
            commands.copy(crawl.db, kept.db, progress)

    if count := _leave_out(checked, ignored.__contains__):
        checked.remarks.append(f"{plural(count, 'finding')} ignored")
    _apply_baseline(checked, options, baseline, relative)
    return checked


def _check_moves(
    root: Path | None, plan: Plan, options: CheckOptions, db: Address | None, run: crawls.RunEngine, ignored: Ignored
) -> Checked:
    if root:
        raise UsageError("a folder has no redirects; give --moves the site's URL")
    if options.audit or options.baseline or options.write_baseline:
        raise UsageError("--moves tests only its list, so it cannot go with --audit or a baseline")
    site = plan.seeds[0].url if plan.seeds else options.base_url and parse_seed(options.base_url).url
    assert options.moves is not None
    moves = read_moves(options.moves, site)
    with _fresh_crawl(db) as crawl:
        with crawl.db.claimed():
            if crawls.crawl_moves(crawl, plan, run, (move.old for move in moves)) is Ending.INTERRUPTED:
                raise KeyboardInterrupt
        checked = judge_moves(crawl, moves, options.moves, ignored)
    checked.fail_on = options.fail_on
    return checked


def _place_in_files(checked: Checked, crawl: Crawl, folder: StaticSite) -> None:
    from pickytui.ci.lines import located

    def shown(value: T) -> T:
        """Without the address that only stands for the site."""
        return type(value)._make(part.replace(NO_ADDRESS, "") if isinstance(part, str) else part for part in value)

    to_edit = [
        (finding, fix.subject or "" if fix.check == "sitemap-not-indexable" else finding.url)
        for fix, findings in checked.groups
        for finding in findings
    ]
    placed = located(to_edit, folder, {row.url for row in crawl.urls(f"reason:{Reason.TANGLED}")})
    checked.groups = [(shown(fix), [shown(placed[one]) for one in findings]) for fix, findings in checked.groups]
    checked.unseen = [line.replace(NO_ADDRESS, "") for line in checked.unseen]


def _relative_to_site(crawl: Crawl) -> Callable[[str], str]:
    """Leave the site's address out, so that one baseline serves production, a preview and the folder."""
    seed = crawl.seeds(1)[0]
    ends = [target.row.url for target in Targets(crawl, ()).of({seed}).values() if target.row.url.startswith(WEB)]
    hosts = {without_www(host_of(url)) for url in (seed, *ends)}

    base = folder_of(split(seed)[1]) if crawl.settings().scope == "prefix" else "/"

    def relative(text: str) -> str:
        if not (text.startswith(WEB) and text.count("/") > 2 and without_www(host_of(text)) in hosts):
            return text
        return path[len(base) - 1 :] if (path := split(text)[1]).startswith(base) else text

    return relative


def _leave_out(checked: Checked, is_known: Callable[[Finding], bool]) -> int:
    before, groups = len(checked.findings), []
    for fix, findings in checked.groups:
        if left := regrouped(fix, kept := [finding for finding in findings if not is_known(finding)]):
            groups.append((left, kept))
    checked.groups = sorted(groups, key=lambda group: group[0].order)
    return before - len(checked.findings)


def _apply_baseline(
    checked: Checked, options: CheckOptions, baseline: set[Key] | None, relative: Callable[[str], str]
) -> None:
    today = {key_of(finding, relative) for finding in checked.findings}
    if options.write_baseline and checked.unseen:
        checked.remarks.append(f"{options.write_baseline} was not written, since the site was not seen")
    elif options.write_baseline:
        write_baseline(options.write_baseline, today)
        checked.remarks.append(f"recorded {plural(len(today), 'finding')} in {options.write_baseline}")
        checked.fail_on = "never" if baseline is None else checked.fail_on
    if baseline is not None:
        known = _leave_out(checked, lambda finding: key_of(finding, relative) in baseline)
        mended = sum(check in checked.checks for check, *_ in baseline - today)
        gone = f"; {mended:,} that it records were not found" if mended else ""
        checked.remarks.append(f"{plural(known, 'finding')} known from {options.baseline}{gone}")
