"""What an export is asked for besides its format. Flags, the HTTP API and Python all give these by name."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pickytui.config import selectors
from pickytui.config.settings import COUNT, ELEMENTS, SWITCH, ValueType, choice, positive, setting, specs_of
from pickytui.errors import UsageError
from pickytui.rules.reservations import PURPOSES
from pickytui.util.text import did_you_mean, printable

if TYPE_CHECKING:
    from pickytui.hooks.runner import Hooks

_COLUMN = ValueType("NAME=SELECTOR", partial(selectors.check_entry, taken=()), joiner="=")
_PURPOSE = choice(*PURPOSES, ai_train="ai-train", train_ai="ai-train", ai_input="ai-input")


def _option(default: Any, value_type: ValueType, about: str) -> Any:
    return setting("export", default, value_type, about)


@dataclass(frozen=True)
class Options:
    text: bool = _option(False, SWITCH, "add each page's whole text")
    content: bool = _option(False, SWITCH, "add its main content, as text")
    markdown: bool = _option(False, SWITCH, "add its main content, as Markdown")
    link_targets: bool = _option(True, SWITCH, "give the addresses of links and images in Markdown")
    metadata: bool = _option(False, SWITCH, "add its description, author, date and structured data")
    extract: tuple[str, ...] = _option((), _COLUMN, "add a column by CSS, XPath or JMESPath")
    each: str | None = _option(
        None, ValueType("SELECTOR", selectors.check_selector), "give a row for each match, not each URL"
    )
    items: bool = _option(False, SWITCH, "give a row for each item that the visit hook gave")
    purpose: str | None = _option(None, _PURPOSE, "give only fetched pages whose site does not reserve this use")
    chunk_size: int = _option(2000, positive(COUNT), "the most characters in a chunk")
    content_selector: str | None = _option(None, ELEMENTS, "the main content is what this matches")
    drop_selector: str | None = _option(None, ELEMENTS, "leave what this matches out of the main content")
    # It runs code, so it is no option that a client of the HTTP API could name.
    hooks: "Hooks | None" = None


OPTIONS = specs_of(Options)
_ADDING_FIELDS = ("text", "content", "markdown", "metadata")


def read_options(given: Mapping[str, Any], hooks: "Hooks | None" = None) -> Options:
    for name in given.keys() - OPTIONS.keys():
        raise UsageError(f'unknown option "{printable(name, 80)}"{did_you_mean(name, list(OPTIONS))}')
    options = Options(**{name: OPTIONS[name].parse(value) for name, value in given.items()})
    if hooks and not hooks.visit:
        raise UsageError(f"{hooks.name} has no visit(page) to give items")
    options = replace(options, items=True, hooks=hooks) if hooks else options
    rows_of = "--items" if options.items else "--each" if options.each else None
    for name in (*_ADDING_FIELDS, *(("each", "extract") if options.items else ())):
        if rows_of and getattr(options, name):
            raise UsageError(f"{rows_of} gives rows of its own, so it cannot go with --{name}")
    return options
