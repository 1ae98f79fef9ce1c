"""The parts of a page that a browser shows from markup of their own: declarative shadow roots, and `srcdoc` frames."""

import turbohtml

from pickytui.content.charsets import parse_html

_DEEPEST_FRAMES = 3
_MOST_FRAMES = 200


def put_in_place(tree: turbohtml.Document) -> None:
    """For a tree that was parsed without attaching its shadow roots."""
    for _ in range(_DEEPEST_FRAMES):
        for frame in tree.select("iframe[srcdoc]")[:_MOST_FRAMES]:
            inner = turbohtml.parse(frame.attr("srcdoc") or "", allow_declarative_shadow_roots=False)
            del frame.attrs["srcdoc"]
            inner.remove("title, base, meta, link:not([rel~=stylesheet i])")  # These speak of the frame alone.
            markup = "".join(part.inner_html for part in inner.select("head, body"))
            frame.insert_adjacent_html("afterend", f"<div>{markup}</div>")
    for template in reversed(tree.select("template:is([shadowrootmode=open i], [shadowrootmode=closed i])")):
        template.replace_with(*(node for content in template.children for node in content.children))


def parse_whole(body: bytes, charset: str | None, *, positions: bool = False) -> turbohtml.Document:
    """The tree of a page, with those parts in their places."""
    tree = parse_html(body, charset, positions=positions, allow_declarative_shadow_roots=False)
    if next(tree.iter_elements(("iframe", "template")), None) is not None:
        put_in_place(tree)
    return tree
