"""The dashboard on a crawl of 1,000,000 URLs and 10,000 hosts, in a pseudo-terminal of 160 by 48."""

import os
import pty
import random
import re
import select
import statistics
import subprocess
import tempfile
import termios
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.benchmarks.crawls import PORT, large_crawl
from tests.benchmarks.measuring import PICKYTUI, megabytes, running, share_of_a_core
from tests.benchmarks.sites import generated_site, nginx
from tests.support.web import Web, served, words

_CURSOR = re.compile(r"\x1b\[(\d+);\d+H(?:(?!\x1b\[\d+;\d+H)[^\n])*?❯".encode())


class Terminal:
    def __init__(self, descriptor, pid):
        self._descriptor, self.pid = descriptor, pid

    def read_until(self, found, seconds=20):
        output, deadline = b"", time.monotonic() + seconds
        while not (answer := found(output)) and (left := deadline - time.monotonic()) > 0:
            if select.select([self._descriptor], [], [], left)[0]:
                output += os.read(self._descriptor, 1 << 16)
        return answer

    def drain(self, seconds):
        self.read_until(lambda _output: False, seconds)

    def press(self, keys):
        os.write(self._descriptor, keys)

    def repaints(self, presses=200):
        """Milliseconds from a key to the output that shows the cursor on another line."""
        self.press(b"j")
        self.drain(1)
        self.press(b"j")
        line, times = self.read_until(_CURSOR.findall)[-1], []
        for press in range(presses):
            self.drain(random.uniform(0.03, 0.12))
            started = time.monotonic()
            self.press(b"k" if press % 2 else b"j")
            line = self.read_until(lambda output, old=line: [n for n in _CURSOR.findall(output) if n != old])[-1]
            times.append((time.monotonic() - started) * 1000)
        return (
            f"median {statistics.median(times):.0f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms"
        )


@contextmanager
def dashboard(path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (48, 160))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with running([*PICKYTUI, path], env=os.environ | {"TERM": "xterm-256color"}, **streams) as process:
        yield Terminal(ours, process.pid)
        process.kill()
    os.close(ours)
    os.close(theirs)


def main():
    with tempfile.TemporaryDirectory() as folder, nginx(generated_site(100), port=PORT) as server:
        path = large_crawl(Path(folder), 1_000_000, 10_000)
        started = time.monotonic()
        with dashboard(path) as terminal:
            terminal.read_until(lambda output: b"h9.localhost" in output and b"/0.html" in output)
            print(f"first paint with rows: {time.monotonic() - started:.2f} s")
            terminal.drain(2)
            print(f"nothing changing: {share_of_a_core(terminal.pid, 10):.1%} of a core")
            print(f"key to repaint, no engine: {terminal.repaints()}")
            with running([*PICKYTUI, "crawl", "-q", "--db", path]):
                terminal.drain(8)
                server.take_log()
                started = time.monotonic()
                print(f"key to repaint, engine flat out: {terminal.repaints()}")
                print(f"the engine meanwhile: {len(server.take_log()) / (time.monotonic() - started):.0f} requests/s")
                for keys in (b"2", b"\x1b[C", b"3", b"4", b"5", b"1\x1b[C", b"1"):  # With the tree and the summary.
                    terminal.press(keys)
                    terminal.drain(2)
            print(f"memory after visiting every view: {megabytes(terminal.pid):.0f} MB")
    with tempfile.TemporaryDirectory() as folder, closing(Web()) as web:
        site, path = web.site({"/": served(f"<p>{words(1, 600)}" * 830, "text/html")}), Path(folder, "long.sqlite")
        subprocess.run([*PICKYTUI, "crawl", "-q", "--db", path, site.url], check=True, capture_output=True)
        with dashboard(path) as terminal:
            terminal.drain(3)
            terminal.press(b"2\r")
            terminal.drain(2)
            print(f"key to repaint, in a page of 4 MB: {terminal.repaints(100)}")


if __name__ == "__main__":
    main()
