"""HTML as a browser reads it: turbohtml follows the WHATWG rules for encodings and for broken markup."""

import io
import re
from collections.abc import Callable

import turbohtml
from turbohtml import TokenType

from pickytui.config.selectors import select_elements
from pickytui.content.app_shells import needs_javascript, scripts_of
from pickytui.content.charsets import decode, encoding_of, parse_html
from pickytui.content.components import put_in_place
from pickytui.content.document import Document, Source
from pickytui.content.forms import find_login_form
from pickytui.content.links import refresh_target
from pickytui.content.scripts import imports_in, read_import_map
from pickytui.content.soft_errors import stand_in
from pickytui.content.text import text_of
from pickytui.model.links import LinkKind
from pickytui.model.media import binary_suffix, type_of_suffix
from pickytui.model.reasons import Cause, Reason
from pickytui.rules.actions import command_in_text, is_logout
from pickytui.rules.referrers import policy_flag

_LINKS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_TAGS = (*_LINKS, "base", "link", "meta", "title")
_SMALL = 30_000
_SHORT_SCRIPT = 1000
_MOST_TAGS = 200_000
_EMBEDS = ("img", "script", "source", "video", "audio", "track", "embed", "object", "link", "meta")
_RARE_EMBEDS = "use, image, input[type=image i], :is(body, table, td, th)[background]"
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_PREVIEWS = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")
_FEEDS = 'link[rel~=alternate i][href]:is([type*="rss+xml" i], [type*="atom+xml" i], [type*="feed+json" i])'
_MOST_FEEDS = 3
_ACTING_CLASS = re.compile(
    r"(?:^|[\s_-]|submit)(?:log-?out|sign-?out|delete|trash)(?:$|\s|[_-](?:link|btn|button))", re.I
)
_ACTING_ICON = re.compile(r"(?:fa|bi|icon|mdi|glyphicon|octicon)-(?:trash|delete|del\b|sign-?out|log-?out)", re.I)
EMBEDDING_LINKS = {"stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest"}
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+|[^,]*)")
_SOUGHT = (*_TAGS, "template", "form")

Attribute = Callable[[str], str | None]


def candidates_in(srcset: str) -> list[str]:
    return _CANDIDATE.findall(srcset)


def note_relation(document: Document, rel: str, href: str | None, hreflang: str | None) -> None:
    """Take a `<link>`, or an entry of a Link header, if it names another page of the site."""
    relations = rel.lower().split()
    if not href:
        return
    if document.canonical is None and "canonical" in relations:
        document.canonical = href
    elif hreflang and "alternate" in relations:
        document.links.append((href, hreflang[:20], LinkKind.ALTERNATE))
    elif "next" in relations:
        document.links.append((href, "", LinkKind.NEXT))
    elif "prev" in relations or "previous" in relations:
        document.links.append((href, "", LinkKind.PREVIOUS))


def note_element(document: Document, tag: str, attribute: Attribute) -> None:
    """Take what an element says of the page as a whole."""
    if tag == "base":
        if document.base is None:
            document.base = attribute("href")
    elif tag == "link":
        note_relation(document, attribute("rel") or "", attribute("href"), attribute("hreflang"))
    elif tag == "meta" and (content := attribute("content")):
        if name := attribute("name"):
            document.metas.append((name.strip().lower(), content))
        if document.refresh is None and (attribute("http-equiv") or "").strip().lower() == "refresh":
            document.refresh = content


def note_asset(document: Document, tag: str, attribute: Attribute) -> None:
    if tag == "meta":
        is_image = (attribute("property") or attribute("name") or "").lower() in _PREVIEWS
        found = [attribute("content")] if is_image else []
    elif tag == "link":
        embeds = EMBEDDING_LINKS.intersection((attribute("rel") or "").lower().split())
        found = [attribute("href")] if embeds else []
    elif tag in ("use", "image"):
        found = [(attribute("href") or attribute("xlink:href") or "").partition("#")[0]]
    elif tag in ("input", "body", "table", "td", "th"):
        found = [attribute("src" if tag == "input" else "background")]
    else:
        found = [attribute("data" if tag == "object" else "src"), attribute("poster")]
        found += map(attribute, LAZY_SOURCES)
        for name in ("srcset", "data-srcset", "data-lazy-srcset"):
            found += candidates_in(attribute(name) or "")
    text, kind = (alt, LinkKind.IMAGE) if (alt := attribute("alt")) else (f"<{tag}>", LinkKind.ASSET)
    document.assets += [(href, text, kind) for href in found if href and href.strip()]


def _note_styles(document: Document, tree: turbohtml.Document) -> None:
    from pickytui.content.css import urls_in_css

    styles = [style.text for style in tree.select("style")] + [
        one.attr("style") or "" for one in tree.select("[style]")
    ]
    for css in styles:
        if "(" in css or "@" in css:
            document.assets += urls_in_css(css)


def _note_imports(document: Document, tree: turbohtml.Document) -> None:
    for import_map in tree.select("script[type=importmap i]"):
        modules, folders = read_import_map(import_map.text)
        document.assets += modules
        document.import_folders += folders
    for module in tree.select("script[type=module i]:not([src])"):
        document.assets += imports_in(module.text, document.import_folders)


def _note_large_pictures(document: Document, tree: turbohtml.Document) -> None:
    """The full picture that a thumbnail links to counts as embedded, so that an archive takes it from any host."""
    hrefs = (link.attr("href") or "" for link in tree.select("a[href]:has(img)"))
    pictures = {href for href in hrefs if (type_of_suffix(binary_suffix(href) or "") or "").startswith("image/")}
    document.assets += [(href, "<img>", LinkKind.ASSET) for href in sorted(pictures)]
    document.links[:] = [link for link in document.links if link[0] not in pictures]


def _is_scripted(anchor: turbohtml.Element) -> bool:
    methods = [anchor.attr(name) for name in ("data-method", "data-turbo-method")]
    is_htmx = any(anchor.attr(name) is not None for name in ("hx-post", "hx-delete"))
    return is_htmx or any(method and method.lower() != "get" for method in methods)


def _acts(anchor: turbohtml.Element) -> bool:
    return (
        any(anchor.attr(name) is not None for name in ("data-confirm", "data-turbo-confirm"))
        or "confirm" in (anchor.attr("onclick") or "").lower()
        or bool(_ACTING_CLASS.search(f"{anchor.attr('class') or ''} {anchor.attr('id') or ''}"))
        or any(_ACTING_ICON.search(icon.attr("class") or "") for icon in anchor.select("i, span, svg")[:3])
        or bool(len(anchor.text.strip()) < 3 and command_in_text(_label(anchor)))
    )


def _label(anchor: turbohtml.Element) -> str:
    """What a link with only an icon is called."""
    image = anchor.select_one("img[alt]")
    return anchor.attr("aria-label") or anchor.attr("title") or (image.attr("alt") if image else None) or ""


def _refreshes_always(tree: turbohtml.Document, refresh: str) -> bool:
    """A refresh in `<noscript>` is for browsers without scripts, unless a script sends the others the same way."""
    if tree.select_one("meta[http-equiv=refresh i]:not(noscript *)"):
        return True
    target, scripts = refresh_target(refresh), [script.text for script in tree.select("script:not([src])")]
    return any(target and target in code and "location" in code and len(code) < _SHORT_SCRIPT for code in scripts)


def read_html(body: bytes, source: Source) -> Document:
    if source.flat or (len(body) > 3 * _MOST_TAGS and body.count(b"<") > _MOST_TAGS):
        return _read_stream(body, source)
    tree = parse_html(body, source.charset, allow_declarative_shadow_roots=False)
    elements = list(tree.iter_elements(_SOUGHT))
    tags = [element.tag for element in elements]
    if "template" in tags or "iframe" in tags:
        put_in_place(tree)
        tree.remove("template")  # A browser neither shows nor follows what the others hold.
        elements = list(tree.iter_elements(_SOUGHT))
        tags = [element.tag for element in elements]
    document = Document(encoding=tree.encoding)
    if "form" in tags:
        forms = [element for tag, element in zip(tags, elements, strict=True) if tag == "form"][:50]
        document.login_form = find_login_form(tree)
        actions = [(form, action) for form in forms if source.logged_in and (action := form.attr("action")) is not None]
        document.has_logout_form = any(is_logout(form.text, action) for form, action in actions)
    document.ids = [element.attr("id") or "" for element in tree.select("[id]")]
    document.ids += [element.attr("name") or "" for element in tree.select("a[name]")]
    for element in tree.select("[rel~=noreferrer i], [referrerpolicy]"):
        is_silent = "noreferrer" in (element.attr("rel") or "").lower()
        flag = policy_flag("no-referrer" if is_silent else element.attr("referrerpolicy") or "")
        if flag is not None:
            document.referring[element.attr("href") or element.attr("src") or ""] = flag
    links, anchor = document.links, LinkKind.ANCHOR
    for tag, element in zip(tags, elements, strict=True):
        if tag == "a":
            href = element.attr("href")
            if href is None and element.namespace is turbohtml.Namespace.SVG:
                href = element.attr("xlink:href")
            if href is not None and source.logged_in:
                text = element.text if any(map(str.isalpha, element.text)) else _label(element)
                links.append((href, text, anchor))
                if _is_scripted(element):
                    document.scripted.add((href, text))
                elif _acts(element):
                    document.acting.add((href, text))
            elif href is not None:
                links.append((href, element.text, anchor))
        elif tag in _LINKS:
            if (href := element.attr(_LINKS[tag])) is not None:
                links.append((href, element.attr("alt") or "", anchor))
        elif element.namespace is not turbohtml.Namespace.HTML:
            continue
        elif tag != "title":
            note_element(document, tag, element.attr)
        elif document.title is None:
            document.title = element.text
    for element in (*tree.iter_elements(_EMBEDS), *tree.select(_RARE_EMBEDS)) if source.assets else ():
        note_asset(document, element.tag, element.attr)
    if source.assets:
        _note_styles(document, tree)
    if source.archive:
        _note_imports(document, tree)
        _note_large_pictures(document, tree)
    for feed in tree.select(_FEEDS)[:_MOST_FEEDS] if source.finds_feeds else ():
        links.append((feed.attr("href") or "", "", LinkKind.FEED))
    if source.may_render:
        document.scripts = scripts_of(tree)
        document.has_button = bool(source.click and select_elements(tree, source.click))
    document.refreshes_always = document.refresh is not None and _refreshes_always(tree, document.refresh)
    lists_pages = len(body) < _SMALL and tree.select_one("main nav a")  # Taking the text removes the menus.
    document.text, document.text_around = text_of(tree)
    document.stand_in = None if source.is_file else stand_in(tree, body, document, source)
    if document.stand_in is None and not lists_pages and needs_javascript(tree, document):
        document.shortfall = Cause(Reason.JAVASCRIPT)
    return document


def _read_stream(body: bytes, source: Source) -> Document:
    """Read tags one by one, in time and memory that grow only with the length."""
    encoding = encoding_of(body, source.charset, html=True)
    document = Document(encoding=encoding, shortfall=Cause(Reason.TANGLED))
    words, inside = io.StringIO(), ""
    for token in turbohtml.tokenize(decode(body, encoding)):
        if token.type is TokenType.START_TAG:
            inside = token.tag or ""
            if inside in _LINKS and (href := token.attr(_LINKS[inside])) is not None:
                document.links.append((href, "", LinkKind.ANCHOR))
            elif inside in _TAGS:
                note_element(document, inside, token.attr)
            if source.assets and inside in _EMBEDS:
                note_asset(document, inside, token.attr)
        elif token.type is TokenType.END_TAG:
            inside = ""
        elif token.type is TokenType.TEXT and inside not in ("script", "style"):
            if inside != "title":
                words.write(f"{token.data} ")
            elif document.title is None:
                document.title = token.data
    document.text = words.getvalue()
    return document
