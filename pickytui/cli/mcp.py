"""`pickytui mcp`."""

import os
from argparse import Namespace
from contextlib import closing
from functools import partial

from pickytui.cli.crawl_lookup import open_at
from pickytui.cli.targets import given_settings
from pickytui.cli.terminal import say
from pickytui.config.browser import find_browser
from pickytui.config.settings import SETTINGS, check_settings
from pickytui.mcp_server.tools import NOT_FOR_AGENTS, Tools
from pickytui.util.extras import need
from pickytui.util.interrupts import on_interrupt


def _end(tools: Tools) -> None:
    """An ordinary exit would wait for the SDK's thread that reads standard input."""
    tools.close()
    os._exit(0)


def mcp(options: Namespace) -> None:
    need("mcp", "mcp")
    from pickytui.mcp_server.server import serve

    changes = check_settings(given_settings(options))
    ignored = [SETTINGS[name].flag for name in NOT_FOR_AGENTS if name in changes] + ["--cookies"] * bool(
        options.cookies
    )
    if ignored:
        say(f"{', '.join(ignored)} will not be used: what a model asks for gets no login, and writes no file")
    if changes.get("render", "off") != "off":
        find_browser(changes.get("browser"))
    if options.db:
        open_at(options.db).close()
    with closing(Tools(options.db, changes)) as tools, on_interrupt(partial(_end, tools)):
        serve(tools)
