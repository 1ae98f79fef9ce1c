"""Who may use the API. Errors leave here as JSON."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from pickytui.bots.claims import parse_address
from pickytui.errors import PickyError, UsageError


def is_loopback(host: str) -> bool:
    address = parse_address(host) or ""
    return host == "localhost" or address == "::1" or address.startswith("127.")


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = None
    names: tuple[str, ...] = ()  # Further names that the server goes by.

    def __post_init__(self) -> None:
        if not (self.token or is_loopback(self.host)):
            raise UsageError(
                f"listening on {self.host or 'every address'} needs a token: set PICKYTUI_TOKEN, or give --token"
            )

    def _is_ours(self, authority: str) -> bool:
        """A foreign name could have been pointed here by a page that the user has open. An address cannot."""
        try:
            host = (urlsplit(f"//{authority}").hostname or "").removesuffix(".")
        except ValueError:
            return False
        named = host in (name.lower() for name in (self.host, *self.names))
        return is_loopback(host) or named or (not is_loopback(self.host) and parse_address(host) is not None)

    def check(self, request: web.Request) -> None:
        authority, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
        if not self._is_ours(authority):
            raise web.HTTPForbidden(text="this server does not go by that Host; see --allow-host")
        if origin is not None and origin.lower() not in (f"http://{authority}", f"https://{authority}"):
            raise web.HTTPForbidden(text="pages of another Origin may not use this server")
        if self.token and request.path.startswith("/api/"):
            scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
            given = bearer.strip() if scheme.lower() == "bearer" else request.query.get("token", "")
            if not hmac.compare_digest(*(text.encode(errors="surrogateescape") for text in (given, self.token))):
                words = "send the token as Authorization: Bearer, or as ?token="
                raise web.HTTPUnauthorized(text=words, headers={"WWW-Authenticate": "Bearer"})


def guard(access: Access, log: Callable[[str], None]) -> Middleware:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = {}
        try:
            access.check(request)
            return await handler(request)
        except web.HTTPError as error:
            status, words = error.status, error.text or error.reason
            headers = {name: error.headers[name] for name in ("Allow", "WWW-Authenticate") if name in error.headers}
        except PickyError as error:
            status, words = 400 if isinstance(error, UsageError) else 500, str(error)
        except ConnectionError:
            raise
        except Exception as error:
            log(f"internal error on {request.path}: {error!r}")
            status, words = 500, "internal error"
        return web.json_response({"error": words}, status=status, headers=headers)

    return guarded
