"""A crawl's audit: worked out unless the stored one is current, and read by fix."""

import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pickytui.config.folder import StaticSite
from pickytui.config.sealed import is_secret
from pickytui.config.settings import Settings
from pickytui.errors import DiskFullError, PickyError
from pickytui.model.checks import CHECKS, DESCRIBED, SEVERITIES
from pickytui.model.filters import OF_FINDINGS
from pickytui.model.reasons import Remedy
from pickytui.model.urls import hash64
from pickytui.results.status.coverage import Gap
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries import audits
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.util.progress import Progress, no_progress
from pickytui.version import __version__

FINDING_FIELDS: dict[str, type] = dict.fromkeys(("check", "severity", "url", "subject", "detail"), str)
FIX_FIELDS: dict[str, type] = {
    "check": str,
    "severity": str,
    "subject": str,
    "pages": int,
    "example": str,
    "detail": str,
    "in_template": bool,
    "suggestion": str,
    "why": str,
    "advice": str,
}

_CACHE_KIB = 16_000


class Finding(NamedTuple):
    check: str
    severity: str
    url: str
    subject: str | None
    detail: str
    file: str | None = None
    line: int | None = None

    def record(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in FINDING_FIELDS}


class Fix(NamedTuple):
    id: int
    check: str
    severity: str
    subject: str | None
    pages: int
    example: str
    detail: str
    in_template: bool
    suggestion: str | None

    @property
    def why(self) -> str:
        return DESCRIBED[self.check].why

    @property
    def advice(self) -> str:
        likely = f" It probably means {self.suggestion}" if self.suggestion else ""
        where = " It is in the site's template, so one edit mends every page." if self.in_template else ""
        return DESCRIBED[self.check].advice + where + likely

    @property
    def order(self) -> tuple[int, int]:
        return SEVERITIES.index(self.severity), -self.pages

    def record(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in FIX_FIELDS}


#: A fix with its findings.
Group = tuple[Fix, Iterable[Finding]]


class Audit(ExitStack):
    """Without `keep`, or for a crawl that cannot be written, it lies in a temporary file until this is closed."""

    def __init__(
        self,
        crawl: Crawl,
        progress: Progress = no_progress,
        *,
        settings: Settings | None = None,
        checks: Collection[str] = CHECKS,
        folder: StaticSite | None = None,
        keep: bool = True,
    ) -> None:
        super().__init__()
        self._crawl, self._db, settings = crawl, crawl.db, settings or crawl.settings()
        self._keep = keep
        self.checks = [name for name in checks if name not in settings.skip_check]
        status, production = crawl.status(), queries.production(crawl.db)
        state = (audits.newest_ids(crawl.db), status.queued, status.skipped, status.failed, crawl.db.now() // 86_400)
        # A hash of a password would let anyone test guesses.
        public = [value for name, value in settings.stored().items() if not is_secret(name, value)]
        stamp = f"{hash64(repr((__version__, state, self.checks, public, bool(folder), production)).encode()):x}"
        if (stored := audits.stored_audit(crawl.db, stamp) if keep else None) is None:
            stored = self._work_out(settings, folder, stamp, progress)
        self._id, summary = stored
        self.gaps, self.pages = [Gap(what, Remedy(how)) for what, how in summary["gaps"]], int(summary["pages"])
        self.judged = int(summary["judged"])  # The pages whose content was.

    def _work_out(
        self, settings: Settings, folder: StaticSite | None, stamp: str, progress: Progress
    ) -> tuple[int, dict[str, Any]]:
        from pickytui.results.audit.runner import run_audit
        from pickytui.results.audit.site import Site

        self._db.use_cache(_CACHE_KIB)  # Findings go into their index at random.
        if self._keep and self._db.can_write():
            with suppress(DiskFullError):
                return run_audit(Site(self._crawl, settings, folder), self.checks, self._db, stamp, progress)
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pickytui-")), "audit.sqlite")
        self._db = self.enter_context(Crawl(scratch, create=True)).db
        return run_audit(Site(self._crawl, settings, folder), self.checks, self._db, stamp, progress)

    def _require_whole(self) -> None:
        if not audits.has_audit(self._db, self._id):
            raise PickyError("a newer audit replaced this one while it was being read; ask again")

    def _all_fixes(self) -> Iterator[Fix]:
        for row in audits.fixes(self._db, self._id):
            severity = CHECKS[row.name].severity
            yield Fix(row.cause, row.name, severity, *row[2:6], bool(row.in_template), row.suggestion)
        self._require_whole()

    def findings_of(self, fix: Fix, pages: Listing[UrlRow] | None = None) -> Iterator[Finding]:
        db = self._crawl.db
        for batch in audits.findings(self._db, self._id, fix.id):
            ids = [row.url_id for row in batch]
            if pages is not None:
                urls: dict[int | None, str] = {row.id: row.url for row in queries.with_ids(db, pages, ids)}
            else:
                urls = queries.addresses(db, ids) if fix.pages > 1 else {ids[0]: fix.example}
            for id_, subject, detail in batch:
                if id_ in urls:
                    yield Finding(fix.check, fix.severity, urls[id_], subject, detail)

    def findings_on(self, page: UrlRow) -> list[Finding]:
        """The worst first."""
        rows = sorted(audits.findings_on(self._db, self._id, page.id), key=lambda row: list(CHECKS).index(row[0]))
        return [Finding(name, CHECKS[name].severity, page.url, subject, detail) for name, subject, detail in rows]

    def groups(self, where: str = "") -> Iterator[Group]:
        """The worst first. The findings of a fix are read only when they are asked for.

        Of a filter, `check:`, `severity:` and plain text choose among the findings. The other terms are about the
        page to edit, `source:` too.
        """
        urls = self._crawl.urls()
        terms = [term._replace(field="url") if term.field == "source" else term for term in urls.terms(where)]
        of_fix, texts = ([term for term in terms if term.field in names] for names in (OF_FINDINGS, ("text",)))
        of_page = [term for term in terms if term not in (*of_fix, *texts)]
        pages = urls.matching(of_page) if of_page else None

        def findings(fix: Fix) -> Iterator[Finding]:
            for one in self.findings_of(fix, pages):
                words = f"{one.url} {one.subject or ''} {one.detail}".casefold() if texts else ""
                if all((term.values[0].casefold() in words) != term.negated for term in texts):
                    yield one

        fixes: Iterable[Fix] = (
            fix
            for fix in self._all_fixes()
            if all((getattr(fix, term.field) in term.values) != term.negated for term in of_fix)
        )
        if of_page or texts:
            narrowed = (regrouped(fix, list(findings(fix))) for fix in fixes)
            fixes = sorted(filter(None, narrowed), key=lambda fix: fix.order)
        return ((fix, findings(fix)) for fix in fixes)

    def findings(self, where: str = "") -> Iterator[Finding]:
        return (finding for _, findings in self.groups(where) for finding in findings)

    def fixes(self, where: str = "") -> Iterator[Fix]:
        return (fix for fix, _ in self.groups(where))


def regrouped(fix: Fix, findings: list[Finding]) -> Fix | None:
    """The fix for only these of its findings."""
    if not findings:
        return None
    return fix._replace(pages=len({one.url for one in findings}), example=findings[0].url, detail=findings[0].detail)


def audit_for_filter(
    crawl: Crawl, where: str, progress: Progress = no_progress, settings: Settings | None = None
) -> None:
    """`check:` goes by the stored audit, so that is brought up to date first."""
    if any(term.field in OF_FINDINGS for term in crawl.urls().terms(where)):
        Audit(crawl, progress, settings=settings).close()


def urls_where(crawl: Crawl, where: str, progress: Progress = no_progress) -> Listing[UrlRow]:
    audit_for_filter(crawl, where, progress)
    return crawl.urls(where)
