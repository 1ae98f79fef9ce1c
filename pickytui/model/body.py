"""A response body, kept on disk once it is large."""

import os
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO

from pickytui.errors import StoreError, os_words

_IN_MEMORY = 384 << 10
_CHUNK = 128 << 10


def digest_from(sha1: bytes) -> int:
    return int.from_bytes(sha1[:8], signed=True)


class Body:
    def __init__(self) -> None:
        self.size = 0
        self.cut_at: int | None = None  # The limit, if the body was longer.
        self._parts: list[bytes] = []
        self._file: IO[bytes] | None = None

    def write(self, data: bytes) -> None:
        self.size += len(data)
        self._parts.append(data)
        if self.size <= _IN_MEMORY:
            return
        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.writelines(self._parts)
            self._file.flush()
        except OSError as error:
            raise StoreError(
                f"cannot keep a large page in the temporary folder: {os_words(error)}; the disk may be full"
            ) from None
        self._parts.clear()

    def chunks(self, size: int = _CHUNK) -> Iterator[bytes]:
        yield from self._parts
        if self._file:
            for start in range(0, self.size, size):
                yield os.pread(self._file.fileno(), size, start)

    def read(self) -> bytes:
        if self._file is None:
            return b"".join(self._parts)
        self._file.seek(0)
        return self._file.read()

    def close(self) -> None:
        self._parts = []
        if self._file:
            self._file.close()
