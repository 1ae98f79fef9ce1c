import gzip

from tests.support.web import html, served, text


def listing(urls, root="urlset"):
    return f"<{root}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{root}>"


def test_sitemaps_come_from_robots_txt_in_every_form(picky, web):
    site = web.site({"/": html(), "/a": html(), "/b": html(), "/c?x=1&y=2": html()})
    site.pages |= {
        "/robots.txt": text("Sitemap: /index\n"),
        "/index": served(
            listing([site / "packed.xml.gz", site / "plain", site / "sloppy"], "sitemapindex"), "text/html"
        ),
        "/packed.xml.gz": served(gzip.compress(listing([site / "a"]).encode()), "application/octet-stream"),
        "/plain": text(f"\ufeff{site / 'b'}\r\n"),
        "/sloppy": served(f"\n <?xml?><urlset><url><loc> {site / 'c?x=1&y=2'} </loc>", "text/xml"),
    }
    picky.crawl(site.url, "--sitemaps")
    assert set(site.counts()) == set(site.pages)


def test_the_usual_place_is_tried_and_its_absence_is_no_failure(picky, web):
    bare, site = web.site({"/": html()}), web.site({"/": html(), "/orphan": html()})
    site.pages["/sitemap.xml"] = served(listing([site / "orphan"]), "text/xml")
    picky.crawl(bare.url, site.url)
    assert site.asked() == ["/"]
    picky.crawl("--sitemaps")
    assert site.asked() == ["/", "/sitemap.xml", "/orphan"]
    assert picky.reasons(bare) == {"/sitemap.xml": "no-sitemap"}


def test_a_sitemap_as_the_seed_is_not_cut_at_the_page_size(picky, web):
    site = web.site()
    site.pages["/map"] = served(listing(site / f"item-{n}" for n in range(3000)), "text/xml")
    picky.crawl(site / "map", "--max-size", "10kB", "--max-links", 5, "--max-pages", 1)
    assert picky.status()["queued"] == 3000
