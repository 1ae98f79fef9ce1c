"""Choosing a parser for a body, and turning what it finds into a `ParsedPage`."""

import re
from hashlib import sha1

from pickytui.config.selectors import extract
from pickytui.content import sitemap
from pickytui.content.charsets import decode, encoding_of
from pickytui.content.document import Document, Source
from pickytui.content.feeds import is_feed, links_in_feed
from pickytui.content.html import note_relation, read_html
from pickytui.content.language import language_of
from pickytui.content.links import add_links, mark_routes, refresh_target
from pickytui.content.scripts import icons_in_manifest, imports_in
from pickytui.model.body import digest_from
from pickytui.model.compression import pack_page
from pickytui.model.links import LinkKind
from pickytui.model.media import binary_suffix, is_script, is_text_type
from pickytui.model.urls import WEB, normalise, resolve, split, url_key
from pickytui.model.values import ParsedPage
from pickytui.rules.actions import is_login_url, is_logout
from pickytui.rules.directives import robots_directives
from pickytui.rules.referrers import policy_flag
from pickytui.rules.reservations import recorded_metas
from pickytui.util.text import one_line, printable

_LONGEST_STUB = 200  # Characters.
_AT_ONCE = re.compile(r"\s*0+(?!\d)")
_LINK_ENTRY = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_LINK_PARAMETER = re.compile(r';\s*(\w+)\s*=\s*(?:"([^"]*)"|([^\s;]*))')


def _document(body: bytes, source: Source) -> Document:
    if source.sitemap:
        return sitemap.read_sitemap(body)
    if source.media_type == "text/html":
        return read_html(body, source)
    if source.media_type == "application/xhtml+xml":
        from pickytui.content.xhtml import read_xhtml

        return read_xhtml(body, source)
    if source.archive and is_script(source.media_type):
        code = decode(body, encoding_of(body, source.charset))
        imports = imports_in(code, source.import_folders)
        return Document(text="" if source.only_embedded else code, assets=imports, lists="assets")
    if source.archive and source.only_embedded and source.media_type.endswith("json"):
        return Document(assets=icons_in_manifest(body), lists="assets")
    if source.only_embedded and source.media_type != "text/css":
        return Document(lists="assets")
    if is_text_type(source.media_type) and not body.startswith(b"%PDF-"):
        encoding = encoding_of(body, source.charset)
        return _text_document(decode(body, encoding), encoding, body, source)
    from pickytui.content.files import read_file

    return read_file(body, source)


def _text_document(text: str, encoding: str, body: bytes, source: Source) -> Document:
    document = Document(text=text, encoding=encoding)
    if source.assets and source.media_type == "text/css":
        from pickytui.content.css import urls_in_css

        document.assets, document.lists = urls_in_css(text), "assets"
        document.text = "" if source.only_embedded else text
    elif source.follow_feed and is_feed(body):
        document.links, document.lists = links_in_feed(text, source.url), "pages"
    return document


def note_link_header(document: Document, source: Source) -> None:
    for target, written in _LINK_ENTRY.findall(source.link_header):
        parameters = {name.lower(): quoted or bare for name, quoted, bare in _LINK_PARAMETER.findall(written)}
        note_relation(document, parameters.get("rel", ""), resolve(target, source.url), parameters.get("hreflang"))


def _instant_refresh(source: Source, document: Document, base: str) -> str | None:
    """The other page that it sends a browser to at once. That is then its first link."""
    refresh = source.refresh if refresh_target(source.refresh) else document.refreshes_always and document.refresh
    if not (refresh and _AT_ONCE.match(refresh) and (href := refresh_target(refresh))):
        return None
    url = resolve(href, base)
    if not (url and url.startswith(WEB)) or url_key(normalise(url)) == url_key(source.url):
        return None
    starts_download = binary_suffix(split(url)[1]) or "download" in href.lower()  # A browser then stays on the page.
    return None if starts_download and len(document.text) > _LONGEST_STUB else url


def parse(body: bytes, source: Source) -> ParsedPage:
    return parsed_page(_document(body, source), body, source)


def parsed_page(document: Document, body: bytes, source: Source) -> ParsedPage:
    note_link_header(document, source)
    document.assets += [(url, "<script>", LinkKind.ASSET) for url in source.loaded]
    base = resolve(document.base, source.url) if document.base is not None else None
    base = base if base and base.startswith(WEB) else source.url
    directives = robots_directives(source.robots_tags, document.metas, source.token)
    title = printable(one_line((document.title or "")[:2000]), 500)
    canonical = resolve(document.canonical, base) if document.canonical else None
    canonical = normalise(canonical)[:2048] if canonical and canonical.startswith(WEB) else None
    if canonical and url_key(canonical) != url_key(source.url):
        document.links.append((canonical, "", LinkKind.CANONICAL))
    packed_body, packed_text = pack_page(body if source.keep_body else None, document.text, document.text_around)
    only_links_matter = source.is_file and not source.keep_body  # As in the check of a folder, without an audit.
    page = ParsedPage(
        title=title or None,
        base=None if base == source.url else base,
        canonical=canonical,
        noindex=bool(directives & {"noindex", "none"}),
        nofollow=bool(directives & {"nofollow", "none"}),
        lists=document.lists,
        encoding=document.encoding,
        language=language_of(document.text) if document.prose and not only_links_matter else None,
        packed_text=packed_text,
        packed_body=packed_body,
        digest=digest_from(sha1(body, usedforsecurity=False).digest()) if body else None,
        outline=document.outline,
        shortfall=document.shortfall,
        stand_in=document.stand_in,
        scripts=document.scripts,
        has_button=document.has_button,
        import_folders=tuple((name, resolve(url, base) or url) for name, url in document.import_folders),
        metas=recorded_metas(document.metas, source.token),
    )
    policies = [source.referrer_policy, *(content for name, content in document.metas if name == "referrer")]
    page.referring = policy_flag(",".join(policies)) or 0
    if (form := document.login_form) and (action := resolve(form.action, base) if form.action else source.url):
        page.login_form = form._replace(action=action)
    refreshes = list(filter(None, map(refresh_target, (source.refresh, document.refresh))))
    page.leaves_for = _instant_refresh(source, document, base)
    most = sitemap.MAX_URLS if document.lists else source.max_links
    document.links[:0] = [(href, "", LinkKind.ANCHOR) for href in refreshes]
    if source.rendered:
        mark_routes(document, base)
    add_links(page, document, base, most, source.strip_params, logged_in_at=source.url if source.logged_in else None)
    if source.logged_in:
        page.offers_logout = document.has_logout_form or any(is_logout(text, href) for href, text, _ in document.links)
        page.offers_login = not page.offers_logout and any(
            url.startswith(WEB) and is_login_url(url) for url in page.links
        )
    is_markup = source.media_type.endswith(("html", "xml")) and not source.flat
    is_json = source.media_type.endswith("json")
    if source.extract and (is_markup or is_json) and document.encoding:
        page.columns = extract(decode(body, document.encoding), source.extract, is_json=is_json)
    return page
