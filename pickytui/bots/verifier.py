"""Reverse DNS, a check of the name, and forward DNS back. Only an answer can show a fake; silence never does."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import dns.asyncresolver
import dns.exception
import dns.resolver
import dns.reversename

from pickytui.bots.claims import FETCHER, Bot, parse_address
from pickytui.errors import PickyError, UsageError
from pickytui.rules.addresses import is_private
from pickytui.util.text import printable

_AT_ONCE = 32
_MOST_NAMES = 10


class Finding(NamedTuple):
    verdict: str  # genuine, fake or unverifiable
    reason: str
    host: str | None = None
    bot: str | None = None


class Verifier:
    def __init__(self, server: str | None, timeout: float) -> None:
        try:
            self._resolver = dns.asyncresolver.Resolver(configure=server is None)
        except dns.resolver.NoResolverConfiguration:
            raise PickyError("this machine names no DNS server; give one with --dns") from None
        self._resolver.lifetime = timeout
        if server is not None:
            try:
                parts = urlsplit("//" + (f"[{server}]" if ":" in (parse_address(server) or "") else server))
                address, self._resolver.port = parts.hostname or "", parts.port or 53
                self._resolver.nameservers = [parse_address(address.replace("localhost", "127.0.0.1")) or ""]
            except ValueError:
                raise UsageError(
                    f'--dns must be an address, as in 127.0.0.1:5353, not "{printable(server, 80)}"'
                ) from None

    async def _ask(self, name: str, kind: str) -> list[str]:
        """Empty if DNS says that there is none."""
        try:
            return [record.to_text() for record in await self._resolver.resolve(name, kind, search=False)]
        except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
            return []

    async def verify(self, visitor: str, bots: Sequence[Bot]) -> Finding:
        """Whether the visitor is one of these bots."""
        if (address := parse_address(visitor)) is None:
            return Finding("unverifiable", "the log gives a name here, not an address")
        if listed := next((bot for bot in bots if any(ip_address(address) in one for one in bot.networks)), None):
            return Finding("genuine", "the address is on its list", None, listed.name)
        if len(bots) == 1 and bots[0].networks:
            return Finding("fake", "the address is not on its list")
        if not any(bot.domains for bot in bots):
            return Finding("unverifiable", f"give its operator's list with --addresses {bots[0].name}=FILE")
        try:
            pointers = await self._ask(dns.reversename.from_address(address).to_text(), "PTR")
        except (dns.exception.DNSException, OSError) as error:
            return Finding("unverifiable", f"reverse DNS {_failure(error)}")
        names = sorted(name.lower().removesuffix(".") for name in pointers)
        # A dot inside a label comes escaped, and must not pass for a boundary.
        owned = [(name, bot) for name in names for bot in bots if "\\" not in name and bot.owns(name)]
        if not names:
            proxied = (
                ", and is private: if it is your own proxy, log the client's address" if is_private(address) else ""
            )
            return Finding("fake", f"the address has no name in reverse DNS{proxied}")
        if not owned and any(FETCHER.owns(name) for name in names):
            return Finding("fake", "its name is that of a Google fetcher, which any user can set off", names[0])
        if not owned:
            domains = " or ".join(bots[0].domains) if len(bots) == 1 else "the domain of any known bot"
            return Finding("fake", f"its name is not under {domains}", names[0])
        finding = Finding("fake", "its name does not lead back to the address", owned[0][0])
        for name, bot in owned[:_MOST_NAMES]:
            try:
                if address in map(parse_address, await self._ask(f"{name}.", "AAAA" if ":" in address else "A")):
                    return Finding("genuine", "reverse and forward DNS agree", name, bot.name)
            except (dns.exception.DNSException, OSError) as error:
                finding = Finding("unverifiable", f"forward DNS {_failure(error)}", name)
        return finding

    async def verify_all(
        self, claims: Iterable[tuple[str, Bot]], progress: Callable[[int], None]
    ) -> dict[tuple[str, Bot], Finding]:
        left, findings = iter(claims), dict[tuple[str, Bot], Finding]()

        async def work() -> None:
            for visitor, bot in left:
                findings[visitor, bot] = await self.verify(visitor, [bot])
                progress(len(findings))

        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
        return findings


def _failure(error: Exception) -> str:
    return "timed out" if isinstance(error, dns.exception.Timeout) else "failed"
