"""The demo's sites. Each has a habit that a crawler meets on the real web."""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

_WORDS = """
    alder amber anchor apple arbor aspen autumn badger barley basil beacon birch bramble brook candle canyon cedar
    cherry clover comet copper coral cricket dune ember falcon fern field flint garden ginger glacier harbor hazel
    heron honey island ivory juniper kestrel lantern larch lemon maple meadow moss nettle orchard otter pebble pine
    plover quartz raven reed river robin saffron sage slate sparrow spruce thistle thyme tide walnut willow wren
""".split()  # noqa: SIM905


class Reply(NamedTuple):
    status: int = 200
    body: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    media_type: str = "text/html; charset=utf-8"


_MISSING = Reply(404, "<h1>Not found</h1>")
_APP = """fetch("/api" + location.pathname).then(answer => answer.json()).then(({ html }) => {
  document.getElementById("app").innerHTML = html;
});"""


def _page(title: str, links: list[str], text: str | None = None) -> Reply:
    text = text or " ".join(random.Random(title).choices(_WORDS, k=150))
    items = "".join(f'<li><a href="{link}">{link.rstrip("/").rpartition("/")[2] or "home"}</a>' for link in links)
    return Reply(body=f"<!doctype html><title>{title}</title><main><h1>{title}</h1><p>{text}</main><ul>{items}</ul>")


def _text(*lines: str) -> Reply:
    return Reply(body="\n".join(lines) + "\n", media_type="text/plain")


def _moved(location: str) -> Reply:
    return Reply(301, headers=(("Location", location),))


def _some(path: str, folder: str, count: int) -> list[str]:
    return [f"{folder}{word}" for word in random.Random(path).sample(_WORDS, count)]


def _title(path: str, site: str) -> str:
    return f"{path.rpartition('/')[2].title() or 'Home'} · {site}"


class Web:
    """Browsers and pickytui both take any name under .localhost to mean this machine."""

    def __init__(self) -> None:
        self._visits: Counter[str] = Counter()
        self.sites: dict[str, Callable[[str], Reply]] = {
            "docs.localhost": self._docs,
            "blog.localhost": self._blog,
            "shop.localhost": self._shop,
            "wiki.localhost": self._wiki,
            "events.localhost": self._events,
            "app.localhost": self._app,
            "news.localhost": self._news,
            "archive.localhost": lambda _path: Reply(503, "<h1>Down for maintenance</h1>"),
        }

    def answer(self, host: str, path: str) -> Reply:
        self._visits[host] += 1
        return self.sites[host](path) if host in self.sites else _MISSING

    def _docs(self, path: str) -> Reply:
        if path == "/robots.txt":
            rules = ("Disallow: /admin/", "Disallow: /*/draft-", "Allow: /admin/help", "Allow: /guide/")
            return _text("# Crawlers are welcome.", "User-agent: *", *rules)
        if path.startswith("/v1/"):
            return _moved(path.replace("/v1/", "/guide/"))
        if path.startswith("/old/"):
            return _MISSING
        links = [*_some(path, "/guide/", 2), *_some(path[::-1], "/api/", 2), *_some(path, "/howto/", 1)]
        extra = random.Random(path).choice(["/old/", "/v1/", "/admin/", "/api/draft-", "/guide/", "/faq/"])
        links += _some(path, extra, 1)
        if path == "/":
            links = ["/old/install", "/admin/", "/admin/help", "/v1/start", *links, "/manual.pdf"]
        return _page(_title(path, "Docs"), ["/", *links])

    def _blog(self, path: str) -> Reply:
        if path == "/robots.txt":
            return _text("User-agent: *", "Crawl-delay: 2", "Disallow: /login", "Disallow: /*?share=")
        if path == "/feed":
            return Reply(500, "<h1>Something broke</h1>")
        return _page(_title(path, "Blog"), ["/feed", *_some(path, "/posts/", 4), "/login", f"{path}?share=mail"])

    def _shop(self, path: str) -> Reply:
        if path == "/robots.txt":
            return _text("User-agent: greedybot", "Disallow: /", "", "User-agent: pickytui", "Disallow: /cart")
        if self._visits["shop.localhost"] % 25 == 4:
            return Reply(429, "<h1>Slow down</h1>", (("Retry-After", "20"),))
        links = [f"{link}?utm_source=shop" for link in _some(path, "/tea/", 5)]
        return _page(_title(path, "Shop"), [*links, "/cart"])

    def _wiki(self, path: str) -> Reply:
        if path == "/robots.txt":
            return _text("User-agent: *", "Crawl-delay: 5", "Disallow: /edit/")
        return _page(_title(path, "Wiki"), [*_some(path, "/wiki/", 8), *_some(path, "/edit/", 1)])

    def _app(self, path: str) -> Reply:
        """A site that is an empty shell until the crawl is given --render."""
        if path == "/app.js":
            return Reply(body=_APP, media_type="text/javascript")
        if path.startswith("/api/"):
            page = _page(_title(path[4:], "Recipes"), _some("recipes", "/recipes/", 6))
            return Reply(body=json.dumps({"html": page.body}), media_type="application/json")
        return _MISSING if path == "/robots.txt" else Reply(body='<div id="app"></div><script src="/app.js"></script>')

    def _news(self, path: str) -> Reply:
        """A site whose front page has another story every few seconds."""
        if path != "/":
            return _MISSING
        bird, place = random.Random(int(time.time()) // 8).sample(_WORDS, 2)
        return _page("News", [], f"Today a {bird} was seen near the {place}, and nobody could say why.")

    def _events(self, path: str) -> Reply:
        if path == "/":
            return _page("Events", ["/calendar?month=600"])
        if month := re.fullmatch(r"/calendar\?month=(-?\d+)", path):
            links = [f"/calendar?month={int(month[1]) + step}" for step in (1, -1)]
            return _page("Calendar", links, "There are no events in this month.")
        return _MISSING
