"""Rendering, beside Crawlee's Playwright crawlers with the same browser.

    python -m tests.benchmarks.rendering [CRAWLER ...]

One site is an application of 200 pages, and on the other a tenth of 200 pages need scripts. A crawler must reach every
page's data. With the name "memory", pickytui renders 1,000 pages instead.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from pickytui.config.browser import find_browser
from tests.benchmarks.measuring import PICKYTUI, run
from tests.benchmarks.sites import Prose, nginx

_PEER = [sys.executable, "-P", Path(__file__).with_name("peers.py")]
_OURS = [*PICKYTUI, "crawl", "--delay", 0, "--per-host", 16, "--render"]
CRAWLERS = {
    "auto": [*_OURS, "auto"],
    "always": [*_OURS, "always"],
    "Crawlee": [*_PEER, "playwright"],
    "adaptive": [*_PEER, "adaptive"],
}
_APP = """fetch("/data" + location.pathname + ".txt").then(answer => answer.json()).then(data => {
  document.title = data.title; document.getElementById("root").innerHTML = data.main; });"""


def _build(root, size, one_in):
    """All pages load a bundle of 200 KB. Every `one_in`th is a shell that it fills."""
    prose = Prose()
    (root / "data").mkdir()
    filler = "".join(f"window.f{n} = a => a.map(b => b * {n}).filter(b => b > {n}).join();\n" for n in range(3000))
    (root / "app.js").write_text(f'{filler}if (document.getElementById("root")) {_APP}')
    for number in range(size):
        chance = random.Random(number)
        links = "".join(f'<a href="/{(3 * number + step) % size}.html">{prose(chance, 2)}</a> ' for step in range(1, 9))
        main = f"<main><h1>Page {number}</h1><p>{prose(chance, 400)}</p><img src='/photo.png' alt=''>{links}</main>"
        if not number % one_in:
            (root / f"data/{number}.html.txt").write_text(json.dumps({"title": f"Page {number}", "main": main}))
        body = main if number % one_in else '<div id="root"></div>'
        (root / f"{number}.html").write_text(f'<!doctype html><title>Site</title>{body}<script src="/app.js"></script>')


class _Meter:
    """The browser is no child that is waited for, and its processes share much memory. So they are sampled, by PSS."""

    def __init__(self):
        self.cpu, self.memory, self._sampled_at = {}, [], 0

    def __call__(self, pid):
        with_memory, total = time.monotonic() > self._sampled_at + 2, 0
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            try:
                self.cpu[process.pid] = sum(process.cpu_times()[:2])
                total += process.memory_full_info().pss if with_memory else 0
            except psutil.Error:
                continue
        if with_memory:
            self.memory.append(total / 1e6)
            self._sampled_at = time.monotonic()


def _measure(name, server, shells):
    with tempfile.TemporaryDirectory() as folder:
        meter, command = _Meter(), [*CRAWLERS[name], f"http://127.0.0.1:{server.port}/0.html"]
        seconds = run(command, meter, cwd=folder, env=os.environ | {"BROWSER": find_browser(None)}).seconds
    log = server.take_log()
    reached = len({line.path for line in log if line.path.startswith("/data/")})
    return seconds, sum(meter.cpu.values()), max(meter.memory), len(log), reached / shells, meter.memory


def main(*names):
    is_long = names == ("memory",)
    for site, size, one_in in [("Long", 1000, 1)] if is_long else [("Application", 200, 1), ("A tenth", 200, 10)]:
        with tempfile.TemporaryDirectory() as folder:
            _build(Path(folder), size, one_in)
            with nginx(Path(folder)) as server:
                if is_long:
                    memory = _measure("auto", server, size)[-1]
                    fifths = (memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] for n in range(5))
                    print("peak MB in each fifth:", *(f"{max(part):.0f}" for part in fifths))
                    return
                for name in names or CRAWLERS:
                    runs = [_measure(name, server, size / one_in)[:-1] for _ in range(int(os.environ.get("ROUNDS", 3)))]
                    seconds, cpu, memory, requests, reached = map(statistics.median, zip(*runs, strict=True))
                    print(
                        f"{site:<12}{name:<9}{size / seconds:6.1f} pages/s {1000 * cpu / size:5.0f} ms CPU/page "
                        f"{memory:5.0f} MB {requests:5.0f} requests, {reached:.0%} of the data",
                        flush=True,
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
