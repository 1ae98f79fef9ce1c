"""Processes and the machine: starting another pickytui, the limit on sockets, and uptime."""

import gc
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_DESCRIPTORS_RESERVED = 80  # For the store, the parsers, and the program itself.


def python_command(module: str, *arguments: str) -> list[str]:
    """A command that calls the module's `main`. It imports as we do, never from the working folder."""
    start = f"import sys; sys.path[:] = {sys.path!r}; from {module} import main; sys.exit(main())"
    return [sys.executable, "-P", "-c", start, *arguments]


def keep_what_is_loaded() -> None:
    """Call this after the imports, with the collector off during them. It then never looks at their objects again."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    gc.enable()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def uptime() -> float:
    """Unlike `time.monotonic`, this goes on while the machine sleeps."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65_536, 10_240):  # macOS refuses more than the second.
        with suppress(ValueError, OSError):
            most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
            return


def descriptor_limit() -> int:
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft


def descriptor_share() -> int:
    """How many files may be open as each of these: connections at work, connections kept, and large bodies."""
    return max((descriptor_limit() - _DESCRIPTORS_RESERVED) // 3, 1)


def descriptor_warning(concurrency: int) -> str | None:
    if concurrency <= (share := descriptor_share()):
        return None
    return f"only {descriptor_limit()} files may be open, so at most {share} requests go at once; see ulimit -n"


def _address_space() -> int | None:
    with suppress(OSError), open("/proc/self/statm") as file:
        return int(file.read().split()[0]) * resource.getpagesize()
    return None


def limit_memory(room: int) -> None:
    """Allow this much beyond what the process has now. Where that cannot be measured, nothing is limited."""
    if used := _address_space():
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (used + room, resource.getrlimit(resource.RLIMIT_AS)[1]))


@contextmanager
def beyond_memory_limit() -> Iterator[None]:
    """For loading a library. Afterwards the process has as much room as it had before."""
    (soft, hard), used = resource.getrlimit(resource.RLIMIT_AS), _address_space()
    if soft != hard:
        resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
    try:
        yield
    finally:
        if soft != hard and used:
            limit_memory(soft - used)
