"""Headers, passwords, cookie files and proxies: reading them, and deciding who may receive them."""

import os
import re
import time
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from pickytui.errors import UsageError
from pickytui.model.urls import domain_of, host_of, is_address, origin_host, parse_host, parse_typed, split, without_www
from pickytui.model.values import Cookie
from pickytui.util.text import printable, read_lines

PASSWORD_VARIABLE = "PICKYTUI_PASSWORD"
SAY_NOTHING_OF_THE_USER = frozenset(
    {"Accept", "Accept-Language", "Cache-Control", "Dnt", "From", "Pragma", "Referer", "User-Agent"}
)
_FOR_HOST = re.compile(r"((?:https?://)?(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?|\*)/?=(.*:.*)", re.I | re.S)
_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+)\s*:\s*([^\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]*)")
_OWN_HEADERS = ("content-length", "transfer-encoding", "accept-encoding", "proxy-authorization")
_FLAGS = {"TRUE": "yes", "FALSE": ""}
_PROXY_SCHEMES = {"http": 80, "https": 443, "socks4": 1080, "socks4a": 1080, "socks5": 1080, "socks5h": 1080}


def _target(entry: str) -> tuple[str | None, str]:
    match = _FOR_HOST.fullmatch(entry)
    return (match[1], match[2]) if match else (None, entry)


def _addressed(entry: str) -> tuple[str, str]:
    """The entry's `HOST=` prefix in its stored spelling, and the rest."""
    target, rest = _target(entry)
    if target is None or target == "*":
        return "*=" if target else "", rest
    whole_origin = re.search(r"://|:\d+$", target)
    return (split(parse_typed(target).url)[0] if whole_origin else parse_host(target)) + "=", rest


def check_header(entry: object) -> str:
    prefix, rest = _addressed(str(entry).strip())
    match = _HEADER.fullmatch(rest)
    if not match:
        raise ValueError('must look like "Name: value" or "HOST=Name: value"')
    if match[1].lower() in _OWN_HEADERS:
        raise ValueError(f"cannot set {match[1]}, which the crawler sets itself")
    return f"{prefix}{match[1]}: {match[2]}"


def check_auth(entry: object) -> str:
    prefix, rest = _addressed(str(entry))
    if ":" not in rest:
        raise ValueError('must look like "user:password" or "HOST=user:password"')
    return prefix + rest


def check_login_page(entry: object) -> str:
    try:
        typed = parse_typed(str(entry))
    except UsageError:
        raise ValueError("must be the address of the page with the login form") from None
    return typed.as_typed or typed.url


def check_account(entry: object) -> str:
    user, colon, password = str(entry).partition(":")
    if not colon:
        password = os.environ.get(PASSWORD_VARIABLE, "")
    if not (user and password):
        raise ValueError(
            f'must look like "user:password", or be the user alone with the password in {PASSWORD_VARIABLE}'
        )
    return f"{user}:{password}"


def tells_of_user(header: str) -> bool:
    return _target(header)[1].partition(":")[0].title() not in SAY_NOTHING_OF_THE_USER


def names_its_host(entry: str) -> bool:
    return _target(entry)[0] is not None


def bind(entries: Iterable[str], origins: Iterable[str]) -> tuple[str, ...]:
    """Tie entries that name no host to these origins, so that seeds added later do not receive them."""
    origins = list(dict.fromkeys(origins))
    bound: list[str] = []
    for entry in entries:
        bound += [entry] if names_its_host(entry) else [f"{origin}={entry}" for origin in origins]
    return tuple(dict.fromkeys(bound))


def describe(entry: str) -> str:
    """A header or login without its secret half."""
    return entry[: len(entry) - len(_target(entry)[1].partition(":")[2])] + "***"


class Logins:
    """The extra headers for each origin."""

    def __init__(self, headers: Iterable[str], auth: Iterable[str]) -> None:
        self._by_target: dict[str, dict[str, str]] = {}
        self._accounts: dict[str, str] = {}  # Each USER:PASSWORD of --auth, by its Basic header.
        for target, login in map(_target, auth):
            self._add(target, "Authorization", basic := "Basic " + b64encode(login.encode(errors="replace")).decode())
            self._accounts[basic] = login
        for target, header in map(_target, headers):
            self._add(target, *header.split(": ", 1))

    def _add(self, target: str | None, name: str, value: str) -> None:
        if target:
            self._by_target.setdefault(without_www(target.replace("//www.", "//")), {})[name.title()] = value

    def account_for(self, origin: str) -> str | None:
        return self._accounts.get(self.headers_for(origin).get("Authorization", ""))

    def headers_for(self, origin: str) -> dict[str, str]:
        """What was meant for a site also reaches its `www.` twin and its HTTPS upgrade, never the reverse."""
        if not self._by_target:
            return {}
        host = without_www(origin_host(origin))
        origin = origin.replace("//www.", "//")
        targets = ["*", host, f"http://{host}", origin] if origin == f"https://{host}" else ["*", host, origin]
        return {name: value for target in targets for name, value in self._by_target.get(target, {}).items()}


class ProxyAddress(NamedTuple):
    scheme: str
    host: str
    port: int
    user: str | None
    password: str | None

    @property
    def label(self) -> str:
        """The address without its login."""
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @property
    def url(self) -> str:
        if self.user is None:
            return self.label
        return self.label.replace("//", f"//{quote(self.user, '')}:{quote(self.password or '', '')}@")


def parse_proxy(entry: object, http_port: int = 80) -> ProxyAddress:
    """Read `[scheme://][user:password@]host[:port]`, or `host:port:user:password` as sellers list them."""
    scheme, rest = re.fullmatch(r"(?:(\w+)://)?(.*)", str(entry).strip(), re.S).groups("http")  # type: ignore[union-attr]
    if listed := re.fullmatch(r"([\w.-]+:\d+):([^:@]*):(.*)", rest):
        address, login = listed[1], f"{quote(listed[2])}:{quote(listed[3])}"
    else:
        login, _, address = rest.rpartition("@")
    scheme = scheme.lower()
    if scheme not in _PROXY_SCHEMES:
        raise ValueError("must be an http, https, socks4 or socks5 proxy")
    try:
        parts = urlsplit("//" + address)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        host, port = "", None
    if not re.fullmatch(r"[\w.:-]+", host) or parts.path.strip("/"):
        raise ValueError("must look like http://user:password@host:port or socks5://host:port")
    user, _, password = (unquote(part) if login else None for part in login.partition(":"))
    return ProxyAddress(
        scheme, host, port or (http_port if scheme == "http" else _PROXY_SCHEMES[scheme]), user, password
    )


def read_proxy_list(path: str) -> list[str]:
    proxies = []
    for number, line in read_lines(path):
        if entry := re.sub(r"(^|\s)#.*", "", line).strip().strip("\"',;"):
            try:
                proxies.append(parse_proxy(entry).url)
            except ValueError as error:
                raise UsageError(f"{path}, line {number}: a proxy {error}") from None
    if not proxies:
        raise UsageError(f"{path} lists no proxy")
    return proxies


def read_cookie_file(path: str) -> list[Cookie]:
    """Read a Netscape cookies.txt, as browsers' add-ons, curl and wget write it. "" and "none" mean no cookies."""
    if str(path).strip().lower() in ("", "none"):
        return []
    cookies, now = [], time.time()
    for number, line in read_lines(path):
        is_http_only, line = line.lstrip().startswith("#HttpOnly_"), line.lstrip().removeprefix("#HttpOnly_")
        if line.startswith("#"):
            continue
        fields = [field.strip() for field in (line.split("\t") if "\t" in line else line.split(None, 6))]
        try:
            domain, subdomains, cookie_path, secure, expires, name, value = [*fields, ""][:7]
            subdomains, secure = (_FLAGS[flag.upper()] for flag in (subdomains, secure))
            host = host_of(parse_typed(domain.lstrip(".")).url)
            lifetime = int(float(expires or 0) - now) if float(expires or 0) else None
        except (ValueError, KeyError, OverflowError, UsageError):
            raise UsageError(
                f"{path}, line {number}: not a Netscape cookie, which has seven tab-separated fields"
            ) from None
        header = f"{name}={value}; Path={cookie_path}"
        header += f"; Domain={host}" if subdomains else ""
        header += "; Secure" if secure else ""
        header += "; HttpOnly" if is_http_only else ""
        header += f"; Max-Age={lifetime}" if lifetime is not None else ""
        cookies.append(Cookie.of(f"https://{host}/", header, now))
    if not cookies:
        raise UsageError(f"{path} holds no cookie")
    return cookies


def cookies_for(pairs: Mapping[str, str], seeds: Iterable[str]) -> list[Cookie]:
    """Cookies for the seeds' hosts and their subdomains."""
    for name, value in pairs.items():
        if not re.fullmatch(r"[^=;\s]+=[^;]*", pair := f"{name}={value}") or not pair.isprintable():
            raise UsageError(f'the cookie "{printable(str(name), 40)}" has a character that a cookie cannot hold')
    hosts, now = dict.fromkeys(without_www(host_of(url)) for url in seeds), time.time()
    return [
        Cookie.of(
            f"https://{host}/",
            f"{name}={value}; HttpOnly; Path=/" + ("" if is_address(host) else f"; Domain={host}"),
            now,
        )
        for host in hosts
        for name, value in pairs.items()
    ]


def cookie_warning(cookies: Sequence[Cookie] | None, seeds: Iterable[str]) -> str | None:
    """Why none of the cookies that the user gave would reach a seed, if that is so."""
    live = {cookie.site for cookie in cookies or () if not re.search(r"; Max-Age=(?:0|-\d+)$", cookie.header)}
    if cookies and not live:
        return "all the cookies that were given have expired; export them again"
    if live and (sites := {domain_of(host_of(url)) for url in seeds}) and live.isdisjoint(sites):
        return f"no live cookie that was given is for {min(sites)}; they are for {', '.join(sorted(live)[:3])}"
    return None
