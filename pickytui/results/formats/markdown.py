"""A folder of Markdown, a file for each page that has text."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from pickytui.model.filenames import file_name
from pickytui.model.urls import WEB, resolve
from pickytui.results.output import filling
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import printable_lines
from pickytui.util.units import iso_time

_MARKUP = re.compile(r"[\\`*\[<|~]|(?<!\w)_|&(?=#?\w+;)|^[#>=+-]", re.M)
_MOST_TAGS = 50_000


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _from_html(body: bytes, headers: str, url: str) -> str:
    """Headings, lists, tables and links survive only where the body was kept."""
    from pickytui.content.charsets import parse_html
    from pickytui.content.html import main_content

    charset = re.search(r"(?im)^content-type:.*charset=\W?([\w-]+)", headers)
    tree = parse_html(body, charset and charset[1])
    tree.remove("template, noscript, iframe")

    declared = tree.select_one("base[href]")
    base = (resolve(declared.attr("href") or "", url) if declared else None) or url

    def absolute(href: str) -> str:
        target = resolve(href, base)
        return target if target and target.startswith(WEB) else ""

    tree.rewrite_links(absolute)
    return "\n\n".join(part.to_markdown() for part in main_content(tree)).strip() or tree.to_markdown()


def _markdown(crawl: Crawl, row: UrlRow, text: str) -> str:
    body = queries.body(crawl.db, row) if row.content_type == "text/html" and not row.reason else None
    if body and body.count(b"<") < _MOST_TAGS:
        text = _from_html(body, queries.headers(crawl.db, row), row.url)
    else:
        text = _escaped("\n".join(line.strip() for line in text.split("\n")))
    facts = {"url": row.url, "title": row.title, "language": row.language, "fetched_at": iso_time(row.fetched_at)}
    head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)
    head = head.replace("<", "\\u003c")  # Not every viewer knows front matter from text.
    return f"---\n{head}---\n\n{printable_lines(text.expandtabs(4))}\n"


def write_markdown(crawl: Crawl, rows: Iterable[UrlRow], folder: Path) -> int:
    count = 0
    with filling(folder) as staging:
        for row in rows:
            if row.state == "fetched" and not row.noindex and (text := crawl.text(row)):
                path = staging / file_name(row.url, "md")
                path.parent.mkdir(exist_ok=True)
                path.write_text(_markdown(crawl, row, text), "utf-8")
                count += 1
    return count
