"""Commands. Each writes the wanted state to the file, with or without an engine, and is safe to repeat.

Each returns a sentence that says what it did.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from pickytui.config import credentials
from pickytui.config.settings import SETTINGS, Settings
from pickytui.errors import UsageError
from pickytui.model.urls import SeedUrl, is_address, parse_seed, split, url_key
from pickytui.model.values import Cookie, State, UrlFlag, Wanted
from pickytui.rules.politeness import crawl_delay_floor
from pickytui.store import events, revisits, undo
from pickytui.store.contents import Contents, Progress, no_progress
from pickytui.store.cookies import save_cookies
from pickytui.store.database import among
from pickytui.store.intake import Intake, Via
from pickytui.store.listing import Listing
from pickytui.store.rows import HostRow, UrlRow
from pickytui.util.text import plural, printable
from pickytui.util.units import show_seconds

_SEEDS_AT_ONCE = 2000
_REVIEW_STEPS_BESIDE_ENGINE = 3
_UNDOABLE_ROWS = 20_000


@dataclass
class _Command:
    said: str = ""  # Left empty when there was nothing to change.
    inverse: list[undo.Step] = field(default_factory=list)


class Steering(Contents):
    @contextmanager
    def _command(self, *, review: bool = True) -> Iterator[_Command]:
        command = _Command()
        with self.file.writing():
            yield command
            self.file.run("UPDATE control SET revision = revision + 1")
            if command.said:
                events.note(self.file, "command", "", command.said)
            if command.inverse:
                undo.remember(self.file, command.said, command.inverse)
        if review:
            self._review()

    def _review(self) -> None:
        """Apply changed rules to what is stored. A running engine does the rest of a long review itself."""
        steps = 0
        while self.file.value("SELECT review_after FROM control") is not None:
            if steps >= _REVIEW_STEPS_BESIDE_ENGINE and self.is_running():
                return
            steps += 1
            with self.file.writing():
                Intake(self.file).review_step()
                self.file.run("UPDATE control SET revision = revision + 1")

    def _want(self, wanted: Wanted, said: str) -> str:
        with self._command() as command:
            if (old := self.file.value("SELECT wanted FROM control")) != wanted:
                self.file.run("UPDATE control SET wanted = ?", wanted.value)
                command.said = said
                if Wanted.STOP not in (old, wanted):
                    command.inverse = [("wanted", old)]
        return said

    def _change_host(self, host: HostRow, said: str, **values: object) -> str:
        with self._command() as command:
            for name, value in values.items():
                if getattr(host, name) != value:
                    command.said = said
                    command.inverse.append((f"host.{name}", getattr(host, name), host.id))
                    undo.apply(self.file, (f"host.{name}", value, host.id))
        return said

    def pause(self, host: str | None = None) -> str:
        """Start no more requests, to any host or to one."""
        if host is None:
            return self._want(Wanted.PAUSE, "paused")
        row = self.host(host)
        return self._change_host(row, f"paused {row.name}", paused=True)

    def resume(self, host: str | None = None) -> str:
        """End a pause. For a host this also takes back `drop`, and ends a hold."""
        if host is None:
            return self._want(Wanted.RUN, "resumed")
        row = self.host(host)
        if row.trouble:
            self.release_host(row.name)
        return self._change_host(row, f"resumed {row.name}", paused=False, dropped=False)

    def stop(self) -> str:
        """Have the engine finish its requests and end."""
        return self.stop_all() if self.is_running() else "no engine is running"

    def stop_all(self) -> str:
        """Also the workers that a cluster has yet to start."""
        return self._want(Wanted.STOP, "stopping")

    def drop(self, host: str) -> str:
        """Skip what a host has queued, and whatever else is found on it."""
        row = self.host(host)
        return self._change_host(row, f"dropped {row.name} with {plural(row.queued, 'queued URL')}", dropped=True)

    def set_host(self, host: str, **changes: Any) -> str:
        """Change one host's `delay` or `max_pages`. None returns either to the crawl's setting."""
        row, values, said = self.host(host), dict[str, Any](), []
        for name, value in changes.items():
            unset = str(value).strip().lower() in ("none", "default", "")
            if name == "delay":
                delay = values["own_delay"] = None if unset else SETTINGS["delay"].parse(value)
                if delay is not None and delay < (floor := crawl_delay_floor(self.settings(), row.pace)):
                    raise UsageError(
                        f"{row.name} asks for Crawl-delay {row.crawl_delay:g} in its robots.txt, "
                        f"so its delay cannot go below {show_seconds(floor)}"
                    )
                said.append("the usual delay" if delay is None else f"delay {show_seconds(delay)}")
            elif name in ("max_pages", "max_pages_per_host"):
                limit = values["own_limit"] = None if unset else SETTINGS[name].parse(value)
                said.append("the usual page limit" if limit is None else f"at most {plural(limit, 'page')}")
            else:
                flag = SETTINGS[name].flag if name in SETTINGS else name
                raise UsageError(f"{flag} cannot be set for one host; only --delay and --max-pages can")
        return self._change_host(row, f"{row.name}: {', '.join(said)}", **values)

    def set(self, **changes: Any) -> str:
        """Change settings by name. Stored URLs meet changed rules again, so what they now allow comes back."""
        return self.configure(changes, [])

    def configure(self, changes: Mapping[str, Any], seeds: Sequence[SeedUrl]) -> str:
        """Like `set`. Logins that name no host are meant for these seeds, or else for the crawl's own."""
        with self._command() as command:
            old = self.settings()
            origins = [split(url)[0] for url in [seed.url for seed in seeds] or self.seeds()]
            new = _with_logins(old.changed(changes), origins, seeds)
            if new.header or new.auth or new.proxy:
                self.file.keep_private()
            names = [name for name in SETTINGS if getattr(old, name) != getattr(new, name)]
            undo.apply(self.file, ("settings", {name: getattr(new, name) for name in names}))
            command.said = ", ".join(_change_words(name, old, new) for name in names)
            if names and self.file.value("SELECT 1 FROM seed LIMIT 1"):
                command.inverse = [("settings", {name: getattr(old, name) for name in names})]
        return command.said or "nothing changed"

    def exclude(self, pattern: str) -> str:
        """Add to the exclude patterns."""
        return self.set(exclude=[*self.settings().exclude, pattern])

    def add(self, *urls: str) -> str:
        """Add seeds, which also widen the scope. If one is not a URL, none is added."""
        seeds = [parse_seed(url) for url in urls]
        if any(seed.login for seed in seeds):
            self.configure({}, seeds)
        said = self.add_typed(seeds)
        refused = self.urls_at([seed.url for seed in seeds]).filtered("state:skipped").first(3)
        return said + "".join(f"; but {row.url} is skipped: {row.cause}" for row in refused)

    def add_typed(self, seeds: Iterable[SeedUrl], progress: Progress = no_progress) -> str:
        added, read, seeds, intake = 0, 0, iter(seeds), Intake(self.file)
        first = not self.file.value("SELECT 1 FROM seed LIMIT 1")
        while part := list(islice(seeds, _SEEDS_AT_ONCE)):
            with self._command(review=False) as command:
                newest = self.file.value("SELECT coalesce(max(id), 0) FROM seed")
                for (guessed, trusted), alike in groupby(part, lambda seed: (seed.guessed_https, seed.trusted)):
                    marks = UrlFlag.LINKED | UrlFlag.TRUSTED * trusted | UrlFlag.GUESSED * guessed
                    added += intake.add_seeds([seed.url for seed in alike], Via(0, marks))
                events.append(self.file, intake.events)
                intake.events.clear()
                intake.woken.clear()
                if new := [url for (url,) in self.file.rows("SELECT url FROM seed WHERE id > ?", newest)]:
                    command.said = f"added {new[0] if len(new) == 1 else plural(len(new), 'seed')}"
                    command.inverse = [] if first else [("seed", url) for url in new]
            progress("seeds read:", read := read + len(part), 0)
        self._review()
        return f"added {plural(added, 'seed')}" if added else "already a seed"

    def prepare_hosts(self, hosts: Mapping[str, Mapping[str, Any]]) -> None:
        """Set the `delay` and `max_pages` of hosts that need not have been met yet. A higher Crawl-delay still wins."""
        twins = {name[4:] if name.startswith("www.") else f"www.{name}": values for name, values in hosts.items()}
        twins = {
            name: values for name, values in twins.items() if "." in name and not is_address(name.removeprefix("www."))
        }
        with self._command():
            for name, values in {**(twins if self.settings().www else {}), **hosts}.items():
                for setting, column in (("delay", "own_delay"), ("max_pages", "own_limit")):
                    if setting in values:
                        self.file.run("INSERT INTO host (name) VALUES (?) ON CONFLICT DO NOTHING", name)
                        self.file.run(f"UPDATE host SET {column} = ? WHERE name = ?", values[setting], name)

    def use_hooks(self, name: str | None, parsed: Iterable[str] = (), *, drop: bool = False) -> None:
        """Note the hooks that the crawl runs with. Going on without them is refused, unless they are to be dropped."""
        old = self.settings()
        if old.hooks and not (name or drop):
            how = f"--hooks {old.hooks}" if old.hooks.endswith(".py") else "the hooks of its Python program"
            raise UsageError(f"this crawl was started with hooks; resume it with {how}, or drop them with --hooks none")
        if (old.hooks, old.parsed) != (name, parsed := tuple(parsed)):
            with self._command():
                undo.apply(self.file, ("settings", {"hooks": name, "parsed": parsed}))

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        """Bring in cookies from a file. One that the site has since replaced is not put back."""
        with self._command():
            sql = "SELECT 1 FROM cookie WHERE site = '' AND slot = ?"
            mark = str(url_key(" ".join(c.slot + c.header.partition(";")[0] for c in cookies)))
            if not self.file.value(sql, mark):
                save_cookies(self.file, [*cookies, Cookie("", mark, "", "", 0)])

    def move_to_front(self, url: str) -> str:
        """Make a queued URL its host's next."""
        with self._command() as command:
            row = self.known(url)
            if row.state != State.QUEUED:
                raise UsageError(f"{row.url} is {row.state}, not queued" + (f": {row.cause}" if row.cause else ""))
            front = min(self.file.value("SELECT min(priority) FROM url WHERE state = 'queued'"), -1) - 1
            undo.apply(self.file, ("place", front, 0, row.id))
            command.said = f"moved {row.url} to the front"
            command.inverse = [("place", row.priority, row.not_before, row.id)]
        return command.said

    def retry(self, urls: Listing[UrlRow] | None = None) -> str:
        """Queue failed URLs again: all of them, or those in a list. All also ends every hold."""
        count = 0
        held = self.release_host() if urls is None and self.status().held_hosts else None
        for batch in (urls or self.urls()).where("u.state = 'failed'").batches(_UNDOABLE_ROWS):
            with self._command() as command:
                where = "state = 'failed' AND id IN (SELECT value FROM json_each(?))"
                count += Intake(self.file).requeue(where, among(row.id for row in batch))
                command.said = f"queued {plural(len(batch), 'failed URL')} again"
                command.inverse = [("failure", r.reason, r.detail, r.status, r.attempts, r.id) for r in batch]
        said = f"queued {plural(count, 'failed URL')} again" if count else "no URL has failed"
        return f"{said}; {held}" if held else said

    def release_host(self, host: str | None = None) -> str:
        """Try a held host now, or all of them. What Retry-After asked for is still kept."""
        only = None if host is None else self.host(host)
        with self._command() as command:
            where = "trouble IS NOT NULL AND host_id = coalesce(?, host_id)"
            held = self.file.rows(f"SELECT holds, held_until, trouble, id FROM origin WHERE {where}", only and only.id)
            for *_, id_ in held:
                undo.apply(self.file, ("hold", 0, 0, None, id_))
            command.said = f"released {only.name if only else 'the held hosts'}" if held else ""
            command.inverse = [("hold", *row) for row in held]
        return command.said or f"{only.name if only else 'no host'} is{' not' if only else ''} held"

    def release_trap(self, pattern: str) -> str:
        """Crawl a held family after all. It is named by its pattern, or by any URL that it holds."""
        trap_id = self.file.value("SELECT id FROM trap WHERE pattern = ?", pattern)
        if trap_id is None and "*" not in pattern and (row := self.find(pattern)):
            trap_id = self.file.value("SELECT id FROM trap WHERE id = (SELECT family FROM url WHERE id = ?)", row.id)
        if (found := self.traps().find(trap_id)) is None:
            raise UsageError(f'no trap is held under "{printable(pattern, 200)}"; "pickytui status" lists them')
        trap = found[1]
        with self._command() as command:
            if not trap.released:
                undo.apply(self.file, ("trap", True, trap.id))
                Intake(self.file).rejudge("reason = 'trap' AND family = ?", trap.id)
                command.said = f"released {trap.pattern} with {plural(trap.urls, 'URL')}"
                command.inverse = [("trap", False, trap.id), ("review",)]
        return command.said or f"{trap.pattern} was already released"

    def recrawl(self, older_than: float = 0) -> str:
        """Queue again what was fetched at least this many seconds ago. An unfinished recrawl goes on instead."""
        with self._command() as command:
            if not revisits.are_unfinished(self.file):
                command.said = f"queued {plural(revisits.begin(self.file, older_than), 'URL')} for another visit"
        return command.said or "the last recrawl is unfinished, so that goes on"

    def undo(self) -> str:
        """Take back the latest command. Requests that it led to cannot be taken back."""
        with self._command() as command:
            label = undo.take_back(self.file)
            command.said = f"undid: {label}" if label else ""
        return command.said or "nothing to undo"


def _with_logins(settings: Settings, origins: list[str], seeds: Sequence[SeedUrl]) -> Settings:
    typed = {split(seed.url)[0]: seed.login for seed in seeds if seed.login}
    kept = [entry for entry in credentials.bind(settings.auth, origins) if entry.partition("=")[0] not in typed]
    auth = [*kept, *(f"{origin}={login}" for origin, login in typed.items())]
    return settings.changed({"auth": auth, "header": credentials.bind(settings.header, origins)})


def _change_words(name: str, old: Settings, new: Settings) -> str:
    spec = SETTINGS[name]
    return printable(f"{spec.flag} {spec.show(getattr(new, name))} (was {spec.show(getattr(old, name))})", 400)
