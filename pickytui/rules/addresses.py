"""Which network addresses a crawl of public sites must stay away from."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from pickytui.model.urls import is_address

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, translated, compatible and NAT64.
_WRAPPERS = [IPv6Network(net) for net in ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")]
_LOCAL_NAT64 = IPv6Network("64:ff9b:1::/48")


@lru_cache(4096)
def is_private(address: str) -> bool:
    ip = ip_address(address.strip("[]").partition("%")[0])
    if isinstance(ip, IPv6Address):
        if ip.is_site_local or ip in _LOCAL_NAT64:
            return True
        wrapped = any(ip in wrapper for wrapper in _WRAPPERS)
        ip = IPv4Address(ip.packed[-4:]) if wrapped else ip.sixtofour or ip
    return ip.is_multicast or not ip.is_global  # is_global alone passes multicast.


def is_local_name(host: str) -> bool:
    """RFC 6761 reserves these for loopback, whatever DNS may say."""
    return host == "localhost" or host.endswith(".localhost")


def is_loopback(host: str) -> bool:
    """Browsers trust such a host as if it had HTTPS."""
    return host == "[::1]" or (host.startswith("127.") if is_address(host) else is_local_name(host))


def is_private_host(host: str) -> bool:
    """Whether the name alone gives it away. Other names are judged when they are resolved."""
    return is_private(host) if is_address(host) else is_local_name(host)
