"""Digest logins. aiohttp works out the answer to a challenge, but would send it without waiting for a turn."""

import aiohttp

from pickytui.engine.http.connections import never_resend


class Digest:
    """One account at one origin. After a challenge, its requests carry the answer from the start."""

    def __init__(self, account: str) -> None:
        user, _, password = account.encode(errors="replace").decode().partition(":")
        self.middleware = aiohttp.DigestAuthMiddleware(user, password)
        self.is_asked_for = False


class DigestExchange:
    """One request. If it `was_challenged`, it is worth sending again."""

    def __init__(self, digest: Digest) -> None:
        self._digest, self.was_challenged = digest, False
        self._reply: aiohttp.ClientResponse | None = None
        self.middlewares = (digest.middleware, self._send_once, never_resend)

    async def _send_once(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        if self._reply is not None:
            self.was_challenged = self._digest.is_asked_for = True
            return self._reply
        if self._digest.is_asked_for and request.headers.get("Authorization", "").startswith("Basic "):
            del request.headers["Authorization"]
        self._reply = await send(request)
        return self._reply
