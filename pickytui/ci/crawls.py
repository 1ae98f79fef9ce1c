"""The crawls that a check makes: of a site, of a folder, or of a list of moves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from pickytui.ci.cache import LinkCache
from pickytui.config.folder import StaticSite
from pickytui.config.settings import Settings
from pickytui.launch import Plan
from pickytui.model.reasons import Reason
from pickytui.model.urls import SeedUrl, host_of, origin_host, port_of, split
from pickytui.model.values import Ending
from pickytui.rules.addresses import is_private_host
from pickytui.store import commands
from pickytui.store.crawl import Crawl

#: Runs an engine on the crawl to its end. The folder, if there is one, answers for its own URLs.
RunEngine = Callable[[Crawl, StaticSite | None], Ending]

_OF_SITE = {"check_assets": True, "max_size": 32 << 20, "max_links": 100_000}
#: Nothing is sent while these hold.
_WITHOUT_MANNERS = {"ignore_robots": True, "delay": 0, "fallback_delay": None, "per_host": 16, "jitter": False}
_OF_FOLDER = {
    "watch": False,
    "scope": "prefix",
    "follow_nofollow": True,
    "traps": False,
    "max_pages_per_host": None,
    "sitemaps": False,
    "head": False,
    "probe_404": False,
}
_THIS_MACHINE = ("localhost", "127.0.0.1")
_OF_NETWORK = {"check_external": False, "archive": False, "login": None, "login_as": None, "share_delay": "host"}


def _test_outside_links(crawl: Crawl, run: RunEngine, folder: StaticSite | None, cache: LinkCache | None) -> Ending:
    if cache:
        cache.spare(crawl)
    commands.set_reach(crawl.db, "any", fixed_scope=folder is not None)
    crawl.set(check_external=True)
    ending = run(crawl, folder)
    return run(crawl, folder) if ending is Ending.FINISHED and cache and cache.recall_needed(crawl) else ending


def _other_ports(seeds: Sequence[SeedUrl]) -> tuple[str, ...]:
    """A pattern for the other programs on this machine, which share a preview's host and are no part of its site."""
    origins = {split(seed.url)[0] for seed in seeds}
    if not origins or not all(port_of(one) and origin_host(one) in _THIS_MACHINE for one in origins):
        return ()
    hosts, ports = ("|".join(sorted(set(map(part, origins)))) for part in (origin_host, port_of))
    return (rf"^https?://(?:{hosts.replace('.', '[.]')})(?!:(?:{ports})/)[:/]",)


def crawl_site(crawl: Crawl, plan: Plan, run: RunEngine, cache: LinkCache | None, *, audit: bool) -> Ending:
    """The links that lead out come last where it must first be known which name the live site, or have fragments."""
    is_private = any(is_private_host(host_of(seed.url)) for seed in plan.seeds)
    usual = {"probe_404": True, "sitemaps": audit or is_private, "keep_bodies": audit and "text"}
    changes: dict[str, Any] = {**_OF_SITE, **usual, **plan.changes, "watch": False}
    if not changes.get("check_external"):
        changes["exclude"] = (*changes.get("exclude", ()), *_other_ports(plan.seeds))
    if has_last_round := changes.get("check_external") and (cache or is_private):
        changes["check_external"] = False
    commands.set_reach(crawl.db, "any" if changes.get("check_external") else "hosts")
    replace(plan, changes=changes).apply(crawl)
    ending = run(crawl, None)
    # A preview is often nofollow throughout. Elsewhere it marks what nobody wants checked, such as a wiki's history.
    is_preview = crawl.urls(f"reason:{Reason.NOFOLLOW} depth:1").first(1)
    if ending is Ending.FINISHED and is_preview and "follow_nofollow" not in plan.changes:
        crawl.set(follow_nofollow=True)
        ending = run(crawl, None)
    return _test_outside_links(crawl, run, None, cache) if has_last_round and ending is Ending.FINISHED else ending


def crawl_folder(
    crawl: Crawl, plan: Plan, run: RunEngine, folder: StaticSite, cache: LinkCache | None, *, audit: bool
) -> Ending:
    seeds = [*folder.pages(), *(map(folder.url_of, folder.sitemaps()) if audit else ())]
    changes = {**_OF_SITE, "keep_bodies": audit and "text", **plan.changes}
    return _crawl_files(crawl, replace(plan, seeds=list(map(SeedUrl, seeds)), changes=changes), run, folder, cache)


def _crawl_files(crawl: Crawl, plan: Plan, run: RunEngine, folder: StaticSite, cache: LinkCache | None) -> Ending:
    """First the files, at full speed. Then, with the usual manners, any links that lead out."""
    changes = {**plan.changes, **_OF_FOLDER, **_WITHOUT_MANNERS, **_OF_NETWORK, "base_url": folder.base}
    commands.set_reach(crawl.db, "scope", fixed_scope=True)
    replace(plan, seeds=[SeedUrl(folder.base), *plan.seeds], lists=(), hosts={}, changes=changes).apply(crawl)
    ending = run(crawl, folder)
    usual = {name: plan.changes.get(name, getattr(Settings, name)) for name in (*_WITHOUT_MANNERS, "share_delay")}
    crawl.set(**usual)
    if ending is Ending.FINISHED and plan.changes.get("check_external"):
        ending = _test_outside_links(crawl, run, folder, cache)
    return ending


def crawl_moves(
    crawl: Crawl, plan: Plan, run: RunEngine, old_urls: Iterable[SeedUrl], folder: StaticSite | None
) -> Ending:
    only_these = {"max_depth": 0, "sitemaps": False, "check_assets": False, "traps": False, "watch": False}
    changes = {"max_pages_per_host": None, "keep_bodies": False, **plan.changes, **only_these, "base_url": None}
    if folder:
        return _crawl_files(crawl, replace(plan, seeds=list(old_urls), changes=changes), run, folder, None)
    changes |= {"check_external": False, "scope": "all"}
    replace(plan, seeds=list(old_urls), lists=(), changes=changes).apply(crawl)
    return run(crawl, None)
