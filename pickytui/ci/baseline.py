"""The findings that a check leaves out: those that are ignored, and those that a baseline records."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from pickytui.ci.options import CHECK_OPTIONS, IGNORE_FILE, CheckOptions
from pickytui.errors import UsageError
from pickytui.model.checks import OF_HOSTS
from pickytui.model.urls import WEB, host_of, split, without_www
from pickytui.results.audit.stored import Finding
from pickytui.results.output import replacing
from pickytui.rules.patterns import SlowPatternError, url_pattern
from pickytui.util.text import printable, read_lines

#: A finding without what may move: its check, its page and its subject, with the site's own URLs as paths.
Key = tuple[str, str, str]
_FIELDS = ("check", "url", "subject")
_PAGE_ENDING = re.compile(r"(?:/index\.html|\.html|/)(?=$|#)")
#: Hexadecimal, or the eight letters that Rollup and esbuild give.
_BUNDLE_HASH = re.compile(
    r"(?<=[./-])(?:[0-9a-f]{8,128}|(?=[\w-]{0,7}(?:\d[\w-]*[A-Za-z]|[A-Z]))[\w-]{8})"
    r"(?=(?:\.(?:min|chunk|lean))?\.(?:css|m?js)$)"
)
_VERSION = re.compile(r"(\.(?:css|m?js))\?.*")
_LARGEST_BASELINE = 128 << 20


class Ignored:
    def __init__(self, options: CheckOptions) -> None:
        patterns, name = list(options.ignore), options.ignore_file or (os.path.isfile(IGNORE_FILE) and IGNORE_FILE)
        for number, line in read_lines(name) if name else ():
            if not re.match(r"\s*#(?:\s|#|$)", line):  # Since #top is a pattern, a comment needs its space.
                pattern = re.sub(r"\s+#\s.*", "", line).strip()
                patterns += CHECK_OPTIONS["ignore"].parse(pattern, f"{name}, line {number}:")
        self._patterns = list(map(url_pattern, patterns))

    def __contains__(self, finding: Finding) -> bool:
        """A finding that has no subject goes by its page."""
        try:
            return any(pattern.matches(finding.subject or finding.url) for pattern in self._patterns)
        except SlowPatternError as error:
            raise UsageError(f"this pattern takes too long; simplify it: {printable(str(error))}") from None


class Paths(NamedTuple):
    """Leaves the site's address out, so that one baseline serves production, a preview and the folder."""

    hosts: Collection[str] = ()
    base: str = "/"  # The folder that the site lies in.
    here: Callable[[str], str] = str

    def relative(self, text: str, base: str) -> str:
        url = self.here(text)
        if not (url.startswith(WEB) and url.count("/") > 2 and without_www(host_of(url)) in self.hosts):
            return text
        return path[len(base) - 1 :] if (path := split(url)[1]).startswith(base) else f"/..{path}"

    def key_of(self, finding: Finding, base: str | None = None) -> Key:
        if finding.check in OF_HOSTS:
            return finding.check, "", ""
        base = base or self.base
        return finding.check, self.relative(finding.url, base), self.relative(finding.subject or "", base)

    def forms_of(self, finding: Finding) -> set[Key]:
        """A site that is checked from one of its pages may lie in that page's folder, or at the root."""
        return {self.loose(self.key_of(finding, base)) for base in (self.base, "/")}

    def loose(self, key: Key) -> Key:
        """Without what differs between hosts and between builds: a page's ending, and the hash of a bundle."""
        check, *texts = key
        paths = (self.relative(one, self.base) if one.startswith(WEB) else one for one in texts)
        url, subject = (_PAGE_ENDING.sub("", _BUNDLE_HASH.sub("*", _VERSION.sub(r"\1", path))) for path in paths)
        return check, url, subject


def read_baseline(name: str) -> set[Key]:
    if not os.path.exists(os.path.expanduser(name)):
        raise UsageError(f"there is no baseline {name}; make one with --write-baseline")
    text = "\n".join(line for _, line in read_lines(name, _LARGEST_BASELINE))
    try:
        entries = json.loads(text)["findings"]
        return {(str(one["check"]), str(one["url"]), str(one["subject"])) for one in entries}
    except json.JSONDecodeError as error:
        raise UsageError(f"{name} is not valid JSON: {error.msg}; make it anew with --write-baseline") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise UsageError(f"{name} is no baseline; make one with --write-baseline") from None


def write_baseline(name: str, keys: Iterable[Key]) -> None:
    """Sorted and a finding to a line, so that a change to it is easy to review."""
    lines = ",".join(f"\n  {json.dumps(dict(zip(_FIELDS, key, strict=True)))}" for key in sorted(keys))
    with replacing(Path(name)) as out:
        out.write(f'{{"findings": [{lines}\n]}}\n'.encode())
