"""The `name=SELECTOR` entries of --extract. parsel runs them."""

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pickytui.model.values import FIELDS
from pickytui.util.text import one_line

if TYPE_CHECKING:
    from parsel import Selector

_ENTRY = re.compile(r"\s*([\w-]{1,60})\s*=\s*(\S.*)", re.S)
_XPATH = re.compile(r"\.{0,2}/|[(@]|[a-z-]+\(")
_LONGEST = 30_000  # A spreadsheet's cell holds little more.


def _texts(page: "Selector", selector: str) -> list[str]:
    kind, _, rest = selector.partition(":")
    if kind == "jmespath":
        values = (one.root for one in page.jmespath(rest)) if page.type == "json" else ()
        return [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values]
    if page.type == "json":
        return []
    if kind in ("css", "xpath"):
        selector = rest
    is_xpath = kind == "xpath" or (kind != "css" and _XPATH.match(selector))
    found = page.xpath(selector) if is_xpath else page.css(selector)
    return [one.xpath("string()").get("") if hasattr(one.root, "tag") else one.get() for one in found]


def check_entry(entry: object) -> str:
    from parsel import Selector

    match = _ENTRY.fullmatch(str(entry))
    if not match:
        raise ValueError("must look like name=SELECTOR")
    if match[1] in (*FIELDS, "links", "text"):
        raise ValueError(f'needs a new name for its column, such as "my_{match[1]}"')
    try:
        for sample in (Selector(text="<p>", type="html"), Selector(text="{}", type="json")):
            _texts(sample, match[2].strip())
    except Exception:  # cssselect and lxml raise several unrelated kinds.
        raise ValueError("must have a valid CSS or XPath selector, or a JMESPath after jmespath:") from None
    return f"{match[1]}={match[2].strip()}"


def names_in(entries: Iterable[str]) -> list[str]:
    return [entry.partition("=")[0] for entry in entries]


def extract(text: str, entries: Iterable[str], *, is_json: bool = False) -> dict[str, str | None]:
    """Each column's matches, one a line."""
    from parsel import Selector

    page, columns = Selector(text=text, type="json" if is_json else "html"), {}
    for name, _, selector in (entry.partition("=") for entry in entries):
        lines = map(one_line, _texts(page, selector))
        columns[name] = "\n".join(filter(None, lines))[:_LONGEST] or None
    return columns
