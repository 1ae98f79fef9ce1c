"""The check of a repository's Markdown: its links to files, folders, headings and images, and to other sites."""

import html
import os
import posixpath
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from pickytui.ci.lines import shown_path
from pickytui.ci.sites import SiteCheck
from pickytui.ci.verdict import Checked
from pickytui.config.folder import PAGE_SUFFIXES, StaticSite
from pickytui.config.repository import Repository, is_markdown
from pickytui.content.markdown import Link, MarkdownFile, read_markdown
from pickytui.errors import UsageError
from pickytui.model.checks import CHECKS, LINK_CHECKS
from pickytui.model.urls import WEB, has_mistyped_scheme, host_of, resolve
from pickytui.results.audit.stored import Finding, Fix
from pickytui.results.audit.suggestions import likely_fragment
from pickytui.rules.fragments import is_of_a_forge, spellings_of
from pickytui.rules.mail_links import mail_trouble
from pickytui.util.text import closest, decode_saved, one_line, plural, printable, read_bytes

_LARGEST = 8 << 20
_HAS_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
#: A file is shown at OWNER/REPOSITORY/blob/BRANCH/, so these lead to the forge's pages, or to another repository.
_TO_THE_FORGE = re.compile(
    r"\.\./\.\.(?:$|/(?:\.\.|issues|pulls?|wikis?|releases|actions|blob|tree|raw|commits?|compare|discussions|tags|branches"
    r"|labels|milestones?|projects|security|graphs|contributors|network|archive|fork|stargazers|settings|packages"
    r"|merge_requests|pipelines|workflows|-)(?:/|$))"
)
_OWN_MACHINE = ("localhost", "0.0.0.0")  # A README sends its reader to a server that they have just started.

#: A check, its subject, its detail and what was probably meant.
_Fault = tuple[str, str, str, str | None]


def _trouble_with(url: str | None) -> str | None:
    """What is wrong with a full address, as far as that shows without a request."""
    if url is None:
        return "not a valid URL"
    if url.startswith("mailto:"):
        return mail_trouble(url)
    return "its scheme is mistyped" if not url.startswith(WEB) and has_mistyped_scheme(url) else None


class _Links:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._by_case = {name.casefold(): name for name in sorted({*repository.files, *repository.folders})}
        self.read = lru_cache(2000)(self._read)

    def _read(self, name: str) -> MarkdownFile:
        if len(data := read_bytes(self._repository.root / name, _LARGEST + 1)) > _LARGEST:
            raise UsageError(f"{printable(name)} is larger than {_LARGEST >> 20} MiB; name the other files")
        return read_markdown(decode_saved(data))

    def fault_of(self, name: str, href: str) -> _Fault | None:
        if _HAS_SCHEME.match(href):
            trouble = _trouble_with(resolve(href, "https://forge.invalid/"))
            return ("broken-link", href, trouble, None) if trouble else None
        address, _, fragment = href.partition("#")
        path, _, query = address.partition("?")
        start = "" if path.startswith("/") else posixpath.dirname(name)
        target = posixpath.normpath(posixpath.join(start, unquote(path).lstrip("/"))) if path else name
        target = "" if target == "." else target
        if _TO_THE_FORGE.match(target) or "{{" in href:
            return None
        if target.split("/")[0] == "..":
            root = self._repository.root  # Without git, that may be only a part of the repository.
            is_there = not os.path.exists(root / ".git") and os.path.exists(root / target)
            return None if is_there else ("broken-link", href, "it leads out of the repository", self._likely(target))
        if not self._repository.has(target):
            return "broken-link", f"/{target}", self._why_missing(target), self._likely(target)
        return None if query or not fragment else self._fragment_fault(target, fragment)

    def _why_missing(self, target: str) -> str:
        is_ignored = target.casefold() not in self._by_case and os.path.exists(self._repository.root / target)
        return "git ignores it, so the repository lacks it" if is_ignored else "no such file"

    def _likely(self, target: str) -> str | None:
        folder, name = posixpath.split(target.casefold())
        same = [one for key, one in self._by_case.items() if posixpath.basename(key) == name]
        beside = {
            posixpath.basename(key): one for key, one in self._by_case.items() if posixpath.dirname(key) == folder
        }
        likely = beside.get(name) or (same[0] if len(same) == 1 else beside.get(closest(name, list(beside)) or ""))
        return likely and f"/{likely}"

    def _fragment_fault(self, target: str, fragment: str) -> _Fault | None:
        """A folder is shown with its README."""
        is_folder = target in self._repository.folders
        shown = self._by_case.get(posixpath.join(target, "readme.md").casefold(), "") if is_folder else target
        if not (is_markdown(shown) and self._repository.is_readable(shown)) or is_of_a_forge(fragment):
            return None
        ids, spellings = self.read(shown).ids, spellings_of(fragment.removeprefix("user-content-"))
        if not spellings or not {id_.lower() for id_ in ids}.isdisjoint(one.lower() for one in spellings):
            return None
        near = likely_fragment(fragment, ids)
        return "broken-fragment", f"/{target}#{fragment}", "no heading has this name", near and f"/{target}#{near}"


def _outside_faults(hrefs: list[str], site_check: SiteCheck, checked: Checked) -> Iterator[tuple[str, _Fault]]:
    """They are tested as the links of one page, each on its own line."""
    plan = replace(site_check.plan, changes={**site_check.plan.changes, "base_url": None, "max_links": len(hrefs) + 1})
    with tempfile.TemporaryDirectory(prefix="pickytui-") as scratch:
        lines = (f'<a href="{html.escape(one_line(href))}"></a>\n' for href in hrefs)
        Path(scratch, "index.html").write_text("".join(lines), "utf-8-sig", "replace")
        tested, _ = replace(site_check, plan=plan).of_site(StaticSite(Path(scratch), None))
    checked.unseen += tested.unseen
    checked.remarks += tested.remarks
    by_address: dict[str, list[str]] = {}
    for href in hrefs:
        by_address.setdefault(href.partition("#")[0], []).append(href)
    for fix, findings in tested.groups:
        for finding in findings:
            first = hrefs[(finding.line or 1) - 1]
            for href in [first] if fix.check == "broken-fragment" else by_address[first.partition("#")[0]]:
                yield href, (fix.check, finding.subject or href, finding.detail, fix.suggestion)


def _is_outside(href: str) -> bool:
    url = resolve(href, "https://forge.invalid/") if _HAS_SCHEME.match(href) and "{{" not in href else None
    return url is not None and url.startswith(WEB) and host_of(url) not in _OWN_MACHINE


def check_markdown(repository: Repository, site_check: SiteCheck) -> Checked:
    if site_check.options.audit or site_check.options.source:
        raise UsageError("--audit and --source are for a built site, and this is Markdown")
    skipped, links, names = site_check.plan.changes.get("skip_check", ()), _Links(repository), repository.chosen
    checks = [check for check in LINK_CHECKS if check not in (*skipped, "local-link")]
    checked = Checked(pages=len(names), checks=checks, noun="Markdown file")
    if not names:
        return Checked(unseen=[f"there is no HTML or Markdown file in {shown_path(repository.root)}"])
    faults, outside = list[tuple[str, Link, _Fault]](), dict[str, list[tuple[str, Link]]]()
    fault_of = lru_cache(10_000)(links.fault_of)
    for done, name in enumerate(names):
        site_check.progress("reading", done, len(names))
        for link in links.read(name).links:
            if _is_outside(link.href):
                outside.setdefault(link.href, []).append((name, link))
            elif fault := fault_of(name, link.href):
                faults.append((name, link, fault))
    if outside and site_check.plan.changes.get("check_external"):
        for href, fault in _outside_faults(list(outside), site_check, checked):
            faults += [(name, link, fault) for name, link in outside[href]]
    elif outside:
        untested = f"{plural(len(outside), 'link')} to other sites went untested"
        checked.remarks.append(f"not checked: {untested}; --check-external tests them")
    pages = sum(name.lower().endswith(PAGE_SUFFIXES) for name in repository.among_paths)
    if pages and site_check.options.markdown is None:
        checked.remarks.append(f"not checked: {plural(pages, 'HTML file')}; --no-markdown checks those instead")
    checked.groups = _grouped(repository, [one for one in faults if one[2][0] in checks])
    return checked


def _grouped(repository: Repository, faults: list[tuple[str, Link, _Fault]]) -> list[tuple[Fix, list[Finding]]]:
    by_cause: dict[tuple[str, str, str | None], list[Finding]] = {}
    for name, link, (check, subject, detail, likely) in faults:
        detail += f'; the link says "{one_line(link.text[:80])}"' * bool(link.text and link.text != link.href)
        texts = map(printable, (f"/{name}", subject, detail, shown_path(repository.root / name)))
        url, subject, detail, file = texts
        finding = Finding(check, CHECKS[check].severity, url, subject, detail, file, link.line)
        by_cause.setdefault((check, subject, likely and printable(likely)), []).append(finding)
    groups = []
    for number, ((check, subject, likely), findings) in enumerate(by_cause.items()):
        first, pages = findings[0], len({one.url for one in findings})
        groups.append(
            (Fix(number, check, first.severity, subject, pages, first.url, first.detail, False, likely), findings)
        )
    return sorted(groups, key=lambda group: group[0].order)
