"""Formulas. A page may hold one as TeX, as MathML and as a drawing, all at once. Here each becomes one piece of TeX."""

import re
from itertools import takewhile

import turbohtml
from turbohtml import Element, Text

from pickytui.content.derived.drawn_formulas import mathml_of_drawing
from pickytui.content.derived.mathml import tex_of

#: The tag of the element that takes a formula's place. Its text is the TeX, between dollar signs.
FORMULA = "tex-formula"

_DRAWN_BY_MATHJAX = (
    ".MathJax_Preview, .MathJax_Display, .MathJax_SVG_Display, .MJXc-display, .MathJax_CHTML, .MathJax_SVG"
    ", .MathJax_MathML, .MathJax"
)
_WRAPPERS = (
    f":is(.mwe-math-element, .katex-display, .katex, mjx-container, {_DRAWN_BY_MATHJAX}, [data-tex], [data-latex])"
    ":not(p, body, :has(p, h1, h2, li))"
)
_SOURCES = ("data-tex", "data-latex", "data-math", "alttext", "alt")
_PICTURES = "img:is(.math, .latex, .tex, [class*=mwe-math], [class*=ql-img], div.math [src*=math])[alt]"
_MARKED = ".math, .arithmatex, .math-inline, .math-display, .math-container, .mathjax, .tex, math-renderer"
_IS_DISPLAYED = (
    "math[display=block], mjx-container[display=true], .katex-display, .MathJax_Display, div.math, .math-display"
    ", .mwe-math-fallback-image-display, .mwe-math-element-block, .math.display, eq[env=displaymath]"
)
_NO_FORMULAS = f"pre, code, kbd, samp, tt, script, style, textarea, {FORMULA}"
_DELIMITED = re.compile(
    r"\\\((?P<inline>(?:(?!\\\().){1,2000}?)\\\)|\\\[(?P<bracketed>(?:(?!(?<!\\)\\\[).){1,5000}?)\\\]"
    r"|\$\$(?P<doubled>[^$]{1,5000})\$\$"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align(?:at|ed)?|gather|multline|eqnarray|cases|[pbv]?matrix)\*?)\}"
    r".{1,5000}?\\end\{(?P=name)\})"
    r"|(?<![\\$\w])\$(?P<single>[^\s$](?:[^$\n]{0,500}[^\s$\\])?)\$(?![\d$])",
    re.S,
)
_LOOKS_LIKE_TEX = re.compile(
    r"[_^]\{|\\(?:begin|[dt]?frac|sqrt|sum|prod|int|lim|math[a-z]+|text|left|cdot|times|[lgn]eq?|infty|sin|cos|log|in"
    r"|alpha|beta|gamma|[dD]elta|epsilon|theta|lambda|mu|pi|sigma|phi|[oO]mega|partial|approx)(?![a-zA-Z])"
)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_STYLE = re.compile(r"\{\\(?:display|text)style (.*)\}")


def _formula(tex: str, *, is_displayed: bool) -> Element:
    tex = " ".join(_COMMENT.sub(" ", tex).split())
    if (whole := _DELIMITED.fullmatch(tex)) and not whole["environment"]:
        tex = whole[whole.lastgroup or 0].strip()
    tex = styled[1] if (styled := _STYLE.fullmatch(tex)) else tex
    formula, marks = Element(FORMULA), "$$" if is_displayed else "$"
    formula.set_text(f"{marks}{tex}{marks}" if tex else "")
    return formula


def _source_in(holder: Element) -> str:
    if annotation := holder.select_one("annotation[encoding*=tex i]:not([encoding=text], [encoding*=plain])"):
        return annotation.text
    carriers = [holder, *holder.select("math, mjx-math, img")[:2]]
    written = (one.attr(name) for one in carriers for name in _SOURCES)
    if tex := next((one for one in written if one and one not in ("true", "false")), None):
        return tex
    math = holder if holder.tag == "math" else holder.select_one("math") or mathml_of_drawing(holder)
    return tex_of(math) if math else ""


def _from_scripts(tree: turbohtml.Document) -> None:
    """MathJax 2 keeps the source in a script, and puts its drawings before that."""
    for script in tree.select('script[type^="math/" i]'):
        before = (one for one in script.previous_siblings if isinstance(one, Element) or one.text.strip())
        for drawing in list(takewhile(lambda one: isinstance(one, Element) and one.matches(_DRAWN_BY_MATHJAX), before)):
            drawing.extract()
        kind, tex = (script.attr("type") or "").lower(), re.sub(r"^%\s*<!\[CDATA\[|%\]\]>$", "", script.text.strip())
        if "mml" in kind and (math := turbohtml.parse(tex).select_one("math")):
            tex = _source_in(math)
        script.replace_with(_formula(tex, is_displayed="display" in kind))


def _from_elements(tree: turbohtml.Document) -> None:
    for holder in tree.select(f":is({_WRAPPERS}, math, {_PICTURES}):not(pre *)"):
        if tree in holder.ancestors and (tex := _source_in(holder)).strip():  # Unless one around it has gone.
            is_displayed = holder.closest(_IS_DISPLAYED) or holder.select_one(_IS_DISPLAYED)
            holder.replace_with(_formula(tex, is_displayed=bool(is_displayed)))
    for marked in tree.select(".math:is(.inline, .display, .math-inline, .math-display):not(:has(*)), eq[env]"):
        marked.replace_with(_formula(marked.text, is_displayed=marked.matches(_IS_DISPLAYED)))


def _from_text(tree: turbohtml.Document) -> None:
    """What a script would draw. Without one, a dollar sign is money unless TeX follows it."""
    texts = [one for one in tree.descendants if isinstance(one, Text) and ("\\" in one.data or "$" in one.data)]
    loaders = " ".join(one.attr("src") or one.text[:5000] for one in (tree.select("script") if texts else ()))
    has_library = re.search("mathjax|katex", loaders, re.I)
    for text in texts:
        if not isinstance(text.parent, Element) or text.parent.closest(_NO_FORMULAS):
            continue
        is_expected, parts, end = has_library or text.parent.closest(_MARKED), list[Element | Text](), 0
        for found in _DELIMITED.finditer(text.data):
            if is_expected or _LOOKS_LIKE_TEX.search(found[0]):
                is_inline = found["inline"] or found["single"]
                parts += [Text(text.data[end : found.start()]), _formula(found[0], is_displayed=not is_inline)]
                end = found.end()
        if parts:
            text.replace_with(*parts, Text(text.data[end:]))


def unify_formulas(tree: turbohtml.Document) -> None:
    _from_scripts(tree)
    _from_elements(tree)
    _from_text(tree)
