"""The way on from each kind of trouble: what to call it, and the action that takes it."""

from typing import NamedTuple

from pickytui.model.reasons import Step
from pickytui.results.status.activity import Condition, limit_reached
from pickytui.store.queries.rows import Status


class Way(NamedTuple):
    label: str
    action: str


EXCLUDE = Way("See what to exclude", "steer('exclude_crowding')")
RESUME = Way("Resume", "steer('pause')")
_RETRY = Way("Try again", "steer('retry_all')")
_BY_STEP: dict[Step | None, Way] = {
    "log in": Way("Log in", "steer('log_in')"),
    "render": Way("Run JavaScript", "steer('render')"),
    "retry": _RETRY,
    "believe": Way("Believe the site", "steer('believe')"),
    "resume": RESUME,
    "release": Way("Release it", "steer('retry')"),
    "allow": Way("Follow this kind", "steer('retry')"),
}
_BY_CONDITION = {
    Condition.DOWN: _RETRY,
    Condition.TURNED_AWAY: _RETRY,
    Condition.LOGGED_OUT: _BY_STEP["log in"],
    Condition.REFUSED: Way("Add another address", "steer('add')"),
    Condition.FAILED: Way("Add another address", "steer('add')"),
}
ADVICE = {
    Condition.DOWN: "Check the address, and that the site is up. Its URLs are kept.",
    Condition.TURNED_AWAY: "A longer delay or a contact address may help. Otherwise ask the site's owner.",
    Condition.LOGGED_OUT: "Give an account, or the cookies of a browser that is logged in.",
    Condition.REFUSED: "The site's owner asks crawlers to keep out. For a site of your own, set ignore robots.",
    Condition.FAILED: "Check the address.",
    Condition.AT_LIMIT: "The URLs stay queued, and the crawl goes on with them once the limit allows.",
    Condition.PAUSED: "The URLs stay queued. Resume a host from its menu.",
}


def way_by(step: Step | None, setting: str | None = None) -> Way | None:
    if step == "setting" and setting:
        return Way(f"Set {setting.replace('_', ' ')}", f"steer('settings', '{setting}')")
    return _BY_STEP.get(step)


def way_from(state: Condition, status: Status) -> Way | None:
    """For hosts in this state, or for the crawl."""
    if state is Condition.AT_LIMIT:
        return Way("Raise the limit", f"steer('settings', '{limit_reached(status) or 'max_pages_per_host'}')")
    return _BY_CONDITION.get(state)
