"""A PostgreSQL server of our own, in a temporary folder and on 127.0.0.1."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import program
from tests.support.running import unused_port, wait_for

PASSWORD = "s3cret-pg"


class Postgres:
    def __init__(self):
        self._is_for_tests = "PYTEST_CURRENT_TEST" in os.environ  # Hundreds of small crawls need no upkeep.
        self._bin = Path(program(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="initdb"))).parent
        self._folder, self.port = Path(tempfile.mkdtemp(prefix="pickytui-pg-")), unused_port()
        self._as = {"cwd": self._folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._as["user"] = "nobody"
        (self._folder / "password").write_text(PASSWORD)
        options = ["-D", "data", "-U", "picky", "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-sync"]
        subprocess.run([self._bin / "initdb", *options], check=True, **self._as)
        self.start()

    def url(self, schema="pickytui"):
        return f"postgresql://picky:{PASSWORD}@127.0.0.1:{self.port}/postgres?schema={schema}"

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        for setting in ("autovacuum=off", "wal_level=minimal", "max_wal_senders=0") if self._is_for_tests else ():
            options += ["-c", setting]
        self.process = subprocess.Popen([self._bin / "postgres", *options], **self._as)
        wait_for(self._answers)

    def _answers(self):
        try:
            self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True

    def execute(self, sql):
        with psycopg.connect(self.url().partition("?")[0], autocommit=True) as connection:
            connection.execute(sql)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)
