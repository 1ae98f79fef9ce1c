"""Running pickytui as a user does: in this process where that will do, or as a process of its own."""

import json
import resource
import socket
import subprocess
import sys
import time
from typing import NamedTuple

from pickytui.cli.main import main
from pickytui.store.backends.database import Sql
from pickytui.store.crawl import Crawl

DB = "crawl.sqlite"
_CLOSED = []


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def wait_for(condition, seconds=60):
    """A condition that is dear to ask, as one that opens a database is, is asked less often."""
    deadline = (asked_at := time.monotonic()) + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(min(0.01 + 4 * (time.monotonic() - asked_at), 0.25))
        asked_at = time.monotonic()
    return found


def limited(what, most):
    """For `preexec_fn`: a hard limit, such as on open files or on their size."""
    return lambda: resource.setrlimit(what, (most, most))


def unused_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def closed_port():
    """A port that refuses connections. It stays bound, so that no other test can come to listen on it."""
    _CLOSED.append(socket.socket())
    _CLOSED[-1].bind(("127.0.0.1", 0))
    return _CLOSED[-1].getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Picky:
    """The command line, in a folder of its own. Except through `run`, commands act on one crawl."""

    def __init__(self, capture, db):
        self._capture, self._processes, self.db = capture, [], db

    def run(self, *arguments, code=0):
        self._capture.readouterr()
        outcome = Outcome(main(list(map(str, arguments))), *self._capture.readouterr())
        assert code in (None, outcome.code), outcome.err
        return outcome

    def __call__(self, command, *arguments, code=0):
        return self.run(command, *arguments, "--db", self.db, code=code)

    def crawl(self, *arguments, delay=0, code=0):
        return self("crawl", *arguments, "--delay", delay, code=code)

    def spawn(self, *arguments, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "pickytui", *map(str, arguments)]
        self._processes.append(subprocess.Popen(command, text=True, **options))
        return self._processes[-1]

    def start(self, *arguments, delay=0, **options):
        return self.spawn("crawl", *arguments, "--db", self.db, "--delay", delay, **options)

    def open(self):
        return Crawl(self.db)

    def sql(self, statement):
        """Reach into the store, to set up what would take hours to come about. Returns the first value, if any."""
        with self.open() as crawl, crawl.db.transaction():
            run = crawl.db.value if statement.startswith(("SELECT", "PRAGMA")) else crawl.db.execute
            return run(Sql(statement))

    def rows(self, site=None, where=""):
        """Exported rows by URL; those of `site` by path."""
        records = self("export", "--where", where).records
        return {record["url"].removeprefix(site.url if site else ""): record for record in records}

    def reasons(self, site=None):
        return {url: row["reason_code"] for url, row in self.rows(site).items() if row["reason_code"]}

    def status(self):
        return self("status", "--json").records[0]

    def close(self):
        for process in self._processes:
            with process:
                process.kill()
