"""URL rules: resolving as a browser does, normalising, and the key that makes two spellings one page.

Except for `resolve` and those that parse, these functions take URLs that `resolve` returned.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import quote, unquote

from ada_url import join_url

from pickytui.errors import UsageError
from pickytui.util.text import as_typed, printable

WEB = ("http://", "https://")
#: Stands before a link that no browser could follow, in place of a scheme.
INVALID = "invalid:"
POST_MARK = "#post-"

_NOISE_NAMES = (
    "utm_[a-z_]+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid"
    "|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    "|phpsessid|jsessionid|aspsessionid[a-z]*|cfid|cftoken|oscsid|zenid"
)
_NOISE = re.compile(rf"(?:{_NOISE_NAMES})(?:=.*)?", re.I)
# These names also serve as real keys (a story id, a conference session), so the value must look random:
# neither the 24 hex digits of a database's object id, nor words around a number or two.
_SESSION = re.compile(r"(?:sid|sess|sessid|session|session_?id)=(?=.*\d)(?![0-9a-f]{24}$)([0-9a-z]{16,})", re.I)
_NAMED = re.compile(r"(?![0-9a-f]+$)\d{0,8}(?:[a-z]{2,}\d{1,8}){0,3}[a-z]*", re.I)
_SPOKEN = re.compile(r"(?:[^\W\daeiouy]{1,3}[aeiouy]{1,2}){2}", re.I)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/)", re.I)
_ESCAPE = re.compile("%[0-9A-Fa-f]{2}")
_SHOWN_PLAIN = re.compile("(?:%(?![01]|2[356BF]|3[DF])[0-9A-F]{2})+", re.I)  # But controls, and what would divide it.
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}|\[[0-9a-f:]+\]")
_NOT_A_HOST = re.compile(r"\.|~|/(?!/\w)|\w+;?//")  # A file's path, or a mistyped scheme.
#: A part of a path that resolving leaves as it is, with its slash.
PLAIN_SEGMENT = r"[\w~-][\w.~-]*+/?+"
_PLAIN_ORIGIN = r"https?://(?!.*xn--)(?:[a-z0-9-]{1,63}\.)+[a-z]{2,63}(?::(?!80/|443/)[1-9]\d{0,3})?"
_PLAIN_SEED = re.compile(rf"{_PLAIN_ORIGIN}/(?:{PLAIN_SEGMENT})*+", re.ASCII)  # Most lines of a long list are such.
_ALSO_OF_FILES = (".zip", ".mov", ".md", ".py", ".sh", ".rs", ".ps")  # These are top-level domains too.
_LOGIN = re.compile(r"(^|//)[^/]*@")


class SeedUrl(NamedTuple):
    """An address as a person typed it."""

    url: str
    login: str | None = None
    guessed_https: bool = False
    trusted: bool = True  # Whether it may be a private address.
    as_typed: str | None = None  # With the session ids and tracking parameters that `url` has lost, if it had any.


def resolve(href: str, base: str = "about:blank") -> str | None:
    """The absolute URL that a browser would request, without fragment or login; None if there is none."""
    try:
        url = join_url(base, href).partition("#")[0]
    except ValueError:
        return None
    if "@" in url and "://" in url:
        url = _LOGIN.sub(r"\1", url, count=1) if "@" in url.split("/", 3)[2] else url
    return url


def _is_session_id(pair: str) -> bool:
    found = _SESSION.fullmatch(pair)
    return found is not None and not (_NAMED.fullmatch(found[1]) and _SPOKEN.search(found[1]))


def normalise(url: str) -> str:
    """Drop session ids and tracking parameters. The rest goes out exactly as it was written."""
    if not ("?" in url or ";" in url or "(" in url) or not url.startswith(WEB):
        return url
    path, mark, query = url.partition("?")
    start = path.index("/", 8)
    while (bare := _PATH_SESSION.sub("", path[start:])) != path[start:]:
        path = resolve(path[:start] + bare) or path[:start] + "/"  # The cut may have bared a "..".
    pairs = query.split("&")
    kept = [pair for pair in pairs if not (_NOISE.fullmatch(pair) or _is_session_id(pair))]
    if len(kept) == len(pairs):
        return path + mark + query
    return f"{path}?{'&'.join(kept)}" if any(kept) else path


def without_parameters(url: str, names: tuple[str, ...]) -> str:
    """Drop the parameters of --strip-param. A name may hold `*`, and case is ignored."""
    path, _, query = url.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _named_by(names)(unquote(pair.partition("=")[0]))]
    if len(kept) == len(pairs) or not url.startswith(WEB):
        return url
    return f"{path}?{'&'.join(kept)}" if any(kept) else path


@lru_cache(8)
def _named_by(names: tuple[str, ...]) -> Callable[[str], object]:
    return re.compile("|".join(re.escape(name).replace(r"\*", ".*") for name in names), re.I).fullmatch


def has_mistyped_scheme(url: str) -> bool:
    """Whether it is like htp:// or hhttps://. A scheme of its own, such as ssh or tftp, is not."""
    scheme, slashes, _ = url.partition("://")
    has_the_letters = len(set(scheme) - set("htps")) <= 1 and re.search("htt|ttp|htp|hpt|thp|hp{2}t", scheme)
    return bool(slashes and len(scheme) <= 7 and has_the_letters)


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def url_key(url: str) -> int:
    """Equal for spellings of one page: needless escapes, their case, and the order of parameters."""
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    if "?" in url:
        path, _, query = url.partition("?")
        pairs = sorted(filter(None, query.split("&")), key=lambda pair: pair.partition("=")[0])
        url = f"{path}?{'&'.join(pairs)}" if pairs else path
    return hash64(url.encode())


def hash64(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def route_of(fragment: str) -> str:
    """The fragment with its #, if an application takes it for a page of its own, as in #/guide and #!/guide."""
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("/!") else ""


def with_post_mark(url: str, body: str) -> str:
    """Each distinct POST is a page of its own, known by a fragment that stands for its body."""
    return f"{url}{POST_MARK}{blake2b(body.encode(errors='replace'), digest_size=6).hexdigest()}"


def without_post_mark(url: str) -> str:
    return url.partition(POST_MARK)[0]


def split(url: str) -> tuple[str, str]:
    """The origin, and the path with its query."""
    cut = url.index("/", 8)
    return url[:cut], url[cut:]


@lru_cache(8192)
def origin_host(origin: str) -> str:
    authority = origin.partition("//")[2]
    name = authority[: authority.index("]") + 1] if authority[0] == "[" else authority.partition(":")[0]
    return name.removesuffix(".")


def host_of(url: str) -> str:
    return origin_host(split(url)[0])


def without_www(host: str) -> str:
    return host.removeprefix("www.")


def without_scheme(url: str) -> str:
    return url.partition("://")[2] if url.startswith(WEB) else url


@cache
def _registered() -> Callable[[str], str]:
    from tldextract import TLDExtract

    # With these arguments the bundled suffix list is used, and nothing is downloaded or cached.
    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    return lambda host: extract(host).top_domain_under_public_suffix


def is_address(host: str) -> bool:
    return host.startswith("[") or host.replace(".", "").isdigit()


@lru_cache(4096)
def domain_of(host: str) -> str:
    """The registered domain. Under a suffix that the list lacks, the last label counts as the suffix."""
    if is_address(host):
        return host
    return _registered()(host) or ".".join(host.split(".")[-2:])


def _unescaped(run: re.Match[str]) -> str:
    try:
        return unquote(run[0], errors="strict")
    except UnicodeDecodeError:
        return run[0]


def _in_own_letters(label: re.Match[str]) -> str:
    try:
        return label[1].encode().decode("punycode")
    except UnicodeError:
        return label[0]


def as_shown(url: str) -> str:
    """The address as a browser's bar shows it, in the site's own letters."""
    if "xn--" in url and url.startswith(WEB) and "/" in url[8:]:
        origin, path = split(url)
        url = re.sub(r"(?<=[/.])xn--([a-z0-9-]+)", _in_own_letters, origin) + path
    return _SHOWN_PLAIN.sub(_unescaped, url) if "%" in url else url


def as_uri(url: str) -> str:
    """Escaped by RFC 3986. A browser leaves a few characters as they are which that does not allow."""
    origin, path = split(url)
    return origin + re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", quote(path, "/?#%!$&'()*+,;=:@~"))


def hide_login(text: str) -> str:
    """Something the user typed, fit to repeat in a message."""
    return printable(re.sub(r"(^|//)(?:(?!//).)*@", r"\1***@", text, count=1), 200)


def parse_typed(text: str) -> SeedUrl:
    """Read a seed. With no scheme it is HTTPS, unless it names a port, an address or a local name."""
    if _PLAIN_SEED.fullmatch(text):
        return SeedUrl(text)
    typed = as_typed(text).strip().strip("\ufeff<>\"'")
    scheme = _SCHEME.match(typed)
    if scheme and scheme[1].lower() not in ("http", "https"):
        if "://" in typed or "@" not in typed or scheme[1].lower() == "mailto":
            raise UsageError(f'"{hide_login(text)}" is not a web address: it must be http or https')
        scheme = None  # What looked like a scheme is the user name of a login.
    full = typed if scheme else "http://" + typed.removeprefix("//")
    url = resolve(full)
    if url is None or not _HOST_NAME.fullmatch(host_of(url)) or _NOT_A_HOST.match(typed):
        raise UsageError(f'"{hide_login(text)}" is not a valid URL; write it like https://example.com/')
    login, at, _ = (join_url("about:blank", full) if "@" in full else url).split("/", 3)[2].rpartition("@")
    host = host_of(url)
    port = re.search(r":(\d+)$", re.split(r"[/?#]", full[7:])[0])
    local = is_address(host) or "." not in host or host.endswith(".localhost")
    secure = not scheme and (port[1] == "443" if port else not local)
    if secure:
        url = resolve("https" + full[4:]) or url
    if at and ":" not in login:
        login += ":"
    plain = normalise(url)
    return SeedUrl(plain, unquote(login) if at else None, secure and not port, as_typed=url if url != plain else None)


def parse_seed(text: str) -> SeedUrl:
    """Like `parse_typed`, but a bare word is more likely a slip than the name of a host."""
    if (word := text.strip()).isalpha() and word.lower() != "localhost":
        raise UsageError(f'"{hide_login(word)}" is not a valid URL; for a host of that name write http://{word[:80]}/')
    return parse_typed(text)


def looks_like_address(word: str) -> bool:
    """Whether a word starts with a scheme or with a host, as the name of a file does not."""
    host, after = re.match(r"([^/:?#]*)(.*)", word.lower().strip("<>\"'"), re.S).groups()  # type: ignore[union-attr]
    if re.match(r"://|:\d+(?:/|$)", after) or host.endswith("localhost") or re.fullmatch(r"\[.*|\d+(?:\.\d+){3}", host):
        return True
    is_file_name = host.endswith(_ALSO_OF_FILES) and not (after or host.startswith("www."))
    return bool(_registered()(host)) and not is_file_name


def _starts_anew(word: str) -> bool:
    """Whether a word cannot be the rest of a path. Private names have no registered suffix to be known by."""
    is_private = re.match(r"[\w.-]+\.(?:local|internal|lan|test|home|corp)(?:$|[/:])|[\w-]+(?:\.[\w-]+)+/", word, re.I)
    return bool(is_private) or looks_like_address(_LOGIN.sub(r"\1", word))


def addresses_in(text: str) -> list[str]:
    """Split text at its spaces, but for those inside a path, as in example.com/annual report.html."""
    found: list[str] = []
    for part in re.split(r"\s{2,}|[\t\n\r]", text.strip()):
        for place, word in enumerate(part.split()):
            is_in_path = place > 0 and re.search(r"[^/:]/[^/]", found[-1]) and not found[-1].endswith("/")
            if is_in_path and not _starts_anew(word):
                found[-1] += f" {word}"
            else:
                found.append(word)
    return found


def port_of(origin: str) -> str:
    """Empty for the scheme's usual one."""
    return origin.rpartition(":")[2] if re.search(r":\d+$", origin) else ""


def parse_host(text: str) -> str:
    """A host name as the crawl stores it, from a name or any URL on it."""
    return host_of(parse_typed(text).url)
