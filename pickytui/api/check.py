"""A check from Python. The engine gets a thread of its own, so the caller may have an event loop running."""

import asyncio
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from pickytui.ci.options import CHECK_OPTIONS, CheckOptions
from pickytui.ci.run import paths_among, run_check
from pickytui.ci.verdict import Checked
from pickytui.config.credentials import read_cookie_file
from pickytui.config.file import read_configuration
from pickytui.config.folder import StaticSite
from pickytui.config.settings import check_settings
from pickytui.launch import Plan
from pickytui.model.values import Ending
from pickytui.store.crawl import Crawl

_Path = str | os.PathLike[str]


def _run_engine(crawl: Crawl, folder: StaticSite | None) -> Ending:
    from pickytui.engine.run.restarter import Restarter

    engine = Restarter(crawl.db, logging.getLogger("pickytui").warning, folder=folder)
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        running = thread.submit(loop.run_until_complete, engine.run())
        try:
            return running.result()
        finally:
            loop.call_soon_threadsafe(engine.interrupt)


def check(
    *targets: _Path, db: _Path | None = None, config: _Path | None = None, cookies: _Path | None = None, **options: Any
) -> Checked:
    """Do what `pickytui check` does, to a folder, Markdown files or URLs.

    Options and settings are named as its flags are.

    checked = pickytui.check("public", base_url="https://example.com/", audit=True)
    assert checked.exit_code == 0, checked.findings
    """
    own = {name: CHECK_OPTIONS[name].parse(options.pop(name)) for name in CHECK_OPTIONS.keys() & options.keys()}
    paths = paths_among(names := [os.fspath(target) for target in targets])
    file = None if config is None else read_configuration(Path(config))
    jar = None if cookies is None else read_cookie_file(os.fspath(cookies))
    plan = Plan.of(file, [] if paths else names, (), check_settings(options), jar)
    return run_check(paths, plan, CheckOptions(**own), db, _run_engine)
