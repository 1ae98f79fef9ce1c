"""How --order changes the mix of languages in 1,000 pages of a web of 300 hosts that is 90% English."""

import tempfile
from collections import Counter

from pickytui.store.crawl import Crawl
from tests.benchmarks.measuring import PICKYTUI, run
from tests.support.languages import SENTENCES, mixed_web
from tests.support.web import Web


def main():
    for order in ("breadth", "links", "language"):
        pages = Counter()
        for seed in range(3):
            web = Web()
            with tempfile.TemporaryDirectory() as folder:
                flags = [
                    "--scope",
                    "all",
                    "--delay",
                    0,
                    "--order",
                    order,
                    "--max-pages",
                    1000,
                    "--db",
                    f"{folder}/c.db",
                ]
                run([*PICKYTUI, "crawl", mixed_web(web, 300, 60, seed).url, *flags])
                with Crawl(f"{folder}/c.db") as crawl:
                    pages.update(row.language for row in crawl.urls("state:fetched"))
            web.close()
        print(f"{order:<9}", "  ".join(f"{code} {pages[code] / pages.total():.0%}" for code in SENTENCES))


if __name__ == "__main__":
    main()
