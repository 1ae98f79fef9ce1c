"""The small writes that commands are made of. A command keeps the steps that would take it back."""

import json
from collections.abc import Sequence
from typing import Any

from pickytui.model.urls import url_key
from pickytui.model.values import UrlFlag
from pickytui.rules.admission import RULE_SETTINGS
from pickytui.store import schema
from pickytui.store.database import Database

#: A name, then the values for its statements. Steps are stored, so a name keeps its meaning for good.
Step = Sequence[Any]

_KEPT = 100
_REVIEW = "UPDATE control SET review_after = 0"
_STATEMENTS = {
    "wanted": ["UPDATE control SET wanted = ?"],
    "host.paused": ["UPDATE host SET paused = ? WHERE id = ?"],
    "host.own_delay": ["UPDATE host SET own_delay = ? WHERE id = ?"],
    "host.own_limit": ["UPDATE host SET own_limit = ? WHERE id = ?"],
    "host.dropped": ["UPDATE host SET dropped = ? WHERE id = ?", _REVIEW],
    "place": ["UPDATE url SET priority = ?, not_before = ? WHERE id = ?"],
    "hold": ["UPDATE origin SET holds = ?, held_until = ?, trouble = ? WHERE id = ?"],
    "trap": ["UPDATE trap SET released = ? WHERE id = ?"],
    "review": [_REVIEW],
    "failure": [
        """UPDATE url SET state = 'failed', reason = ?, detail = ?, status = ?, attempts = ?
        WHERE id = ? AND state = 'queued' AND attempts = 0"""
    ],
    "seed": ["DELETE FROM seed WHERE url = ?", _REVIEW],
    "unmark": [
        f"""UPDATE url SET marks = CASE WHEN parent_id IS NULL THEN {UrlFlag.TRUSTED} ELSE marks & ~{UrlFlag.SEED} END
        WHERE key = ?"""
    ],
}


def apply(file: Database, step: Step) -> None:
    name, *values = step
    if name == "settings":
        file.run("UPDATE control SET settings = ?", json.dumps(file.settings().stored() | values[0]))
        if RULE_SETTINGS & values[0].keys():
            file.run(_REVIEW)
        return
    if name == "seed":
        apply(file, ("unmark", key := url_key(values[0])))
        _withdraw_redirects(file, key)
    for statement in _STATEMENTS[name]:
        file.run(statement, *(values if "?" in statement else ()))


def _withdraw_redirects(file: Database, key: int) -> None:
    """A seed that redirects takes the scope along, so withdrawing it takes that back too."""
    sql = "SELECT redirect_to FROM page JOIN url ON url.id = url_id WHERE key = ?"
    passed = {key}
    while (target := file.value(sql, key)) and (key := url_key(target)) not in passed:
        passed.add(key)
        file.run("DELETE FROM seed WHERE url = ? AND typed = 0", target)


def remember(file: Database, label: str, inverse: list[Step]) -> None:
    newest = file.value("INSERT INTO undo (label, inverse) VALUES (?, ?) RETURNING id", label, json.dumps(inverse))
    file.run("DELETE FROM undo WHERE id <= ?", newest - _KEPT)


def take_back(file: Database) -> str | None:
    """Undo the latest command, and return what it had said."""
    for latest in file.select(schema.Undo.select().order_by(schema.Undo.id.desc()).limit(1)):
        for step in json.loads(latest.inverse):
            apply(file, step)
        file.run("DELETE FROM undo WHERE id = ?", latest.id)
        return str(latest.label)
    return None
