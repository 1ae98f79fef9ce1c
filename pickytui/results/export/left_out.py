"""What an archive of a crawl lacks."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pickytui.model.reasons import Reason
from pickytui.model.values import State, UrlFlag
from pickytui.rules.retries import NOT_FOUND
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural

Record = dict[str, Any]
FIELDS: dict[str, type] = {"url": str, "reason": str, "reason_code": str, "parent": str}
_NO_LOSS = (Reason.SOFT_404, Reason.SCHEME, Reason.INVALID, Reason.NO_HTTPS, Reason.PRODUCTION, Reason.WITHDRAWN)
_QUEUED = "still queued"


def is_cut(row: UrlRow) -> bool:
    """Whether its body is cut short, and not only its text."""
    return row.reason == Reason.TOO_LARGE and row.digest is None


def _is_lacking(row: UrlRow) -> bool:
    """Whether it is the site's own or is embedded, is there for all that is known, and was not stored whole."""
    if row.state == State.FETCHED:
        return is_cut(row)
    is_outside = row.reason == Reason.SCOPE or (row.reason == Reason.TESTED and not row.flags & UrlFlag.EMBEDDED)
    is_made_up = row.flags & UrlFlag.GUESSED and row.flags & UrlFlag.SITEMAP
    return not (is_outside or is_made_up or row.reason in _NO_LOSS or row.status in NOT_FOUND)


def left_out(crawl: Crawl, where: str = "") -> Iterator[Record]:
    may_render = crawl.settings().may_render
    for batch in crawl.urls(where).batches():
        rows = list(filter(_is_lacking, batch))
        parents = queries.addresses(crawl.db, [row.parent_id for row in rows])
        for row in rows:
            why = {"reason": str(row.cause or _QUEUED), "reason_code": row.reason or State.QUEUED.value}
            yield {"url": row.url, **why, "parent": parents.get(row.parent_id)}
        renderings = queries.renderings_of(crawl.db, batch) if may_render else {}
        for row in (row for row in batch if row.page_id in renderings):
            refused = renderings[row.page_id].refused
            listed = queries.rows_at(crawl.db, refused) if refused else {}
            for url, why_not in refused.items():
                if url not in listed and not why_not.startswith(("HTTP 404", "HTTP 410")):
                    yield {"url": url, "reason": why_not, "reason_code": Reason.WITHHELD.value, "parent": row.url}


def remark_on_left_out(crawl: Crawl) -> list[str]:
    counts, first = Counter[str](), ""
    for record in left_out(crawl):
        counts[_QUEUED if record["reason_code"] == State.QUEUED else Reason(record["reason_code"]).words] += 1
        first = first or record["url"]
    kinds = ", ".join(
        f"{count:,} {'refused by the server' if why == 'HTTP' else why}" for why, count in counts.most_common(3)
    )
    said = f"left out {plural(counts.total(), 'URL')}, such as {first}: {kinds}; pickytui report left-out lists them"
    return [said] if counts else []
