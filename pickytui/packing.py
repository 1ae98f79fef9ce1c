"""How text and lists are compressed for the crawl file: Zstandard over UTF-8 or JSON."""

import json
import sys
from typing import Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "pack_json", "unpack", "unpack_json", "zstd"]

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(data: bytes) -> bytes:
    return zstd.compress(data, 1)


def unpack(packed: bytes | None) -> bytes:
    return zstd.decompress(packed) if packed else b""


def pack_json(value: object) -> bytes:
    return pack(_encode(value).encode())


def unpack_json(packed: bytes | None) -> Any:
    return json.loads(unpack(packed)) if packed else None
