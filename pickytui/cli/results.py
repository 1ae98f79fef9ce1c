"""`export`, `report`, `search` and `copy`."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from pickytui.cli.crawl_lookup import open_at, open_crawl
from pickytui.cli.terminal import progress_line, say
from pickytui.config.settings import AUDIT_SETTINGS
from pickytui.errors import UsageError
from pickytui.model.filters import with_since
from pickytui.results.audit.stored import urls_where
from pickytui.results.export import exporter
from pickytui.results.export import formats as export_formats
from pickytui.results.export.formats import TABLE_FORMATS
from pickytui.results.export.options import OPTIONS, read_options
from pickytui.results.output import writing_to
from pickytui.results.status.coverage import unread
from pickytui.results.status.summary import totals_line
from pickytui.store import commands
from pickytui.util.text import plural, printable


def output_of(options: Namespace, formats: export_formats.Formats) -> tuple[Path | BinaryIO, str]:
    name = options.output if options.output != "-" else None
    format_ = export_formats.format_for(name, options.format, formats)
    if name is None and formats[format_].is_binary and sys.stdout.isatty():
        raise UsageError(f"{format_} is not text; name a file with -o")
    return sys.stdout.buffer if name is None else Path(name), format_


def say_written(what: str, target: Path | BinaryIO) -> None:
    if isinstance(target, Path):
        say(printable(f"wrote {what} to {target}"))


def say_gaps(unread: Iterable[object], unchecked: Iterable[object] = ()) -> None:
    for label, gaps in (("not read", unread), ("not checked", unchecked)):
        for gap in gaps:
            say(printable(f"{label}: {gap}"))


def export(options: Namespace) -> int:
    target, format_ = output_of(options, export_formats.FORMATS)
    with redirect_stdout(sys.stderr):  # What a hook prints is no part of the export.
        hooks = None
        if options.hooks:
            from pickytui.hooks.file import load_hooks

            hooks = load_hooks(Path(options.hooks).expanduser().absolute())
        asked = read_options({name: value for name, value in vars(options).items() if name in OPTIONS}, hooks)
        with open_crawl(options) as crawl, progress_line(isinstance(target, Path)) as progress:
            urls = urls_where(crawl, with_since(options.where, options.since), progress)
            written = exporter.export(crawl, target, format_, urls, asked, progress=progress)
    say_written(written.what, target)
    for remark in written.remarks:
        say(printable(remark))
    return 1 if written.failures else 0


def report(options: Namespace) -> int:
    from pickytui.results.reports.context import ReportContext
    from pickytui.results.reports.kinds import OF_AUDIT, REPORTS, report_named
    from pickytui.results.reports.writer import FORMATS, records_of, write_report

    kind = options.kind.lower()
    if kind and kind != "html":
        report_named(kind)
    target, format_ = output_of(options, FORMATS)
    if not kind and format_ != "html":
        raise UsageError(f"say which report: {', '.join(REPORTS)} or html")
    with open_crawl(options) as crawl, progress_line(isinstance(target, Path)) as progress:
        if kind in ("", "html"):
            kind = "html"
            target = Path(f"{crawl.db.stem}.html") if options.output is None and sys.stdout.isatty() else target
        overrides = {name: value for name, value in vars(options).items() if name in AUDIT_SETTINGS}
        with ReportContext(
            crawl, with_since(options.where, options.since), progress, overrides, options.earlier
        ) as asked:
            rows, problems = write_report(asked, kind, target, format_)
            noise = list(islice(records_of(asked, "noise"), 3)) if kind in ("changes", "edits") else []
        gaps = unread(crawl, crawl.status())
    sys.stdout.flush()
    is_grouped = kind in OF_AUDIT and format_ in ("table", "html")
    counted = plural(rows, "cause" if is_grouped else "row")
    say_written("the report" if kind == "html" else counted, target)
    if format_ == "table" and kind != "html" and not isinstance(target, Path):
        say(f"{kind}: {counted if rows else 'none'}")
    for row in noise:
        say(
            printable(
                f"differs at every visit; to leave it out: pickytui set {row['flag']} {shlex.quote(row['value'])}"
            )
        )
    say_gaps(gaps, asked.unchecked)
    return 1 if options.fail and problems else 0


def compare(options: Namespace) -> int:
    from pickytui.results.crawl_diff import FIELDS, Comparison

    target, format_ = output_of(options, TABLE_FORMATS)
    with open_at(options.old) as old, open_at(options.new) as new, progress_line(isinstance(target, Path)) as progress:
        comparison = Comparison(old, new, progress)
        with writing_to(target) as out:
            export_formats.write_records(comparison.differences(), FIELDS, format_, out)
        summary = comparison.summary()
        gaps = [f"{crawl.db.name}: {gap}" for crawl in (old, new) for gap in unread(crawl, crawl.status())]
    sys.stdout.flush()
    say_written(plural(comparison.changes.total(), "row"), target)
    for line in summary:
        say(printable(line))
    say_gaps(gaps)
    return 1 if options.fail and comparison.changes else 0


def copy(options: Namespace) -> None:
    with open_at(options.source) as source, open_at(options.target, create=True) as target:
        with progress_line(to_file=True) as progress:
            commands.copy(source.db, target.db, progress)
        say(printable(f"copied to {target.db.name}: {totals_line(target.status())}"))
