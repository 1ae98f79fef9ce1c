"""Part of the step to format 3. Before it, secrets were plain text, and every cookie of a cookies.txt was stored."""

import json
import os
from pathlib import Path
from typing import Any

from pickytui.config.key import seal, warn_unless_kept
from pickytui.config.sealed import FORGOTTEN, is_secret, sealed
from pickytui.model.urls import domain_of, host_of
from pickytui.store.backends.database import Database, Sql
from pickytui.store.queries import seeds_on


def seal_secrets(db: Database) -> None:
    settings = json.loads(db.value(Sql("SELECT settings FROM control")))
    given = settings.get("cookie_sites", [])
    login_site = settings.get("login") and domain_of(host_of(settings["login"]))
    settings["cookie_sites"] = [site for site in given if site == login_site or seeds_on(db, site)]
    # Under the site "" stood hashes of the files that were taken.
    db.execute_many("DELETE FROM cookie WHERE site = ?", [[s] for s in {"", *given} - {*settings["cookie_sites"]}])
    if cookies := db.rows(Sql("SELECT header, id FROM cookie")):
        headers, ids = zip(*cookies, strict=True)
        db.execute_many("UPDATE cookie SET header = ? WHERE id = ?", zip(seal(list(headers)), ids, strict=True))
    if settings.get("browser") and _came_with_crawl(settings["browser"], db):
        settings["browser"] = None
    if any(is_secret(*setting) for setting in settings.items()):
        warn_unless_kept()
    db.execute_many("UPDATE control SET settings = ?", [[json.dumps(sealed(settings))]])
    for id_, inverse in db.rows(Sql("SELECT id, inverse FROM undo")):
        steps = list(map(_without_secrets, json.loads(inverse)))
        db.execute_many("UPDATE undo SET inverse = ? WHERE id = ?", [[json.dumps(steps), id_]])


def _came_with_crawl(program: str, db: Database) -> bool:
    """Whoever handed the crawl on may have put a program beside it."""
    folders = {Path.cwd(), Path(os.path.realpath(db.address)).parent} - {Path("/"), Path.home()}
    return not os.path.isabs(program) or any(map(Path(os.path.realpath(program)).is_relative_to, folders))


def _without_secrets(step: list[Any]) -> list[Any]:
    if step[0] != "settings":
        return step
    return ["settings", {name: FORGOTTEN if is_secret(name, old) else old for name, old in step[1].items()}]
