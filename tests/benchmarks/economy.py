"""Requests for each real page, on generated applications: python -m tests.benchmarks.economy

Each crawler runs with its defaults and no delay, until it ends or has made 3,000 requests.
"""

import shutil
import tempfile
import time
from urllib.parse import parse_qsl, urlencode

from tests.benchmarks.measuring import PICKYTUI, running
from tests.benchmarks.race import CRAWLERS
from tests.support.web import Web, html, served, status, words

MOST = 3000
FILTERS = {"wood": ("oak", "ash", "elm", "yew"), "room": ("hall", "study", "porch"), "finish": ("oiled", "raw")}


def sign_in(path):
    return f"/login?{urlencode({'next': path})}"


def shop(path, query):
    """200 items in pages of 20, with filters and orders that combine, and a sign-in link on each page."""
    if path.startswith("/items/"):
        return html("/", sign_in(path), title=words(path, 2), text=words(path))
    if path != "/":
        return html(text="Sign in")
    page, wanted = int(query.pop("page", 1)), [name for name in FILTERS if name in query]
    items = [n for n in range(200) if all(FILTERS[name][n % len(FILTERS[name])] == query[name] for name in wanted)]
    items.sort(key=lambda n: words((n, query["by"]), 1) if "by" in query else n)
    choices = [{name: value} for name in FILTERS if name not in query for value in FILTERS[name]]
    choices += [{"by": order} for order in ("price", "name")] + [{"page": page + 1}] * (20 * page < len(items))
    paths = [f"/items/{n}" for n in items[20 * page - 20 : 20 * page]]
    names = "<p>".join(words(path, 2) for path in paths)
    return html(*(f"/?{urlencode(sorted((query | one).items()))}" for one in choices), *paths, text=names)


FILES = [words(n, 1) for n in range(30)]
REVISIONS = [f"{(n + 7) ** 31 % 16**40:040x}" for n in range(60)]


def forge(path, _query):
    """30 files and 60 changes. Each change leads to all the files as they were then."""
    _, kind, revision, name, *_ = (path + "///").split("/")
    if path == "/":
        return html("/tree/main", *(f"/change/{one}" for one in REVISIONS))
    if kind == "change":
        return html(f"/tree/{revision}", text=words(path))
    if kind == "tree" and not name:
        return html(*(f"{path}/{one}" for one in FILES), text=" ".join(FILES))
    return html(title=f"{name} at {revision[:8]}", text=words(name)) if kind == "tree" else status(404)


def table(path, query):
    """150 rows, each with a twin in JSON and a version for print."""
    if path == "/":
        return html(*(f"/rows/{n}" for n in range(150)))
    if path.endswith(".json"):
        return served(f'{{"notes": "{words(path[:-5])}"}}', "application/json")
    return html(*([] if query else [path + ".json", "?print=yes"]), text=words(path))


SITES = {
    shop: {f"/items/{n}" for n in range(200)},
    forge: {f"/change/{one}" for one in REVISIONS} | {f"/tree/main/{name}" for name in FILES},
    table: {f"/rows/{n}" for n in range(150)},
}


def measure(web, application, command):
    def answer(visit):
        path, _, query = visit.path.partition("?")
        return application(path, dict(parse_qsl(query)))

    site = web.site({"/robots.txt": status(404)}, default=answer, host="127.0.0.1", port=web.listen())
    host = [f"--header=Host: {site.url.partition('//')[2]}"] * (command[0] == "wget2")  # It would leave out the port.
    command = [*command, *host]
    with tempfile.TemporaryDirectory() as folder, running([*map(str, command), site / ""], cwd=folder) as process:
        while process.poll() is None and len(site.log) < MOST:
            time.sleep(0.05)
    return site.asked()[:MOST]


def main():
    crawlers = {"pickytui": [*PICKYTUI, "crawl", "--delay", 0], "Scrapy": CRAWLERS["Scrapy"]}
    crawlers |= {"wget2": CRAWLERS["wget2"]} if shutil.which("wget2") else {}
    web = Web()
    for application, real in SITES.items():
        for name, command in crawlers.items():
            asked = measure(web, application, command)
            found = len(real.intersection(asked))
            print(
                f"{application.__name__:<6}{name:<10}{found:>4} of {len(real)} real pages in {len(asked):>5,} requests:"
                f" {len(asked) / max(found, 1):.1f} for each",
                flush=True,
            )
    web.close()


if __name__ == "__main__":
    main()
