"""A watch's audit, as a process of its own. Each error that it had not found before becomes a change."""

import os
import signal
import sys

from pickytui.model.changes import ERROR, Change, Edit
from pickytui.model.checks import CHECKS, OF_HOSTS
from pickytui.model.urls import hash64
from pickytui.results.audit.stored import Audit, Finding
from pickytui.results.link_targets import Targets
from pickytui.results.status.coverage import may_pass
from pickytui.store.commands.audits import note_errors
from pickytui.store.crawl import Crawl
from pickytui.util.children import keep_pulse

_ERRORS = [check.name for check in CHECKS.values() if check.severity == "error"]


def _may_pass(targets: Targets, finding: Finding) -> bool:
    target = targets.at(finding.subject) if finding.subject else None
    return bool(
        target
        and target.trouble
        and (
            target.row.state == "queued" or may_pass(target.row.state, target.row.reason or "", target.row.status or 0)
        )
    )


def find_new_errors(crawl: Crawl) -> None:
    """An error counts once for its cause, however many pages have it."""
    targets, found = Targets(crawl, ()), dict[int, Change]()
    with Audit(crawl, checks=_ERRORS, keep=False) as audit:
        for fix, findings in audit.groups():
            has_one_cause = fix.check in OF_HOSTS or (fix.subject and fix.check != "sitemap-not-indexable")
            for finding in [next(iter(findings))] if has_one_cause else findings:
                if not _may_pass(targets, finding) and (row := crawl.find(finding.url)):
                    key = hash64(f"{fix.check} {fix.subject if has_one_cause else finding.url}".encode())
                    words = ": ".join(filter(None, (fix.check, fix.subject, finding.detail)))
                    edit = Edit("", words, hash64(f"{fix.check} {fix.subject}".encode()))
                    found[key] = Change(0, finding.url, crawl.db.now(), ERROR, [fix.check], [edit], False, row.id)
    note_errors(crawl.db, found, crawl.settings().every)


def main() -> None:
    """The crawl's address comes in the environment, since it may hold a password."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that its temporary file is cleared away.
    keep_pulse()
    with Crawl(os.environ["PICKYTUI_CRAWL"]) as crawl:
        find_new_errors(crawl)
