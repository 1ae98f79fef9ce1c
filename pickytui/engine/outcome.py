"""What a response means for its URL."""

import re
from urllib.parse import unquote

from pickytui.content.document import Document
from pickytui.content.links import add_links, mark_routes
from pickytui.engine.http.client import REDIRECTS, Response
from pickytui.model.links import LinkKind, Links, pack_links, unpack_links
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Cause, Reason, status_cause
from pickytui.model.urls import POST_MARK, WEB, domain_of, host_of, resolve, url_key
from pickytui.model.values import Errand, Job, ParsedPage, Result, State, UrlFlag
from pickytui.rules.actions import is_login_url
from pickytui.rules.referrers import policy_flag
from pickytui.rules.retries import is_server_trouble
from pickytui.util.text import printable

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]")


def result_of(job: Job, response: Response, started: float, now: float, strip_params: tuple[str, ...]) -> Result:
    """What the response means for the URL, as far as that shows without parsing."""
    status = response.status or 0
    result = Result(
        job,
        State.FETCHED,
        permanent=response.permanent,
        at=now,
        status=response.status,
        content_type=response.media_type,
        seconds=now - started,
        request_headers=response.request_headers,
        headers=response.headers,
        private=response.private,
        set_cookie=response.set_cookie,
        etag=response.etag,
        modified=response.modified,
    )
    if response.cause and job.only_test and status == 200 and response.media_type in HTML_TYPES:
        result.state, result.cause = State.SKIPPED, Cause(Reason.TESTED)  # It is there, if not to be read.
        return result
    if response.cause:
        result.state, result.cause = State.FAILED, response.cause
        return result
    if response.challenge:
        result.state, result.cause = State.FAILED, Cause(Reason.CHALLENGE, printable(response.challenge, 100))
        return result
    if status == 304 and job.validators:
        return result
    if status in REDIRECTS:
        _add_redirect(result, response.location, strip_params)
        result.page.referring = policy_flag(response.referrer_policy) or 0
    elif status == 402:
        result.state, result.cause = State.FAILED, Cause(Reason.PAYMENT, "HTTP 402")
    elif not 200 <= status < 300:
        result.state, result.cause = State.FAILED, status_cause(status)
    elif job.only_test and response.body is None:
        result.state, result.cause = State.SKIPPED, Cause(Reason.TESTED)
    elif response.body is None:
        result.state, result.cause = State.SKIPPED, Cause(Reason.TYPE, response.media_type or "")
    is_tdmrep = job.flags & UrlFlag.TDMREP and response.body and _JSON.match(next(response.body.chunks(), b""))
    if _is_guessed_sitemap(job) and not (
        response.sitemap or response.feed or is_tdmrep or result.location or is_server_trouble(result)
    ):
        result.state, result.cause = State.SKIPPED, Cause(Reason.NO_SITEMAP)
    return result


def adopt_page(result: Result, page: ParsedPage) -> None:
    """Take what the parser found in a body that came with a 2xx."""
    job, stand_in = result.job, page.stand_in
    if stand_in and stand_in.reason is Reason.LOGIN:
        was_asked_for = is_login_url(job.url) and not job.hops
        stand_in = None if was_asked_for or (page.offers_logout and page.login_form) else stand_in
    if stand_in and job.only_test and stand_in.reason is not Reason.CHALLENGE:
        stand_in, page = None, ParsedPage()  # Another site's status is believed, whatever its page says.
    if stand_in and not (page.leaves_for and stand_in.reason is Reason.LOGIN):
        result.state, result.cause = State.FAILED, stand_in
        result.page = _only_links(page) if stand_in.reason is Reason.LOGIN else result.page
    elif page.leaves_for and page.links:
        result.location, result.packed_served = page.leaves_for, page.packed_body
        result.page = _only_links(page)
        if job.only_test:
            result.page, result.packed_served = ParsedPage(), None
            _add_redirect(result, page.links[0], ())
    elif job.only_test:
        result.state, result.cause, result.size = State.SKIPPED, Cause(Reason.TESTED), 0
        result.page = _only_ids(page) if result.content_type in HTML_TYPES else _only_links(page)
    else:
        result.parsed, result.page, result.cause = True, page, page.shortfall


def _only_links(page: ParsedPage) -> ParsedPage:
    kept = ("links", "keys", "embedded", "acting", "referring", "nofollow", "lists", "packed_links")
    return ParsedPage(**{name: getattr(page, name) for name in kept})


def _only_ids(page: ParsedPage) -> ParsedPage:
    """What a fragment can name in another site's page. One that the page itself uses is its scripts' business."""
    links = unpack_links(page.packed_links)
    if page.shortfall or links.ids is None:
        return ParsedPage()
    own = [unquote(href[1:]) for href in links.hrefs if href.startswith("#")]
    return ParsedPage(packed_links=pack_links(Links([], [], [], "", [], links.ids + own)))


def adopt_error_page(result: Result, page: ParsedPage) -> None:
    """The page that came with an error status may tell what the error really is."""
    if page.stand_in is None:
        return
    is_login = page.stand_in.reason is Reason.LOGIN and result.status in (401, 403) and not page.offers_logout
    if is_login or page.stand_in.reason is Reason.CHALLENGE:
        result.state, result.cause = State.FAILED, page.stand_in


def adopt_script_redirect(result: Result, target: str, strip_params: tuple[str, ...]) -> None:
    """Make the result a redirect, with the status that the server gave."""
    page, document = ParsedPage(), Document(links=[(target, "", LinkKind.ANCHOR)])
    mark_routes(document, result.job.url)
    add_links(page, document, result.job.url, 1, strip_params)
    result.packed_served = result.page.packed_body
    result.page, result.location, result.parsed, result.cause = page, page.links[0], False, None


def pass_on_errand(result: Result, errand: Errand) -> None:
    """A redirect's target gets the meta. On a POST's own site it is that POST's page, and after 307 or 308 a POST."""
    page = result.page
    is_own_site = page.links[0].startswith(WEB) and domain_of(host_of(page.links[0])) == domain_of(
        host_of(result.job.url)
    )
    if errand.body_type and is_own_site:
        page.links[0] = result.location = page.links[0] + POST_MARK + result.job.url.partition(POST_MARK)[2]
        page.keys[0] = url_key(page.links[0])
        page.packed_links = pack_links(unpack_links(page.packed_links)._replace(urls=page.links))
        page.errands[page.keys[0]] = errand if result.status in (307, 308) else Errand(errand.meta)
    elif errand.meta:
        page.errands[page.keys[0]] = Errand(errand.meta)


def _add_redirect(result: Result, location: str | None, strip_params: tuple[str, ...]) -> None:
    """A Location is just another link."""
    url = result.job.url
    target = resolve(location, url) if location is not None else None
    if target:
        add_links(result.page, Document(links=[(target, "", LinkKind.ANCHOR)]), url, 1, strip_params)
    if result.page.links:
        result.location = target
    else:
        detail = "no Location header" if location is None else printable(location, 200)
        result.state, result.cause = State.FAILED, Cause(Reason.BAD_REDIRECT, detail)


def _is_guessed_sitemap(job: Job) -> bool:
    return bool(job.flags & UrlFlag.SITEMAP and job.flags & UrlFlag.GUESSED and not job.flags & UrlFlag.SEED)
