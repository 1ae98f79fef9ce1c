"""The site of the crawls in `formats/`. Their URLs are fixed, so it is reached through a proxy."""

from tests.support.web import html, moved, served, text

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


def second_site(web, comment=""):
    """The site of `2-recrawling`, as it stood in the end. A comment changes its bytes, and nothing else."""
    head = f'<!--{comment}--><link rel="canonical" href="/a"><link rel="alternate" hreflang="de" href="/de">'
    head += '<link rel="stylesheet" href="/style.css">'
    trap = '<a href="/lost">rel=canonical, explained</a><img src="/owl.png" alt="An owl"><img src="/bare.png">'
    entries = f"<url><loc>{URL}/a</loc><lastmod>2020-02-03</lastmod></url>"
    pages = {
        "/robots.txt": text(f"User-agent: *\nDisallow: /no\nSitemap: {URL}/sitemap.xml"),
        "/sitemap.xml": served(f"<urlset>{entries}</urlset>", "application/xml"),
        "/": html("/a", "/down", "/edit", "/shut", "/twin", "/old", "/no", title="Home", head=f"<!--{comment}-->"),
        "/a": html("/", title="Über", text="a barn owl", head=head),
        "/twin": html(title="Twin", text=trap, head=head),
        "/de": html(title="Eule", text="eine Schleiereule"),
        "/down": html(title="Down", text="a tawny owl"),
        "/shut": html(title="Shut", text="a snowy owl"),
        "/edit": html(title="Edit", text="Closed until spring."),
        "/old": moved("/a"),
        "/style.css": served("p { background: url(/bare.png) }", "text/css"),
        **dict.fromkeys(("/owl.png", "/bare.png"), served(b"\x89PNG", "image/png")),
    }
    site = web.site({URL + path: page for path, page in pages.items()}, host="old.localhost", port=81)
    return site, ["--proxy", f"http://127.0.0.1:{web.port}"]
