"""The checks that judge one page by itself. Each is a function, and the tables at the end say which pages it gets."""

import re
from collections.abc import Callable, Iterator

from rich.cells import cell_len

from pickytui.content.derived.facts import Facts, Markup
from pickytui.model.values import Rendering
from pickytui.results.audit.site import Found, Site
from pickytui.store.queries.rows import UrlRow
from pickytui.util.text import plural
from pickytui.util.units import show_bytes, show_seconds

_WORDS_TO_TELL_A_LANGUAGE = 100
#: Codes that mean one language, or languages that a detector takes for one another.
_ALIKE = ("no nb nn da", "he iw", "id in ms", "sr hr bs sh me", "tl fil", "jv jw", "zh yue", "gl pt", "ro mo")
_LIKE = {code: group for group in _ALIKE for code in group.split()}


def _length(check: str, row: UrlRow, value: str | None, limits: tuple[int, int]) -> Iterator[Found]:
    """Search results cut by width, and a Chinese, Japanese or Korean letter is twice as wide."""
    if value and not limits[0] <= (width := cell_len(value)) <= limits[1]:
        side = f"under {limits[0]}" if width < limits[0] else f"over {limits[1]}"
        size = plural(len(value), "character") + f", as wide as {width}" * (width != len(value))
        yield Found(check, row.id, f"{size}, {side}", subject=value, variant=side)


def title(site: Site, row: UrlRow, _facts: Facts) -> Iterator[Found]:
    if not row.title:
        yield Found("title-missing", row.id, "it has no title")
    yield from _length("title-length", row, row.title, site.limits.title_length)


def canonical_missing(_site: Site, row: UrlRow, facts: Facts) -> Iterator[Found]:
    if not row.canonical:
        is_unusable = facts.markup and facts.markup.canonicals
        detail = "its canonical is no web address" if is_unusable else "it names no canonical"
        yield Found("canonical-missing", row.id, detail)


def thin(site: Site, row: UrlRow, facts: Facts) -> Iterator[Found]:
    if facts.words < site.limits.thin:
        yield Found("thin", row.id, f"{plural(facts.words, 'word')}, under {site.limits.thin:,}")


def noindex(site: Site, row: UrlRow, _facts: Facts) -> Iterator[Found]:
    if site.noindex.holds_for(row):
        yield Found("noindex", row.id, "it is marked noindex")


def slow(site: Site, row: UrlRow, _facts: Facts) -> Iterator[Found]:
    if row.seconds and row.seconds > site.limits.slow and not site.folder:
        yield Found("slow", row.id, f"it took {show_seconds(row.seconds)}, over {show_seconds(site.limits.slow)}")


def heavy(site: Site, row: UrlRow, _facts: Facts) -> Iterator[Found]:
    if row.size and row.size > site.limits.heavy:
        yield Found("heavy", row.id, f"{show_bytes(row.size)} of HTML")


def canonical_target(site: Site, row: UrlRow, facts: Facts) -> Iterator[Found]:
    named = {site.key_of(url): url for url in facts.markup.canonicals} if facts.markup else {}
    if len(named) > 1:
        first, second, *_ = named.values()
        yield Found(
            "canonical-target", row.id, f"it names another canonical too: {second}", subject=first, variant="two"
        )
    elif row.canonical and site.key_of(row.canonical) != site.key_of(row.url):
        trouble = site.why_not_indexable(row.canonical, robots_count=False)
        if trouble:
            yield Found("canonical-target", row.id, f"its canonical {trouble}", row.canonical)


def canonical_outside_head(_site: Site, row: UrlRow, facts: Facts) -> Iterator[Found]:
    if facts.markup and (what := facts.markup.head_ended_by):
        yield Found("canonical-outside-head", row.id, f"the head has ended before it, at {what}", variant=what)


def description(site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    if not markup.description:
        yield Found("description-missing", row.id, "it has no description")
    yield from _length("description-length", row, markup.description, site.limits.description_length)


def headings(_site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    if not markup.h1_count:
        yield Found("h1-missing", row.id, "it has no h1")
    elif markup.h1_count > 1:
        yield Found("h1-multiple", row.id, f"it has {markup.h1_count} h1 headings")
    if markup.skipped_heading:
        yield Found("heading-skipped", row.id, markup.skipped_heading)


def lang_missing(_site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    if not markup.lang:
        yield Found("lang-missing", row.id, "it declares no language")


def lang_mismatch(_site: Site, row: UrlRow, facts: Facts) -> Iterator[Found]:
    if facts.markup and facts.markup.lang and row.language and facts.words >= _WORDS_TO_TELL_A_LANGUAGE:
        declared, detected = (re.split("[-_]", code.lower())[0] for code in (facts.markup.lang, row.language))
        if len(declared) == 2 and _LIKE.get(declared, declared) != _LIKE.get(detected, detected):
            yield Found("lang-mismatch", row.id, f"its text is in {detected}", facts.markup.lang, variant=detected)


def viewport_missing(_site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    if not markup.has_viewport:
        yield Found("viewport-missing", row.id, "it has no viewport tag")


def structured_data(_site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    if markup.bad_json_ld:
        yield Found("structured-data-invalid", row.id, markup.bad_json_ld)


def alt_missing(_site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    for url, in_frame in markup.without_alt:
        yield Found("alt-missing", row.id, "the image has no alt", url, in_frame=in_frame)


def link_text_empty(_site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    for url, in_frame in markup.without_text:
        yield Found("link-text-empty", row.id, "the link has no text", url, in_frame=in_frame)


def resource_disallowed(site: Site, row: UrlRow, markup: Markup) -> Iterator[Found]:
    for url in filter(site.is_disallowed, dict.fromkeys(markup.resources)):
        yield Found("resource-disallowed", row.id, "robots.txt disallows this script or style", url)


def mixed_content(_site: Site, row: UrlRow, facts: Facts) -> Iterator[Found]:
    for url, in_frame in facts.markup.insecure if facts.markup else ():
        yield Found("mixed-content", row.id, "this goes over plain HTTP", url, in_frame=in_frame)


def check_rendering(row: UrlRow, rendering: Rendering) -> Iterator[Found]:
    for error in rendering.errors:
        yield Found("script-error", row.id, "a script threw this", error)
    for url, why in rendering.refused.items():
        yield Found("resource-refused", row.id, why, url.partition("?")[0], url)


_OF_EVERY_PAGE = (noindex, slow, heavy, canonical_target, canonical_outside_head, mixed_content)
_OF_INDEXABLE = (title, canonical_missing, thin, lang_mismatch)
_OF_INDEXABLE_MARKUP: tuple[Callable[[Site, UrlRow, Markup], Iterator[Found]], ...] = (
    *(description, headings, lang_missing, viewport_missing, structured_data),
    *(alt_missing, link_text_empty, resource_disallowed),
)


def check_page(site: Site, row: UrlRow, facts: Facts, *, has_content: bool) -> Iterator[Found]:
    for check in (*_OF_EVERY_PAGE, *(_OF_INDEXABLE if has_content else ())):
        yield from check(site, row, facts)
    for of_markup in _OF_INDEXABLE_MARKUP if has_content else ():
        if facts.markup:
            yield from of_markup(site, row, facts.markup)
