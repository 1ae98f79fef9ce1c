"""Running workers on Dask. It places them and reruns those that die; they meet only in the database."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pickytui.errors import LostError, PickyError
from pickytui.hooks.file import HookFile, compiled, source_of
from pickytui.model.changes import Change
from pickytui.model.values import Cluster, Ending
from pickytui.store import commands
from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import changes_after, newest_change
from pickytui.util.extras import need
from pickytui.util.text import printable

_CONNECT_TIMEOUT = 10
_OPENING_TRIES = 60


class _Job(NamedTuple):
    address: str
    hooks: tuple[Path, bytes] | None  # The file travels with the job, so workers need no copy of it.
    wait_for_held: bool

    def __repr__(self) -> str:
        return "a pickytui worker"  # Dask logs arguments, and the address may hold a password.


def _crawl(job: _Job, hooks: HookFile | None) -> Ending:
    from pickytui.engine.run.restarter import Restarter

    with Crawl(job.address) as crawl:
        deliver = HookFile.for_crawl(crawl, hooks)
        return asyncio.run(Restarter(crawl.db, deliver=deliver, wait_for_held=job.wait_for_held).run())


def _work(job: _Job) -> Ending | PickyError:
    try:
        hooks = HookFile(*job.hooks) if job.hooks else None
        for _ in range(_OPENING_TRIES):  # It may be placed just as the database restarts.
            with suppress(LostError):
                return _crawl(job, hooks)
            time.sleep(1)
        return _crawl(job, hooks)
    except PickyError as error:
        return error


class _Changes:
    """Workers come and go, and each sees every change. So changes are read back, and told from this process."""

    def __init__(self, crawl: Crawl, hooks: Path | None, on_changes: Callable[[list[Change]], None]) -> None:
        self._db, self._on_changes, self._told = crawl.db, on_changes, newest_change(crawl.db)
        self._hooks = HookFile(hooks) if hooks and "on_change" in compiled(hooks).co_names else None

    def tell(self) -> None:
        with suppress(LostError):
            while changes := changes_after(self._db, self._told):
                self._told, changes = changes[-1].id, [change for change in changes if not change.is_minor]
                self._on_changes(changes)
                if self._hooks:
                    self._hooks.tell(changes)

    def finish(self) -> None:
        self.tell()
        if self._hooks:
            self._hooks.finish()


def _client(stack: ExitStack, cluster: Cluster) -> Any:
    distributed = need("distributed", "cluster")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    target: Any = cluster.scheduler
    if target == "local":
        on_loopback = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        }
        shape = {"n_workers": cluster.workers or 2, "threads_per_worker": 1, "memory_limit": 0}
        target = stack.enter_context(distributed.LocalCluster(**shape, **on_loopback, silence_logs=logging.CRITICAL))
    try:
        return stack.enter_context(distributed.Client(target, timeout=_CONNECT_TIMEOUT))
    except (OSError, ValueError):
        raise PickyError(f"no Dask scheduler answers at {printable(cluster.scheduler)}") from None


def run_on(
    cluster: Cluster,
    crawl: Crawl,
    hooks: Path | None,
    is_interrupted: Callable[[], bool],
    log: Callable[[str], None] = lambda _words: None,
    *,
    wait_for_held: bool = False,
    on_changes: Callable[[list[Change]], None] = lambda _changes: None,
) -> Ending:
    """Blocks until the workers have ended. An interrupt stops the crawl, on every worker."""
    job = _Job(crawl.db.address, (hooks, source_of(hooks)) if hooks else None, wait_for_held)
    with ExitStack() as stack:
        changes = _Changes(crawl, hooks, on_changes)
        client, killed = _client(stack, cluster), need("distributed", "cluster").KilledWorker
        if not (present := len(client.nthreads())):
            log("the cluster has no worker yet; waiting for one")

        def submit() -> Any:
            return client.submit(_work, job, key=f"pickytui-{uuid.uuid4().hex}")

        futures, endings = [submit() for _ in range(cluster.workers or present or 1)], list[Ending]()
        while futures:
            if is_interrupted():
                _stop(crawl, log)
                return Ending.INTERRUPTED
            time.sleep(0.1)
            changes.tell()
            for future in [future for future in futures if future.done()]:
                futures.remove(future)
                try:
                    outcome = future.result()
                except killed:  # Dask gives up on a task whose workers keep dying; a crawl is long enough for that.
                    futures.append(submit())
                    continue
                except Exception as error:
                    outcome = PickyError(f"a worker failed: {error!r}; is the same pickytui[postgres] installed there?")
                if isinstance(outcome, PickyError):
                    if not futures:
                        raise outcome
                    log(str(outcome))
                else:
                    endings.append(outcome)
    changes.finish()
    return endings[-1]


def _stop(crawl: Crawl, log: Callable[[str], None]) -> None:
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        with suppress(LostError):
            commands.stop(crawl.db)
            if not crawl.is_running():
                return
        time.sleep(0.2)
    log('some workers may not have stopped; see "pickytui status", and use "pickytui stop"')
