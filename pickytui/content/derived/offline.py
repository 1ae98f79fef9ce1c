"""A page, a stylesheet or a script whose links lead to files beside it."""

import json
import re
from collections.abc import Callable, Mapping

from turbohtml import Document, Element

from pickytui.content.charsets import decode, encoding_of
from pickytui.content.document import Source
from pickytui.content.html import LAZY_SOURCES, candidates_in
from pickytui.content.scripts import IMPORT, IS_ADDRESS, json_object, tables_of
from pickytui.content.trees import base_of, tree_of
from pickytui.model.filenames import file_name
from pickytui.model.media import is_script
from pickytui.model.urls import WEB, normalise, resolve, route_of, split, url_key, without_parameters

_BOM = "\ufeff"  # It overrules whatever encoding the file declares.
_IMAGE_SET = re.compile(r"image-set\([^;{}]{0,2000}")
_BARE_STRING = re.compile(r"""(image-set\(\s*|,\s*)("[^"]*"|'[^']*')""")
_HARMLESS = ("data:", "mailto:", "tel:", "javascript:", "about:")

_SVG_CODE = re.compile(
    rb"""<(?:\w+:)?script\b(?:[^>]*/>|.*?(?:</(?:\w+:)?script\s*>|\Z))|\son[a-z]+\s*=\s*(?:"[^"]*"|'[^']*')""",
    re.I | re.S,
)
_SVG_LOADS = re.compile(
    rb"""(<(?!(?:\w+:)?a\s)[^<>]{1,2000}?(?:href|src|data)\s*=\s*["']\s*|url\(\s*["']?|@import\s*["'])https?:""", re.I
)
_POLICY = "default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'"
# No policy keeps a script from leaving the page, or from using WebRTC.
_GUARD = """window.RTCPeerConnection = window.webkitRTCPeerConnection = undefined;
window.navigation?.addEventListener("navigate", event => {
  const to = new URL(event.destination.url), isOwn = to.protocol == "file:" || to.origin == location.origin;
  if (!isOwn && !event.userInitiated && !navigator.userActivation?.isActive) event.preventDefault();
});"""
_HEAD = f"""<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off"><script>{_GUARD}</script>"""
_HINTS = ", ".join(f"link[rel~={name} i]" for name in ("preconnect", "dns-prefetch", "prefetch", "prerender"))

_Relink = Callable[[str], str | None]


def _cut_off(tree: Document) -> None:
    """Make sure that opening the page asks the network for nothing. Its links still lead there."""
    tree.remove(f"{_HINTS}, script[type=speculationrules i]")
    for refresh in tree.select("meta[http-equiv=refresh i]"):
        if re.search("https?://", refresh.attr("content") or ""):
            refresh.decompose()
    for frame in tree.select("iframe[src^=http], frame[src^=http]"):  # Chromium connects before it reads the policy.
        frame.attrs["data-live-src"] = frame.attr("src") or ""
        del frame.attrs["src"]
    if head := tree.select_one("head"):
        head.insert_adjacent_html("afterbegin", _HEAD)


def offline_picture(svg: bytes) -> bytes:
    """An SVG that is opened or framed runs its scripts and loads other files, and can be given no policy."""
    without_code = _SVG_CODE.sub(b"", svg)
    return _SVG_LOADS.sub(rb"\1about:", without_code)


def _relinker(base: str, source: Source, files: Mapping[int, str]) -> _Relink:
    def relink(href: str) -> str | None:
        url = resolve(href, base)
        if source.rendered and url and (route := route_of(href.strip().partition("#")[2])):
            route, _, anchor = route.partition("?id=")
            if file := files.get(url_key(normalise(url) + route)):
                return f"{file}#{anchor}" if anchor else file
        if href.startswith("#") or (url and url.startswith(_HARMLESS)):
            return None
        if not (url and url.startswith(WEB)):
            return "#"  # Such as file:, which would lead into the reader's own disk.
        _, mark, fragment = href.strip().partition("#")
        stored = without_parameters(normalise(url), source.strip_params) if "?" in url else normalise(url)
        return files.get(url_key(stored), url) + mark + fragment

    return relink


def _with_url_functions(css: str) -> str:
    """image-set() may hold bare strings, which turbohtml does not take for links."""
    return _IMAGE_SET.sub(lambda found: _BARE_STRING.sub(r"\1url(\2)", found[0]), css)


def _with_local_imports(code: str, relink: _Relink) -> str:
    def relinked(found: re.Match[str]) -> str:
        address = relink(found[2]) if found[2].startswith(IS_ADDRESS) else None
        return found[1] + address if address and address.startswith(".") else found[0]

    return IMPORT.sub(relinked, code)


def _relink_modules(tree: Document, relink: _Relink, base: str, top: str) -> None:
    for script in tree.select("script[type=module i]:not([src])"):
        script.set_text(_with_local_imports(script.text, relink))
    for script in tree.select("script[type=importmap i]"):
        import_map = json_object(script.text)
        for table in tables_of(import_map):
            for name, address in table.items():
                if isinstance(address, str) and (url := resolve(address, base)) and url.startswith(WEB):
                    folder = f"{top}{file_name(url, '').parts[0]}{split(url)[1]}"
                    table[name] = folder if address.endswith("/") else relink(address)
        script.set_text(json.dumps(import_map).replace("<", "\\u003c"))


def offline_copy(body: bytes, source: Source, files: Mapping[int, str], top: str) -> bytes:
    """`files` has the relative path for each URL's key, and `top` that of the mirror. Other links become absolute."""
    if is_script(source.media_type):
        code = body.decode(errors="surrogateescape")
        return _with_local_imports(code, _relinker(source.url, source, files)).encode(errors="surrogateescape")
    if source.media_type == "text/css":
        sheet = Element("style")
        sheet.set_text(_with_url_functions(decode(body, encoding_of(body, source.charset))))
        sheet.rewrite_links(_relinker(source.url, source, files))
        return (_BOM + sheet.text).encode(errors="replace")
    tree = tree_of(body, source, as_written=True)
    relink = _relinker(base := base_of(tree, source.url), source, files)
    if source.rendered:  # It is stored as its scripts left it. Without their data, they would only undo that.
        tree.remove("script:not([type*=json i]), link[rel~=modulepreload i]")
    _relink_modules(tree, relink, base, top)
    # These would send a browser back to the site, or make it refuse a file from the disk.
    tree.remove("base, meta[http-equiv=content-security-policy i]")
    for element in tree.select("[integrity], [crossorigin]"):
        element.attrs.pop("integrity", None)
        element.attrs.pop("crossorigin", None)
    for image in tree.select("img, source"):  # The script that would load them may not run.
        lazy = [*map(image.attr, LAZY_SOURCES), *candidates_in(image.attr("data-srcset") or "")]
        if address := next(filter(None, lazy), None):
            for name in (*LAZY_SOURCES, "data-srcset", "data-lazy-srcset", "srcset"):
                image.attrs.pop(name, None)
            image.attrs["srcset" if image.closest("picture") and image.tag == "source" else "src"] = address
    for style in tree.select("style"):
        style.set_text(_with_url_functions(style.text))
    tree.rewrite_links(relink)
    _cut_off(tree)
    return (_BOM + tree.html).encode(errors="replace")
