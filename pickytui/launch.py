"""Starting a crawl: preparing its file, and running an engine on it in another process."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pickytui.errors import PickyError, UsageError, os_words
from pickytui.model import Cookie
from pickytui.processes import python_command
from pickytui.store.crawl import Crawl
from pickytui.text import printable
from pickytui.urls import Typed, host_of


@dataclass
class Plan:
    """What the user asked for, already checked, so that a mistake leaves no file behind."""

    seeds: Sequence[Typed] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)
    cookies: Sequence[Cookie] = ()

    def default_path(self) -> Path:
        return Path(host_of(self.seeds[0].url).strip("[]").replace(":", "_") + ".sqlite")

    def apply(self, crawl: Crawl) -> None:
        if self.changes or any(seed.login for seed in self.seeds):
            crawl.configure(self.changes, self.seeds)
        if self.cookies:
            crawl.add_cookies(self.cookies)
        crawl.add_typed(self.seeds)
        if not crawl.seeds(1):
            raise UsageError(f"{crawl.path} has no seed yet; give a URL to start from")


class EngineProcess:
    """An engine in a session of its own, so that it survives the terminal, unless it is `tied` to us."""

    def __init__(self, path: Path, *, tied: bool = False) -> None:
        try:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115
            self.process = subprocess.Popen(
                python_command("pickytui.engine.child", str(path.absolute()), *(["tied"] if tied else [])),
                stdin=subprocess.PIPE if tied else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                start_new_session=True,
            )
        except OSError as error:
            raise PickyError(f"cannot start the engine: {os_words(error)}") from None

    def is_alive(self) -> bool:
        return self.process.poll() is None

    def complaint(self) -> str | None:
        """What it said as it failed. A full disk keeps it from saying so in the crawl file."""
        if self.process.poll() != 1:
            return None
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return printable(lines[-1], 400) if lines else "the engine failed; the disk may be full"
