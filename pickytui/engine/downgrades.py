"""Keeping a login off plain HTTP on a host that is crawled over HTTPS."""

from pickytui.config.settings import Settings
from pickytui.engine.committer import Committer
from pickytui.model.urls import origin_host, without_www
from pickytui.rules.login import LoginScope, is_downgrade


class Downgrades:
    def __init__(self, committer: Committer) -> None:
        self._committer = committer
        self.apply_settings(Settings())

    def apply_settings(self, settings: Settings) -> None:
        self._settings, self._logins = settings, LoginScope(settings)
        self._plain: set[str] = set()  # HTTP origins that were found to be no downgrade.
        self._secure: set[str] = set()  # Hosts that have answered over HTTPS, which the store may not know yet.

    def note_answer(self, origin: str) -> None:
        if origin.startswith("https") and self._logins.carries_login(origin):
            self._secure.add(without_www(origin_host(origin)))

    async def is_one(self, origin: str) -> bool:
        if origin.startswith("https"):
            return False
        has_answered = bool(self._secure) and without_www(origin_host(origin)) in self._secure
        if not self._logins.carries_login(origin) or (origin in self._plain and not has_answered):
            return False
        if is_downgrade(origin, await self._committer.schemes(origin), self._settings.login, has_answered=has_answered):
            return True
        self._plain.add(origin)
        return False
