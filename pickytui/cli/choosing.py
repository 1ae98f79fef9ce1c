"""Which crawl the arguments mean, and what they ask of it."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from pickytui import config, logins
from pickytui.cli.arguments import COMMANDS
from pickytui.errors import UsageError
from pickytui.launch import Plan
from pickytui.store.crawl import Crawl
from pickytui.store.file import SUFFIXES, crawls_in, is_crawl
from pickytui.urls import parse_seed


def the_only_crawl() -> Path:
    found = crawls_in(Path())
    if not found:
        raise UsageError("there is no crawl in this folder; name one with --db, or start one with: pickytui URL")
    if len(found) > 1:
        raise UsageError(f"this folder has several crawls; choose one with --db: {', '.join(map(str, found))}")
    return found[0]


def open_crawl(options: Namespace) -> Crawl:
    return Crawl(the_only_crawl() if options.db is None else options.db)


def given_settings(options: Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(options).items() if name in config.SETTINGS}
    if options.preset:
        given["preset"] = options.preset
    if options.proxy_list:
        given["proxy"] = [*given.get("proxy", ()), *logins.read_proxy_list(options.proxy_list)]
    return given


def _names_a_file(target: str) -> bool:
    if "://" in target or len(target) > 1000:
        return False
    path = Path(target).expanduser()
    return path.suffix.lower() in SUFFIXES or is_crawl(path) or path.is_file()


def read_plan(options: Namespace) -> tuple[Path | None, Plan]:
    """The crawl file, if the arguments name or imply one, and the seeds and settings to give it."""
    files = [target for target in options.targets if _names_a_file(target)]
    files += [options.db] if options.db is not None else []
    urls = [target for target in options.targets if target not in files]
    if len(files) > 1:
        raise UsageError(f"give one crawl file, not {' and '.join(files)}")
    for url in urls:
        if url.isalpha() and (hint := config.did_you_mean(url, [name for name in COMMANDS if name])):
            raise UsageError(f'"{url}" is no command, file or URL{hint}')
    cookies = logins.read_cookie_file(options.cookies) if options.cookies else ()
    plan = Plan([parse_seed(url) for url in urls], config.check(given_settings(options)), cookies)
    return Path(files[0]) if files else plan.default_path() if urls else None, plan
