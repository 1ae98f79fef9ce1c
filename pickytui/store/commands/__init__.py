"""Every change that a front end makes to a crawl.

Each takes the crawl's `db` first, writes the wanted state with or without an engine, is safe to repeat, and returns a
sentence that says what it did. `Crawl` documents the public ones.
"""

from pickytui.store.commands.columns import store_columns
from pickytui.store.commands.control import pause, resume, stop, undo
from pickytui.store.commands.copy import copy
from pickytui.store.commands.hosts import (
    drop_host,
    pause_host,
    prepare_hosts,
    release_host,
    release_hosts,
    resume_host,
    set_host,
)
from pickytui.store.commands.revisits import believe, recrawl
from pickytui.store.commands.settings import add_cookies, configure, set_production, set_reach, use_hooks
from pickytui.store.commands.urls import (
    add_seeds,
    add_urls,
    allow,
    move_to_front,
    release_trap,
    retry,
    take_as_tested,
    take_as_untested,
)
