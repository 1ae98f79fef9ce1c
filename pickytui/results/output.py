"""Writing a file so that a failure leaves the old one whole."""

import atexit
import fcntl
import functools
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from pickytui.errors import PickyError, UsageError, os_words
from pickytui.store.backends.sqlite import is_crawl

_PARTIAL = re.compile(r"\.[a-z0-9_]{8}\.part")
_JUST_MADE = 0.1  # Seconds. Its maker may be about to lock it.


@contextmanager
def _opened(path: str | Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    """The lock on a partial file shows that its export is still running."""
    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _clear_leftovers(folder: Path) -> None:
    """Of exports that were killed."""
    for path in (path for path in folder.glob(".*.part") if _PARTIAL.fullmatch(path.name)):
        with suppress(OSError), _opened(path) as descriptor:
            if abs(time.time() - path.stat().st_mtime) > _JUST_MADE and _try_lock(descriptor):
                shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    path = path.expanduser()
    if is_crawl(path):
        raise UsageError(f"{path} is a crawl file; choose another name, so that it is not overwritten")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced, only written.
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        _clear_leftovers(target.parent)
        partial = target.with_name(f".{secrets.token_hex(4)}.part")
        discard = functools.partial(partial.unlink, missing_ok=True)
        atexit.register(discard)  # This may be a thread that the process will not wait for.
        try:
            with partial.open("xb") as file:
                _try_lock(file.fileno())
                yield file
                file.flush()
                os.fsync(file.fileno())
                with suppress(FileNotFoundError):
                    partial.chmod(target.stat().st_mode & 0o777)
                partial.replace(target)
        finally:
            atexit.unregister(discard)
            discard()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PickyError(f"cannot write {path}: {os_words(error)}") from None


def writing_to(target: Path | BinaryIO) -> AbstractContextManager[BinaryIO]:
    return replacing(target) if isinstance(target, Path) else nullcontext(target)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A folder to write into, whose files move to this one when all are whole. Other files there stay."""
    folder = folder.expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _clear_leftovers(folder)
        with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as staging, _opened(staging) as held:
            _try_lock(held)
            yield Path(staging)
            for file in filter(Path.is_file, Path(staging).rglob("*")):
                target = folder / file.relative_to(staging)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
    except OSError as error:
        raise PickyError(f"cannot write into {folder}: {os_words(error)}") from None
