"""Sending one notice to the receiver of --notify: a webhook, or a service of Apprise."""

import asyncio
import json

from pickytui.config.credentials import parse_proxy
from pickytui.config.environment_proxies import EnvironmentProxies
from pickytui.config.receivers import apprise_for, is_webhook
from pickytui.config.settings import Settings
from pickytui.engine.http.connections import Sessions, route_options
from pickytui.engine.http.errors import cause_of
from pickytui.errors import PickyError
from pickytui.model.reasons import Cause, Reason, status_cause
from pickytui.rules.notices import message_of


async def send_notice(settings: Settings, receiver: str, body: str) -> Cause | None:
    """Returns why it was not taken, if so."""
    if is_webhook(receiver):
        return await _post(settings, receiver, body)
    return await asyncio.to_thread(_by_apprise, receiver, body, settings.timeout)


async def _post(settings: Settings, url: str, body: str) -> Cause | None:
    """No redirect is followed."""
    headers = {"Content-Type": "application/json", "User-Agent": settings.agent}
    if (proxy := EnvironmentProxies().proxy_for(url)) and settings.proxy:
        proxy = parse_proxy(settings.proxy[0])
    sessions, https = Sessions(lambda: True), url.startswith("https")
    options = route_options(settings, proxy, https=https)
    try:
        async with (
            asyncio.timeout(settings.timeout),
            sessions.get(guarded=False, proxy=proxy, https=https).post(
                url, data=body, headers=headers, **options
            ) as reply,
        ):
            return None if 200 <= reply.status < 300 else status_cause(reply.status)
    except PickyError:
        raise
    except Exception as error:  # The libraries for proxies have errors of their own.
        return cause_of(error, settings.timeout, proxy)
    finally:
        await sessions.close()


def _by_apprise(address: str, body: str, timeout: float) -> Cause | None:
    try:
        service = apprise_for(address)
    except (PickyError, ValueError) as error:
        return Cause(Reason.INVALID, str(error))
    # Apprise passes a text on as it is to some services, which may read it as markup.
    message = message_of(json.loads(body), lambda words: words.replace("<", "‹").replace("](", "] ("))
    is_taken = service.notify(message, title=message.partition("\n")[0], body_format="text", timeout=timeout)
    return None if is_taken else Cause(Reason.CONNECT, "Apprise could not send it")
