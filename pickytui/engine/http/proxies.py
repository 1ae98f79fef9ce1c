"""The proxy pool. A host keeps its proxy for as long as that works; nothing ever goes direct."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from pickytui.config.credentials import ProxyAddress, parse_proxy
from pickytui.config.environment_proxies import EnvironmentProxies
from pickytui.engine.http.client import Response
from pickytui.model.batch import Batch
from pickytui.model.reasons import Reason
from pickytui.rules.politeness import hold_time
from pickytui.util.units import show_seconds

_MOST_TRIED = 8


class Host(Protocol):
    name: str
    proxy: str | None  # The label of the proxy that it keeps.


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

    def __init__(self, urls: Iterable[str], batch: Batch) -> None:
        self._batch = batch
        self._pool: dict[str, Proxy] = {}
        self._environment = EnvironmentProxies()
        for number, address in enumerate(map(parse_proxy, urls), 1):
            label = address.label if address.label not in self._pool else f"{address.label} #{number}"
            self._pool[label] = Proxy(address, label)

    def _others(self, tried: list[Proxy], now: float) -> list[Proxy]:
        return [proxy for proxy in self._pool.values() if proxy.rest_until <= now and proxy not in tried]

    def choose(self, host: Host, url: str, tried: list[Proxy], now: float) -> Proxy | None:
        """Without a pool, the environment decides."""
        if not self._pool:
            address = self._environment.proxy_for(url)
            host.proxy = address.label if address else None
            return Proxy(address, address.label) if address else None
        if tried and (others := self._others(tried, now)):
            return min(others, key=lambda proxy: (not proxy.proven, proxy.misses, proxy.hosts))
        proxy = self._pool.get(host.proxy or "")
        if proxy is None or proxy.rest_until > now:
            proxy = min(self._pool.values(), key=lambda p: (max(p.rest_until, now), p.misses, p.hosts))
            self._assign(host, proxy)
        return proxy

    @staticmethod
    def _assign(host: Host, proxy: Proxy) -> None:
        if host.proxy != proxy.label:
            host.proxy = proxy.label
            proxy.hosts += 1

    def _rest(self, proxy: Proxy, why: str, now: float) -> None:
        if proxy.rest_until <= now:
            proxy.rests += 1
            proxy.proven, proxy.rest_until = False, now + hold_time(proxy.rests)
            self._batch.log("proxy", proxy.label, f"rested for {show_seconds(hold_time(proxy.rests))}: {why}", now)

    def try_another(
        self, proxy: Proxy, host: Host, tried: list[Proxy], response: Response, last_try: bool, now: float
    ) -> bool:
        """Learn from a response. Returns whether to repeat the request by a proxy that is not yet among `tried`."""
        if not self._pool:
            return False
        if response.status is not None:
            proxy.proven, proxy.misses, proxy.rests, proxy.rest_until = True, 0, 0, 0
            for other in tried:
                if other is not proxy:
                    self._rest(other, f"{host.name} answers only through another proxy", now)
                    self._assign(host, proxy)
            return False
        if response.cause is None or response.cause.reason in (Reason.PRIVATE, Reason.TLS, Reason.INTERNAL):
            return False
        reliable = proxy.proven and not proxy.misses
        proxy.misses += 1
        if response.cause.reason is Reason.PROXY:
            self._rest(proxy, response.cause.detail, now)
        elif (reliable and (tried or not last_try)) or len(tried) >= _MOST_TRIED:
            return False
        else:
            tried.append(proxy)
        return bool(self._others(tried, now))
