"""The user's selectors: the `name=SELECTOR` entries of --extract, which parsel runs, and those that pick elements."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pickytui.model.values import FIELDS
from pickytui.util.text import one_line

if TYPE_CHECKING:
    import turbohtml
    from parsel import Selector

#: Text, or None for no match. What a JMESPath takes from JSON may be any JSON value.
Columns = dict[str, Any]

_ENTRY = re.compile(r"\s*([\w-]{1,60})\s*=\s*(\S.*)", re.S)
_XPATH = re.compile(r"\.{0,2}/|[(@]|[a-z-]+\(")
_LONGEST = 30_000  # A spreadsheet's cell holds little more.


def language_of(selector: str) -> tuple[str, str]:
    """css, xpath or jmespath, and the selector without that prefix."""
    prefix, _, rest = selector.partition(":")
    if prefix in ("css", "xpath", "jmespath"):
        return prefix, rest
    return "xpath" if _XPATH.match(selector) else "css", selector


def _matches(page: "Selector", selector: str) -> "list[Selector]":
    language, query = language_of(selector)
    if language == "jmespath":
        return page.jmespath(query) if page.type == "json" else []
    if page.type == "json" or not hasattr(page.root, "tag"):
        return []
    return page.xpath(query) if language == "xpath" else page.css(query)


def _text(match: "Selector") -> str:
    if hasattr(match.root, "tag"):
        return match.xpath("string()").get("")
    if match.type == "json" and not isinstance(match.root, str):
        return json.dumps(match.root, ensure_ascii=False)
    return match.root if isinstance(match.root, str) else match.get()


def check_selector(selector: object) -> str:
    from parsel import Selector

    try:
        for sample in (Selector(text="<p>", type="html"), Selector(text="{}", type="json")):
            _matches(sample, str(selector).strip())
    except Exception:  # cssselect and lxml raise several unrelated kinds.
        raise ValueError("must have a valid CSS or XPath selector, or a JMESPath after jmespath:") from None
    return str(selector).strip()


def check_entry(entry: object, taken: Iterable[str] = (*FIELDS, "links", "text")) -> str:
    match = _ENTRY.fullmatch(str(entry))
    if not match:
        raise ValueError("must look like name=SELECTOR")
    if match[1] in taken:
        raise ValueError(f'needs a new name for its column, such as "my_{match[1]}"')
    return f"{match[1]}={check_selector(match[2])}"


def names_in(entries: Iterable[str]) -> list[str]:
    return [entry.partition("=")[0] for entry in entries]


def is_typed(entry: str) -> bool:
    """Whether a column may hold other values than text."""
    return language_of(entry.partition("=")[2])[0] == "jmespath"


def as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _value(within: "Selector", selector: str) -> Any:
    language, query = language_of(selector)
    if language == "jmespath" and within.type == "json":
        import jmespath

        found = jmespath.search(query, within.root)
        is_text = isinstance(found, str) or (isinstance(found, list) and all(isinstance(one, str) for one in found))
        with suppress(ValueError):  # JSON has no NaN.
            if not is_text and len(json.dumps(found, allow_nan=False)) <= _LONGEST:
                return found
    lines = (one_line(_text(match)) for match in _matches(within, selector))
    return "\n".join(filter(None, lines))[:_LONGEST] or None


def _columns(within: "Selector", entries: Iterable[str]) -> Columns:
    return {name: _value(within, selector) for name, _, selector in (entry.partition("=") for entry in entries)}


def _own_value(match: "Selector") -> Any:
    is_data = match.type == "json" and not isinstance(match.root, str)
    return _value(match, "jmespath:@") if is_data else one_line(_text(match))[:_LONGEST] or None


def extract(text: str, entries: Iterable[str], *, is_json: bool = False) -> Columns:
    """Each column's matches, one a line."""
    from parsel import Selector

    return _columns(Selector(text=text, type="json" if is_json else "html"), entries)


def extract_each(text: str, each: str, entries: Iterable[str], *, is_json: bool = False) -> list[Columns]:
    """The columns within each match of `each`. Without any, the match's own text."""
    from parsel import Selector

    matches = _matches(Selector(text=text, type="json" if is_json else "html"), each)
    return [_columns(one, entries) or {"text": _own_value(one)} for one in matches]


def select_elements(tree: "turbohtml.Document", selector: str) -> "list[turbohtml.Element]":
    import turbohtml

    language, query = language_of(selector)
    found = tree.xpath(query) if language == "xpath" else tree.select(query)
    return [one for one in found if isinstance(one, turbohtml.Element)] if isinstance(found, list) else []


def check_element_selector(selector: object) -> str:
    import turbohtml

    try:
        select_elements(turbohtml.parse("<p>"), str(selector).strip())
    except (ValueError, TypeError):
        raise ValueError("must be a CSS or XPath selector of elements") from None
    return str(selector).strip()
