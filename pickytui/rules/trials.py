"""Which requests count as tries of a family, and what an answer brought apart from its words."""

import re
from urllib.parse import unquote

from pickytui.config.settings import Settings
from pickytui.model.media import HTML_TYPES
from pickytui.model.reasons import Reason
from pickytui.model.urls import split
from pickytui.model.values import Job, Result, State, UrlFlag
from pickytui.rules.actions import is_login_url
from pickytui.rules.admission import is_archived, is_only_embedded
from pickytui.rules.captures import reason_of
from pickytui.rules.changes import is_gone
from pickytui.rules.families import SERIES, Lead, Relation, is_dated, lead_of
from pickytui.rules.novelty import Gain
from pickytui.rules.yields import Ledger

_NO_LINK = UrlFlag.SEED | UrlFlag.SITEMAP | UrlFlag.REVISIT


def lead_of_job(job: Job) -> Lead:
    """A seed, a file that a page loads and the target of a redirect are in no family."""
    if job.hops or job.flags & _NO_LINK or is_only_embedded(job.flags):
        return Lead()
    return lead_of(job.url, job.referrer, page_was_waste=job.parent_family is not None)


def may_be_held(job: Job, settings: Settings) -> bool:
    """Where links are checked, every link of a real page is asked for, since only that shows whether it works."""
    if not settings.traps or job.flags & UrlFlag.VOUCHED or job.was_tried or job.only_test or job.priority < 0:
        return False
    is_checked = (settings.check_external or settings.check_assets) and job.parent_family is None
    return not (is_checked or is_archived(settings, job.flags))


def gain_at_a_glance(result: Result, lead: Lead, linking_noindex: bool, linking_language: str | None) -> Gain | None:
    """What an answer brought, if that shows without comparing words."""
    page, reason = result.page, reason_of(result)
    if result.location or reason is Reason.TYPE:
        return Gain.JUNK
    if not result.parsed or result.state is not State.FETCHED:
        # A broken link on a real page is a finding, and the report must have each of them.
        is_junk = reason is Reason.LOGIN or (is_gone(result.status, reason) and result.job.parent_family is not None)
        return Gain.JUNK if is_junk else None
    if page.lists or page.from_hook or result.saved_as or not (page.packed_text or result.content_type in HTML_TYPES):
        return Gain.NEW  # The user has asked for these, and they have no words to go by.
    if (
        linking_language
        and page.language
        and linking_language != page.language
        and lead.relation is Relation.TRANSLATION
    ):
        return Gain.NEW
    # Where all pages say noindex, as on a site in the making, it tells nothing.
    is_hidden = page.noindex and not linking_noindex
    return Gain.JUNK if is_hidden and lead.relation not in (Relation.NEXT_PAGE, *SERIES) else None


def settled_gain(result: Result, lead: Lead, gain: Gain | None, links: list[str], ledger: Ledger) -> Gain | None:
    """Takes in the links that the page has newly queued. None if the try says nothing of its family."""
    if gain is None or gain is Gain.NEW:
        return gain
    leads_on, url = False, result.job.url
    if result.location:  # What its target brings is not known yet.
        is_way_back = split(url)[1] in unquote(result.location.partition("?")[2])
        return Gain.DISTINCT if links and not (is_way_back or is_login_url(result.location)) else Gain.JUNK
    folder = url.rstrip("/") + "/" if lead.relation is Relation.NEAR and gain is not Gain.JUNK else "\0"
    for address in links:
        if address.startswith(folder) and "?" not in address:
            return Gain.NEW  # What lies below a list are its items.
        link = lead_of(address, url)
        by_link = Gain.NOTHING if lead.relation in SERIES and _is_of_entry(address, url) else ledger.gain_by(link, lead)
        if by_link is Gain.NEW:
            return by_link
        gain = by_link if by_link is Gain.DISTINCT else gain
        leads_on = leads_on or not set(link.families).isdisjoint(lead.families)
    if gain is Gain.DISTINCT:
        return gain
    if lead.relation in SERIES and not leads_on:
        return None  # A series that ends here is no trap.
    return gain if result.content_type in HTML_TYPES and not result.page.login_form else Gain.JUNK


def _is_of_entry(link: str, page: str) -> bool:
    """Whether a series makes such a link for each of its pages, as a calendar does for each day."""
    ours, theirs = (set(re.findall(r"\d+", split(url)[1])) for url in (link, page))
    return is_dated(link) or (bool(ours) and ours <= theirs)
