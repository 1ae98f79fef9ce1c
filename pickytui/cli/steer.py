"""The steering commands. Each is one `Crawl` method, the same that the dashboard calls."""

from argparse import Namespace

from pickytui.cli.crawl_lookup import open_crawl
from pickytui.cli.targets import given_settings
from pickytui.cli.terminal import say
from pickytui.config import credentials
from pickytui.config.settings import SETTINGS
from pickytui.errors import UsageError
from pickytui.results.status.summary import quoted
from pickytui.store import commands, queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import printable


def _report(crawl: Crawl, message: str) -> None:
    print(printable(message))
    if not crawl.is_running() and crawl.status().state == "stopped":
        say(f"no engine is running; start one with: pickytui crawl --db {quoted(crawl)}")


def pause(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        _report(crawl, crawl.pause(options.host))


def resume(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        _report(crawl, crawl.resume(options.host))


def stop(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        print(crawl.stop())


def drop(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        _report(crawl, crawl.drop(options.host))


def undo(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        _report(crawl, crawl.undo())


def add(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        if not options.front:
            _report(crawl, crawl.add(*options.urls))
            return
        crawl.add(*(url for url in options.urls if crawl.find(url) is None))
        _report(crawl, "; ".join([crawl.move_to_front(url) for url in reversed(options.urls)]))


def retry(options: Namespace) -> None:
    with open_crawl(options) as crawl:
        if options.believe:
            _report(crawl, crawl.believe(options.host))
            return
        if options.allow:
            _report(crawl, "; ".join(map(crawl.allow, options.allow)))
            return
        if options.trap:
            _report(crawl, crawl.release_trap(options.trap))
            return
        if not (options.urls or options.where):
            _report(crawl, crawl.retry(host=options.host))
            return
        named = [queries.known(crawl.db, url).url for url in options.urls]
        urls = queries.urls_at(crawl.db, named) if named else crawl.urls()
        if options.host:
            urls = urls.filtered(f"host:{queries.host(crawl.db, options.host).name}")
        _report(crawl, crawl.retry(urls.filtered(options.where)))


def set_(options: Namespace) -> None:
    changes = given_settings(options)
    with open_crawl(options) as crawl:
        if options.also_exclude:
            changes["exclude"] = [*changes.get("exclude", crawl.settings().exclude), *options.also_exclude]
        if options.cookies is not None:
            commands.add_cookies(crawl.db, cookies := credentials.read_cookie_file(options.cookies))
            if warning := credentials.cookie_warning(cookies, crawl.seeds()):
                say(printable(warning))
            print(f"took the cookies of {printable(options.cookies)}" if cookies else "removed the cookies")
        if options.host and not changes:
            raise UsageError("say what to set for the host: --delay, --max-pages or --render")
        if changes:
            _report(crawl, crawl.set_host(options.host, **changes) if options.host else crawl.set(**changes))
        elif options.cookies is None:
            settings = crawl.settings()
            for name, spec in SETTINGS.items():
                shown = "locked; give it again" if name in settings.locked else spec.show(getattr(settings, name))
                print(printable(f"{spec.flag:<22}{shown}"))
