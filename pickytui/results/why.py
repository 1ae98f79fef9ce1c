"""Why a URL is as it is: the verdict, the rule behind it, each attempt, and the way from the seed."""

import shlex
from dataclasses import dataclass, field

from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import host_of, parse_typed, split, url_key
from pickytui.model.values import Attempt, Rendering, State, UrlFlag
from pickytui.results.status.activity import activity_of
from pickytui.rules.actions import action_in_url, text_acts
from pickytui.rules.addresses import is_private_host
from pickytui.rules.admission import is_sitemap
from pickytui.rules.robots import Robots, robots_names
from pickytui.store import queries
from pickytui.store.crawl import Crawl
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import one_line, plural, printable
from pickytui.util.units import show_bytes, show_clock, show_seconds

_PATH_ENDS = 15


@dataclass
class Explanation:
    url: str
    state: str  # A URL's state, or "unknown" if the crawl has not met it.
    verdict: str
    rule: str | None = None
    visit: str | None = None  # Its latest visit, if that failed, or the one that it waits for.
    family: str | None = None  # The one that holds it, or that it brought nothing for.
    robots: str | None = None
    remedy: str | None = None
    attempts: list[str] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    rendering: list[str] = field(default_factory=list)
    reserved: list[str] = field(default_factory=list)  # The uses of the page that its site reserves.

    def sections(self) -> list[tuple[str, list[str]]]:
        """Labelled lines, safe to print."""
        path = [f"{'  ' if number else ''}{'→ ' if number else ''}{step}" for number, step in enumerate(self.path)]
        if len(path) > 2 * _PATH_ENDS + 1:
            path[_PATH_ENDS:-_PATH_ENDS] = [f"  … {len(path) - 2 * _PATH_ENDS:,} more pages"]
        single = {
            "Verdict": self.verdict,
            "Rule": self.rule,
            "Visit": self.visit,
            "Family": self.family,
            "robots.txt": self.robots,
            "To change": self.remedy,
        }
        sections = [(label, [text]) for label, text in single.items() if text]
        sections += [
            ("Rendering", self.rendering),
            ("Reserved", self.reserved),
            ("Attempts", self.attempts),
            ("Path", path),
        ]
        return [(label, list(map(printable, lines))) for label, lines in sections if lines]


def attempt_words(attempt: Attempt) -> str:
    outcome = ", ".join(str(part) for part in (attempt.status, attempt.trouble) if part)
    return f"{show_clock(attempt.started)} {attempt.method} {outcome} in {show_seconds(attempt.seconds)}"


def rendering_lines(rendering: Rendering) -> list[str]:
    return [
        f"{'rendered' if rendering.rendered else 'not rendered'}: {rendering.why}",
        *(f"script error: {error}" for error in rendering.errors),
        *(f"not given: {url}: {why}" for url, why in rendering.refused.items()),
        *([f"screenshot: {rendering.screenshot}"] if rendering.screenshot else []),
    ]


def explain(crawl: Crawl, url: str) -> Explanation:
    row = crawl.find(url)
    if row is None:
        return _predict(crawl, parse_typed(url).url)
    cause = row.cause
    explanation = Explanation(row.url, row.state, _verdict(crawl, row), str(cause) if cause else None)
    explanation.remedy = cause.reason.remedy.words if cause and cause.reason is not Reason.RENDER else None
    explanation.remedy = explanation.remedy or ("retry it" if row.state == State.FAILED else None)
    if row.is_stale and row.last_error:
        when, seen = show_clock(row.tried_at or 0), show_clock(row.fetched_at or 0)
        explanation.visit = f"the latest, at {when}, failed: {row.last_error}; what is stored is from {seen}"
        explanation.remedy = row.last_error.reason.remedy.words or (None if row.error == Reason.ROBOTS else "retry it")
    elif row.queued and row.state != State.QUEUED:
        explanation.visit = _waiting(crawl, row)
    if row.state == State.QUEUED and row.last_error:
        explanation.rule = str(row.last_error)
    if cause and cause.reason is Reason.ACTION and (quote := _acting_text(crawl, row)):
        explanation.rule = f"{cause}: {quote}"
    if (row.reason == Reason.TRAP or row.state == State.FETCHED) and (family := queries.family_of(crawl.db, row.id)):
        wasted = "this page brought nothing new; " * (row.state == State.FETCHED)
        held = f", {plural(family.urls, 'URL')} held" * bool(family.urls)
        explanation.family = f"{wasted}{family.pattern}: {family.yield_words}{held}"
        if row.reason == Reason.TRAP:
            explanation.remedy = f"pickytui retry --trap {shlex.quote(family.pattern)} releases its family"
    if row.rule and row.error != Reason.ROBOTS:
        explanation.robots = f"allowed by {row.rule}"
    elif row.host_id and not (cause and cause.reason is Reason.ROBOTS):
        explanation.robots = _ask_robots(crawl, row.url)[0]
    if row.state == State.FETCHED and not row.redirect_to:
        explanation.reserved = _reserved(crawl, row)
    if rendering := queries.renderings_of(crawl.db, [row]).get(row.page_id):
        explanation.rendering = rendering_lines(rendering)
    explanation.attempts = list(map(attempt_words, queries.attempts(crawl.db, row.id)))
    for step in queries.path_to(crawl.db, row):
        note = " (redirects)" if step.redirect_to and step.id != row.id else ""
        if step.parent_id is None:
            note += " (seed)" if step.flags & UrlFlag.SEED else " (sitemap)" if is_sitemap(step.flags) else ""
        explanation.path.append(step.url + note)
    return explanation


def _reserved(crawl: Crawl, row: UrlRow) -> list[str]:
    from pickytui.results.parser_client import ParserClient
    from pickytui.results.reservations import Reservations

    with ParserClient() as parsers:
        ((_, reserved),) = Reservations(crawl, parsers).of([row])
    return [f"{purpose}, by {quote}" for purpose, quote in reserved.items()]


def _acting_text(crawl: Crawl, row: UrlRow) -> str | None:
    """The text that decided, with the page that it is on."""
    if not row.flags & UrlFlag.ACTS_BY_TEXT or action_in_url(row.url):
        return None
    for source in (*queries.path_to(crawl.db, row)[-2:-1], *queries.links_to(crawl.db, row.id).first(50)):
        for anchor in queries.anchors(crawl.db, source):
            if url_key(anchor.url) == url_key(row.url) and text_acts(anchor.text, row.url):
                return f'"{one_line(anchor.text)}" on {source.url}'
    return None


def _waiting(crawl: Crawl, row: UrlRow) -> str:
    now, (host,) = crawl.db.now(), queries.hosts_by_id(crawl.db, [row.host_id or 0]).first(1)
    again = f", to be tried again from {show_clock(row.not_before)}" if row.not_before > now else ""
    return f"queued at depth {row.depth}{again}; {host.name}: {activity_of(host, crawl.status(), now).sentence(now)}"


def _verdict(crawl: Crawl, row: UrlRow) -> str:
    if row.state == State.QUEUED:
        return _waiting(crawl, row)
    if row.state != State.FETCHED:
        return f"{row.state} at depth {row.depth}"
    if row.redirect_to:
        return f"fetched: {row.status}, redirects to {row.redirect_to}"
    words = f"fetched: {row.status}, {row.content_type}, {show_bytes(row.size or 0)}, depth {row.depth}"
    if row.duplicate_of:
        words += f"; the same bytes as {queries.addresses(crawl.db, [row.duplicate_of])[row.duplicate_of]}"
    return words + ("; marked noindex" if row.noindex else "")


def _ask_robots(crawl: Crawl, url: str) -> tuple[str, Cause | None]:
    """What the stored robots.txt says of a URL, and the refusal if that is one."""
    settings = crawl.settings()
    if settings.ignore_robots:
        return "ignored (--ignore-robots)", None
    for host in queries.hosts_named(crawl.db, host_of(url)).first(1):
        for file in queries.robots_files(crawl.db, host.id):
            if file.origin == split(url)[0] and file.fetched_at:
                verdict = Robots(file.body, robots_names(settings)).check(url)
                if not verdict.allowed:
                    return f"disallowed by {verdict}", Cause(Reason.ROBOTS, str(verdict))
                if verdict.line:
                    return f"allowed by {verdict}", None
                return ("allowed: no rule matches" if file.body else file.note or "allowed"), None
    return "not fetched yet; it would be asked first", None


def _predict(crawl: Crawl, url: str) -> Explanation:
    """Judge a URL as if a page of the crawl linked to it now."""
    private = any(is_private_host(host_of(seed)) for seed in crawl.seeds())
    flags = UrlFlag.FOLLOW | UrlFlag.LINKED | (UrlFlag.TRUSTED if private else 0)
    cause = queries.load_rules(crawl.db).refusal(url, 0, 0, flags)
    robots = None
    if cause is None:
        robots, cause = _ask_robots(crawl, url)
    if cause:
        verdict = "not met yet; if a page linked to it, it would be skipped"
        return Explanation(url, "unknown", verdict, str(cause), remedy=cause.reason.remedy.words or None)
    depth = crawl.settings().max_depth
    within = f", if that page is less than {depth} links from a seed" if depth is not None else ""
    verdict = f"not met yet; if a page linked to it, it would be queued{within}"
    return Explanation(url, "unknown", verdict, robots=robots, remedy="add it as a seed to fetch it now")
