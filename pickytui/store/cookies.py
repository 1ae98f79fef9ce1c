"""Storing cookies."""

from collections.abc import Sequence

from pickytui.model.values import Cookie
from pickytui.store.database import Database

_KEPT_A_SITE = 200


def save_cookies(file: Database, cookies: Sequence[Cookie]) -> None:
    file.keep_private()
    for cookie in cookies:
        file.run("DELETE FROM cookie WHERE site = ? AND slot = ?", cookie.site, cookie.slot)
        file.run("INSERT INTO cookie (site, slot, url, header, set_at) VALUES (?, ?, ?, ?, ?)", *cookie)
    oldest = f"SELECT id FROM cookie WHERE site = ?1 ORDER BY id DESC LIMIT 1 OFFSET {_KEPT_A_SITE}"
    file.run_many(f"DELETE FROM cookie WHERE site = ?1 AND id <= ({oldest})", {(cookie.site,) for cookie in cookies})
