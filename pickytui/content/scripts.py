"""The files that scripts import, as far as that shows without running them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pickytui.model.links import LinkKind, Written

#: Its groups are what comes before a specifier, and the specifier.
IMPORT = re.compile(
    r"""((?<![\w$.])(?:import|export)\s*(?:(?:(?!(?:im|ex)port\b)[\w$*{}\s,]){1,20000}?\bfrom\s*|\(\s*)?["'`])"""
    r"""([^\s"'`$]{1,500})(?=["'`])"""
)
_BESIDE_MODULE = re.compile(r"""new URL\(\s*["'`]([^\s"'`$]{1,500}\.\w{1,8})["'`]\s*,\s*import\.meta\.url""")
_COMMENT = re.compile(r"^[ \t]*(?://.*|/\*.{0,500}?\*/|\* (?!as\b).*)", re.M)
IS_ADDRESS = ("/", "./", "../", "http://", "https://")
_MOST_FOLDERS = 50

Folders = tuple[tuple[str, str], ...]


def _assets(addresses: list[str], text: str) -> list[Written]:
    return [(address, text, LinkKind.ASSET) for address in addresses]


def imports_in(code: str, folders: Folders) -> list[Written]:
    """A bare name leads to a file only through one of the `folders` of an import map."""
    code = _COMMENT.sub("", code)
    names = [found[2] for found in IMPORT.finditer(code)]
    mapped = [folder + name[len(start) :] for name in names for start, folder in folders if name.startswith(start)]
    addresses = [name for name in names if name.startswith(IS_ADDRESS)]
    return _assets([*addresses, *mapped, *_BESIDE_MODULE.findall(code)], "<script>")


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        return found if isinstance(found := json.loads(text), dict) else {}
    except (ValueError, RecursionError):
        return {}


def tables_of(import_map: dict[str, Any]) -> Iterator[dict[str, Any]]:
    scopes = import_map.get("scopes")
    tables = (import_map.get("imports"), *(scopes.values() if isinstance(scopes, dict) else ()))
    return (table for table in tables if isinstance(table, dict))


def read_import_map(text: str) -> tuple[list[Written], Folders]:
    """The modules that it names, and the prefixes that stand for folders."""
    entries = [
        (name, url) for table in tables_of(json_object(text)) for name, url in table.items() if isinstance(url, str)
    ]
    folders = tuple(entry for entry in entries if entry[1].endswith("/"))[:_MOST_FOLDERS]
    return _assets([url for _, url in entries if not url.endswith("/")], "<script>"), folders


def icons_in_manifest(body: bytes) -> list[Written]:
    icons = json_object(body).get("icons")
    sources = [icon.get("src") for icon in icons if isinstance(icon, dict)] if isinstance(icons, list) else []
    return _assets([source for source in sources if isinstance(source, str)], "<link>")
