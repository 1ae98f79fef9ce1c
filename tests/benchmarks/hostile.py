"""Peak memory while many hosts send their worst at once, and the longest wait of a healthy host beside them."""

import asyncio
import gzip
import tempfile
from itertools import pairwise

import brotli

from pickytui.model.compression import pack
from tests.benchmarks.measuring import PICKYTUI, run
from tests.support.web import Answer, Web, branching, html, served, text


async def _endless():
    for _ in range(20_000):
        yield b"<p>" + b"word " * 12_000


async def _drip():
    for _ in range(100):
        yield b"<p>"
        await asyncio.sleep(0.2)


def _troubles():
    blank, as_html = b" " * (512 << 20), {"Content-Type": "text/html"}
    bombs = {"gzip": gzip.compress(blank, 6), "br": brotli.compress(blank, quality=2), "zstd": pack(blank)}
    rules = "User-agent: *\n" + "".join(f"Disallow: /*a{n}*b*c$\n" for n in range(130_000))
    return {
        "endless and dripping": [{"/": Answer(body, headers=as_html)} for body in (_endless, _drip)] * 16,
        "512 MiB compressed": [{"/": served(bomb, "text/html", content_encoding=name)} for name, bomb in bombs.items()]
        * 10,
        "tangled markup": [
            {"/": served(tags * (4_000_000 // len(tags)), "text/html")} for tags in ("<div>", "<a><b>", "<p>")
        ],
        "100,000 links": [{"/": html(*(f"http://outside.localhost/{n}" for n in range(100_000)))}] * 3,
        "3 MiB robots.txt": [{"/robots.txt": text(rules), "/": html("/abc")}] * 3,
    }


def main():
    for name, hosts in _troubles().items():
        web = Web()
        healthy, seeds = web.site(branching(150)), [web.site(pages).url for pages in hosts]
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--delay", "0.02", "--timeout", "5", "--retries", "0"]
            cost = run([*PICKYTUI, "crawl", healthy.url, *seeds, *flags], cwd=folder)
        wait = max(later.started - earlier.started for earlier, later in pairwise(healthy.log[2:]))
        print(
            f"{name:<22} {len(hosts):>2} hosts  {cost.megabytes:4.0f} MB  the healthy host waited {wait:.2f} s at most"
        )
        web.close()


if __name__ == "__main__":
    main()
