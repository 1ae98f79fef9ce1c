"""Measuring whole processes, with their children."""

import compileall
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

import pickytui
from tests.benchmarks.sites import CACHE

compileall.compile_dir(pickytui.__path__[0], quiet=2)  # As pip does on installing, and has done for the peers.

PICKYTUI = [sys.executable, "-m", "pickytui"]
RELEASE = "18ccb7c"


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    busiest: float  # The share of all that CPU time which one process took.


@cache
def released():
    """The command of the latest release, which is taken from this clone's history."""
    folder = CACHE / RELEASE
    if not folder.exists():
        folder.mkdir(parents=True)
        packed = subprocess.check_output(["git", "archive", RELEASE, "pickytui"], cwd=Path(pickytui.__path__[0]).parent)
        subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
        compileall.compile_dir(folder, quiet=2)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "pickytui"]


def _family(pid):
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def megabytes(pid):
    """Resident memory, summed. Pages that the processes share count once for each."""
    total = 0
    for process in _family(pid):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e6


def share_of_a_core(pid, seconds):
    def used():
        return sum(sum(process.cpu_times()[:4]) for process in _family(pid))

    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds


def run(command, watch=lambda _pid: None, **options):
    """Run a command to its end. Memory is sampled ten times a second."""
    started, peak, sampled, cpu_by_process = time.monotonic(), 0, 0, {}
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if time.monotonic() > sampled + 0.1:
            peak, sampled = max(peak, megabytes(process.pid)), time.monotonic()
            for member in _family(process.pid):
                with suppress(psutil.Error):
                    cpu_by_process[member.pid] = sum(member.cpu_times()[:2])
            watch(process.pid)
        time.sleep(0.005)
    process.returncode = ended[1]
    busiest = max(cpu_by_process.values(), default=0) / (sum(cpu_by_process.values()) or 1)
    return Cost(time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime, peak, busiest)


@contextmanager
def running(command, **options):
    """In a session of its own, as from another terminal."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True, **options}
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()
