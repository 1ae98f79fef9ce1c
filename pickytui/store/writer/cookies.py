"""Storing cookies sealed, and reading them back."""

from collections.abc import Sequence
from typing import Any

from pickytui.config.key import seal, unseal
from pickytui.model import values
from pickytui.store.backends.database import Database, prepared
from pickytui.store.schema import Cookie

_KEPT_A_SITE = 200


@prepared
def _of_site(_db: Database, site: str) -> Any:
    columns = [getattr(Cookie, name) for name in values.Cookie._fields]
    return Cookie.select(*columns).where(Cookie.site == site).order_by(Cookie.id)


@prepared
def _drop_oldest(_db: Database, site: str) -> Any:
    newest = Cookie.alias()
    kept = newest.select(newest.id).where(newest.site == site).order_by(newest.id.desc()).limit(_KEPT_A_SITE)
    return Cookie.delete().where(Cookie.site == site, Cookie.id.not_in(kept))


def load_cookies(db: Database, site: str) -> list[values.Cookie]:
    """A site's cookies that the key at hand opens."""
    cookies = list(map(values.Cookie._make, db.rows(_of_site(db, site))))
    headers = unseal([cookie.header for cookie in cookies]) if cookies else []
    return [cookie._replace(header=header) for cookie, header in zip(cookies, headers, strict=True) if header]


def save_cookies(db: Database, cookies: Sequence[values.Cookie]) -> None:
    db.keep_private()
    latest: dict[tuple[str, str], values.Cookie] = {}
    for cookie in cookies:
        latest.pop((cookie.site, cookie.slot), None)  # So that ids rise with each Set-Cookie.
        latest[cookie.site, cookie.slot] = cookie
    db.execute_many("DELETE FROM cookie WHERE site = ? AND slot = ?", latest)
    headers = seal([cookie.header for cookie in latest.values()])
    rows = [cookie._replace(header=header) for cookie, header in zip(latest.values(), headers, strict=True)]
    db.write_rows("INSERT INTO cookie (site, slot, url, header, set_at) VALUES {}", rows)
    for site in {cookie.site for cookie in cookies}:
        db.execute(_drop_oldest(db, site))
