"""`mailto:` links that reach no one."""

import re
from urllib.parse import unquote

_PLACEHOLDER = re.compile(r"\{\{|\{%|\$\{|<%|\{\w+\}|\[\w*mail\w*\]|\*\|\w+\|\*", re.I)
_WITH_DOMAIN = re.compile(r"[^@\s]@(?:[^@\s.]+\.[^@\s.]|\[)")
_CUT_AT = 200  # Such a URL is stored no longer.


def mail_trouble(url: str) -> str | None:
    """A link with only a subject or a body is for sharing, and the visitor fills in the address."""
    written, has_fields, _ = url.removeprefix("mailto:").partition("?")
    if _PLACEHOLDER.search(unquote(written)):
        return "its address is a placeholder that was not filled in"
    addresses = [one for one in re.split("[,;]", re.sub('"[^"]*"', "x", unquote(written))) if one.strip()]
    if len(url) >= _CUT_AT and not has_fields:
        addresses = addresses[:-1]
    elif not (addresses or has_fields):
        return "it has no address"
    return None if all(map(_WITH_DOMAIN.search, addresses)) else "its address has no domain"
