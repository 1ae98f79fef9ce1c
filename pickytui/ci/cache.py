"""Outside links that were good within the last day, so that each push need not ask other sites again."""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path

from pickytui.errors import UsageError
from pickytui.model.reasons import Reason
from pickytui.model.urls import host_of
from pickytui.results.audit.stored import Finding
from pickytui.results.link_targets import Targets
from pickytui.results.network import FEWEST_SILENT
from pickytui.results.output import replacing
from pickytui.store import commands, queries
from pickytui.store.crawl import Crawl
from pickytui.util.text import read_lines

_KEPT_FOR = 86_400
_LARGEST = 128 << 20
_WITNESSES = 2


def _read(name: str) -> dict[str, float]:
    """A file that is no such cache is the user's, and must not be replaced."""
    lines = read_lines(name, _LARGEST) if os.path.exists(os.path.expanduser(name)) else []
    try:
        links = json.loads("".join(line for _, line in lines))["good_links"] if lines else {}
        return {url: float(at) for url, at in links.items()}
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise UsageError(f"{name} is no cache of links; delete it, or name another file") from None


class LinkCache:
    """A link with a fragment is an entry of its own, since its page must be read to test that."""

    def __init__(self, name: str) -> None:
        self._name, self._now = name, time.time()
        self._good = {url: at for url, at in _read(name).items() if 0 <= self._now - at < _KEPT_FOR}
        self._asked: dict[str, set[str]] = {}  # Each URL with the links to it.
        self.spared: set[str] = set()

    def spare(self, crawl: Crawl) -> None:
        """Call this when the site has been read, before its outside links are tested."""
        links = {row.url: {row.url} for row in crawl.urls(f"reason:{Reason.SCOPE}")}
        for page in crawl.urls("state:fetched") if links else ():
            for anchor in queries.anchors(crawl.db, page):
                if anchor.fragment and anchor.url in links:
                    links[anchor.url].add(f"{anchor.url}#{anchor.fragment}")
        known = [url for url, forms in links.items() if forms <= self._good.keys()]
        if len(set(map(host_of, links.keys() - known))) >= FEWEST_SILENT:
            # If all of those fail, only a good link can tell whether the network is to blame.
            witnesses = list({host_of(url): url for url in known}.values())[:_WITNESSES]
            known = [url for url in known if url not in witnesses]
        commands.take_as_tested(crawl.db, known)
        self._asked, self.spared = {url: links[url] for url in links.keys() - known}, set(known)

    def recall_needed(self, crawl: Crawl) -> bool:
        """Queue the spared pages that a link with a fragment was redirected to. Returns whether there are any."""
        targets = Targets(crawl, ()).of({url for url, forms in self._asked.items() if len(forms) > 1})
        if needed := self.spared.intersection(target.row.url for target in targets.values()):
            commands.take_as_untested(crawl.db, list(needed))
            self.spared -= needed
        return bool(needed)

    def record(self, crawl: Crawl, findings: Iterable[Finding]) -> None:
        at_fault = {finding.subject or "" for finding in findings}
        for url, target in Targets(crawl, ()).of(set(self._asked)).items():
            if target.row.reason == Reason.TESTED and url not in at_fault:
                self._good |= dict.fromkeys(self._asked[url] - at_fault, self._now)
            else:
                self._good.pop(url, None)
        with replacing(Path(self._name).expanduser()) as out:
            out.write(json.dumps({"good_links": dict(sorted(self._good.items()))}, indent=0).encode())
