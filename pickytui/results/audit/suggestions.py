"""What a broken link probably meant, going by the crawl's own pages."""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher, get_close_matches
from urllib.parse import unquote

from pickytui.model.urls import WEB, has_mistyped_scheme, split, without_scheme, without_www

_ENDING = re.compile(r"(?:/index)?\.(?:x?html?|php|aspx?|md)$|/+$")
_LOOKS_LIKE_A_HOST = re.compile(r"/(www\.[\w-]+\.[a-z.]{2,}(?:/.*)?)$")
_NEAR = 0.85
_MOST_COMPARISONS = 200_000
_MOST_IDS = 20_000


def _parts(url: str) -> tuple[str, str, str]:
    """The host, the folder and the name, without what people get wrong most: case, endings and separators."""
    origin, path = split(url)
    path, mark, query = unquote(path).lower().partition("?")
    folder, _, name = re.sub(r"[\s_]", "-", _ENDING.sub("", path)).rpartition("/")
    return without_www(without_scheme(origin)), folder, name + mark + query


def _is_near(name: str, other: str) -> bool:
    """Names with different numbers are different pages."""
    if len(name) < 5 or abs(len(name) - len(other)) > 2 or re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    return sorted(name) == sorted(other) or SequenceMatcher(None, name, other).ratio() >= _NEAR


def _by_itself(url: str) -> str | None:
    if not url.startswith(WEB) and has_mistyped_scheme(url):
        scheme, _, rest = url.partition("://")
        return f"{'https' if 's' in scheme else 'http'}://{rest}"
    host = _LOOKS_LIKE_A_HOST.search(split(url)[1]) if url.startswith(WEB) and url.count("/") > 2 else None
    return host and f"https://{host[1]}"


def likely_targets(broken: Collection[str], working: Iterable[str]) -> dict[str, str]:
    """In order of trust: the same path written otherwise, the only page of that name, the only near name beside it."""
    wanted = {url: _parts(url) for url in broken if url.startswith(WEB) and url.count("/") > 2}
    same: dict[tuple[str, str, str], list[str]] = {parts: [] for parts in wanted.values()}
    named: dict[tuple[str, str], list[str]] = {(host, name): [] for host, _, name in same}
    near: dict[tuple[str, str, str], list[str]] = {parts: [] for parts in same}
    in_folder: dict[tuple[str, str], list[str]] = {}
    for host, folder, name in same:
        in_folder.setdefault((host, folder), []).append(name)
    comparisons = 0
    for url in working if wanted else ():
        parts = host, folder, name = _parts(url)
        for found in (same.get(parts), named.get((host, name)) if name else None):
            if found is not None and len(found) < 2:
                found.append(url)
        for other in in_folder.get((host, folder), ()) if comparisons < _MOST_COMPARISONS else ():
            comparisons += 1
            if _is_near(other, name):
                near[host, folder, other].append(url)
    likely = {url: _by_itself(url) for url in broken}
    for url, parts in wanted.items():
        choices = (same[parts][:1], named[parts[0], parts[2]], near[parts])
        likely[url] = likely[url] or next((found[0] for found in choices if len(found) == 1), None)
    return {url: target for url, target in likely.items() if target and target != url}


def likely_fragment(fragment: str, ids: list[str]) -> str | None:
    by_form = {re.sub(r"[\W_]+", "", id_).lower(): id_ for id_ in ids[:_MOST_IDS]}
    form = re.sub(r"[\W_]+", "", unquote(fragment)).lower()
    alike = [other for other in by_form if re.findall(r"\d+", other) == re.findall(r"\d+", form)]
    return next((by_form[close] for close in get_close_matches(form, alike, 1, 0.8)), None)
