"""`pickytui check`: findings on stdout, and everything else on stderr."""

import sys
from argparse import Namespace
from pathlib import Path

from pickytui.ci.formats import FORMATS, write_checked
from pickytui.ci.options import CHECK_OPTIONS, CheckOptions
from pickytui.ci.run import paths_among, run_check
from pickytui.cli.crawl import run_for_check
from pickytui.cli.results import output_of, say_written
from pickytui.cli.targets import given_settings
from pickytui.cli.terminal import progress_line, say
from pickytui.config.credentials import read_cookie_file
from pickytui.config.file import read_configuration
from pickytui.config.settings import check_settings
from pickytui.errors import PickyError, UsageError
from pickytui.launch import Plan
from pickytui.results.output import writing_to
from pickytui.util.text import printable


def check(options: Namespace) -> int:
    try:
        return _check(options)
    except PickyError as error:  # Here 1 means that the site has errors.
        raise UsageError(str(error)) from None


def _check(options: Namespace) -> int:
    target, format_ = output_of(options, FORMATS)
    own = {name: spec.parse(getattr(options, name)) for name, spec in CHECK_OPTIONS.items() if name in options}
    paths = paths_among(options.targets)
    file = read_configuration(Path(options.config)) if options.config else None
    cookies = read_cookie_file(options.cookies) if options.cookies else None
    plan = Plan.of(file, [] if paths else options.targets, (), check_settings(given_settings(options)), cookies)
    with writing_to(target) as out:
        with progress_line(to_file=True) as progress:
            checked = run_check(paths, plan, CheckOptions(**own), options.db, run_for_check, progress)
        write_checked(checked, format_, out)
    sys.stdout.flush()
    say_written("the findings", target)
    for line in (*checked.remarks, *checked.unseen, str(checked)):
        say(printable(line))
    return checked.exit_code
