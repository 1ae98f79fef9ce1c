"""The proxy pool. A host keeps its proxy for as long as that works; nothing ever goes direct."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from pickytui.config.credentials import ProxyAddress, parse_proxy
from pickytui.engine.hosts import Host
from pickytui.engine.http.client import Response
from pickytui.model.reasons import Reason
from pickytui.rules.politeness import hold_time
from pickytui.util.units import show_seconds

_MOST_TRIED = 8


@dataclass(eq=False)
class Proxy:
    address: ProxyAddress
    label: str
    hosts: int = 0
    proven: bool = False
    misses: int = 0  # Requests in a row that got no answer.
    rests: int = 0
    rest_until: float = 0


class Proxies:
    """When a request gets no answer, the site may be at fault or the proxy. A second proxy tells which."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._pool: dict[str, Proxy] = {}
        self._tried: dict[Hashable, list[Proxy]] = {}
        self.news: list[tuple[str, str]] = []
        for number, address in enumerate(map(parse_proxy, urls), 1):
            label = address.label if address.label not in self._pool else f"{address.label} #{number}"
            self._pool[label] = Proxy(address, label)

    def _others(self, tried: list[Proxy], now: float) -> list[Proxy]:
        return [proxy for proxy in self._pool.values() if proxy.rest_until <= now and proxy not in tried]

    def choose(self, host: Host, request: Hashable, now: float) -> Proxy | None:
        if not self._pool:
            host.proxy = None
            return None
        if (tried := self._tried.get(request)) and (others := self._others(tried, now)):
            return min(others, key=lambda proxy: (not proxy.proven, proxy.misses, proxy.hosts))
        proxy = self._pool.get(host.proxy or "")
        if proxy is None or proxy.rest_until > now:
            proxy = min(self._pool.values(), key=lambda p: (max(p.rest_until, now), p.misses, p.hosts))
            self._assign(host, proxy)
        return proxy

    @staticmethod
    def _assign(host: Host, proxy: Proxy) -> None:
        proxy.hosts += host.proxy != proxy.label
        host.proxy = proxy.label

    def _rest(self, proxy: Proxy, why: str, now: float) -> None:
        if proxy.rest_until <= now:
            proxy.rests += 1
            proxy.proven, proxy.rest_until = False, now + hold_time(proxy.rests)
            self.news.append((proxy.label, f"rested for {show_seconds(hold_time(proxy.rests))}: {why}"))

    def try_another(
        self, proxy: Proxy, host: Host, request: Hashable, answer: Response, last_try: bool, now: float
    ) -> bool:
        """Learn from an answer. Returns whether to repeat the request by another proxy, at no cost to it."""
        tried = self._tried.pop(request, [])
        if answer.status is not None:
            proxy.proven, proxy.misses, proxy.rests, proxy.rest_until = True, 0, 0, 0
            for other in tried:
                if other is not proxy:
                    self._rest(other, f"{host.name} answers only through another proxy", now)
                    self._assign(host, proxy)
            return False
        if answer.cause is None or answer.cause.reason in (Reason.PRIVATE, Reason.TLS):
            return False
        reliable = proxy.proven and not proxy.misses
        proxy.misses += 1
        if answer.cause.reason is Reason.PROXY:
            self._rest(proxy, answer.cause.detail.removeprefix(proxy.address.label).lstrip(": "), now)
        elif (reliable and (tried or not last_try)) or len(tried) >= _MOST_TRIED:
            return False
        else:
            tried.append(proxy)
        if not self._others(tried, now):
            return False
        self._tried[request] = tried
        return True
