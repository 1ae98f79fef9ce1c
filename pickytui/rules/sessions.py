"""Which requests carry a login."""

from pickytui.config.credentials import Logins
from pickytui.config.settings import Settings
from pickytui.model.urls import domain_of, origin_host

_SAY_NOTHING_OF_THE_USER = {
    "Accept",
    "Accept-Language",
    "Cache-Control",
    "Dnt",
    "From",
    "Pragma",
    "Referer",
    "User-Agent",
}


class LoginScope:
    def __init__(self, settings: Settings) -> None:
        self._headers = Logins(settings.header, settings.auth)
        self._form_sites = frozenset(settings.login_sites if settings.login else ())
        self._sites = self._form_sites | frozenset(settings.cookie_sites)
        self._has_any = bool(self._sites or settings.header or settings.auth)

    def carries_login(self, origin: str) -> bool:
        """Cookies that the user gave, --auth, a header, or --login."""
        if not self._has_any:
            return False
        has_header = bool(self._headers.headers_for(origin).keys() - _SAY_NOTHING_OF_THE_USER)
        return has_header or (bool(self._sites) and domain_of(origin_host(origin)) in self._sites)

    def uses_form(self, origin: str) -> bool:
        return bool(self._form_sites) and domain_of(origin_host(origin)) in self._form_sites
