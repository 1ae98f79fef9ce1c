"""The site of the crawls in `formats/`. Their URLs are fixed, so it is reached through a proxy."""

from tests.support.web import html, moved, text

URL = "http://old.localhost:81"
PAGES = {
    "/robots.txt": text("User-agent: *\nDisallow: /no"),
    "/": html("/a", "/gone", "/old", "/no", "/junk", "/slow", "/later", title="Home", set_cookie="k=v"),
    "/a": html("/", "/gone", title="Über", text="a barn owl"),
    "/old": moved("/a"),
    "/slow": html("/a", "/deep", title="Slow"),
    "/later": html("/withdrawn", title="Later"),
    "/deep": html(title="Deep"),
    "/withdrawn": html(title="Withdrawn"),
    "/junk": html(title="Junk"),
}


def serve(web):
    """Returns the site, and the arguments that lead a crawl to it."""
    site = web.site({URL + path: page for path, page in PAGES.items()}, host="old.localhost", port=81)
    return site, ["--proxy", f"http://127.0.0.1:{web.port}"]
