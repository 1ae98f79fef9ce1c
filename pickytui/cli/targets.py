"""Which crawl the arguments mean, and what they ask of it."""

import getpass
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from pickytui.cli.arguments import COMMANDS
from pickytui.cli.crawl_lookup import open_at
from pickytui.cli.terminal import progress_line, say
from pickytui.config import credentials
from pickytui.config.file import SUFFIXES as CONFIG_SUFFIXES
from pickytui.config.file import Configuration, liberty_taken, read_configuration
from pickytui.config.globs import glob_warning
from pickytui.config.settings import SETTINGS, check_settings
from pickytui.errors import UsageError
from pickytui.launch import Plan
from pickytui.model.values import Cluster
from pickytui.store.backends.database import Address, is_database_url
from pickytui.store.backends.sqlite import SUFFIXES, crawls_in, is_crawl
from pickytui.store.crawl import Crawl
from pickytui.util.text import did_you_mean, plural, printable

#: No host name ends in one of these, so such a target is a file, even if it is missing.
_FILE_SUFFIXES = (
    *(".txt", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl", ".ndjson", ".gz", ".lst", ".list", ".urls", ".dat"),
    *(".html", ".htm", ".xml", ".log", ".yaml", ".yml", ".ini", ".conf", ".cfg", ".pdf"),
    *(".text", ".tab", ".xlsm", ".parquet", ".bak", ".out", ".tmp", ".bz2", ".zst", ".tar", ".doc", ".docx", ".rtf"),
)


def given_settings(options: Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(options).items() if name in SETTINGS}
    account = given.get("login_as") or ":"
    if (
        ":" not in account
        and account.lower() != "none"
        and not os.environ.get(credentials.PASSWORD_VARIABLE)
        and sys.stdin.isatty()
    ):
        given["login_as"] = f"{account}:{getpass.getpass(printable(f'Password for {account}: '))}"
    for name in ("include", "exclude"):
        for warning in filter(None, map(glob_warning, SETTINGS[name].parse(given.get(name, ())))):
            say(printable(warning))
    if options.preset:
        given["preset"] = options.preset
    if options.proxy_list:
        given["proxy"] = [*given.get("proxy", ()), *credentials.read_proxy_list(options.proxy_list)]
    return given


def _kind_of(target: str) -> str:
    if is_database_url(target):
        return "crawl"
    if "://" in target or len(target) > 1000:
        return "url"
    path = Path(os.path.expanduser(target))
    suffix, exists = path.suffix.lower(), os.path.exists(path) and not path.is_dir()
    if not exists and "." in target.partition("/")[0].strip(".") and "/" in target and not os.path.isdir(path.parent):
        return "url"  # Such as example.com/robots.txt.
    if suffix in SUFFIXES or is_crawl(path):
        return "crawl"
    if suffix in CONFIG_SUFFIXES:
        return "config"
    first, slash, _ = target.partition("/")
    is_address = ":" in first or first == "localhost"  # As in localhost:8000/index.html.
    is_in_folder = slash and "." not in first and os.path.isdir(first)
    is_page = slash and suffix in (".html", ".htm")  # As in intranet/index.html.
    is_file = is_in_folder or (suffix in _FILE_SUFFIXES and not is_page)
    return "list" if exists or target == "-" or (is_file and not is_address) else "url"


def _unnamed_configuration(db: str | None) -> Configuration | None:
    if name := os.environ.get("CRAWLER_CONFIG"):
        found = read_configuration(Path(name))
    elif os.path.isfile("config.json"):
        found = read_configuration(Path("config.json"))
        if liberty := liberty_taken(found):
            raise UsageError(f"config.json {liberty}; to allow that, give config.json as an argument")
    else:
        return None
    if db and found.seeds and (is_crawl(Path(db)) or is_database_url(db)):
        with open_at(db, create=True) as crawl:
            if crawl.seeds(1) and not any(crawl.find(seed) for seed in found.seeds):
                say(printable(f"{found.path} is about other sites than {crawl.db.name}, so it is not used"))
                return None
    say(printable(f"using {found.path}"))
    return found


def _cluster(options: Namespace) -> Cluster | None:
    if options.workers is not None and not options.cluster:
        raise UsageError("--workers needs --cluster: a Dask scheduler's address, or local")
    workers = 0 if options.workers is None else SETTINGS["per_host"].parse(options.workers, "--workers")
    return (
        Cluster("local" if options.cluster.lower() == "local" else options.cluster, workers)
        if options.cluster
        else None
    )


def read_plan(
    options: Namespace, *, look_around: bool = True, may_lack_seeds: bool = False
) -> tuple[Address | None, Plan]:
    """The crawl file, if the arguments name or imply one, and the seeds and settings to give it."""
    named: dict[str, list[str]] = {"url": [], "crawl": [], "config": [], "list": []}
    for target in options.targets:
        named[_kind_of(target)].append(target)
    named["crawl"] += [options.db] if options.db is not None else []
    named["config"] += [options.config] if options.config else []
    for kind, what in (("crawl", "crawl file"), ("config", "configuration file")):
        if len(named[kind]) > 1:
            raise UsageError(f"give one {what}, not {' and '.join(named[kind])}")
    for url in named["url"]:
        if url.isalpha() and (hint := did_you_mean(url, [name for name in COMMANDS if name])):
            raise UsageError(f'"{url}" is no command, file or URL{hint}')

    file = read_configuration(Path(named["config"][0])) if named["config"] else None
    if look_around and not (file or options.targets or options.seeds_file):
        file = _unnamed_configuration(options.db)
    for warning in file.warnings if file else ():
        say(printable(warning))
    hooks = options.hooks or (file.files.get("hooks") if file else None)
    plan = Plan.of(
        file,
        named["url"],
        [*named["list"], *filter(None, [options.seeds_file])],
        check_settings(given_settings(options)),
        None if options.cookies is None else credentials.read_cookie_file(options.cookies),
    )
    plan.hooks = Path(hooks).expanduser().absolute() if hooks and hooks.lower() != "none" else None
    plan.drop_hooks, plan.cluster = (hooks or "").lower() == "none", _cluster(options)
    db = named["crawl"][0] if named["crawl"] else file.files.get("db") if file else None
    if file and db is None and not (plan.has_seeds or crawls_in(Path()) or may_lack_seeds):
        raise UsageError(f'{file.path} has no seeds; add "seeds" to it, or give a URL')
    if plan.cluster and not is_database_url(db or ""):
        raise UsageError("workers share a crawl through PostgreSQL, so --cluster needs --db postgresql://…")
    return db if db is not None else plan.default_path() if plan.has_seeds else None, plan


def apply_plan(plan: Plan, crawl: Crawl) -> None:
    with progress_line(to_file=True) as progress:
        plan.apply(crawl, progress)
    if warning := credentials.cookie_warning(plan.cookies, crawl.seeds()):
        say(printable(warning))
    for listed in plan.lists:
        for complaint in listed.problems:
            say(printable(f"passed over {complaint}"))
        if listed.bad_lines > len(listed.problems):
            say(f"and {plural(listed.bad_lines - len(listed.problems), 'more line')} like those")
