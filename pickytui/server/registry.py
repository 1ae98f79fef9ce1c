"""The domains of a folder, and the request that adds one."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pickytui.config.settings import SETTINGS
from pickytui.errors import StoreError, UsageError
from pickytui.launch import Plan
from pickytui.model.urls import SeedUrl, host_of, parse_seed, without_www
from pickytui.results.output import replacing
from pickytui.store import commands
from pickytui.store.crawl import Crawl
from pickytui.util.text import decode_saved

DEFAULT_DELAY = 60.0
_LONGEST_DELAY = 86_400
#: The settings that a client may give. None names a file, a proxy, a receiver or code.
_LIMITS = ("max_pages", "max_pages_per_host", "max_depth", "max_bytes", "max_time")
_SCOPE = ("scope", "www", "include", "exclude", "strip_param", "sitemaps")
_WATCHING = ("watch", "every", "ignore_changes")
_NAME = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,229}")


class Domain(NamedTuple):
    name: str
    url: str
    interval: float

    @property
    def db_file(self) -> str:
        return f"{self.name}.sqlite"

    def record(self) -> dict[str, object]:
        interval = int(self.interval) if self.interval == int(self.interval) else self.interval
        return {"domain": self.name, "interval": interval, "db_file": self.db_file, "sse": f"/api/sse/{self.name}"}


def name_of(host: str) -> str:
    return without_www(host.lower()).strip("[]").replace(":", "_")


class Addition(NamedTuple):
    domain: Domain
    seed: SeedUrl
    changes: dict[str, Any]
    ignored: list[str]  # The fields that were not used, as they were written.


def field_name(field: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", field).lower()


def read_delay(value: object, own: Mapping[str, Any]) -> float:
    """A client's delay, raised to that of the server's `own` settings."""
    if (interval := float(SETTINGS["delay"].parse(value, "Crawl-delay"))) > _LONGEST_DELAY:
        raise UsageError(f"Crawl-delay must be at most {_LONGEST_DELAY:,} seconds")
    return max(interval, float(own.get("delay", 0)))


def read_request(body: object, own: Mapping[str, Any]) -> Addition:
    """`own` are the server's settings. A client may lower their limits, and add to their exclusions."""
    body = body if isinstance(body, dict) else {}
    fields = {field_name(key): value for key, value in body.items()}
    given, delay = fields.get("domain"), fields.get("crawl_delay")
    if not isinstance(given, str) or not given.strip():
        raise UsageError('the body must be a JSON object with a "domain", such as {"domain": "example.com"}')
    seed = parse_seed(given)
    if not _NAME.fullmatch(name := name_of(host_of(seed.url))) or len(seed.url) > 2000:
        raise UsageError("the domain is too long, or starts with a dash")
    interval = own.get("delay", DEFAULT_DELAY) if delay in (None, "") else read_delay(delay, own)
    changes = {key: SETTINGS[key].parse(fields[key], key) for key in (*_LIMITS, *_SCOPE, *_WATCHING) if key in fields}
    if "every" in changes:
        changes.setdefault("watch", True)
    for key in _LIMITS:
        if key in changes and own.get(key) is not None:
            changes[key] = own[key] if changes[key] is None else min(own[key], changes[key])
    if "exclude" in changes:
        changes["exclude"] = (*own.get("exclude", ()), *changes["exclude"])
    if own.get("include"):
        changes.pop("include", None)  # More of these would widen the server's.
    ignored = [key for key in body if field_name(key) not in ("domain", "crawl_delay", *changes)]
    return Addition(Domain(name, seed.url, interval), seed, changes, ignored)


class Registry:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "domains.json"
        try:
            entries = json.loads(decode_saved(self.path.read_bytes())) if self.path.exists() else []
            self.domains = {
                entry["name"]: Domain(entry["name"], entry["url"], float(entry["interval"])) for entry in entries
            }
            if not all(map(_NAME.fullmatch, self.domains)):
                raise ValueError
        except (OSError, ValueError, TypeError, KeyError):
            raise StoreError(f"{self.path} is not a registry of domains; it was left untouched") from None

    def path_of(self, domain: Domain) -> Path:
        return self.folder / domain.db_file

    def add(self, addition: Addition, plan: Plan) -> None:
        """The crawl is made first, so that whatever the registry lists is there."""
        domain, seed, changes, _ = addition
        if self.path_of(domain).is_symlink():
            raise UsageError(f"{domain.db_file} is a link, which could lead out of the folder")
        own: Mapping[str, Any] = {"delay": domain.interval, "jitter": True, "scope": "host", **changes}
        with Crawl(self.path_of(domain), create=True) as crawl:
            commands.use_hooks(crawl.db, None)
            Plan([seed], {"max_crawl_delay": _LONGEST_DELAY, **plan.changes, **own}, plan.cookies).apply(crawl)
        self._save({**self.domains, domain.name: domain})

    def set_delay(self, domain: Domain, interval: float) -> str:
        with Crawl(self.path_of(domain)) as crawl:
            message = crawl.set(delay=interval)
        self._save({**self.domains, domain.name: domain._replace(interval=interval)})
        return message

    def raise_delays(self, floor: float) -> None:
        """For domains that were added while the server had a shorter delay."""
        for domain in [domain for domain in self.domains.values() if domain.interval < floor]:
            with suppress(StoreError):  # Then it cannot be crawled either, which is told when that is tried.
                self.set_delay(domain, floor)

    def remove(self, domain: Domain) -> None:
        """Forget a domain. Its file stays."""
        self._save({name: other for name, other in self.domains.items() if name != domain.name})

    def _save(self, domains: dict[str, Domain]) -> None:
        with replacing(self.path) as file:
            file.write(json.dumps([one._asdict() for one in domains.values()], indent=1).encode())
        self.domains = domains
