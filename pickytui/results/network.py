"""Telling links that lead to dead hosts from our own network being down."""

from pickytui.store import queries
from pickytui.store.crawl import Crawl

FEWEST_SILENT = 5


def silent_hosts(crawl: Crawl) -> int:
    """How many outside hosts were asked, if they are many and none has answered. Otherwise 0."""
    settings = crawl.settings()
    if not (settings.check_external or settings.check_assets):
        return 0
    scope, silent = queries.load_rules(crawl.db).scope, set[int]()
    for host_id, origin, has_answered in queries.tried_origins(crawl.db):
        if not scope.reaches(origin):
            if has_answered:
                return 0
            silent.add(host_id)
    return len(silent) if len(silent) >= FEWEST_SILENT else 0


def network_words(hosts: int) -> str:
    return f"none of {hosts:,} outside hosts answered, so the network seems to be down, and links to them are untested"
