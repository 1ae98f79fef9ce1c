"""How bodies and texts are compressed for the crawl file: Zstandard over UTF-8."""

import sys
import threading

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "pack_page", "unpack", "unpack_shown_text", "unpack_text", "zstd"]

_local = threading.local()
_FAST: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.min_match: 7}
# What a packed text begins with if it needs its body. A frame of its own begins with "(".
_SAME_AS_BODY, _AFTER_BODY = b"=", b"+"
# Reading a text that follows its body costs unpacking the body too, so that must save enough.
_SHORTEST_SHARED, _SMALLEST_SHARE = 1000, 1 / 20
_AROUND = b"\xff"  # No UTF-8 has this byte.
_WINDOW = 512 << 10  # The compressor looks no further back.


def _compressor() -> zstd.ZstdCompressor:
    if not hasattr(_local, "compressor"):  # Making one costs as much as using it.
        _local.compressor = zstd.ZstdCompressor(options=_FAST)
    compressor: zstd.ZstdCompressor = _local.compressor
    return compressor


def pack(data: bytes) -> bytes:
    return _compressor().compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def unpack(packed: bytes | None) -> bytes:
    """Decompresses what `pack` made, and also a body whose frame ends only in its page's text."""
    return zstd.ZstdDecompressor().decompress(packed) if packed else b""


def pack_page(body: bytes | None, text: str, around: str = "") -> tuple[bytes | None, bytes | None]:
    """Returns a page's body and its text, packed. The text continues the body's frame, so what it repeats is free.

    `around` is what the page shows outside its main content.
    """
    encoded = text.encode(errors="replace") + (_AROUND + around.encode(errors="replace") if around else b"")
    if body and encoded == body:
        return pack(body), _SAME_AS_BODY
    if body and len(body) < _WINDOW and len(encoded) > max(_SHORTEST_SHARED, _SMALLEST_SHARE * len(body)):
        compressor = _compressor()
        compressor.set_pledged_input_size(len(body) + len(encoded))
        packed_body = compressor.compress(body, zstd.ZstdCompressor.FLUSH_BLOCK)
        return packed_body, _AFTER_BODY + len(body).to_bytes(4) + pack(encoded)
    return None if body is None else pack(body), pack(encoded) if encoded else None


def _unpack_texts(packed_text: bytes | None, packed_body: bytes | None) -> bytes:
    if packed_text == _SAME_AS_BODY:
        return unpack(packed_body)
    if packed_text and packed_body and packed_text.startswith(_AFTER_BODY):
        return unpack(packed_body + packed_text[5:])[int.from_bytes(packed_text[1:5]) :]
    return unpack(packed_text)


def unpack_text(packed_text: bytes | None, packed_body: bytes | None) -> str:
    """A page's own text: its main content, where it marks that."""
    return _unpack_texts(packed_text, packed_body).partition(_AROUND)[0].decode()


def unpack_shown_text(packed_text: bytes | None, packed_body: bytes | None) -> str:
    """A page's own text, and then its headers, menus and the like."""
    return _unpack_texts(packed_text, packed_body).replace(_AROUND, b"\n\n").decode()
