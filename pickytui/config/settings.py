"""Every setting, declared once. Flags, the start form and the manual's table follow from this."""

import os
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from pickytui.config import credentials, selectors
from pickytui.config.browser import program_path
from pickytui.config.globs import meant_by, misleads
from pickytui.config.presets import preset_named
from pickytui.config.receivers import parse_receiver, show_receiver
from pickytui.errors import UsageError
from pickytui.model import checks, media
from pickytui.model.urls import parse_seed
from pickytui.util.text import did_you_mean, printable
from pickytui.util.units import parse_bytes, parse_count, parse_seconds, show_bytes, show_seconds
from pickytui.version import __version__

USUAL_LARGEST_PAGE = 4 << 20


@dataclass(frozen=True)
class ValueType:
    """How a setting's value is read and shown."""

    metavar: str
    parse: Callable[[Any], Any]
    show: Callable[[Any], str] = str
    secret: bool = False
    commas: bool = False  # Several values may come in one, with commas between.
    bare: str = ""  # What the flag means with no number after it.
    joiner: str = ""  # The values may come as a mapping, and this goes between each name and its value.


def _switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("must be true or false")
    return word in ("true", "yes", "on", "1")


def _pattern(value: object) -> str:
    try:
        return re.compile(str(value)).pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"must be a regular expression ({error})") from None


def _url_pattern(value: object) -> str:
    complaint = ValueError(f"takes a regular expression, not a glob; write '{meant_by(str(value))}'")
    try:
        pattern = _pattern(value)
    except ValueError as error:
        raise (complaint if meant_by(str(value)) else error) from None
    if misleads(pattern):
        raise complaint
    return pattern


def _line(value: object) -> str:
    text = str(value).strip()
    if not text or not text.isprintable():
        raise ValueError("must be one line of text")
    return text


def _statuses(value: object) -> str:
    if not re.fullmatch(r"[1-9](?:xx|\dx|\d\d(?:-[1-9]\d\d)?)", word := str(value).strip().lower()):
        raise ValueError("must be a status such as 403, 5xx or 400-403")
    return word


def _robot_name(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z_-]+", name := str(value).strip()):
        raise ValueError('must have only letters, "-" and "_"')
    return name


def _certificates(value: object) -> str:
    import ssl

    path = Path(str(value)).expanduser().absolute()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise ValueError("must be a file of PEM certificates") from None
    except OSError:
        raise ValueError("must be a file that can be read") from None
    return str(path)


def _folder(value: object) -> str:
    path = Path(_line(value)).expanduser().absolute()
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError("must be a folder that can be written")
    return str(path)


def choice(*words: str, **aliases: str) -> ValueType:
    def parse(value: object) -> str:
        word = str(value).strip().lower()
        if (word := aliases.get(word.replace("-", "_"), word)) not in words:
            raise ValueError(f"must be {', '.join(words[:-1])} or {words[-1]}")
        return word

    return ValueType("|".join(words), parse)


def positive(value_type: ValueType, most: float = float("inf")) -> ValueType:
    def parse(value: object) -> Any:
        if not 0 < (amount := value_type.parse(value)) <= most:
            raise ValueError("must be more than 0" if amount <= 0 else f"must be at most {value_type.show(most)}")
        return amount

    return replace(value_type, parse=parse)


SWITCH = ValueType("", _switch, lambda on: "on" if on else "off")
BODIES = ValueType(
    "text|on|off",
    lambda value: "text" if str(value).strip().lower() == "text" else _switch(value),
    lambda value: "text" if value == "text" else SWITCH.show(value),
)
ELEMENTS = ValueType("SELECTOR", selectors.check_element_selector)
TIME = ValueType("TIME", parse_seconds, show_seconds)
SIZE = ValueType("SIZE", parse_bytes, show_bytes)
COUNT = ValueType("N", parse_count, "{:,}".format)
_SCROLL_WORDS = {**dict.fromkeys(("true", "yes", "on"), "10"), **dict.fromkeys(("false", "no", "off"), "0")}
_SCROLLS = ValueType(
    "[N]", lambda n: parse_count(_SCROLL_WORDS.get(str(n).strip().lower(), n)), bare=_SCROLL_WORDS["on"]
)
_RENDER = choice("off", "auto", "always", false="off", no="off", never="off", true="auto", on="auto", yes="auto")
PATTERN = ValueType("REGEX", _pattern)
URL_PATTERN = ValueType("REGEX", _url_pattern)
_HEADER = ValueType("[HOST=]NAME:VALUE", credentials.check_header, credentials.describe, secret=True, joiner=": ")
_AUTH = ValueType("[HOST=]USER:PASSWORD", credentials.check_auth, credentials.describe, secret=True)
_SITE = ValueType("URL", lambda address: parse_seed(str(address)).url)
_LOGIN_PAGE = ValueType("URL", credentials.check_login_page)
_ACCOUNT = ValueType(
    "USER:PASSWORD", credentials.check_account, lambda account: f"{account.partition(':')[0]}:***", secret=True
)
_ORDER = choice(
    *("yield", "breadth", "links", "language"),
    **dict.fromkeys(("breadth_first", "bfs"), "breadth"),
    **dict.fromkeys(("most_linked", "most_linked_to", "inlinks"), "links"),
)
_RECEIVER = ValueType("URL", parse_receiver, show_receiver, secret=True)
_PROXY = ValueType(
    "URL", lambda v: credentials.parse_proxy(v).url, lambda v: credentials.parse_proxy(v).label, secret=True
)


def setting(group: str, default: Any, value_type: ValueType, about: str) -> Any:
    return field(default=default, metadata={"group": group, "value_type": value_type, "about": about})


def _polite(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("politeness", default, value_type, about)


def _scope(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("scope", default, value_type, about)


def _content(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("content", default, value_type, about)


def _limit(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("limits", default, value_type, about)


def _network(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("network and logins", default, value_type, about)


def _watching(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("watching", default, value_type, about)


def _rendering(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("rendering", default, value_type, about)


def _audit(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("audit", default, value_type, about)


@dataclass(frozen=True, repr=False)
class Settings:
    delay: float = _polite(1.0, TIME, "wait between one response and the next request to a host")
    fallback_delay: float | None = _polite(None, TIME, "wait this long where robots.txt gives no Crawl-delay")
    max_crawl_delay: float = _polite(60.0, TIME, "a higher Crawl-delay counts as this")
    jitter: bool = _polite(False, SWITCH, "make each wait random, from the delay to twice the delay")
    share_delay: str = _polite(
        "host", choice("host", "domain", "ip"), "share one delay across a registered domain or an IP address"
    )
    concurrency: int = _polite(64, positive(COUNT, 10_000), "requests at once, over all hosts")
    per_host: int = _polite(1, positive(COUNT, 1000), "requests at once to a host whose delay is 0")
    user_agent: str = _polite(
        f"pickytui/{__version__}", ValueType("TEXT", _line), "the User-Agent; its name picks the robots.txt group"
    )
    contact: str | None = _polite(None, ValueType("URL", _line), "where a site owner can read about the crawl")
    robots_alias: str | None = _polite(
        None, ValueType("NAME", _robot_name), "also obey the robots.txt group of this name"
    )
    ignore_robots: bool = _polite(False, SWITCH, "disobey robots.txt, Crawl-delay and nofollow")
    robots_unreachable: str = _polite(
        "hold", choice("hold", "allow"), "when robots.txt cannot be had: hold the host, or treat it as absent"
    )

    scope: str = _scope("host", choice("host", "prefix", "domain", "all"), "how far from the seeds to go")
    www: bool = _scope(True, SWITCH, "count a host and its www. twin as one site")
    include: tuple[str, ...] = _scope((), URL_PATTERN, "fetch only URLs that match one of these")
    exclude: tuple[str, ...] = _scope((), URL_PATTERN, "skip URLs that match")
    order: str = _scope(
        "yield", _ORDER, "what goes first: what has paid, the nearest, the most linked-to, or rare languages"
    )
    check_external: bool = _scope(False, SWITCH, "test each link that leaves the scope, without following it")
    check_assets: bool = _scope(False, SWITCH, "test each image, script, style and linked file")
    probe_404: bool = _scope(False, SWITCH, "ask for a page that cannot exist, and take pages like it as not found")
    base_url: str | None = _scope(None, _SITE, "where a preview or a folder will live, if not as its canonicals say")
    sitemaps: bool = _scope(False, SWITCH, "read each site's sitemaps")
    tdmrep: bool = _scope(False, SWITCH, "read each site's tdmrep.json, which export --purpose obeys")
    head: bool = _scope(False, SWITCH, "ask for the type with HEAD before each download")
    traps: bool = _scope(True, SWITCH, "hold families of URLs that bring nothing new")
    strip_param: tuple[str, ...] = _scope(
        (),
        ValueType("NAME", _line, commas=True),
        "take this parameter out of the links that are found; * is a wildcard",
    )
    follow_nofollow: bool = _scope(False, SWITCH, "follow the links of nofollow pages too; robots.txt still holds")

    binary: bool = _content(False, SWITCH, "download binary files too")
    types: tuple[str, ...] = _content(
        (), ValueType("TYPE,...", media.parse_type, commas=True), "download only these binary files, such as pdf,image"
    )
    save: str | None = _content(
        None, ValueType("DIR", _folder), "write the files of --types, or all binary ones, into DIR"
    )
    extract: tuple[str, ...] = _content(
        (), ValueType("NAME=SELECTOR", selectors.check_entry, joiner="="), "add a column by CSS, XPath or JMESPath"
    )
    keep_bodies: bool | str = _content("text", BODIES, "store the bodies of binary files too, besides HTML and text")
    archive: bool = _content(False, SWITCH, "also store what pages need to be shown, and the site's own files")
    content_selector: str | None = _content(None, ELEMENTS, "the main content is what this matches")
    drop_selector: str | None = _content(None, ELEMENTS, "leave what this matches out of the main content")
    hook_concurrency: int = _content(1, positive(COUNT, 1000), "pages whose async hooks may run at once")

    render: str = _rendering("off", _RENDER, "run pages' JavaScript in a browser: never, where it pays, or for all")
    browser: str | None = _rendering(
        None, ValueType("FILE", program_path), "the Chromium or Chrome to use, if not the one that is found"
    )
    tabs: int = _rendering(4, positive(COUNT, 100), "pages rendered at once")
    wait_for: str | None = _rendering(None, ELEMENTS, "a rendered page is not done until this matches")
    scroll: int = _rendering(0, _SCROLLS, "scroll to the end of a rendered page while it grows, 10 or N times at most")
    click: str | None = _rendering(None, ELEMENTS, "press this button of a rendered page while the page grows")
    screenshots: str | None = _rendering(
        None, ValueType("DIR", _folder), "save a picture of each rendered page into DIR"
    )

    watch: bool = _watching(False, SWITCH, "stay when the crawl is done, and keep it fresh")
    every: float = _watching(86_400.0, positive(TIME), "ask for each page at least this often; it turns --watch on")
    ignore_changes: tuple[str, ...] = _watching((), ELEMENTS, "what this matches in a page is no change")
    ignore_text: tuple[str, ...] = _watching((), PATTERN, "text that this matches is no change")
    versions: int = _watching(5, positive(COUNT, 1000), "the changes that are kept of each page")
    notify: str | None = _watching(None, _RECEIVER, "send the changes to this address: a webhook, or one of Apprise")
    notify_private: bool = _watching(False, SWITCH, "notices may quote pages that were read under a login")

    max_pages: int | None = _limit(None, COUNT, "stop after this many URLs fetched or failed")
    max_pages_per_host: int | None = _limit(10_000, COUNT, "the same, for each host")
    max_depth: int | None = _limit(None, COUNT, "follow at most this many links from a seed")
    max_bytes: int | None = _limit(None, SIZE, "stop once the pages add up to this")
    max_time: float | None = _limit(None, TIME, "stop after crawling this long, over all runs")
    max_size: int | None = _limit(
        None, positive(SIZE, 512 << 20), "cut any longer body here; without this, a page is cut at 4 MiB"
    )
    max_file_size: int = _limit(1 << 30, positive(SIZE), "the most for a document, or a file that is kept")
    max_links: int = _limit(10_000, positive(COUNT, 1_000_000), "distinct links taken from one page")
    max_url_length: int = _limit(2048, positive(COUNT, 32_768), "skip longer URLs")
    max_redirects: int = _limit(10, COUNT, "redirects followed in a row")

    timeout: float = _network(30.0, positive(TIME), "for a whole request, DNS included")
    retries: int = _network(3, COUNT, "further tries after a 5xx, a 429, a timeout or a dropped connection")
    proxy: tuple[str, ...] = _network((), _PROXY, "send the crawl's requests through these HTTP or SOCKS proxies")
    header: tuple[str, ...] = _network((), _HEADER, "an extra header, for the seeds' sites or for HOST")
    auth: tuple[str, ...] = _network((), _AUTH, "a Basic or Digest login, for the seeds' sites or for HOST")
    login: str | None = _network(
        None, _LOGIN_PAGE, "log in with the form on this page, and again when the session ends"
    )
    login_as: str | None = _network(None, _ACCOUNT, "the account for --login; without the password, that is asked for")
    allow_action: tuple[str, ...] = _network(
        (), URL_PATTERN, "fetch these URLs although they seem to act, and let a rendered page POST to them"
    )
    full_referer: bool = _network(False, SWITCH, "tell other sites the whole URL of a public page that links to them")
    ca_file: str | None = _network(None, ValueType("FILE", _certificates), "also trust the certificates in FILE")
    insecure: bool = _network(False, SWITCH, "accept bad certificates")
    allow_private: bool = _network(False, SWITCH, "let public pages lead to loopback and private addresses")

    skip_check: tuple[str, ...] = _audit(
        (), ValueType("NAME,...", checks.check_name, commas=True), "switch off these checks"
    )
    audit_limit: tuple[str, ...] = _audit(
        (), ValueType("NAME=VALUE", checks.check_limit, joiner="="), "set a check's limit, such as thin=100"
    )
    accept: tuple[str, ...] = _audit(
        (), ValueType("STATUS,...", _statuses, commas=True), "a link with this status passes: 403, 5xx or 400-403"
    )

    render_hosts: tuple[str, ...] = ()  # The hosts with a --render of their own, each as HOST=MODE.
    # Where --check-assets reaches: any host, the scope's hosts, or only the scope. `pickytui check` narrows it.
    asset_reach: str = "any"
    fixed_scope: bool = False  # A seed's redirect does not take the scope along. In a folder every page is a seed.
    # Only a record of what the crawl is run with. Code is never loaded from here.
    hooks: str | None = None
    parsed: tuple[str, ...] = ()  # The content types that the hooks read.
    allowed_kinds: tuple[str, ...] = ()  # The kinds of doubtful links that the user has allowed.
    only_get: tuple[str, ...] = ()  # Patterns of --allow-action that were given when it let no POST through.
    partial_seeds: str | None = None  # The list that was being loaded, until all of it is in.
    locked: tuple[str, ...] = ()  # The secret settings that are stored, but that the key at hand does not open.
    # Registered domains, noted when a login is given.
    cookie_sites: tuple[str, ...] = ()  # Those that the user brought cookies for.
    login_sites: tuple[str, ...] = ()  # Those of --login and of the seeds that it was given with.

    @property
    def agent(self) -> str:
        """The User-Agent header."""
        return f"{self.user_agent} (+{self.contact})" if self.contact else self.user_agent

    @property
    def largest_page(self) -> int:
        return self.max_size or USUAL_LARGEST_PAGE

    @property
    def asks_sites_for_files(self) -> bool:
        """Whether each site is asked for files that no page links to."""
        return self.sitemaps or self.tdmrep

    @property
    def collects_assets(self) -> bool:
        return bool(self.check_assets or self.save or self.types or self.archive)

    @property
    def parse_fingerprint(self) -> int:
        """Stands for the settings that decide what is taken from a body."""
        parts = (self.collects_assets, self.save, self.types, self.extract, self.keep_bodies, self.largest_page)
        keeps_only_html = "html" if self.ignore_changes and not self.keep_bodies else None
        # These are left out when unset, as stored pages expect.
        later = filter(None, (self.strip_param, self.parsed, self.archive, keeps_only_html, self.click))
        return zlib.crc32(repr((*parts, self.max_links, *later)).encode())

    @property
    def may_render(self) -> bool:
        return (
            self.render != "off" or bool(self.click) or any(not entry.endswith("=off") for entry in self.render_hosts)
        )

    def own_render(self, host: str) -> str | None:
        return next((one.partition("=")[2] for one in self.render_hosts if one.partition("=")[0] == host), None)

    def render_on(self, host: str) -> str:
        return (self.render_hosts and self.own_render(host)) or (
            "auto" if self.click and self.render == "off" else self.render
        )

    def keeps_body(self, media_type: str) -> bool:
        return (
            self.archive
            or (bool(self.ignore_changes) and media_type in media.HTML_TYPES)
            or (media.is_text_type(media_type) if self.keep_bodies == "text" else bool(self.keep_bodies))
        )

    def downloads(self, media_type: str | None, path: str) -> bool:
        """Whether a binary file is wanted."""
        if self.parsed and media.is_among(self.parsed, media_type, path):
            return True
        return media.is_among(self.types, media_type, path) if self.types else self.binary or bool(self.save)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings replaced. Values may be typed or text, such as "500ms"."""
        return replace(self, **check_settings(changes))

    @property
    def chooses_hosts(self) -> bool:
        """Whether the order decides among hosts too, and not only among the URLs of each."""
        return self.order in ("links", "language")

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
        return cls(**{name: value for name, value in values.items() if name in cls.__dataclass_fields__})

    def __repr__(self) -> str:
        values = ((spec, getattr(self, name)) for name, spec in SETTINGS.items())
        return f"Settings({', '.join(f'{s.name}={s.show(v)}' for s, v in values if v != s.default)})"


@dataclass
class SettingsHolder:
    """The one place where a running engine keeps its settings. Its parts read `current` each time they need one."""

    current: Settings = field(default_factory=Settings)


@dataclass(frozen=True)
class Spec:
    name: str
    default: Any
    optional: bool
    group: str
    value_type: ValueType
    about: str

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def many(self) -> bool:
        return isinstance(self.default, tuple)

    def parse(self, value: Any, label: str | None = None) -> Any:
        """`label` stands for the flag in a complaint."""
        if self.value_type.joiner and isinstance(value, Mapping):
            value = [f"{name}{self.value_type.joiner}{inner}" for name, inner in value.items()]
        if self.many:
            given = value if isinstance(value, list | tuple) else [value]
            if self.value_type.commas:
                given = [part for item in given for part in str(item).replace(",", " ").split()]
            return tuple(dict.fromkeys(self._one(item, label) for item in given if item not in ("", None)))
        if self.optional and str(value).strip().lower() in ("none", "off", "unlimited", ""):
            return None
        return self._one(value, label)

    def _one(self, value: Any, label: str | None) -> Any:
        try:
            return self.value_type.parse(value)
        except ValueError as error:
            given = "" if self.value_type.secret else f', not "{printable(str(value), 80)}"'
            raise UsageError(f"{label or self.flag} {error}{given}") from None

    def show(self, value: Any) -> str:
        """The value for a screen or a log, with secrets left out."""
        if value is None or value == ():
            return "none"
        return ", ".join(map(self.value_type.show, value)) if self.many else self.value_type.show(value)


def specs_of(options: Any) -> dict[str, Spec]:
    """For a dataclass whose fields were made by `setting`."""
    return {f.name: Spec(f.name, f.default, "None" in str(f.type), **f.metadata) for f in fields(options) if f.metadata}


SETTINGS = specs_of(Settings)


AUDIT_SETTINGS = [name for name, spec in SETTINGS.items() if spec.group == "audit"]


def check_settings(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Parse settings by name, or raise UsageError for the first that is wrong. A `preset` yields to the others."""
    changes = dict(changes)
    if preset := str(changes.pop("preset", None) or "").strip():
        changes = preset_named(preset).settings | changes
    if "every" in changes:
        changes.setdefault("watch", True)
    for name in changes:
        if name not in SETTINGS:
            raise UsageError(f'unknown setting "{printable(name, 80)}"{did_you_mean(name, list(SETTINGS))}')
    return {name: SETTINGS[name].parse(value) for name, value in changes.items()}
