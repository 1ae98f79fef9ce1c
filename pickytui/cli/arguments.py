"""The commands and their arguments."""

import argparse
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from pickytui.ci.options import CHECK_OPTIONS
from pickytui.cli.overview import OVERVIEW
from pickytui.config.presets import PRESETS
from pickytui.config.settings import AUDIT_SETTINGS, BODIES, SETTINGS, SWITCH, Spec
from pickytui.errors import UsageError
from pickytui.results.export.options import OPTIONS
from pickytui.util.text import did_you_mean
from pickytui.version import __version__

_COMMON = {"delay", "contact", "scope", "include", "exclude", "sitemaps", "check_external", "check_assets", "types"}
_COMMON |= {"render", "every", "ignore_changes", "notify", "max_pages", "max_depth", "login", "login_as"}
_RARE = {*SETTINGS, "proxy_list", "cluster", "workers"} - _COMMON
_RARE_FOR = {
    "pickytui fetch": {*SETTINGS, "proxy_list", "preset"}
    - {"render", "header", "auth", "login", "login_as", "timeout"},
    "pickytui mcp": {*SETTINGS, "proxy_list", "preset", "cookies"} - {"delay", "contact", "render", "allow_private"},
}


class Parser(argparse.ArgumentParser):
    @property
    def arguments(self) -> list[argparse.Action]:
        """The one place that reads argparse's private list of them."""
        return self._actions

    @property
    def flags(self) -> list[str]:
        return [flag for argument in self.arguments for flag in argument.option_strings]

    def is_dashed_phrase(self, word: str) -> bool:
        """Whether it starts with a dash, and yet is no flag of ours and does not look like a long one."""
        return word.startswith("-") and word != "-" and word not in self.flags and not re.match(r"--[A-Za-z]", word)

    def plain_words(self, arguments: list[str]) -> list[int]:
        """The places of the arguments that are neither a flag nor a flag's value."""
        with_value = {flag for one in self.arguments if one.nargs != 0 for flag in one.option_strings}
        pairs = enumerate(pairwise(["", *arguments]))
        return [place for place, (before, word) in pairs if not (word.startswith("-") or before in with_value)]

    def format_help(self) -> str:
        """The rarer settings are left to --help-all."""
        if self.prog == "pickytui":
            return OVERVIEW
        if "--help-all" in self.flags:
            for argument in self.arguments:
                if argument.dest in _RARE_FOR.get(self.prog, _RARE):
                    argument.help = argparse.SUPPRESS
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            word = message.split()[2].partition("=")[0]  # The rest may hold a password.
            hint = did_you_mean(word, self.flags) if word.startswith("-") else ""
            message = f'unknown {"flag" if word.startswith("-") else "argument"} "{word}"{hint}'
        raise UsageError(message + ("" if message.endswith("?") else f"; see {self.prog} --help"))


class _HelpAll(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        print(argparse.ArgumentParser.format_help(parser), end="")
        parser.exit()


def with_bare_flags_filled(arguments: list[str]) -> list[str]:
    """argparse would take the URL in `--scroll example.com` for the flag's number."""
    bare = {spec.flag: spec.value_type.bare for spec in SETTINGS.values() if spec.value_type.bare}
    pairs = pairwise([*arguments, ""])
    return [f"{word}={bare[word]}" if word in bare and not after.isdigit() else word for word, after in pairs]


def _add_setting(group: Any, spec: Spec) -> None:
    about = spec.about.replace("%", "%%")
    common = {"dest": spec.name, "default": argparse.SUPPRESS}
    if spec.value_type is SWITCH:
        shown = f"do not {about}" if spec.default else about
        for on, flag in ((True, spec.flag), (False, "--no" + spec.flag[1:])):
            words = argparse.SUPPRESS if on == spec.default else shown
            group.add_argument(flag, action="store_const", const=on, help=words, **common)
        return
    if spec.value_type is BODIES:
        group.add_argument(spec.flag, action="store_const", const=True, help=about, **common)
        group.add_argument("--no" + spec.flag[1:], action="store_const", const=False, help="store no body", **common)
        return
    note = " (repeatable)" if spec.many else "" if spec.default is None else f" [{spec.show(spec.default)}]"
    action = "append" if spec.many else "store"
    group.add_argument(spec.flag, action=action, metavar=spec.value_type.metavar, help=about + note, **common)


def _settings(parser: Parser) -> None:
    parser.add_argument("--help-all", action=_HelpAll, nargs=0, help="show every setting")
    parser.add_argument("--preset", metavar="JOB", help=f"the settings for a job: {', '.join(PRESETS)}")
    groups = {name: parser.add_argument_group(name) for name in dict.fromkeys(s.group for s in SETTINGS.values())}
    for spec in SETTINGS.values():
        _add_setting(groups[spec.group], spec)
    network = groups["network and logins"]
    network.add_argument("--proxy-list", metavar="FILE", help="read proxies from FILE, one a line")
    network.add_argument("--cookies", metavar="FILE", help="start with the cookies of a Netscape cookies.txt")


def _db(parser: Parser) -> None:
    about = "the crawl's file or postgresql:// URL, which may also be given without this flag [the only file here]"
    parser.add_argument("--db", metavar="FILE", help=about)


def _host(parser: Parser) -> None:
    parser.add_argument("--host", metavar="NAME", help="only this host")


def _where(parser: Parser) -> None:
    parser.add_argument("--where", metavar="FILTER", default="", help="such as 'host:docs status:4xx !/old/'")


def _since(parser: Parser) -> None:
    parser.add_argument("--since", metavar="TIME", help="only pages that changed since then: 7d ago, or a date")


def _diff(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="every change that is kept, not only the latest")


def _json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_targets(parser: Parser) -> None:
    targets = "where to start; or a list of seeds, a configuration file, or a crawl file to go on with"
    parser.add_argument("targets", nargs="*", metavar="URL", help=targets)


def _start(parser: Parser) -> None:
    parser.add_argument("--db", metavar="FILE", help="the crawl's file or postgresql:// URL [<first host>.sqlite]")
    parser.add_argument("--config", metavar="FILE", help="settings in TOML, JSON or .properties; flags win over it")
    parser.add_argument(
        "--seeds-file", "--seeds", metavar="FILE", help="a list, CSV, JSONL or XLSX of seeds; - for standard input"
    )
    parser.add_argument("--hooks", metavar="FILE.py", help="run its should_visit, visit and parsers; none drops them")
    parser.add_argument("--cluster", metavar="ADDRESS", help="run the workers on this Dask scheduler, or on local")
    parser.add_argument("--workers", metavar="N", help="how many [one for each Dask worker; 2 on local]")


def _dashboard(parser: Parser) -> None:
    parser.add_argument("-V", "--version", action="version", version=f"pickytui {__version__}")


def _crawl(parser: Parser) -> None:
    parser.add_argument("-q", "--quiet", action="store_true", help="print no pages and no progress, only the summary")


def _ls(parser: Parser) -> None:
    parser.add_argument("places", nargs="*", metavar="FOLDER", help="or single crawls [this folder]")


def _add(parser: Parser) -> None:
    parser.add_argument("urls", nargs="+", metavar="URL")
    parser.add_argument("--front", action="store_true", help="make each the next URL of its host")


def _set(parser: Parser) -> None:
    parser.add_argument(
        "--also-exclude", metavar="REGEX", action="append", default=[], help="add to the exclude patterns"
    )


def _retry(parser: Parser) -> None:
    parser.add_argument("urls", nargs="*", metavar="URL", help="only these")
    parser.add_argument("--trap", metavar="PATTERN", help="release this trap instead")
    parser.add_argument("--allow", metavar="KIND", action="append", help="follow this kind of doubtful link instead")
    parser.add_argument("--believe", action="store_true", help="instead, take as true what most pages answered at once")


def _drop(parser: Parser) -> None:
    parser.add_argument("--host", metavar="NAME", required=True)


def _why(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")


def _robots(parser: Parser) -> None:
    parser.add_argument("source", metavar="FILE_OR_URL", help="a robots.txt, or a site to fetch it from")
    parser.add_argument("urls", nargs="+", metavar="URL", help="whole URLs, or paths such as /admin")
    parser.add_argument("--agent", metavar="NAME", default="pickytui", help="the crawler's name [pickytui]")


def _output(formats: str) -> Callable[[Parser], None]:
    def add(parser: Parser) -> None:
        parser.add_argument("-o", "--output", metavar="FILE", help="write here; its suffix gives the format [stdout]")
        parser.add_argument("--format", help=f"{formats} [{formats.partition(',')[0]}]")

    return add


def _export(parser: Parser) -> None:
    from pickytui.results.export.formats import FORMATS

    _output(", ".join(FORMATS))(parser)
    for spec in OPTIONS.values():
        _add_setting(parser, spec)
    parser.add_argument("--hooks", metavar="FILE.py", help="give the items that its visit makes of the stored pages")


def _fetch(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")
    _add_setting(parser, OPTIONS["link_targets"])
    parser.add_argument("--config", metavar="FILE", help="settings in TOML, JSON or .properties; flags win over it")


def _mcp(parser: Parser) -> None:
    parser.add_argument("--db", metavar="FILE", help="a crawl's file or postgresql:// URL, to search and read")


def _report(parser: Parser) -> None:
    kinds = (
        "fixes, audit, broken, redirects, duplicates, hosts, languages, skipped, left-out, politeness, changes, edits "
        "or noise; html is all on one page"
    )
    parser.add_argument("kind", metavar="KIND", nargs="?", default="", help=kinds)
    _output("table, jsonl, csv, xlsx, parquet, html or atom")(parser)
    parser.add_argument("--fail", action="store_true", help="exit with 1 if the report shows a problem")
    parser.add_argument("--earlier", metavar="CRAWL", help="in HTML, also say what has changed since this crawl")
    for name in AUDIT_SETTINGS:
        _add_setting(parser, SETTINGS[name])


def _check(parser: Parser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="URL_OR_FOLDER", help="a site, the folder that it was built in, or a repository"
    )
    _output("text, jsonl, csv, xlsx, parquet, junit, sarif, github or markdown")(parser)
    for spec in CHECK_OPTIONS.values():
        _add_setting(parser, spec)
    parser.add_argument("--db", metavar="FILE", help="keep the crawl in this new file or postgresql:// URL")
    parser.add_argument("--config", metavar="FILE", help="settings in TOML, JSON or .properties; flags win over it")


def _compare(parser: Parser) -> None:
    parser.add_argument("old", metavar="OLD", help="a crawl file, or a postgresql:// URL")
    parser.add_argument("new", metavar="NEW", help="another, of the same site or of a copy of it")
    _output("table, jsonl, csv, xlsx or parquet")(parser)
    parser.add_argument("--fail", action="store_true", help="exit with 1 if a page differs")


def _search(parser: Parser) -> None:
    parser.add_argument("phrase", metavar="PHRASE", nargs="+", help="put -- before one that looks like a flag")
    parser.add_argument("--case", action="store_true", help="tell upper from lower case")
    parser.add_argument(
        "--ranked", action="store_true", help="the best passages for these words, in any order and form"
    )
    parser.add_argument("--limit", metavar="N", help="at most so many; 0 for all [20 on a terminal; 10 if ranked]")
    _output("table, jsonl, csv, xlsx or parquet")(parser)


def _recrawl(parser: Parser) -> None:
    parser.add_argument("--older-than", metavar="TIME", default="0", help="only pages fetched at least this long ago")


def _copy(parser: Parser) -> None:
    parser.add_argument("source", metavar="FROM", help="a crawl file, or a postgresql:// URL")
    parser.add_argument("target", metavar="TO", help="the same; it must hold no crawl yet")


def _serve(parser: Parser) -> None:
    parser.add_argument("--port", type=int, default=8080, help="[8080]")
    parser.add_argument("--dir", metavar="DIR", default=".", help="where the registry and the crawls are kept [.]")
    parser.add_argument("--host", metavar="ADDRESS", default="127.0.0.1", help="any other needs a token [127.0.0.1]")
    parser.add_argument("--token", metavar="TEXT", help="what clients must send [PICKYTUI_TOKEN]")
    parser.add_argument(
        "--allow-host", metavar="NAME", action="append", default=[], help="a name that it is reached by"
    )


def _verify(parser: Parser) -> None:
    parser.add_argument(
        "source", nargs="+", metavar="ADDRESS_OR_LOG", help="an IP address, or access logs; - for standard input"
    )
    parser.add_argument("--agent", metavar="TEXT", help="the User-Agent that the address sent")
    parser.add_argument("--bot", metavar="NAME=DOMAIN,...", action="append", default=[], help="know another bot")
    parser.add_argument(
        "--addresses", metavar="NAME=FILE", action="append", default=[], help="the addresses that a bot comes from"
    )
    parser.add_argument("--dns", metavar="ADDRESS[:PORT]", help="ask this DNS server [the system's]")
    parser.add_argument("--timeout", dest="patience", metavar="TIME", default="5", help="for each lookup [5s]")
    parser.add_argument("--format", help="table, jsonl or csv [table]")
    parser.add_argument("--fail", action="store_true", help="exit with 1 if there is a fake")


def _completion(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"))


class Command(NamedTuple):
    about: str
    handler: str
    arguments: tuple[Callable[[Parser], None], ...] = ()

    @property
    def reads_crawl(self) -> bool:
        return _db in self.arguments


COMMANDS = {
    "": Command("Open the dashboard: on a new crawl, on one that runs, or on an old one.", "dashboard.dashboard",
                (add_targets, _start, _dashboard, _settings)),
    "demo": Command("the dashboard on a small built-in web, offline", "dashboard.demo"),
    "crawl": Command("crawl without the dashboard; run it again to resume", "crawl.crawl",
                     (add_targets, _start, _crawl, _settings)),
    "fetch": Command("print one page's main content as Markdown", "fetch.fetch", (_fetch, _settings)),
    "ls": Command("the crawls in a folder, and how each stands", "inspect.ls", (_ls, _json)),
    "status": Command("how a crawl stands", "inspect.status", (_db, _host, _json)),
    "pause": Command("start no more requests", "steer.pause", (_db, _host)),
    "resume": Command("end a pause", "steer.resume", (_db, _host)),
    "stop": Command("end the engine; the crawl can be run again", "steer.stop", (_db,)),
    "add": Command("add seeds", "steer.add", (_add, _db)),
    "set": Command("change settings, or show them", "steer.set_", (_db, _host, _set, _settings)),
    "retry": Command("retry what failed, and release what is held", "steer.retry", (_retry, _db, _host, _where)),
    "drop": Command("skip the rest of a host", "steer.drop", (_db, _drop)),
    "undo": Command("take back the latest steering", "steer.undo", (_db,)),
    "why": Command("the verdict on a URL, its rule, and the path from the seed", "inspect.why", (_why, _db, _json)),
    "robots": Command("test URLs against a robots.txt", "robots.robots", (_robots,)),
    "export": Command("write the results", "results.export", (_db, _export, _where, _since)),
    "report": Command("what to fix, broken links, duplicates and more", "results.report",
                      (_report, _db, _where, _since)),
    "check": Command("test a site or a folder afresh, for CI", "check.check", (_check, _settings)),
    "compare": Command("the pages that differ between two crawls", "results.compare", (_compare,)),
    "search": Command("find an exact phrase, or the best passages", "search.search", (_search, _db, _where)),
    "recrawl": Command("ask every page whether it has changed", "crawl.recrawl",
                       (_recrawl, add_targets, _start, _crawl, _settings)),
    "watch": Command("crawl, and then stay and keep the crawl fresh", "crawl.watch",
                     (add_targets, _start, _crawl, _settings)),
    "diff": Command("what changed on a page, word by word", "inspect.diff", (_why, _diff, _db)),
    "copy": Command("copy a whole crawl between a file and PostgreSQL", "results.copy", (_copy,)),
    "serve": Command("the HTTP API, with live events", "serve.serve", (_serve, _settings)),
    "mcp": Command("serve search, reading and fetching to a coding agent", "mcp.mcp", (_mcp, _settings)),
    "verify-bot": Command("check whether a visitor is the bot that it claims to be", "bots.verify_bot", (_verify,)),
    "completion": Command("print a completion script for the shell", "completion.completion", (_completion,)),
}  # fmt: skip


def parser_for(name: str) -> Parser:
    command = COMMANDS[name]
    description, usage = command.about[0].upper() + command.about[1:].removesuffix(".") + ".", None
    if not name:
        usage = "pickytui [URL... | CRAWL | CONFIG] [options]\n       pickytui COMMAND [options]"
        description += "\n\ncommands:" + "".join(f"\n  {n:<12}{c.about}" for n, c in COMMANDS.items() if n)
    elif name == "check":
        usage = "pickytui check URL | FOLDER [options]\n       pickytui check --moves FILE [options]"
    elif name == "fetch":
        usage = "pickytui fetch URL [options]"
    elif _settings in command.arguments:
        usage = f"pickytui {name} {'[URL... | CRAWL | CONFIG] ' if _start in command.arguments else ''}[options]"
    parser = Parser(
        f"pickytui {name}".strip(),
        usage,
        description,
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=30),
    )
    for add in command.arguments:
        add(parser)
    if command.reads_crawl:
        shapes: dict[object, str] = {"+": "{}...", "*": "[{}...]", "?": "[{}]", None: "{}"}
        words = [shapes[one.nargs].format(one.metavar) for one in parser.arguments if not one.option_strings]
        parser.usage = " ".join(["pickytui", name, "[CRAWL]", *words, "[options]"])
    return parser
