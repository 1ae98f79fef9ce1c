"""MathML as TeX, for a formula that comes without its source."""

import re

from turbohtml import Element

_FORMS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
}
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munderover": "_^"}
_LIMITS = {"munder": "_", "mover": "^"}
_TAKES_LIMITS = re.compile(r"[∑∏∫⋃⋂]|\\(?:lim|max|min) ")
_ACCENTS = {"^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "˙": "dot", "¨": "ddot", "→": "vec", "\u20d7": "vec"}
_ACCENTS |= dict.fromkeys("¯‾―_", "overline")
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|exp|lim|max|min|det|gcd")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")
_SPECIAL = re.compile(r"[{}#$%&_]")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))  # Such as "times" between two letters.


def _token(element: Element) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", element.text.translate(_INVISIBLE).replace("\\", r"\backslash "))
    if element.tag in ("mtext", "ms"):
        return rf"\text{{{text}}}" if text.strip() else " "
    if _FUNCTION.fullmatch(text := text.strip()):
        return f"\\{text} "
    if element.attr("mathvariant") == "double-struck":
        return rf"\mathbb{{{text}}}"
    return rf"\mathrm{{{text}}}" if len(text) > 1 and text.isalpha() else text


def _base(tex: str) -> str:
    return tex.strip() if re.fullmatch(r".?|\d+|\\\w+ ", tex) else f"{{{tex}}}"


def _multiscripts(children: list[Element], parts: list[str]) -> str:
    """After the base come pairs of a lower and an upper script. Those after `mprescripts` stand before it."""
    split = next((place for place, child in enumerate(children) if child.tag == "mprescripts"), len(children))
    after, before = (
        "".join(f"{'_^'[place % 2]}{{{one}}}" for place, one in enumerate(scripts) if one)
        for scripts in (parts[1:split], parts[split + 1 :])
    )
    return ("{}" + before if before else "") + _base(parts[0]) + after


def tex_of(element: Element) -> str:
    tag, children = element.tag, [child for child in element.children if isinstance(child, Element)]
    if tag in _UNSEEN:
        return ""
    if tag == "mspace":
        return " "
    if not children or tag in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(element)
    parts = list(map(tex_of, children[:1] if tag in ("semantics", "maction") else children))
    if marks := _SCRIPTS.get(tag) or (_TAKES_LIMITS.fullmatch(parts[0]) and _LIMITS.get(tag)):
        return _base(parts[0]) + "".join(f"{mark}{{{part}}}" for mark, part in zip(marks, parts[1:], strict=False))
    if tag in _FORMS and len(parts) == 2:
        if tag == "mover" and (accent := _ACCENTS.get(children[1].text.strip())):
            return rf"\{accent}{{{parts[0]}}}"
        has_no_line = re.fullmatch(r"0[a-z]*", element.attr("linethickness") or "")
        return rf"{{{parts[0]} \atop {parts[1]}}}" if has_no_line else _FORMS[tag].format(*parts)
    if tag == "mmultiscripts":
        return _multiscripts(children, parts)
    if tag == "mfenced":
        opening, closing = (element.attrs.get(name, usual) for name, usual in (("open", "("), ("close", ")")))
        return _SPECIAL.sub(r"\\\g<0>", f"{opening}\0{closing}").replace("\0", ", ".join(parts))
    if tag == "menclose" and "strike" in (element.attr("notation") or ""):
        return rf"\cancel{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag in ("mtr", "mlabeledtr"):
        return " & ".join(parts)
    return rf"\sqrt{{{''.join(parts)}}}" if tag == "msqrt" else "".join(parts)
