"""The key that seals a crawl's secrets. It lives outside the crawl, so that the crawl can be handed on."""

import hashlib
import hmac
import logging
import os
import secrets
import tempfile
from base64 import urlsafe_b64encode
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

KEY_VARIABLE = "PICKYTUI_KEY"
_FOR_THIS_RUN = "PICKYTUI_RUN_KEY"  # In the environment, where the engine's other processes find it.


def key_path() -> Path:
    import platformdirs

    return Path(platformdirs.user_config_dir("pickytui"), "key")


def _known_key() -> str:
    if given := os.environ.get(KEY_VARIABLE, "").strip() or os.environ.get(_FOR_THIS_RUN):
        return given
    with suppress(OSError):
        return key_path().read_text("utf-8-sig", "replace").strip()
    return ""


def _key() -> str:
    """Makes one on first use. One that cannot be kept ends with this run, and so does all that it has sealed."""
    if not _known_key():
        with suppress(OSError):
            _write_once(key_path(), secrets.token_urlsafe(32))
    if not _known_key():
        os.environ[_FOR_THIS_RUN] = secrets.token_urlsafe(32)
    return _known_key()


def _write_once(path: Path, key: str) -> None:
    """Of several processes that start together the first wins, and none sees half a key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:  # Its mode is 600.
        draft.write(f"{key}\n".encode())
        os.fsync(draft.fileno())
        os.link(draft.name, path)


@lru_cache(4)
def _stretched(key: str) -> bytes:
    """PICKYTUI_KEY may be a mere phrase."""
    return hashlib.pbkdf2_hmac("sha256", key.encode(errors="replace"), b"pickytui", 100_000)


@lru_cache(4)
def _cipher(key: str) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(urlsafe_b64encode(_stretched(key)))


def seal(texts: list[str]) -> list[str]:
    cipher = _cipher(_key())
    return [cipher.encrypt(text.encode(errors="surrogatepass")).decode() for text in texts]


def unseal(tokens: list[str]) -> list[str | None]:
    """Each text, or None for one that another key has sealed."""
    from cryptography.fernet import InvalidToken

    texts: list[str | None] = [None] * len(tokens)
    for place, token in enumerate(tokens) if (key := _known_key()) else ():
        with suppress(InvalidToken, ValueError):
            texts[place] = _cipher(key).decrypt(token).decode(errors="surrogatepass")
    return texts


def fingerprint(secret: str) -> str:
    """Equal for equal secrets. Without the key, no guess can be tested against it."""
    return hmac.new(_stretched(_key()), secret.encode(errors="replace"), "sha256").hexdigest()[:24]


def can_keep_key() -> bool:
    return _key() != os.environ.get(_FOR_THIS_RUN)


def warn_unless_kept() -> None:
    if not can_keep_key():
        logging.getLogger("pickytui").warning(
            "no key can be kept in %s, so the login lasts for this run only; set %s to keep it",
            key_path().parent,
            KEY_VARIABLE,
        )
