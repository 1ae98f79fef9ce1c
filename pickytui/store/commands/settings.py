"""Commands that change how the crawl runs: settings, hooks and cookies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from peewee import fn

from pickytui.config import credentials
from pickytui.config.key import fingerprint, warn_unless_kept
from pickytui.config.sealed import FORGOTTEN, LOGIN_SECRETS, is_secret
from pickytui.config.settings import SETTINGS, Settings, check_settings
from pickytui.errors import UsageError
from pickytui.model.reasons import Reason
from pickytui.model.urls import SeedUrl, domain_of, host_of, origin_host, split, without_www
from pickytui.model.values import Cookie, State
from pickytui.rules.production import Production
from pickytui.store import queries, schema
from pickytui.store.backends.database import Database
from pickytui.store.commands.rendering import start_rendering
from pickytui.store.commands.steps import Step, apply_step
from pickytui.store.commands.transaction import running_command
from pickytui.store.queries.failures import ended_for
from pickytui.store.schema import Url
from pickytui.store.writer import previews
from pickytui.store.writer.cookies import save_cookies
from pickytui.store.writer.redirects import heads_of_redirects
from pickytui.store.writer.url_updates import requeue, revisit
from pickytui.store.writer.urls import UrlWriter
from pickytui.util.text import printable

_LOGIN_SETTINGS = {"header", "auth", "login", "login_as"}


def configure(db: Database, changes: Mapping[str, Any], seeds: Sequence[SeedUrl] = ()) -> str:
    """Change settings by name. Logins that name no host are meant for these seeds, or else for the crawl's own."""
    with running_command(db) as command:
        old = queries.settings(db)
        origins = [split(url)[0] for url in [seed.url for seed in seeds] or queries.all_seeds(db).first(1000)]
        changes = _with_whole_login(old, _checked(old, changes))
        new = _with_logins(replace(old, **changes), origins, seeds)
        unlocked = set(old.locked).intersection(changes)
        if bool(new.login) != bool(new.login_as or "login_as" in set(old.locked) - unlocked):
            raise UsageError("--login and --login-as go together: the page with the form, and USER:PASSWORD")
        names = [name for name in SETTINGS if getattr(old, name) != getattr(new, name) or name in unlocked]
        if any(is_secret(name, getattr(new, name)) for name in names):
            db.keep_private()
            warn_unless_kept()
        apply_step(db, ("settings", {name: getattr(new, name) for name in names}))
        if "allow_action" in changes and old.only_get:
            apply_step(db, ("settings", {"only_get": []}))
        if new.login and ("login" in changes or not new.login_sites):
            sites = {domain_of(origin_host(origin)) for origin in (split(new.login)[0], *origins)}
            if sorted(sites) != list(new.login_sites):
                apply_step(db, ("settings", {"login_sites": sorted(sites)}))
        if new.notify and not old.notify:  # What changed before is no news.
            db.execute(schema.Derived.update(noticed=schema.Change.select(fn.coalesce(fn.max(schema.Change.id), 0))))
        if "render" in names and new.render != "off":
            start_rendering(db, new, None)
        _read_again_for_assets(db, old, new)
        if {"sitemaps", "tdmrep"}.intersection(names):
            db.execute(schema.Origin.update(mapped=False))
        if "base_url" in names:
            previews.apply_base_url(urls := UrlWriter(db))
            urls.flush()
        if _LOGIN_SETTINGS.intersection(names):
            _try_new_login(db)
        if any(_ends_login(name, old, new) for name in names):
            apply_step(db, ("logins",))
        command.message = ", ".join(_change_words(name, old, new) for name in names)
        if names and db.exists(schema.Seed.select()):
            command.inverse = [_way_back(name, old, new) for name in names]
            command.inverse += [("logins",)] if any(_ends_login(name, new, old) for name in names) else []
    return command.message or "nothing changed"


def _checked(old: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The patterns that a crawl has stay, also one that would be refused as a glob if it were given now."""
    kept = {
        name: tuple(pattern for pattern in given if pattern in getattr(old, name))
        for name in ("include", "exclude")
        if isinstance(given := changes.get(name), list | tuple)
    }
    new = {name: [pattern for pattern in changes[name] if pattern not in kept[name]] for name in kept}
    checked = check_settings({**changes, **new})
    return checked | {name: kept[name] + checked[name] for name in kept}


def _read_again_for_assets(db: Database, old: Settings, new: Settings) -> None:
    """Pages that were read without their images, styles and scripts would pass for checked, or for archived."""
    if (new.check_assets and not old.collects_assets) or (new.archive and not old.archive):
        pages = schema.Page.select(schema.Page.url_id).where(schema.Page.status < 300)
        revisit(UrlWriter(db), (Url.state == State.FETCHED.value) & Url.id.in_(pages))


def _with_whole_login(old: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """Removing half of a form's login removes the other, and a stored password is not sent to a new site."""
    if any(changes.get(name, "") is None for name in ("login", "login_as")):
        return {"login": None, "login_as": None} | changes
    sites = {domain_of(host_of(page)) for page in (old.login, changes.get("login")) if page}
    if len(sites) > 1 and "login_as" not in changes:
        raise UsageError("--login now names another site, so give --login-as again")
    return changes


def _lost_entries(name: str, old: Settings, new: Settings) -> list[str]:
    before, after = getattr(old, name), getattr(new, name)
    return [entry for entry in before if entry not in after] if SETTINGS[name].many else [before]


def _ends_login(name: str, old: Settings, new: Settings) -> bool:
    if name not in LOGIN_SECRETS:
        return False
    return name in old.locked or (bool(getattr(old, name)) and is_secret(name, _lost_entries(name, old, new)))


def _way_back(name: str, old: Settings, new: Settings) -> Step:
    """The step that undoes a change. It holds no secret, so that one which is removed is gone."""
    before = getattr(old, name)
    if not (is_secret(name, before) or name in old.locked):
        return "settings", {name: before}
    if name in old.locked or _lost_entries(name, old, new):
        return "settings", {name: FORGOTTEN}
    return "entries", name, [getattr(new, name).index(entry) for entry in before]


def _try_new_login(db: Database) -> None:
    """End the holds for a lost session, and queue what was denied."""
    urls, is_denied = UrlWriter(db), ended_for(Reason.LOGIN)
    heads = heads_of_redirects(db, db.column(Url.select(Url.id).where(is_denied, Url.hops > 0)))
    is_login_page = is_denied & (Url.hops > 0) & (Url.state == State.FAILED.value)
    db.execute(Url.update(state=State.SKIPPED.value).where(is_login_page))  # Unless a redirect leads there again.
    requeue(urls, db.among(Url.id, heads + db.column(Url.select(Url.id).where(is_denied, Url.hops == 0))))
    requeue(urls, ended_for(Reason.STATUS) & (Url.state == State.FAILED.value) & (Url.status == 401))
    held = schema.Origin.trouble_reason == Reason.LOGIN.value
    db.execute(schema.Origin.update(holds=0, held_until=0, trouble=None, trouble_reason=None).where(held))


def _with_logins(settings: Settings, origins: list[str], seeds: Sequence[SeedUrl]) -> Settings:
    typed = {split(seed.url)[0]: seed.login for seed in seeds if seed.login}
    kept = [entry for entry in credentials.bind(settings.auth, origins) if entry.partition("=")[0] not in typed]
    auth = [*kept, *(f"{origin}={login}" for origin, login in typed.items())]
    return settings.changed({"auth": auth, "header": credentials.bind(settings.header, origins)})


def _change_words(name: str, old: Settings, new: Settings) -> str:
    spec = SETTINGS[name]
    return printable(f"{spec.flag} {spec.show(getattr(new, name))} (was {spec.show(getattr(old, name))})", 400)


def set_reach(db: Database, assets: str, *, fixed_scope: bool = False) -> None:
    with running_command(db):
        apply_step(db, ("settings", {"asset_reach": assets, "fixed_scope": fixed_scope}))


def set_production(db: Database, production: Production) -> None:
    with running_command(db):
        previews.set_production(urls := UrlWriter(db), production)
        urls.flush()


def use_hooks(db: Database, name: str | None, parsed: Iterable[str] = (), *, drop: bool = False) -> None:
    """Note the hooks that the crawl runs with. Going on without them is refused, unless they are to be dropped."""
    old = queries.settings(db)
    if old.hooks and not (name or drop):
        how = f"--hooks {old.hooks}" if old.hooks.endswith(".py") else "the hooks of its Python program"
        raise UsageError(f"this crawl was started with hooks; resume it with {how}, or drop them with --hooks none")
    if (old.hooks, old.parsed) != (name, parsed := tuple(parsed)):
        with running_command(db):
            apply_step(db, ("settings", {"hooks": name, "parsed": parsed}))


def add_cookies(db: Database, cookies: Sequence[Cookie], new_seeds: Iterable[str] = ()) -> None:
    """Bring in those of a file's cookies that are for the seeds' sites. No cookies at all remove the stored ones.

    They replace those of their sites. A file is taken once: a cookie that the site has since changed is not put back.
    """
    own = _of_crawled_sites(db, cookies, new_seeds) if cookies else []
    sites = {cookie.site for cookie in own}
    with running_command(db):
        old = queries.settings(db)
        if not cookies:
            db.execute(schema.Cookie.delete())
            apply_step(db, ("settings", {"cookie_sites": []}))
        if not own:
            return
        digest = fingerprint(" ".join(cookie.slot + cookie.header.partition(";")[0] for cookie in own))
        if not db.exists(schema.Cookie.select().where(schema.Cookie.site == "", schema.Cookie.slot == digest)):
            warn_unless_kept()
            db.execute(schema.Cookie.delete().where(db.among(schema.Cookie.site, ["", *sites])))
            save_cookies(db, [*own, Cookie(site="", slot=digest, url="", header="", set_at=0)])
            _try_new_login(db)
        if new_sites := sites.difference(old.cookie_sites):
            apply_step(db, ("settings", {"cookie_sites": [*old.cookie_sites, *sorted(new_sites)]}))


def _of_crawled_sites(db: Database, cookies: Sequence[Cookie], new_seeds: Iterable[str]) -> list[Cookie]:
    """The rest of a seed's registered domain counts only where the scope or a page's scripts may reach it."""
    settings, sites = queries.settings(db), {cookie.site for cookie in cookies}
    stored = (url for site in sites for url in queries.seeds_on(db, site))
    urls = chain(new_seeds, stored, filter(None, [settings.login]))
    hosts = {without_www(host) for host in map(host_of, urls) if domain_of(host) in sites}
    if settings.scope in ("domain", "all") or settings.may_render:
        return [cookie for cookie in cookies if cookie.site in set(map(domain_of, hosts))]
    reached = hosts | {f"www.{host}" for host in hosts}
    parents = {host.split(".", cut)[-1] for host in reached for cut in range(host.count(".") + 1)}
    return [
        cookie for cookie in cookies if host_of(cookie.url) in (parents if "; Domain=" in cookie.header else reached)
    ]
