"""The crawlers that can be verified, and finding who claims to be one in an access log."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from typing import IO, NamedTuple

from pickytui.errors import UsageError
from pickytui.util.text import printable

# The address is the third field before the time, so a virtual host may stand before it. The agent is the third quote.
_QUOTED = rb'"[^"\\]*(?:\\.[^"\\]*)*"'
_LINE = re.compile(rb"(?:^|\s)(\S+) \S+ \S+ \[[^\]]+\] %s \S+ \S+(?: %s (%s))?" % (_QUOTED, _QUOTED, _QUOTED))
_LONGEST_LINE = 1 << 16


class Bot(NamedTuple):
    name: str
    agent: re.Pattern[str]
    domains: tuple[str, ...]

    def owns(self, host: str) -> bool:
        return any(host == domain or host.endswith(f".{domain}") for domain in self.domains)


def _bot(name: str, agent: str, *domains: str) -> Bot:
    return Bot(name, re.compile(f"(?<!like )(?:{agent})", re.I), domains)


KNOWN = (
    # Not googleusercontent.com: every machine rented from Google's cloud has a name there.
    _bot(
        "Googlebot",
        "googlebot|adsbot-google|mediapartners-google|google-inspectiontool|googleother|storebot-google",
        "googlebot.com",
        "google.com",
    ),
    _bot("Bingbot", "bingbot|bingpreview|adidxbot", "search.msn.com"),
    _bot("msnbot", "msnbot", "search.msn.com"),
    _bot("Yahoo Slurp", r"\bslurp\b", "crawl.yahoo.net"),
    _bot("Applebot", "applebot", "applebot.apple.com"),
    _bot(
        "Yandex", r"yandex\.com/bots|yandex\w*bot|compatible; yandex|^yandex$", "yandex.ru", "yandex.net", "yandex.com"
    ),
    _bot("Baiduspider", "baiduspider|^baidu$", "baidu.com", "baidu.jp"),
)


def parse_bot(entry: str) -> Bot:
    name, _, listed = (part.strip() for part in entry.partition("="))
    domains = [domain.strip("*.").lower() for domain in listed.replace(",", " ").split()]
    if not (name and domains and all(re.fullmatch(r"[\w-]+(?:\.[\w-]+)+", domain) for domain in domains)):
        raise UsageError(f'--bot must look like PetalBot=petalsearch.com, not "{printable(entry, 80)}"')
    return _bot(printable(name), re.escape(name), *domains)


def claimed_by(agent: str, bots: Sequence[Bot]) -> Bot | None:
    return next((bot for bot in bots if bot.agent.search(agent)), None)


def parse_address(text: str) -> str | None:
    with suppress(ValueError):
        address = ip_address(text.strip().strip("[],").partition("%")[0])
        return str(address.ipv4_mapped or address if isinstance(address, IPv6Address) else address)
    return None


class Log(NamedTuple):
    claims: Counter[tuple[str, Bot]]  # Requests by visitor, as the log names it, and bot.
    lines: int
    unread: int  # Lines with no agent in them.
    cut: bool


def read_log(file: IO[bytes], bots: Sequence[Bot]) -> Log:
    claims, lines, unread = Counter[tuple[str, Bot]](), 0, 0
    claimed = lru_cache(10_000)(lambda agent: claimed_by(agent[1:-1].decode("latin-1"), bots))
    stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file  # type: ignore[attr-defined]
    try:
        for line in filter(bytes.strip, iter(lambda: stream.readline(_LONGEST_LINE), b"")):
            lines += 1
            match = _LINE.search(line.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
            if not (match and match[2]):
                unread += 1
            elif bot := claimed(match[2]):
                visitor = printable(match[1].decode("latin-1"), 255)
                claims[parse_address(visitor) or visitor, bot] += 1
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return Log(claims, lines, unread, True)
    return Log(claims, lines, unread, False)
