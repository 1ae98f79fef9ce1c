"""One engine per crawl file. The operating system holds the lock, so it dies with its process."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pickytui.errors import AlreadyRunningError, StoreError, os_words


def _lock_path(path: Path) -> str:
    # A file of its own: closing any descriptor of the database would drop SQLite's locks on it.
    return os.path.realpath(path) + "-lock"


def is_locked(path: Path) -> bool:
    try:
        with open(_lock_path(path), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        pass
    return False


def _take(name: str) -> int | None:
    descriptor = os.open(name, os.O_RDWR | os.O_CREAT, 0o644)
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(descriptor), os.stat(name)):  # The last holder may have removed it.
            return descriptor
    os.close(descriptor)
    return None


@contextmanager
def engine_lock(path: Path, timeout: float = 0.5) -> Iterator[None]:
    name, deadline = _lock_path(path), time.monotonic() + timeout
    try:
        while (descriptor := _take(name)) is None:  # `is_locked` holds it for an instant, so try again.
            if time.monotonic() > deadline:
                raise AlreadyRunningError(
                    f"{path} is already being crawled by another process; watch it with: pickytui {path}"
                )
            time.sleep(0.02)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {os_words(error)}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(name)
        os.close(descriptor)
