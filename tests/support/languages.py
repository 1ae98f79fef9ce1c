"""A web of many hosts, nine in ten of them English."""

import random

from tests.support.web import html

SENTENCES = {
    "en": "The morning train leaves the harbour before the bakers have opened their doors to the town.",
    "de": "Der Morgenzug verlässt den Hafen, bevor die Bäcker ihre Türen für die Stadt geöffnet haben.",
    "fr": "Le train du matin quitte le port avant que les boulangers aient ouvert leurs portes à la ville.",
    "ja": "朝の列車は、パン屋さんが町に扉を開ける前に港を出発します。",
}


def mixed_web(web, hosts, pages, seed=0):
    """Links between hosts keep to their language three times in four. Returns the first site."""
    chance, rare = random.Random(seed), list(SENTENCES)[1:]
    languages = [rare[number // 10 % len(rare)] if number % 10 == 9 else "en" for number in range(hosts)]
    sites = [web.site() for _ in languages]
    for site, language in zip(sites, languages, strict=True):
        kin = [other for other, theirs in zip(sites, languages, strict=True) if theirs == language]
        paths = ["/", *(f"/p{number}" for number in range(1, pages))]
        for number, path in enumerate(paths):
            outward = [chance.choice(kin if chance.random() < 0.75 else sites).url for _ in range(4)]
            site.pages[path] = html(*paths[2 * number + 1 : 2 * number + 3], *outward, text=SENTENCES[language] * 3)
    return sites[0]
