"""The proxy variables of the environment, read as curl reads them."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network

from pickytui.config.credentials import ProxyAddress, parse_proxy
from pickytui.errors import UsageError
from pickytui.model.urls import is_address, origin_host

# HTTP_PROXY is missing on purpose: under CGI, any client can set that.
_VARIABLES = {
    "http": ("http_proxy", "all_proxy", "ALL_PROXY"),
    "https": ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
}


def _no_proxy() -> str:
    return os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")


def exempt(host: str) -> None:
    """Have this process, and those that it starts, reach a host and its subdomains directly."""
    if _no_proxy().strip() != "*":
        os.environ["no_proxy"] = f"{_no_proxy()},{host}"


@lru_cache(4096)
def _is_exempt(host: str, no_proxy: str) -> bool:
    if no_proxy.strip() == "*":
        return True
    entries = [entry.strip(".").lower() for entry in re.findall(r"[^,\s]+", no_proxy)]
    if not is_address(host):
        return any(host == entry or host.endswith(f".{entry}") for entry in entries)
    for entry in entries:
        with suppress(ValueError):
            if ip_address(host.strip("[]")) in ip_network(entry.strip("[]"), strict=False):
                return True
    return False


class EnvironmentProxies:
    def __init__(self) -> None:
        self._no_proxy = _no_proxy()
        self._variables = {
            scheme: next(((name, os.environ[name]) for name in names if os.environ.get(name, "").strip()), None)
            for scheme, names in _VARIABLES.items()
        }

    def proxy_for(self, url: str) -> ProxyAddress | None:
        """Raises UsageError if the variable that applies names no proxy, since nothing may then go direct."""
        scheme, _, rest = url.partition("://")
        variable = self._variables.get(scheme)
        if variable is None or _is_exempt(
            origin_host("//" + rest.partition("/")[0].rpartition("@")[2]), self._no_proxy
        ):
            return None
        return _parsed(*variable)


@lru_cache(8)
def _parsed(name: str, value: str) -> ProxyAddress:
    try:
        return parse_proxy(value, http_port=1080)
    except ValueError as error:
        raise UsageError(f"the variable {name} {error}; mend it, or unset it") from None
