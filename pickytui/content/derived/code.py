"""The language of a block of code, in the many ways that highlighters name it."""

import re

from turbohtml import Element

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:(?:mw-)?highlight-(?:source-|lang-)?|language-|lang-|brush: ?|src-|sourceCode |code )([\w+#-]{1,30})"
)
_NO_LANGUAGE = ("default", "none", "text", "plain", "plaintext", "nohighlight", "wrapper", "container", "highlight")
#: A class that is only a language's name counts if it is one of these.
_WELL_KNOWN = re.compile(
    r"(?:^|\s)(bash|c|cpp|css|go|haskell|html|java|javascript|js|json|perl|php|python|ruby|rust|sh|sql|xml|yaml)(?:\s|$)"
)


def prepare_code(root: Element) -> None:
    for block in root.select("pre"):
        places = [
            *block.select("code")[:1],
            block,
            *(one for one in list(block.ancestors)[:7] if isinstance(one, Element)),
        ]
        language = next(filter(None, map(_language_of, places)), "")
        for code in block.select("code"):
            code.attrs.clear()
        block.attrs["class"] = "" if language.lower() in _NO_LANGUAGE or not language else f"language-{language}"
    for signature in root.select("dt.sig, dt:has(.descname, .sig-name)"):
        code = Element("code")
        code.set_text(" ".join(signature.text.split()))
        signature.clear()
        signature.append(code)


def _language_of(element: Element) -> str:
    named = element.attr("data-language") or element.attr("data-lang") or ""
    if element.tag in ("pre", "code") and (
        bare := _WELL_KNOWN.search(f"{element.attr('class')} {element.attr('lang')}")
    ):
        named = named or bare[1]
    if element.tag in ("pre", "code") and re.fullmatch(r"[\w+#-]{1,30}", named):
        return named
    match = _LANGUAGE.search(element.attr("class") or "")
    is_of_prose = match and "lang-" in match[0] and "highlight" not in match[0] and element.tag not in ("pre", "code")
    return match[1] if match and not is_of_prose else ""
