"""Commands on URLs."""

from collections.abc import Iterable
from itertools import groupby, islice

from peewee import fn

from pickytui.errors import UsageError
from pickytui.model.reasons import BY_RULE, Reason
from pickytui.model.urls import SeedUrl, parse_seed, url_key
from pickytui.model.values import State, UrlFlag
from pickytui.rules.discovery import Discovery
from pickytui.rules.retries import NOT_FOUND
from pickytui.store import queries
from pickytui.store.backends.database import Database
from pickytui.store.commands.hosts import release_host
from pickytui.store.commands.settings import configure
from pickytui.store.commands.steps import apply_step
from pickytui.store.commands.transaction import Series, review_urls, running_command
from pickytui.store.queries.listing import Listing
from pickytui.store.queries.rows import UrlRow
from pickytui.store.schema import IS_QUEUED, IS_STALE, IS_TRAPPED, Seed, Trap, Url
from pickytui.store.writer import discovery
from pickytui.store.writer.url_updates import judge_again, requeue
from pickytui.store.writer.urls import UrlWriter
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import plural, printable

_SEEDS_AT_ONCE, _MANY_SEEDS = 2000, 5000
_CACHE_KIB = 24_000
_UNDOABLE_ROWS = 20_000


def add_urls(db: Database, urls: Iterable[str]) -> str:
    seeds = [parse_seed(url) for url in urls]
    if any(seed.login for seed in seeds):
        configure(db, {}, seeds)
    message = add_seeds(db, seeds)
    refused = queries.urls_at(db, [seed.url for seed in seeds]).filtered("state:skipped").first(3)
    return message + "".join(f"; but {row.url} is skipped: {row.cause}" for row in refused)


def _seed_flags(seed: SeedUrl) -> int:
    return UrlFlag.LINKED | (UrlFlag.TRUSTED if seed.trusted else 0) | (UrlFlag.GUESSED if seed.guessed_https else 0)


def add_seeds(
    db: Database, seeds: Iterable[SeedUrl], progress: Progress = no_progress, source: str | None = None
) -> str:
    """`source` names their list, if any. Until the last is in, the crawl knows that some are missing."""
    added, read, seeds, writer, series = 0, 0, iter(seeds), UrlWriter(db), Series()
    is_new_crawl, newest_id = not db.exists(Seed.select()), Seed.select(fn.max(Seed.id))
    part = list(islice(seeds, _SEEDS_AT_ONCE))
    # Each commit rewrites most of the index of keys, so few large ones are faster. But an engine would wait for them.
    size = _SEEDS_AT_ONCE if len(part) < _SEEDS_AT_ONCE or (db.is_running() and not is_new_crawl) else _MANY_SEEDS
    if size == _MANY_SEEDS:
        db.use_cache(_CACHE_KIB)
    while part:
        next_part = list(islice(seeds, size))
        with running_command(db, review=False, series=series) as command:
            before = db.value(newest_id) or 0
            for flags, alike in groupby(part, _seed_flags):
                added += discovery.add_seeds(writer, [seed.url for seed in alike], Discovery(0, flags))
            for seed in part:
                if seed.as_typed:
                    discovery.send_as(writer, seed.url, seed.as_typed)
            writer.flush()
            writer.woken.clear()
            writer.known.clear()
            if source or next_part or read:
                apply_step(db, ("settings", {"partial_seeds": (source or "the seeds given") if next_part else None}))
            if (after := db.value(newest_id)) > before:
                only = db.value(Seed.select(Seed.url).where(Seed.id == after))
                command.message = f"added {only if added == 1 else plural(added, 'seed')}"
                command.inverse = [] if is_new_crawl else [("seeds", before + 1, after)]
        part, read = next_part, read + len(part)
        progress("seeds read:", read, 0)
    review_urls(db)
    return f"added {plural(added, 'seed')}" if added else "already a seed"


def move_to_front(db: Database, url: str) -> str:
    with running_command(db) as command:
        row = queries.known(db, url)
        if not row.queued:
            raise UsageError(f"{row.url} is {row.state}, not queued" + (f": {row.cause}" if row.cause else ""))
        front = min(db.value(Url.select(fn.min(Url.priority)).where(IS_QUEUED)), -1) - 1
        apply_step(db, ("place", front, 0, row.id))
        command.message = f"moved {row.url} to the front"
        command.inverse = [("place", row.priority, row.not_before, row.id)]
    return command.message


def retry(db: Database, urls: Listing[UrlRow] | None = None, host: str | None = None) -> str:
    """Without a list it takes all failures, of one host or of all, but for the pages that were not found."""
    is_failed = (Url.state == State.FAILED.value) & ~IS_QUEUED
    has_failed, series = is_failed | (IS_STALE & ~db.among(Url.error, sorted(BY_RULE))), Series()
    count, remarks = 0, []
    if urls is None:
        one = queries.host(db, host) if host else None
        urls = queries.urls_of_host(db, one.id) if one else queries.urls(db)
        is_missing = is_failed & ((Url.reason == Reason.SOFT_404.value) | fn.coalesce(Url.status, 0).in_(NOT_FOUND))
        if one.trouble if one else queries.held_hosts(db, db.now()).first(1):
            remarks.append(release_host(db, host, series=series))
        if missing := urls.where(is_missing).count():
            remarks.append(f"left alone: {plural(missing, 'URL')} not found")
        urls = urls.where(~is_missing)
    for batch in urls.where(has_failed).batches(_UNDOABLE_ROWS):
        with running_command(db, series=series) as command:
            count += requeue(UrlWriter(db), has_failed & db.among(Url.id, [row.id for row in batch]))
            command.message = f"queued {plural(count, 'failed URL')} again"
            command.inverse = [("failure", row.reason, row.detail, row.status, row.attempts, row.id) for row in batch]
    said = [f"queued {plural(count, 'failed URL')} again"] if count else []
    return "; ".join(said + remarks) or "no URL has failed"


def release_trap(db: Database, pattern: str) -> str:
    """A parameter is released with all its values."""
    trap_id = db.value(Trap.select(Trap.id).where(Trap.pattern == pattern))
    if trap_id is None and "*" not in pattern and (row := queries.find(db, pattern)):
        trap_id = db.value(Url.select(Url.family).where(Url.id == row.id))
    if (found := queries.traps(db).find(trap_id)) is None:
        raise UsageError(f'no trap is held under "{printable(pattern, 200)}"; "pickytui status" lists them')
    _, trap = found
    with running_command(db) as command:
        if not trap.released:
            is_of_its_values = fn.substr(Trap.pattern, 1, len(trap.pattern) - 1) == trap.pattern[:-1]
            same = is_of_its_values if trap.pattern.endswith("=*") else Trap.id == trap.id
            counts = dict(db.rows(Trap.select(Trap.id, Trap.count).where(same, Trap.released == 0)))
            for id_ in counts:
                apply_step(db, ("trap", True, id_))
            writer = UrlWriter(db)
            judge_again(writer, IS_TRAPPED & db.among(Url.family, list(counts)))
            writer.flush()
            command.message = f"released {trap.pattern} with {plural(sum(counts.values()), 'URL')}"
            command.inverse = [*(("trap", False, id_) for id_ in counts), ("review",)]
    return command.message or f"{trap.pattern} was already released"


def allow(db: Database, kind: str) -> str:
    is_doubtful, kind = Url.reason == Reason.DOUBTFUL.value, kind.strip()
    if not kind.startswith(("/", "?")) and (row := queries.find(db, kind)) and row.reason == Reason.DOUBTFUL:
        kind = row.detail or ""
    with running_command(db) as command:
        if kind not in (allowed := queries.settings(db).allowed_kinds):
            count = db.value(Url.select(fn.count(Url.id)).where(is_doubtful, Url.detail == kind))
            if not (
                count or db.exists(Url.select().where(Url.error == Reason.DOUBTFUL.value, Url.error_detail == kind))
            ):
                raise UsageError(
                    f'no link was skipped in doubt as "{printable(kind, 200)}"; "pickytui status" lists them'
                )
            apply_step(db, ("settings", {"allowed_kinds": [*allowed, kind]}))
            command.message = f"allowed {kind} with {plural(count, 'link')}"
            command.inverse = [("settings", {"allowed_kinds": allowed})]
    return command.message or f"{kind} was already allowed"


def take_as_untested(db: Database, urls: list[str]) -> None:
    """Undo `take_as_tested`."""
    with running_command(db):
        db.execute(
            Url.update(reason=Reason.SCOPE.value, status=None).where(db.among(Url.key, list(map(url_key, urls))))
        )
        apply_step(db, ("review",))


def take_as_tested(db: Database, urls: list[str]) -> None:
    """Have links that lead out of the scope pass without a request."""
    with running_command(db):
        is_outside = db.among(Url.key, list(map(url_key, urls))) & (Url.reason == Reason.SCOPE.value)
        db.execute(Url.update(reason=Reason.TESTED.value, detail=None, status=200).where(is_outside))
