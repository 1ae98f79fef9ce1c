"""What a notice of changes says. A chat's webhook shows its `text` or its `content`, and a program reads the rest."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pickytui.model.changes import Change, by_cause
from pickytui.model.urls import host_of, without_www
from pickytui.util.text import one_line, plural, printable
from pickytui.util.units import iso_time

Notice = dict[str, Any]

_LONGEST = 1900  # In UTF-16 units. Discord refuses more than 2,000, and Slack cuts a message at 40,000.
_QUOTED, _LONGEST_URL = 200, 300
_MARKDOWN = re.compile(r"([\\`*_~|\[\]()<>#])")
_IN_URL = re.compile(r"[@<>`*|\[\]()\\]")


def notice_of(id_: str, at: float, site: str, changes: Sequence[Change], *, with_private: bool) -> Notice:
    """Without `with_private`, a page that was read under a login is named, and not quoted."""
    told = [_unquoted(change) if change.is_private and not with_private else change for change in changes]
    listed = [{name: change.record()[name] for name in ("id", "url", "change", "fields")} for change in told]
    return with_message({"id": id_, "at": iso_time(at), "site": site, "causes": by_cause(told), "changes": listed})


def _unquoted(change: Change) -> Change:
    return change._replace(edits=[edit._replace(removed="", added="") for edit in change.edits])


def without_words(notice: Notice) -> Notice:
    return notice | {"causes": [cause | {"added": "", "removed": ""} for cause in notice["causes"]]}


def with_message(notice: Notice) -> Notice:
    """Slack reads `text`, and Discord `content`. Each has its own markup, in which a page has no say."""
    return notice | {
        "text": message_of(notice, _for_slack, _entities),
        "content": message_of(notice, lambda words: _MARKDOWN.sub(r"\\\1", words)),
        "allowed_mentions": {"parse": []},
    }


def _entities(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _for_slack(words: str) -> str:
    """Mattermost and Rocket.Chat read `text` as Markdown, where a link could hide its target."""
    return _entities(words).replace("](", "] (")


def message_of(notice: Notice, for_words: Callable[[str], str] = str, for_url: Callable[[str], str] = str) -> str:
    """The notice in a few lines, the widest cause first. The functions escape a page's words and its address."""

    def link(url: str) -> str:
        return for_url(_IN_URL.sub(lambda sign: f"%{ord(sign[0]):02X}", printable(url, _LONGEST_URL)))

    def lines_of(cause: dict[str, Any]) -> Iterator[str]:
        others = f" and {plural(cause['pages'] - 1, 'more page')}" if cause["pages"] > 1 else ""
        yield f"{cause['change']}: {link(cause['example'])}{others}"
        for sign, words in (("−", cause["removed"]), ("+", cause["added"])):
            if words:  # With a zero-width space after it, an @ mentions nobody.
                yield f"    {sign} " + for_words(printable(one_line(words), _QUOTED)).replace("@", "@\u200b")

    hosts = {without_www(host_of(change["url"])) for change in notice["changes"]}
    is_elsewhere = notice["site"] and hosts - {without_www(host_of(notice["site"]))}
    message = f"{plural(len(notice['changes']), 'change')} {'in the crawl of' if is_elsewhere else 'on'} "
    message += link(notice["site"])
    for number, cause in enumerate(notice["causes"]):
        longer = "\n".join([message, *lines_of(cause)])
        if len(longer.encode("utf-16-le", "replace")) > 2 * _LONGEST:
            return f"{message}\nand {plural(len(notice['causes']) - number, 'more cause')}"
        message = longer
    return message
