"""The latest changes as an Atom feed."""

import uuid
from itertools import islice
from typing import BinaryIO
from xml.etree import ElementTree

from pickytui.store.crawl import Crawl
from pickytui.store.queries.changes import history
from pickytui.util.text import printable_lines
from pickytui.util.units import iso_time

_ENTRIES = 200


def _add(parent: ElementTree.Element, tag: str, text: str | None = None, **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, attributes)
    element.text = text and printable_lines(text)
    return element


def write_atom(crawl: Crawl, where: str, out: BinaryIO) -> int:
    newest_first = history(crawl.db).filtered(where).sorted_by("time", descending=True)
    changes = list(islice((change for change in newest_first if not change.is_minor), _ENTRIES))
    feed, site = ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom"), "".join(crawl.seeds(1))
    _add(feed, "id", uuid.uuid5(uuid.NAMESPACE_URL, site).urn)
    _add(feed, "title", f"Changes on {crawl.status().name}")
    _add(feed, "updated", iso_time(changes[0].at if changes else crawl.db.now()))
    _add(_add(feed, "author"), "name", "pickytui")
    for change in changes:
        entry, record = _add(feed, "entry"), change.record()
        _add(entry, "id", uuid.uuid5(uuid.NAMESPACE_URL, f"{change.url} {change.id} {change.at}").urn)
        _add(entry, "title", f"{change.change}: {change.url}")
        _add(entry, "link", href=change.url)
        _add(entry, "updated", record["at"])
        said = (f"{name}: {record[name]}" for name in ("added", "removed") if record[name])
        _add(entry, "content", "\n\n".join(said) or change.change, type="text")
    ElementTree.indent(feed)
    out.write(ElementTree.tostring(feed, "utf-8", xml_declaration=True) + b"\n")
    return len(changes)
