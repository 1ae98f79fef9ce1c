"""The address of --notify: a webhook's, or one in Apprise's notation, such as mailto://user:password@example.org."""

import logging
import re
from typing import Any
from urllib.parse import quote

from pickytui.errors import UsageError
from pickytui.model.urls import parse_seed, resolve, split
from pickytui.util.extras import need

_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*://", re.I)


def is_webhook(address: str) -> bool:
    return not _OTHER_SCHEME.match(address)


def parse_receiver(value: object) -> str:
    if not is_webhook(address := str(value).strip()):
        apprise_for(address)
        return address
    try:
        seed = parse_seed(address)
    except UsageError:
        raise ValueError("must be a web address, or an address of Apprise") from None
    login = f"{quote(seed.login, ':')}@" if seed.login else ""
    return (seed.as_typed or seed.url).replace("://", f"://{login}", 1)


def show_receiver(address: str) -> str:
    """Without what may be secret. In an address of Apprise even the host may be a token."""
    return f"{split(resolve(address) or address)[0]}/…" if is_webhook(address) else f"{address.partition(':')[0]}://…"


def apprise_for(address: str) -> Any:
    logging.getLogger("apprise").propagate = False  # Its complaints quote the address.
    service = need("apprise", "notify").Apprise()
    if not service.add([address]):
        raise ValueError("must be a web address, or an address that Apprise understands")
    return service
