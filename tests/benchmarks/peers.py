"""The other crawlers, with no delay: python peers.py NAME URL. They stay on the URL's site."""

import asyncio
import os
import sys
from functools import partialmethod
from urllib.parse import urljoin

from tldextract import TLDExtract

# Both frameworks would otherwise download the public suffix list.
TLDExtract.__init__ = partialmethod(TLDExtract.__init__, suffix_list_urls=())


def _run_scrapy(spider):
    from scrapy.crawler import CrawlerProcess

    settings = {"CONCURRENT_REQUESTS": 16, "CONCURRENT_REQUESTS_PER_DOMAIN": 16, "DOWNLOAD_DELAY": 0, "JOBDIR": "job"}
    quiet = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "LOG_LEVEL": "ERROR"}
    process = CrawlerProcess(settings | quiet | {"ROBOTSTXT_OBEY": True})
    process.crawl(spider)
    process.start()


def scrapy(start, _site):
    from scrapy.linkextractors import LinkExtractor
    from scrapy.spiders import CrawlSpider, Rule

    class AsTaught(CrawlSpider):
        name, start_urls, allowed_domains = "taught", (start,), ("127.0.0.1",)
        rules = (Rule(LinkExtractor(), callback="parse_page", follow=True),)

        def parse_page(self, response):
            if b"html" in response.headers.get("Content-Type", b""):
                yield {"url": response.url, "title": response.css("title::text").get()}

    _run_scrapy(AsTaught)


def tuned(start, site):
    from scrapy import Request, Spider

    seen = {start}

    class Tuned(Spider):
        name, start_urls = "tuned", (start,)

        def parse(self, response):
            if b"html" in response.headers.get("Content-Type", b""):
                root = response.selector.root
                yield {"url": response.url, "title": root.findtext(".//title")}
                for href in {href.partition("#")[0] for href in root.xpath("//a/@href", smart_strings=False)}:
                    if (url := urljoin(response.url, href)) not in seen and url.startswith(site):
                        seen.add(url)
                        yield Request(url, dont_filter=True)

    _run_scrapy(Tuned)


def crawlee(start, _site):
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler

    async def main():
        sixteen = ConcurrencySettings(min_concurrency=16, desired_concurrency=16, max_concurrency=16)
        crawler = ParselCrawler(concurrency_settings=sixteen, respect_robots_txt_file=True, configure_logging=False)

        @crawler.router.default_handler
        async def handle(context):
            context.selector.css("title::text").get()
            await context.enqueue_links(strategy="same-origin")

        await crawler.run([start])

    asyncio.run(main())


def _browser_options():
    """The browser is ours, named in BROWSER. It may reach only loopback, and has four tabs as ours has."""
    from crawlee import ConcurrencySettings

    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
    launch = {"executable_path": os.environ["BROWSER"], "args": flags, "chromium_sandbox": os.geteuid() != 0}
    four = ConcurrencySettings(min_concurrency=4, desired_concurrency=4, max_concurrency=4)
    common = {"concurrency_settings": four, "respect_robots_txt_file": True, "configure_logging": False}
    return {"browser_launch_options": launch, "headless": True}, common


def playwright(start, _site):
    from crawlee.crawlers import PlaywrightCrawler

    async def main():
        browser, common = _browser_options()
        crawler = PlaywrightCrawler(**browser, **common)

        @crawler.router.default_handler
        async def handle(context):
            await context.page.wait_for_selector("main")
            await context.push_data({"text": await context.page.inner_text("main")})
            await context.enqueue_links(strategy="same-origin")

        await crawler.run([start])

    asyncio.run(main())


def adaptive(start, _site):
    from crawlee.crawlers import AdaptivePlaywrightCrawler

    async def main():
        browser, common = _browser_options()
        crawler = AdaptivePlaywrightCrawler.with_parsel_static_parser(
            playwright_crawler_specific_kwargs=browser, **common
        )

        @crawler.router.default_handler
        async def handle(context):
            main = await context.query_selector_one("main")
            await context.push_data({"text": main.xpath("string()").get()})
            await context.enqueue_links(strategy="same-origin")

        await crawler.run([start])

    asyncio.run(main())


if __name__ == "__main__":
    name, url = sys.argv[1:]
    crawlers = {"scrapy": scrapy, "tuned": tuned, "crawlee": crawlee, "playwright": playwright, "adaptive": adaptive}
    crawlers[name](url, url.rpartition("/")[0] + "/")
