"""`pickytui serve`."""

import os
from argparse import Namespace
from pathlib import Path

from pickytui.cli.targets import given_settings
from pickytui.cli.terminal import say
from pickytui.config import credentials
from pickytui.config.settings import check_settings
from pickytui.engine.run.process import tune_process
from pickytui.errors import UsageError
from pickytui.launch import Plan
from pickytui.server import app
from pickytui.server.guard import Access
from pickytui.util.text import printable


def serve(options: Namespace) -> None:
    if not 0 <= options.port <= 65_535:
        raise UsageError(f"--port must be from 0 to 65535, not {options.port}")
    access = Access(options.host, options.token or os.environ.get("PICKYTUI_TOKEN"), tuple(options.allow_host))
    changes = check_settings(given_settings(options))
    if not all(map(credentials.names_its_host, (*changes.get("auth", ()), *changes.get("header", ())))):
        raise UsageError("whoever adds a domain would receive that; give --auth and --header with HOST= before them")
    plan = Plan((), changes, credentials.read_cookie_file(options.cookies) if options.cookies else None)
    tune_process()
    app.serve(Path(options.dir).expanduser(), access, options.port, plan, lambda words: say(printable(words)))
