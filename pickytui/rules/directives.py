"""What X-Robots-Tag headers and robots meta tags tell a crawler."""

import re
from collections.abc import Iterable

#: Whatever is about search engines reads robots.txt and directives as the best-known one does.
SEARCH_ENGINE = "googlebot"
# Directives that take a value; any other word before a colon names the crawler that is addressed.
_VALUED = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def robots_directives(tags: Iterable[str], metas: Iterable[tuple[str, str]], token: str) -> set[str]:
    said = [content for name, content in metas if name in ("robots", *token.split())]
    for tag in tags:
        ours = True
        for part in tag.lower().split(","):
            name, colon, rest = (word.strip() for word in part.partition(":"))
            if colon and name not in _VALUED and re.fullmatch(r"[a-z_*-]+", name):
                ours, part = name in (*token.split(), "*"), rest
            if ours:
                said.append(part)
    # In "max-image-preview: none" the word "none" is a value, not the directive.
    return set(re.split(r"[\s,;]+", re.sub(r":\s*\w+", "", ",".join(said).lower())))
