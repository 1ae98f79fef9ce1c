"""Starting a crawl: preparing its file, and running an engine on it in another process."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

from pickytui.config.browser import find_browser
from pickytui.config.credentials import names_its_host, read_cookie_file, read_proxy_list
from pickytui.config.file import Configuration
from pickytui.config.seeds import SeedList
from pickytui.errors import PickyError, UsageError, os_words
from pickytui.model.urls import SeedUrl, host_of, parse_seed, port_of, split
from pickytui.model.values import Cluster, Cookie
from pickytui.store import commands, queries
from pickytui.store.backends.factory import open_database
from pickytui.store.backends.sqlite import is_crawl
from pickytui.store.crawl import Crawl
from pickytui.util.processes import python_command
from pickytui.util.progress import Progress, no_progress
from pickytui.util.text import printable

_MOST_SITES_A_LOGIN = 1000


@dataclass
class Plan:
    """What the user asked for, already checked, so that a mistake leaves no file behind."""

    seeds: Sequence[SeedUrl] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)
    cookies: Sequence[Cookie] | None = None  # An empty list removes those that the crawl has.
    lists: Sequence[SeedList] = ()
    hosts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    hooks: Path | None = None
    drop_hooks: bool = False
    cluster: Cluster | None = None

    def __post_init__(self) -> None:
        if self.has_seeds and any(one.get("render", "off") != "off" for one in (self.changes, *self.hosts.values())):
            find_browser(self.changes.get("browser"))
        self._login_seeds = list(self.seeds)
        if self.lists and self.changes.get("login"):
            self._login_seeds += [listed.first for listed in self.lists]
        if self.lists and not all(
            map(names_its_host, (*self.changes.get("header", ()), *self.changes.get("auth", ())))
        ):
            by_origin: dict[str, SeedUrl] = {}
            for seed in chain(*self.lists):
                by_origin.setdefault(split(seed.url)[0], seed)
                if len(by_origin) > _MOST_SITES_A_LOGIN:
                    raise UsageError(
                        "for so many sites, say whom --header or --auth is for: HOST= before it, or *= for all"
                    )
            self._login_seeds += by_origin.values()

    @classmethod
    def of(
        cls,
        file: Configuration | None,
        urls: Sequence[str],
        lists: Sequence[str],
        given: Mapping[str, Any],
        cookies: Sequence[Cookie] | None,
    ) -> Self:
        """What was given wins over the configuration file, and any seeds that were given replace its seeds."""
        file = file or Configuration(Path())
        if not (urls or lists):
            urls, lists = file.seeds, [file.files["seeds_file"]] if "seeds_file" in file.files else []
        changes = {**file.changes, **given}
        if of_hosts := tuple(filter(names_its_host, file.changes.get("header", ()))):  # A host's section stays.
            changes["header"] = tuple(dict.fromkeys(of_hosts + changes["header"]))
        if "proxy_list" in file.files and "proxy" not in given:
            changes["proxy"] = (*changes.get("proxy", ()), *read_proxy_list(file.files["proxy_list"]))
        if cookies is None:
            cookies = read_cookie_file(file.files["cookies"]) if "cookies" in file.files else None
        return cls(list(map(parse_seed, urls)), changes, cookies, list(map(SeedList, lists)), file.hosts)

    @property
    def has_seeds(self) -> bool:
        return bool(self.seeds or self.lists)

    def default_path(self) -> Path:
        """HOST.sqlite, or HOST_PORT.sqlite if the crawl there is of another port."""
        first = self.seeds[0] if self.seeds else self.lists[0].first
        host, port = host_of(first.url), port_of(split(first.url)[0])
        stem = host.strip("[]").replace(":", "_")
        usual = Path(f"{stem}.sqlite")
        with_port = Path(f"{stem}_{port or (443 if first.url.startswith('https:') else 80)}.sqlite")
        if is_crawl(with_port) or not is_crawl(usual):
            return with_port if is_crawl(with_port) else usual
        with closing(open_database(usual)) as db:
            ports = set(map(port_of, queries.seed_origins(db, host)))
        return usual if not ports or port in ports else with_port

    def watch_only_if_asked(self, crawl: Crawl) -> None:
        """A command that is expected to end must not go on with an earlier watch. It may join one that runs."""
        if "watch" not in self.changes and crawl.settings().watch and not crawl.is_running():
            self.changes = {**self.changes, "watch": False}

    def apply(self, crawl: Crawl, progress: Progress = no_progress) -> None:
        if self.drop_hooks:
            commands.use_hooks(crawl.db, None, drop=True)
        if self.changes or any(seed.login for seed in self.seeds):
            commands.configure(crawl.db, self.changes, self._login_seeds)
        if self.cookies is not None:
            commands.add_cookies(crawl.db, self.cookies, (seed.url for seed in chain(self.seeds, *self.lists)))
        if self.hosts:
            commands.prepare_hosts(crawl.db, self.hosts)
        with_logins: list[SeedUrl] = []

        def listed() -> Iterator[SeedUrl]:
            for seed in chain(*self.lists):
                if seed.login:
                    with_logins.append(seed)
                yield seed

        commands.add_seeds(
            crawl.db, chain(self.seeds, listed()), progress, " and ".join(one.name for one in self.lists) or None
        )
        if with_logins:
            commands.configure(crawl.db, {}, with_logins)
        if not crawl.seeds(1):
            raise UsageError(f"{crawl.db.name} has no seed yet; give a URL to start from")


class EngineProcess:
    """An engine in a session of its own, so that it survives the terminal, unless it is `tied` to us."""

    def __init__(self, address: str, plan: Plan, *, tied: bool = False) -> None:
        orders = json.dumps([address, plan.hooks and str(plan.hooks), tied, plan.cluster])
        try:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115
            self.process = subprocess.Popen(
                python_command("pickytui.engine.run.child"),
                env=os.environ | {"PICKYTUI_ENGINE": orders},
                stdin=subprocess.PIPE if tied else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                start_new_session=True,
            )
        except OSError as error:
            raise PickyError(f"cannot start the engine: {os_words(error)}") from None

    def is_alive(self) -> bool:
        return self.process.poll() is None

    def engine_error(self) -> str | None:
        """What it said as it failed. A full disk keeps it from saying so in the crawl file."""
        if self.process.poll() != 1:
            return None
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return printable(lines[-1], 400) if lines else "the engine failed; the disk may be full"
