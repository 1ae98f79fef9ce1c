"""Repairing the faults in a response's head that browsers overlook and aiohttp's parser refuses."""

import re
import time
from collections.abc import Callable

_END = re.compile(rb"\n\r?\n")
_FIELD = rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
_SOUND = re.compile(rb"HTTP/1\.[01] \d{3}[^\r\n]*\r\n(?:%s:[^\r\n\0]*\r\n)*\r\n" % _FIELD)
_LINE = re.compile(rb"(%s)[ \t]*:(.*)" % _FIELD, re.S)
_FRAMING = re.compile(rb"\n(content-length|transfer-encoding):[ \t]*([^\r]*)")
_KEEP_ALIVE = re.compile(rb"\nkeep-alive:[^\r]*?timeout *= *(\d{1,6})", re.I)
_LONGEST = 1 << 20  # More than this goes to the parser as it is, to be refused there.


def repair_head(head: bytes) -> tuple[bytes, int | None]:
    """A head that the parser takes, and the length that it declares. Lengths that disagree are left to fail."""
    framing = _FRAMING.findall(head.lower())
    plain = len(framing) == 1 and (framing[0][1].isdigit() or framing[0] == (b"transfer-encoding", b"chunked"))
    if (plain or not framing) and _SOUND.fullmatch(head):
        return head, int(framing[0][1][:19]) if framing and framing[0][1].isdigit() else None
    first, *lines = re.sub(rb"\r?\n[ \t]+", b" ", head.replace(b"\0", b" ").strip()).split(b"\n")
    fields = [(match[1], match[2].replace(b"\r", b" ").strip()) for line in lines if (match := _LINE.fullmatch(line))]
    chunked = any(name.lower() == b"transfer-encoding" and b"chunked" in value.lower() for name, value in fields)
    given = b",".join(value for name, value in fields if name.lower() == b"content-length")
    lengths = (
        [] if chunked else list({int(part[:19]) for part in map(bytes.strip, given.split(b",")) if part.isdigit()})
    )
    transfer = b",".join(value for name, value in fields if name.lower() == b"transfer-encoding").lower()
    if packing := re.findall(rb"gzip|deflate", transfer):  # It is undone like any other compression, but first.
        fields.append((b"Content-Encoding", b", ".join(packing)))
    fields = [field for field in fields if field[0].lower() not in (b"content-length", b"transfer-encoding")]
    fields += [(b"Transfer-Encoding", b"chunked")] if chunked else [(b"Content-Length", b"%d" % n) for n in lengths]
    repaired = b"\r\n".join([first.strip(), *(b"%s: %s" % field for field in fields), b"", b""])
    return repaired, lengths[0] if len(lengths) == 1 else None


class HeadRepairer:
    """Stands between the socket and the parser, for one response."""

    def __init__(self, parse: Callable[[bytes], None], close_after: Callable[[], None]) -> None:
        self._parse, self._close_after = parse, close_after
        self._head: bytes | None = b""
        self._left: int | None = None
        self.keep_alive: int | None = None  # The seconds for which the server says that it keeps the connection.
        self.heard_at: float | None = None

    def __call__(self, data: bytes) -> None:
        head, self.heard_at = b"", time.monotonic()
        while self._head is not None:
            data = (self._head + data).lstrip()
            end = _END.search(data, max(len(self._head) - 2, 0))
            if end is None and len(data) < _LONGEST and b"HTTP/".startswith(data[:5]):
                self._head, data = data, b""
                if not head:
                    return
                break
            if end is None:
                self._head = None
                break
            repaired, self._left = repair_head(data[: end.end()])
            if timeout := _KEEP_ALIVE.search(repaired):
                self.keep_alive = int(timeout[1])
            interim = repaired[9:10] == b"1"  # Such as 103 Early Hints: the real head is still to come.
            head, data, self._head = head + repaired, data[end.end() :], b"" if interim else None
        if self._left is not None and self._head is None:
            if len(data) > self._left:
                data = data[: self._left]
                self._close_after()
            self._left -= len(data)
        self._parse(head + data)
