"""One check, from what the user gave to the verdict."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pickytui.ci import crawls
from pickytui.ci.baseline import Ignored, Key, Paths, read_baseline, write_baseline
from pickytui.ci.options import CheckOptions
from pickytui.ci.sites import SiteCheck
from pickytui.ci.verdict import Checked
from pickytui.config.folder import StaticSite
from pickytui.config.repository import Repository, is_markdown, looks_like_repository
from pickytui.errors import UsageError
from pickytui.launch import Plan
from pickytui.results.audit.stored import Finding, regrouped
from pickytui.store.backends.database import Address
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import plural


def paths_among(targets: Sequence[str]) -> list[Path]:
    """A folder, or Markdown files. Empty if they are URLs. A slip in a name must not be taken for a host."""
    paths = []
    for target in (target for target in targets if "://" not in target):
        path, first = Path(os.path.expanduser(target)), target.partition("/")[0]
        if os.path.isdir(path) or (os.path.isfile(path) and is_markdown(target)):
            paths.append(path)
        elif os.path.exists(path):
            raise UsageError(f"{target} is a file; give the folder that the site was built in, or its URL")
        elif is_markdown(target) and not target.startswith("www."):
            raise UsageError(f"there is no file {target}; for a host of that name write http://{target}")
        elif first != "localhost" and not re.search(r"\w\.\w|:", first):
            raise UsageError(f"there is no folder {target}; for a host of that name write http://{target}")
    if paths and targets[1:] and (len(paths) < len(targets) or any(map(os.path.isdir, paths))):
        raise UsageError("give one folder, or Markdown files, or URLs")
    return paths


def run_check(
    paths: list[Path],
    plan: Plan,
    options: CheckOptions,
    db: Address | None,
    run: crawls.RunEngine,
    progress: Progress = no_progress,
) -> Checked:
    """Check these paths, or else the plan's seeds. All that the user gave is read before any request."""
    _require_sense(paths, plan, options)
    ignored, site_check = Ignored(options), SiteCheck(plan, options, db, run, progress)
    baseline = read_baseline(options.baseline) if options.baseline else None
    folder, remarks = _built_site(paths, plan, options)
    if options.moves:
        checked, site_paths = site_check.of_moves(options.moves, folder, ignored), Paths()
    elif paths and not folder:
        from pickytui.ci.markdown import check_markdown

        checked, site_paths = check_markdown(Repository(paths), site_check), Paths()
    else:
        checked, site_paths = site_check.of_site(folder)
    if options.source:
        from pickytui.ci.sources import point_at_sources

        point_at_sources(checked, Path(options.source).expanduser(), site_paths, folder)
    checked.fail_on, checked.remarks = options.fail_on, remarks + checked.remarks
    if count := _leave_out(checked, ignored.__contains__):
        checked.remarks.append(f"{plural(count, 'finding')} ignored")
    _apply_baseline(checked, options, baseline, site_paths)
    return checked


def _require_sense(paths: list[Path], plan: Plan, options: CheckOptions) -> None:
    if not (paths or plan.has_seeds or options.moves):
        raise UsageError("give a URL or a folder to check")
    if options.moves and (
        options.audit or options.baseline or options.write_baseline or options.markdown or options.source
    ):
        raise UsageError(
            "--moves tests only its list, so it cannot go with --audit, --markdown, --source or a baseline"
        )
    if options.markdown and not paths:
        raise UsageError("--markdown needs a folder")
    if options.source and not os.path.isdir(os.path.expanduser(options.source)):
        raise UsageError(f"--source needs a folder, and {options.source} is none")


def _built_site(paths: list[Path], plan: Plan, options: CheckOptions) -> tuple[StaticSite | None, list[str]]:
    """None for URLs, and for a folder whose Markdown is meant. It comes with what was inferred of it."""
    if not (paths and os.path.isdir(paths[0])) or options.markdown:
        return None, []
    is_open = options.markdown is None and not (options.moves or options.audit or options.source)
    if is_open and looks_like_repository(paths[0]):
        return None, []
    folder, remarks = StaticSite(paths[0], plan.changes.get("base_url")), list[str]()
    if not (folder.pages() or options.moves):
        return None, []
    if not plan.changes.get("base_url"):
        from pickytui.ci.address import settle_address

        remarks += filter(None, [settle_address(folder)])
    if is_open and (texts := sum(map(is_markdown, folder.names()))):
        remarks.append(f"not checked: {plural(texts, 'Markdown file')}; --markdown checks those instead")
    return folder, remarks


def _leave_out(checked: Checked, is_known: Callable[[Finding], bool]) -> int:
    before, groups = len(checked.findings), []
    for fix, findings in checked.groups:
        if left := regrouped(fix, kept := [finding for finding in findings if not is_known(finding)]):
            groups.append((left, kept))
    checked.groups = sorted(groups, key=lambda group: group[0].order)
    return before - len(checked.findings)


def _apply_baseline(checked: Checked, options: CheckOptions, baseline: set[Key] | None, paths: Paths) -> None:
    if options.write_baseline and checked.unseen:
        checked.remarks.append(f"{options.write_baseline} was not written, since the site was not seen")
    elif options.write_baseline:
        write_baseline(options.write_baseline, keys := set(map(paths.key_of, checked.findings)))
        checked.remarks.append(f"recorded {plural(len(keys), 'finding')} in {options.write_baseline}")
        checked.fail_on = "never" if baseline is None else checked.fail_on
    if baseline is not None:
        recorded, forms = set(map(paths.loose, baseline)), {one: paths.forms_of(one) for one in checked.findings}
        known = _leave_out(checked, lambda finding: not recorded.isdisjoint(forms[finding]))
        mended = sum(check in checked.checks for check, *_ in recorded.difference(*forms.values()))
        gone = f"; {mended:,} that it records were not found" if mended else ""
        checked.remarks.append(f"{plural(known, 'finding')} known from {options.baseline}{gone}")
