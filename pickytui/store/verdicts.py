"""Asking the stored robots.txt files, for commands that judge URLs while no engine does."""

from collections.abc import Callable
from functools import lru_cache

from pickytui.model.packing import unpack
from pickytui.model.values import Verdict
from pickytui.rules.robots import Robots, agent_token
from pickytui.store import queries
from pickytui.store.backends.database import Database

_LARGEST = 16 << 10  # Compressed. A larger file would hold up the command, and is left to the engine.


def stored_verdicts(file: Database) -> Callable[[int, str], Verdict | None]:
    """However old a file is: when the engine finds that it has changed, what it refused is queued again."""

    @lru_cache(500)
    def robots_of(origin_id: int) -> Robots | None:
        body = file.value("SELECT body FROM robots_file WHERE id = ? AND length(body) <= ?", origin_id, _LARGEST)
        if body is None or (settings := queries.settings(file)).ignore_robots:
            return None
        return Robots(unpack(body), agent_token(settings.user_agent))

    return lambda origin_id, url: robots.check(url) if (robots := robots_of(origin_id)) else None
