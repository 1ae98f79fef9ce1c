"""Reports that list or count what is stored."""

from collections.abc import Iterator
from dataclasses import dataclass

from pickytui.results.export.records import Record
from pickytui.results.reports.context import ReportContext
from pickytui.results.status.summary import host_record
from pickytui.store import queries

COUNTS = ("fetched", "failed", "skipped", "queued", "bytes")
_ROUNDING = 0.001


def hosts(asked: ReportContext) -> Iterator[Record]:
    crawl, where = asked.crawl, asked.where
    status, now = crawl.status(), crawl.db.now()
    for host in queries.hosts(crawl.db).filtered(where).sorted_by("fetched", descending=True):
        yield host_record(host, status, now)


def languages(asked: ReportContext) -> Iterator[Record]:
    crawl, where = asked.crawl, asked.where
    counts = queries.languages(crawl.db, crawl.urls(where))
    total = sum(pages for _, pages, _ in counts)
    for language, pages, host_count in counts:
        yield {"language": language or "unknown", "pages": pages, "share": round(pages / total, 4), "hosts": host_count}


def skipped(asked: ReportContext) -> Iterator[Record]:
    crawl, where = asked.crawl, asked.where
    for batch in crawl.urls("state:skipped").filtered(where).batches():
        parents = queries.addresses(crawl.db, [row.parent_id for row in batch])
        for row in batch:
            yield {
                "url": row.url,
                "reason": str(row.cause),
                "reason_code": row.reason,
                "parent": parents.get(row.parent_id),
            }


@dataclass(slots=True)
class _Gaps:
    requests: int = 0
    last_end: float = 0
    required: float = 0
    smallest: float | None = None
    violations: int = 0


def politeness(asked: ReportContext) -> Iterator[Record]:
    """A gap runs from the end of one request to the start of the next. The delay is that owed at the smallest."""
    crawl, where, progress = asked.crawl, asked.where, asked.progress
    by_host, listed = dict[int, _Gaps](), queries.hosts(crawl.db).filtered(where)
    total = queries.requests(crawl.db).count()
    for done, request in enumerate(queries.requests(crawl.db)):
        progress("reading requests", done, total)
        gaps = by_host.setdefault(request.host_id, _Gaps(required=request.delay))
        if gaps.requests:
            gap = max(request.started - gaps.last_end, 0)  # Requests overlap only where the delay is 0.
            if gap < request.delay - _ROUNDING:
                gaps.violations += 1
            if gaps.smallest is None or gap < gaps.smallest:
                gaps.smallest, gaps.required = gap, request.delay
        gaps.requests, gaps.last_end = gaps.requests + 1, max(gaps.last_end, request.started + request.seconds)
    for host in listed:
        if kept := by_host.get(host.id):
            yield {
                "host": host.name,
                "requests": kept.requests,
                "required_delay": round(kept.required, 4),
                "smallest_gap": None if kept.smallest is None else round(kept.smallest, 4),
                "violations": kept.violations,
            }
