"""A response body, kept on disk once it is large."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

from pickytui.errors import StoreError, os_words

_IN_MEMORY = 384 << 10
_CHUNK = 128 << 10


class Body:
    def __init__(self) -> None:
        self.size = 0
        self.cut_at: int | None = None  # The limit, if the body was longer.
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115

    def write(self, data: bytes) -> None:
        self.size += len(data)
        try:
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise StoreError(
                f"cannot keep a large page in the temporary folder: {os_words(error)}; the disk may be full"
            ) from None

    def chunks(self) -> Iterator[bytes]:
        self._file.seek(0)
        while chunk := self._file.read(_CHUNK):
            yield chunk

    def read(self) -> bytes:
        self._file.seek(0)
        return self._file.read()

    def close(self) -> None:
        self._file.close()
