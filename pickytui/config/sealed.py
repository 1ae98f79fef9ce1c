"""Settings as a crawl stores them: a secret one is sealed, and without its key it is locked."""

import json
from collections.abc import Mapping
from typing import Any

from pickytui.config import credentials
from pickytui.config.key import KEY_VARIABLE, seal, unseal
from pickytui.config.settings import SETTINGS, Settings

#: Stands for a secret that was removed. A crawl with it asks for that secret again.
FORGOTTEN = {"sealed": None}
LOGIN_SECRETS = frozenset({"header", "auth", "login_as", "cookie_sites"})


def is_secret(name: str, value: Any) -> bool:
    if not value or isinstance(value, Mapping):
        return False
    if name == "header":
        return any(map(credentials.tells_of_user, value))
    if name == "proxy":
        return any("@" in address for address in value)
    return name in LOGIN_SECRETS or name == "notify"


def sealed(values: Mapping[str, Any]) -> dict[str, Any]:
    """`browser` is no secret. But it names a program, and the seal shows that this user chose it."""
    return {
        name: {"sealed": seal([json.dumps(value)])[0]}
        if is_secret(name, value) or (name == "browser" and value)
        else value
        for name, value in values.items()
    }


def unsealed(stored: Mapping[str, Any]) -> Settings:
    values, locked = {**stored, "browser": None}, []
    for name, value in stored.items():
        if not isinstance(value, dict):
            continue
        del values[name]
        if text := value["sealed"] and unseal([value["sealed"]])[0]:
            values[name] = json.loads(text)
        elif name != "browser":  # Then the usual one is used.
            locked.append(name)
    return Settings.from_stored(values | {"locked": locked})


def ask_for_locked(settings: Settings) -> str:
    flags = " and ".join(SETTINGS[name].flag if name in SETTINGS else "--cookies" for name in settings.locked)
    return (
        f"this crawl needs {flags} again, since its secret was removed or is sealed with a key that is not here; "
        f'give it, or set {KEY_VARIABLE}, or give "" to go on without'
    )
