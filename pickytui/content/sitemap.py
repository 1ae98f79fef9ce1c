"""Sitemaps: XML, however sloppy, or a plain list of URLs.

No XML parser is used. One bare `&` derails those, and without one no entity can be expanded.
"""

import re
from collections.abc import Iterator
from itertools import islice

from pickytui.content.document import Document
from pickytui.model.links import LinkKind
from pickytui.model.reasons import Cause, Reason
from pickytui.util.text import ascii_compatible

MAX_BYTES = 50 << 20
MAX_URLS = 50_000

_ROOT = re.compile(rb"<(?:([\w.-]{1,40}):)?(urlset|sitemapindex)[\s>/]", re.I)
_HTML = re.compile(rb"<(?:!doctype\s+html|html|body)\b", re.I)
_LISTED = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#[^\r\n]*[\r\n]\s*)*+https?://\S+[ \t]*(?:[\r\n]|$)", re.I)
_LINE = re.compile(rb"(?:^|(?<=\r))(?:\xef\xbb\xbf)?[ \t]*(https?://[^\r\n]{1,8192})", re.I | re.M)
_REFERENCE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#(\d{1,7})|#x([0-9a-fA-F]{1,6}));")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_SNIFFED = 4096
_LASTMOD = re.compile(rb"lastmod>\s*(?:<!\[CDATA\[)?\s*([0-9][0-9TZ:.+ -]{3,40})", re.I)
_ENTRY_EDGE = re.compile(rb"</?(?:[\w.-]{1,40}:)?(?:url|sitemap)>", re.I)
_LINK = re.compile(rb"<(?:[\w.-]{1,40}:)?link\s([^<>]{1,9000})>")
_ATTRIBUTE = re.compile(rb"""\b(href|hreflang)\s*=\s*(["'])(.*?)\2""", re.I)
_ENTRY_REACH = 3000


def _text(url: bytes) -> str:
    if url.isascii():
        return url.decode()
    from pickytui.content.charsets import decode, encoding_of  # Not at the top: the engine imports `is_sitemap`.

    return decode(url, encoding_of(url, None, guess=False))


def _root(head: bytes) -> re.Match[bytes] | None:
    root = _ROOT.search(head)
    return root if root and not _HTML.search(head, 0, root.start()) else None


def is_sitemap(body: bytes) -> bool:
    """Judged by the first bytes alone: a sitemap's root element, or a URL on a line of its own."""
    head = ascii_compatible(body[:_SNIFFED])
    return bool(_root(head) or _LISTED.match(head))


def _character(reference: re.Match[str]) -> str:
    if reference[1]:
        return _NAMED[reference[1]]
    code = int(reference[2]) if reference[2] else int(reference[3], 16)
    return chr(code) if code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd"


def unescape(text: str) -> str:
    """XML's own references only, so that a bare `&copy=1` stays as it is."""
    return _REFERENCE.sub(_character, text)


def _date_beside(body: bytes, place: int) -> str:
    """The <lastmod> of the entry whose <loc> begins here. Most have it after that."""
    after = _ENTRY_EDGE.split(body[place : place + _ENTRY_REACH], 1)[0]
    found = _LASTMOD.search(after) or _LASTMOD.search(_ENTRY_EDGE.split(body[max(place - 300, 0) : place])[-1])
    return found[1].decode().strip() if found else ""


def _locations(body: bytes, prefix: bytes | None) -> Iterator[tuple[str, str]]:
    """Each URL with its date."""
    # Only the sitemap's own prefix counts: <image:loc> and <video:loc> name files, not pages.
    tag = rb"(?:%s:)?loc" % re.escape(prefix) if prefix else b"loc"
    opening = re.compile(rb"<!--|<%s(?:\s[^<>]{0,200})?>\s*(<!\[CDATA\[)?([^<]{0,8192})" % tag, re.I)
    position = 0
    while match := opening.search(body, position):
        position = match.end()
        if match[0] == b"<!--":
            position = body.find(b"-->", position) + 1 or len(body)
        elif match[1]:
            yield _text(match[2].partition(b"]]>")[0].strip()), _date_beside(body, match.start())
        elif position < len(body):  # Otherwise the file was cut in the middle of this URL.
            yield unescape(_text(match[2].strip())), _date_beside(body, match.start())


def alternates_in(body: bytes) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each entry that has translations, with their codes and addresses as written."""
    body = ascii_compatible(body)
    root = _root(body[:_SNIFFED])
    for entry in _ENTRY_EDGE.split(body) if root and b"hreflang" in body else ():
        tags = ({name.lower(): value for name, _, value in _ATTRIBUTE.findall(tag)} for tag in _LINK.findall(entry))
        alternates = [
            (_text(tag[b"hreflang"])[:20], unescape(_text(tag[b"href"].strip())))
            for tag in tags
            if tag.get(b"hreflang") and tag.get(b"href")
        ]
        if alternates and root and (location := next(_locations(entry + b" ", root[1]), None)):
            yield location[0], alternates


def read_sitemap(body: bytes) -> Document:
    body = ascii_compatible(body)
    root = _root(body[:_SNIFFED])
    found = _locations(body, root[1]) if root else ((_text(m[1].strip()), "") for m in _LINE.finditer(body))
    document = Document(lists="sitemaps" if root and root[2].lower() == b"sitemapindex" else "pages")
    for url, date in (entry for entry in found if entry[0]):
        if len(document.links) == MAX_URLS:
            document.shortfall = Cause(Reason.TOO_MANY_LINKS, f"a sitemap holds at most {MAX_URLS:,} URLs")
            break
        document.links.append((url, date, LinkKind.ENTRY))
    if b"hreflang" in body:  # The translations that it does not list are tested too, as far as there is room.
        listed = {url for url, _, _ in document.links}
        others = {
            href: code for _, alternates in alternates_in(body) for code, href in alternates if href not in listed
        }
        room = MAX_URLS - len(document.links)
        document.links += [(href, code, LinkKind.ALTERNATE) for href, code in islice(others.items(), room)]
    return document
