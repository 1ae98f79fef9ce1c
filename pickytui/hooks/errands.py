"""The arguments of `Page.follow`, checked and made into what is stored."""

import json
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from pickytui.errors import UsageError
from pickytui.model.values import Errand
from pickytui.util.units import show_bytes

Form = Mapping[str, Any] | Iterable[tuple[str, Any]]
_LARGEST = 1 << 20


def _as_json(name: str, value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"follow() can store in {name} only what JSON holds: {error}") from None


def _as_form(form: Form) -> str:
    """A list gives its name once for each value, and None leaves the field out."""
    try:
        pairs = [(name, value) for name, value in (form.items() if isinstance(form, Mapping) else form)]
        if any(isinstance(value, Mapping) for _, value in pairs):
            raise UsageError("follow() cannot send a dict inside a form; use json, or name each field")
        return urlencode([(name, value) for name, value in pairs if value is not None], doseq=True)
    except (TypeError, ValueError):
        raise UsageError('follow() takes a form such as {"q": "rope"}') from None


def errand_of(meta: Mapping[str, Any] | None, form: Form | None, data: object) -> Errand:
    if form is not None and data is not None:
        raise UsageError("follow() takes form or json, not both")
    if not isinstance(meta, Mapping | None):
        raise UsageError(f"follow() takes a dict as meta, not {type(meta).__name__}")
    errand = Errand(_as_json("meta", dict(meta)) if meta else None)
    if form is not None:
        errand = errand._replace(body=_as_form(form), body_type="application/x-www-form-urlencoded")
    elif data is not None:
        errand = errand._replace(body=_as_json("json", data), body_type="application/json")
    if max(len(part or "") for part in errand) > _LARGEST:
        raise UsageError(f"follow() takes at most {show_bytes(_LARGEST)} each as meta and as a body")
    return errand
