"""`pickytui completion`: a script for the shell, from the same declarations as --help."""

import argparse

import shtab

from pickytui.ci.formats import FORMATS as CHECK_FORMATS
from pickytui.cli.arguments import COMMANDS, Parser, add_targets, parser_for
from pickytui.results.export.formats import FORMATS
from pickytui.results.reports.kinds import REPORTS
from pickytui.results.reports.writer import FORMATS as REPORT_FORMATS


def _annotated(parser: Parser, name: str) -> Parser:
    formats = {"export": FORMATS, "report": REPORT_FORMATS, "check": CHECK_FORMATS}.get(name, ["table", "jsonl", "csv"])
    for action in parser.arguments:
        metavar = str(action.metavar)
        if metavar.startswith(("FILE", "DIR")) or action.dest in ("targets", "places", "source", "old", "new"):
            action.complete = shtab.DIRECTORY if metavar == "DIR" else shtab.FILE  # type: ignore[attr-defined]
        elif "|" in metavar:
            action.choices = metavar.split("|")
        elif action.dest in ("kind", "format"):
            action.choices = [*REPORTS, "html"] if action.dest == "kind" else list(formats)
    return parser


def completion(options: argparse.Namespace) -> None:
    parser = Parser("pickytui")
    for add in COMMANDS[""].arguments:
        if add is not add_targets:  # In their place come the commands.
            add(parser)
    _annotated(parser, "")
    commands = parser.add_subparsers()
    for name, command in COMMANDS.items():
        if name:
            commands.add_parser(name, help=command.about, parents=[_annotated(parser_for(name), name)], add_help=False)
    print(shtab.complete(parser, options.shell))
