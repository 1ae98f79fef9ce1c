"""Whether each old URL ends where it should."""

from pickytui.ci.baseline import Ignored
from pickytui.ci.verdict import Checked
from pickytui.config.folder import CAUGHT, StaticSite, without_stand_in
from pickytui.config.moves import Move
from pickytui.model.checks import MOVE
from pickytui.model.reasons import BY_RULE, UNVERIFIED, Reason
from pickytui.model.urls import WEB, url_key, without_scheme
from pickytui.model.values import State
from pickytui.results.audit.stored import Finding, Fix
from pickytui.results.export.records import Record
from pickytui.results.link_targets import Target, Targets
from pickytui.store.crawl import Crawl
from pickytui.util.text import plural, printable

FIELDS: dict[str, type] = {
    "url": str, "status": int, "final_url": str, "final_status": int, "expected": str, "ok": bool, "detail": str
}  # fmt: skip
_TEMPORARY = (302, 303, 307)


def _is_expected(move: Move, url: str, targets: Targets, folder: StaticSite | None) -> bool:
    if move.expected is None or url_key(targets.here(move.expected)) == url_key(url):
        return True
    if folder and (name := folder.name_at(url)):
        return folder.name_at(move.expected) == name
    schemes = WEB if move.any_scheme else ("",)
    rest = without_scheme(move.expected) if move.any_scheme else move.expected
    return any(url_key(scheme + rest) == url_key(url) for scheme in schemes)


def _is_unseen(target: Target) -> bool:
    row = target.row
    is_refused = row.reason in BY_RULE or row.reason in (*UNVERIFIED, Reason.LOGIN)
    return not target.trouble and (row.state == State.QUEUED or is_refused)


def _judge(move: Move, target: Target, targets: Targets, folder: StaticSite | None) -> tuple[bool, str]:
    end = target.row
    if targets.is_accepted(end):
        pass
    elif _is_unseen(target):
        return False, f"not seen: {end.cause or 'it is still queued'}"
    elif target.trouble:
        return False, target.trouble
    elif folder and any(folder.is_caught(hop.url) for hop in target.redirects):
        return False, CAUGHT
    if not _is_expected(move, end.url, targets, folder):
        return False, f"it ends at {end.url}" if target.redirects else "it does not redirect"
    remarks = [f"{len(target.redirects)} redirects"] if target.redirects[1:] else []
    remarks += {f"{hop.status} is a temporary redirect" for hop in target.redirects if hop.status in _TEMPORARY}
    return True, "; ".join(remarks)


def judge_moves(crawl: Crawl, moves: list[Move], name: str, ignored: Ignored, folder: StaticSite | None) -> Checked:
    """A move that fails is also a finding, for the formats that CI systems read."""
    targets, rows, groups, unseen = Targets(crawl, crawl.settings().accept), list[Record](), [], 0
    for move in moves:
        url, target = move.old.url, targets.at(move.old.url)
        if target and target.row.reason == Reason.NO_HTTPS:
            target = targets.at(url := "http" + url.removeprefix("https"))
        assert target is not None
        (is_ok, detail), first = _judge(move, target, targets, folder), (target.redirects or [target.row])[0]
        wanted = f"; expected {move.expected}" if move.expected else ""
        finding = Finding(MOVE.name, MOVE.severity, url, url, detail + wanted, printable(name), move.line)
        if finding in ignored:
            continue
        values = (
            move.old.as_typed or url,
            first.status,
            target.row.url,
            target.row.status,
            move.expected,
            is_ok,
            detail or None,
        )
        rows.append(dict(zip(FIELDS, values, strict=True)))
        if not is_ok and _is_unseen(target):
            unseen += 1
        elif not is_ok:
            groups.append((Fix(move.line, MOVE.name, MOVE.severity, url, 1, url, detail, False, None), [finding]))
    why = [f"{plural(unseen, 'URL')} could not be followed to the end"] if unseen else []
    rows = [{name: without_stand_in(value) for name, value in row.items()} for row in rows]
    return Checked(groups, rows, len(rows), [MOVE.name], why, noun="URL")
