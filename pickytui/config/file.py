"""Configuration files: TOML, JSON and Java-style properties."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pickytui.config.credentials import PASSWORD_VARIABLE
from pickytui.config.settings import SETTINGS, check_settings
from pickytui.errors import UsageError
from pickytui.model.urls import parse_host, parse_seed
from pickytui.util.text import decode_saved, did_you_mean, printable, read_bytes

SUFFIXES = (".toml", ".json", ".properties")
_LARGEST = 8 << 20
_ALIASES = {
    **dict.fromkeys(("seed_url", "seed_urls", "seed", "url", "urls"), "seeds"),
    "ignore_robots_txt": "ignore_robots",
    "allow_www_prefix": "www",
    "do_head_requests": "head",
    "max_parallel_requests": "concurrency",
    "headers": "header",
    "proxies": "proxy",
    "host": "hosts",
}
#: What the command line takes besides settings. Each names a file.
_FILES = ("db", "seeds_file", "cookies", "proxy_list", "hooks")
_PATHS = (*_FILES, "save", "ca_file", "screenshots")
_LIBERTIES = {
    "hooks": "names hooks, which are code",
    "browser": "names a browser, which is a program",
    "notify": "names an address to notify",
}
_OF_HOST = ("delay", "max_pages", "header", "render")
_HOST_KEY = re.compile(r"hosts?\.(.+?)\.(headers?\..+|[^.]+)", re.I)
_SUBKEY = re.compile(r"(headers?|extract)\.(.+)|(.+)\.\d+", re.I)


@dataclass
class Configuration:
    path: Path
    seeds: list[str] = field(default_factory=list)
    changes: dict[str, Any] = field(default_factory=dict)
    hosts: dict[str, dict[str, Any]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    reads_password: bool = False  # From the environment.


def _put(table: dict[str, Any], key: str, value: str) -> None:
    """A dotted key stands for a table, and a repeated or numbered one for a list."""
    subkey = _SUBKEY.fullmatch(key)
    if subkey and subkey[1]:
        key, value = subkey[1], f"{subkey[2]}{'=' if subkey[1].lower() == 'extract' else ': '}{value}"
    table.setdefault(subkey[3] if subkey and subkey[3] else key, []).append(value)


def _properties(text: str) -> dict[str, Any]:
    import javaproperties

    table: dict[str, Any] = {}
    for key, value in javaproperties.loads(text, object_pairs_hook=list):
        value = re.sub(r'^"([^"]*)"$', r"\1", value.strip())  # Java would keep the quotes, but nobody means them.
        if of_host := _HOST_KEY.fullmatch(key):
            _put(table.setdefault("hosts", {}).setdefault(of_host[1], {}), of_host[2], value)
        else:
            _put(table, key, value)
    return table


def _lost_backslashes(path: Path, text: str) -> Iterator[str]:
    for number, line in enumerate(text.splitlines(), 1):
        escapes = [] if line.lstrip().startswith(("#", "!")) else re.findall(r"\\(u[0-9a-fA-F]{4}|.)", line)
        if lost := [escape for escape in escapes if len(escape) == 1 and escape not in "\\ :=#!"]:
            yield f'{path}, line {number}: "\\{lost[0]}" loses its backslash in this format; write "\\\\{lost[0]}"'


_PARSERS: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": json.loads, ".properties": _properties}


def _parse(path: Path, data: bytes) -> Any:
    if len(data) > _LARGEST:
        raise UsageError(f"larger than {_LARGEST >> 20} MiB; put a long list of seeds into a seeds_file")
    text, suffix = re.sub("\r\n?", "\n", decode_saved(data)), path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"the name of a configuration file must end with {', '.join(SUFFIXES)}")
    if not text.strip():
        return {}
    try:
        return _PARSERS[suffix](text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"not valid {suffix[1:].upper()}: {error}") from None


def _named(table: object, known: tuple[str, ...], what: str) -> dict[str, Any]:
    """A table by its keys' proper names: max-pages, max.pages and maxPages are all max_pages."""
    if not isinstance(table, Mapping):
        raise UsageError(f"{what} must be a table of names and values")
    named = {}
    for key, value in table.items():
        name = re.sub(r"[-. ]|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()
        if _ALIASES.get(name, name) not in known:
            hint = did_you_mean(name, [*known, *(alias for alias, real in _ALIASES.items() if real in known)])
            raise UsageError(f'unknown setting "{printable(key, 80)}"{hint or f" in {what}"}')
        named[_ALIASES.get(name, name)] = value
    return named


def _value(name: str, value: Any) -> Any:
    spec = SETTINGS.get(name)
    if isinstance(value, Mapping) and spec and spec.value_type.joiner:
        return value
    if isinstance(value, list) and not (name == "seeds" or (spec and spec.many)):
        value = value[-1] if value else None
    if isinstance(value, Mapping):
        raise UsageError(f"{name} must be a value, not a table")
    return value


def _host_sections(sections: object) -> dict[str, Any]:
    """TOML reads [hosts.example.com], without quotes, as tables within tables."""
    if not isinstance(sections, Mapping):
        raise UsageError("hosts must be a table with a section for each host")
    found: dict[str, Any] = {}
    for name, section in sections.items():
        if not isinstance(section, Mapping):
            raise UsageError(f'the section of host "{printable(name, 80)}" must be a table')
        deeper = {k: v for k, v in section.items() if isinstance(v, Mapping) and k.lower() not in ("header", "headers")}
        found |= {f"{name}.{rest}": inner for rest, inner in _host_sections(deeper).items()}
        if own := {key: value for key, value in section.items() if key not in deeper}:
            found[name] = own
    return found


def _read(path: Path, data: bytes) -> Configuration:
    table = _named(_parse(path, data), (*SETTINGS, *_FILES, "seeds", "hosts", "preset"), "the file")
    sections, found = table.pop("hosts", {}), Configuration(path)
    if path.suffix.lower() == ".properties":
        found.warnings += _lost_backslashes(path, decode_saved(data))
    for name, given in table.items():
        value = _value(name, given)
        is_path = name in _PATHS or (name == "browser" and "/" in str(value))
        if is_path and value and str(value).lower() not in ("-", "none") and "://" not in str(value):
            value = str(path.parent / Path(str(value)).expanduser())
        if name == "seeds":
            listed = " ".join(map(str, value if isinstance(value, list) else [value or ""]))
            found.seeds = re.sub(r",(?=\s|https?://|$)", " ", listed).split()
            for seed in found.seeds:
                parse_seed(seed)  # Only to check it, while the file can be named.
        elif name in _FILES:
            if value:
                found.files[name] = value
        elif name == "preset":
            found.changes = check_settings({name: value}) | found.changes
        elif value is not None or SETTINGS[name].optional:
            found.changes[name] = SETTINGS[name].parse(value, name)
            found.reads_password |= name == "login_as" and bool(found.changes[name]) and ":" not in str(value)
    if "every" in found.changes:
        found.changes.setdefault("watch", True)
    for host, section in _host_sections(sections).items():
        values = {
            k: _value(k, v) for k, v in _named(section, _OF_HOST, f"the section of {printable(host, 80)}").items()
        }
        checked = {name: SETTINGS[name].parse(value, f"{name} of {host}") for name, value in values.items()}
        if headers := [f"{parse_host(host)}={header}" for header in checked.pop("header", ())]:
            found.changes["header"] = (*found.changes.get("header", ()), *headers)
        found.hosts[parse_host(host)] = checked
    return found


def read_configuration(path: Path) -> Configuration:
    """Everything is checked here, and a complaint names the file."""
    data = read_bytes(path.expanduser(), _LARGEST + 1)
    try:
        return _read(path.expanduser(), data)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def liberty_taken(found: Configuration) -> str | None:
    """What a file does that it may not, unless the user has named it: run, send, or reach out of its folder."""
    given, folder = found.changes | found.files, os.path.realpath(found.path.parent)
    for name, words in _LIBERTIES.items():
        if given.get(name):
            return words
    if found.reads_password:
        return f"would send the password of {PASSWORD_VARIABLE} to a site of its choice"
    if (given.get("proxy") or given.get("proxy_list")) and (given.get("insecure") or given.get("ca_file")):
        return "would let its proxy read what is sent over HTTPS"
    for name in (name for name in _PATHS if given.get(name)):
        path = Path(os.path.realpath(given[name]))
        is_hidden = path.is_relative_to(folder) and any(part[0] == "." for part in path.relative_to(folder).parts)
        if "://" in str(given[name]) or not path.is_relative_to(folder) or is_hidden:
            return f"names a hidden place, or one outside its folder, as {name}"
    return None
