"""Sending one notice to the receiver of --notify: a webhook, or a service of Apprise."""

import asyncio
import json

import aiohttp

from pickytui.config.receivers import apprise_for, is_webhook
from pickytui.config.settings import Settings
from pickytui.engine.http.connections import Resolver, tls_context
from pickytui.engine.http.errors import cause_of
from pickytui.errors import PickyError
from pickytui.rules.notices import message_of


async def send_notice(settings: Settings, receiver: str, body: str) -> str | None:
    """Returns why it was not taken, if so."""
    if is_webhook(receiver):
        return await _post(settings, receiver, body)
    return await asyncio.to_thread(_by_apprise, receiver, body, settings.timeout)


async def _post(settings: Settings, url: str, body: str) -> str | None:
    """The receiver is asked directly, and no redirect is followed."""
    headers = {"Content-Type": "application/json", "User-Agent": settings.agent}
    secure = url.startswith("https") and tls_context(settings.ca_file, settings.insecure)
    try:
        async with (
            asyncio.timeout(settings.timeout),
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(resolver=Resolver(guarded=False))) as session,
            session.post(url, data=body, headers=headers, ssl=secure, allow_redirects=False) as reply,
        ):
            return None if 200 <= reply.status < 300 else f"it answered {reply.status}"
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return str(cause_of(error, settings.timeout, None))


def _by_apprise(address: str, body: str, timeout: float) -> str | None:
    try:
        service = apprise_for(address)
    except (PickyError, ValueError) as error:
        return str(error)
    # Apprise passes a text on as it is to some services, which may read it as markup.
    message = message_of(json.loads(body), lambda words: words.replace("<", "‹").replace("](", "] ("))
    is_taken = service.notify(message, title=message.partition("\n")[0], body_format="text", timeout=timeout)
    return None if is_taken else "Apprise could not send it"
