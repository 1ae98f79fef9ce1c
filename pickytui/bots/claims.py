"""The crawlers that can be verified, and finding who claims to be one in an access log."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import IO, NamedTuple

from pickytui.errors import UsageError
from pickytui.util.text import printable, read_lines

# The address is the third field before the time. A virtual host may stand before it, or after the time.
# The agent is the second quote after the size, or the only one if the format has no referrer.
_QUOTED = rb'"[^"\\]*(?:\\.[^"\\]*)*"'
_LINE = re.compile(
    rb'(?:^|\s)(\S+) \S+ \S+ \[[^\]]+\] (?:[^\s"]+ |"[^\s"]+" )?%s \d+ \S+(?:(?: %s)? (?!"https?:|"-")(%s))?'
    % ((_QUOTED,) * 3)
)
_SOME_BOT = re.compile(r"[\w-]*(?:bot|crawler|spider)\b(?<!cubot)", re.I)
_LONGEST_LINE = 1 << 16
#: Anyone can have Google fetch a page from these machines, so they are not Googlebot.
_USER_TRIGGERED = "google-proxy-"


class Bot(NamedTuple):
    name: str
    agent: re.Pattern[str]
    domains: tuple[str, ...]  # Empty for a bot that is known only by the addresses that its operator lists.
    prefix: str = ""  # That its names begin with.
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    def owns(self, host: str) -> bool:
        is_under = any(host == domain or host.endswith(f".{domain}") for domain in self.domains)
        return is_under and host.startswith(self.prefix) and (bool(self.prefix) or not host.startswith(_USER_TRIGGERED))

    def __hash__(self) -> int:
        return hash(self.name)  # Its networks may be thousands.


def _bot(name: str, agent: str, *domains: str) -> Bot:
    return Bot(name, re.compile(f"(?<!like )(?:{agent})", re.I), domains)


FETCHER = _bot(
    "Google user-triggered fetcher",
    "feedfetcher-google|google-read-aloud|google-site-verification|googleproducer|google-notebooklm",
    "google.com",
)._replace(prefix=_USER_TRIGGERED)
KNOWN = (
    # Not googleusercontent.com: every machine rented from Google's cloud has a name there.
    _bot(
        "Googlebot",
        "googlebot|adsbot-google|mediapartners-google|google-inspectiontool|googleother|storebot-google",
        "googlebot.com",
        "google.com",
    ),
    FETCHER,
    _bot("Bingbot", "bingbot|bingpreview|adidxbot", "search.msn.com"),
    _bot("msnbot", "msnbot", "search.msn.com", "search.live.com"),
    _bot("Yahoo Slurp", r"\bslurp\b", "crawl.yahoo.net"),
    _bot("Applebot", "applebot", "applebot.apple.com"),
    _bot(
        "Yandex", r"yandex\.com/bots|yandex\w*bot|compatible; yandex|^yandex$", "yandex.ru", "yandex.net", "yandex.com"
    ),
    _bot("Baiduspider", "baiduspider|^baidu$", "baidu.com", "baidu.jp"),
    *(
        _bot(name, name)
        for name in ("GPTBot", "ChatGPT-User", "OAI-SearchBot", "ClaudeBot", "PerplexityBot", "DuckDuckBot")
    ),
)


def parse_bot(entry: str) -> Bot:
    name, _, listed = (part.strip() for part in entry.partition("="))
    domains = [domain.strip("*.").lower() for domain in listed.replace(",", " ").split()]
    if not (name and domains and all(re.fullmatch(r"[\w-]+(?:\.[\w-]+)+", domain) for domain in domains)):
        raise UsageError(f'--bot must look like PetalBot=petalsearch.com, not "{printable(entry, 80)}"')
    return _bot(printable(name), re.escape(name), *domains)


def with_addresses(bots: Sequence[Bot], entry: str) -> list[Bot]:
    """Take `NAME=FILE`. The file is the JSON that operators publish, or any text with addresses and networks in it."""
    name, _, path = (part.strip() for part in entry.partition("="))
    if not (name and path):
        raise UsageError(f'--addresses must look like GPTBot=gptbot.json, not "{printable(entry, 80)}"')
    networks = []
    for _, line in read_lines(path):
        for word in re.findall(r"[\w.:/]+", line.partition("#")[0].replace("\\/", "/")):
            with suppress(ValueError):
                networks.append(ip_network(word, strict=False))
    if not networks:
        raise UsageError(f"{path} lists no address")
    known = next((bot for bot in bots if bot.name.lower() == name.lower()), None)
    bot = known or _bot(printable(name), re.escape(name))
    return [bot._replace(networks=(*bot.networks, *networks)), *(other for other in bots if other is not known)]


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
    unknown: Counter[str]  # Requests by agents that call themselves a bot, and are none that is known.


def read_log(file: IO[bytes], bots: Sequence[Bot]) -> Log:
    claims, unknown, lines, unread = Counter[tuple[str, Bot]](), Counter[str](), 0, 0
    some_bot = lru_cache(10_000)(lambda agent: _SOME_BOT.search(agent[:500].decode("latin-1")))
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
            elif name := some_bot(match[2]):
                unknown[printable(name[0], 40)] += 1
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return Log(claims, lines, unread, True, unknown)
    return Log(claims, lines, unread, False, unknown)
