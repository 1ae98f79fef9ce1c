"""`pickytui fetch`."""

from argparse import Namespace
from pathlib import Path

from pickytui.api.fetch import fetch_by_plan
from pickytui.cli.targets import given_settings
from pickytui.cli.terminal import say
from pickytui.config.credentials import read_cookie_file
from pickytui.config.file import read_configuration
from pickytui.config.settings import check_settings
from pickytui.errors import PickyError
from pickytui.launch import Plan
from pickytui.util.text import printable


def fetch(options: Namespace) -> int:
    file = read_configuration(Path(options.config)) if options.config else None
    for warning in file.warnings if file else ():
        say(printable(warning))
    cookies = None if options.cookies is None else read_cookie_file(options.cookies)
    plan = Plan.of(file, [options.url], (), check_settings(given_settings(options)), cookies)
    page = fetch_by_plan(plan, options.url, link_targets=getattr(options, "link_targets", True))
    if not page.markdown:
        raise PickyError(f"{page.url}: {page.lacks or 'it has no text'}")
    print(page.markdown)
    if page.lacks:
        say(f"not read whole: {page.lacks}")
    return 3 if page.lacks else 0
