"""File names made from URLs. Whatever the URL holds, the name stays inside its folder."""

import re
from pathlib import PurePath
from urllib.parse import unquote

from pickytui.model.urls import host_of, split, url_key

_UNSAFE = re.compile(r"[\W_]+")


def _part(text: str, most_bytes: int) -> str:
    return _UNSAFE.sub("-", text).strip("-").encode()[-most_bytes:].decode(errors="ignore").lstrip("-")


def file_name(url: str, suffix: str) -> PurePath:
    """A name like example.com/docs-intro-1a2b3c4d5e.pdf. The digits keep two URLs apart on any file system."""
    host = ".".join(filter(None, (_part(label, 63) for label in host_of(url).split("."))))[-200:] or "host"
    path = re.sub(r"\.\w{1,5}$", "", unquote(split(url)[1].partition("?")[0]))
    return PurePath(host.lstrip("."), f"{_part(path, 120) or 'index'}-{url_key(url) % 16**10:010x}.{suffix}")
