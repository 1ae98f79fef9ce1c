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
from pickytui.hooks.file import HookFile, source_of
from pickytui.model.values import Cluster, Ending
from pickytui.store import commands
from pickytui.store.crawl import Crawl
from pickytui.util.extras import need
from pickytui.util.text import printable

_CONNECT_TIMEOUT = 10
_OPENING_TRIES = 60


class _Job(NamedTuple):
    address: str
    hooks: tuple[Path, bytes] | None  # The file travels with the job, so workers need no copy of it.
    wait_for_held: bool
    tells_changes: bool = False  # Every worker sees every change, so only one calls `on_change`.

    def __repr__(self) -> str:
        return "a pickytui worker"  # Dask logs arguments, and the address may hold a password.


def _crawl(job: _Job, hooks: HookFile | None) -> Ending:
    from pickytui.engine.run.supervisor import Supervisor

    with Crawl(job.address) as crawl:
        deliver = HookFile.for_crawl(crawl, hooks)
        tell = hooks.tell if hooks and job.tells_changes else None
        ending = asyncio.run(
            Supervisor(crawl.db, deliver=deliver, wait_for_held=job.wait_for_held, on_changes=tell).run()
        )
    if hooks:
        hooks.finish()
    return ending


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
) -> Ending:
    """Blocks until the workers have ended. An interrupt stops the crawl, on every worker."""
    job = _Job(crawl.db.address, (hooks, source_of(hooks)) if hooks else None, wait_for_held)
    with ExitStack() as stack:
        client, killed = _client(stack, cluster), need("distributed", "cluster").KilledWorker
        if not (present := len(client.nthreads())):
            log("the cluster has no worker yet; waiting for one")

        futures, endings = dict[Any, _Job](), list[Ending]()

        def submit(job: _Job) -> None:
            futures[client.submit(_work, job, key=f"pickytui-{uuid.uuid4().hex}")] = job

        for number in range(cluster.workers or present or 1):
            submit(job._replace(tells_changes=number == 0))
        while futures:
            if is_interrupted():
                _stop(crawl, log)
                return Ending.INTERRUPTED
            time.sleep(0.1)
            for future in [future for future in futures if future.done()]:
                job = futures.pop(future)
                try:
                    outcome = future.result()
                except killed:  # Dask gives up on a task whose workers keep dying; a crawl is long enough for that.
                    submit(job)
                    continue
                except Exception as error:
                    outcome = PickyError(f"a worker failed: {error!r}; is the same pickytui[postgres] installed there?")
                if isinstance(outcome, PickyError):
                    if not futures:
                        raise outcome
                    log(str(outcome))
                else:
                    endings.append(outcome)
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
