"""The exact text of a block of code. Highlighters lay it out as spans, lists or tables, with line numbers beside it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import turbohtml
from turbohtml import Element, Node, Text

#: What holds code although it is no `<pre>`.
_HOLDERS = (
    "div.fragment:has(> div.line), table:has(> tbody > tr > td.blob-code), .syntaxhighlighter td.code, "
    ".cm-content:has(> .cm-line)"
    ", .CodeMirror-code, .view-lines, .ace_text-layer, .crayon-pre, .urvanov-syntax-highlighter-pre, table.hljs-ln"
    ", .enlighter-raw, .dp-highlighter > ol, div.codeblock > code, code[class*=block]:has(br), code:has(> div + div)"
    ", code:has(> .line + .line), xmp, listing"
)
_COPIES = ".crayon-plain-wrap, .crayon-toolbar, .enlighter-toolbar, .enlighter:has(~ .enlighter-raw)"
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*pre(?!-line)")
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo", re.I)
_NUMBER_CLASS = re.compile(r"line[-_]?(?:no|num|nr)|gutter|select-none|(?:^|[\s_-])(?:lnt?|gl|nums)(?:$|[\s_-])", re.I)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none")
_ONLY_NUMBERS = re.compile(r"[\d\s.:|]*")
_NOT_CODE = (
    "button:not(:has(span[class*=token], span[style])), [role=tooltip], "
    ".twoslash-popup-container, .copy:not(span), .copy-button"
    ", .code-copy, .line-numbers-rows, .hljs-button"
)
_LINE_TAGS = frozenset(("div", "p", "li", "tr", "pre", "ol", "ul", "table"))
_ONLY_STRUCTURE = ("ol", "ul", "table", "tbody", "tr")
_LINE_CLASS = re.compile(r"(?<!token)(?:^|\s)(?:(?:code|token|highlight|source|hl|cm|ec|sh)_*-?_*)?line(?:$|\s)")
_SET_APART = re.compile(r"(?:padding|margin)-right|min-width|text-align")
_IS_BLOCK = re.compile(r"display\s*:\s*(?:block|flex|grid|table-row)")
_LONGEST_LABEL = 40
_EDGE = "\0"  # Where a line's element begins or ends.
_BLANK = "\x01"  # A line's element with nothing in it.


def _counts_up(texts: list[str]) -> bool:
    numbers = [int(number[:9]) for text in texts for number in re.findall("[0-9]+", text)]
    are_in_turn = bool(numbers) and all(earlier + 1 == later for earlier, later in pairwise(numbers))
    return are_in_turn and all(map(_ONLY_NUMBERS.fullmatch, texts))


def _is_line(node: Node | None) -> bool:
    return isinstance(node, Element) and (
        node.tag in _LINE_TAGS
        or (node.tag == "span" and node.attr("data-line") is not None)
        or bool(_LINE_CLASS.search(node.attr("class") or "") or _IS_BLOCK.search(node.attr("style") or ""))
    )


def _pieces(parent: Element) -> Iterator[str]:
    for node in parent.children:
        if isinstance(node, Text):
            yield "" if parent.tag in _ONLY_STRUCTURE and node.data.isspace() else node.data
        elif isinstance(node, Element) and node.tag == "br":
            yield "\n"
        elif isinstance(node, Element) and _is_line(node):
            inner = "".join(_pieces(node))
            is_blank = inner.strip(_EDGE) in ("\n", "\xa0") or (not inner.strip(_EDGE) and _is_blank_line(node))
            yield from (_EDGE, _BLANK if is_blank else inner, _EDGE)
        elif isinstance(node, Element):
            yield from _pieces(node)


def _is_blank_line(empty: Element) -> bool:
    """Whether it is one of a row of lines that only their elements part, and not a gutter or an ornament."""
    after = empty.next_sibling
    is_twin = isinstance(after, Element) and after.tag == empty.tag and after.attr("class") == empty.attr("class")
    return empty.tag in ("li", "tr") or is_twin


def _text_of(block: Element) -> str:
    """The edge of a line's element is a line break, unless the text has one there."""
    text = re.sub(f"{_EDGE}+", _EDGE, "".join(_pieces(block))).strip(_EDGE)
    text = re.sub(f"(?<=[^\n{_BLANK}]){_EDGE}(?=[^\n])", "\n", text).replace(_BLANK, "\n")
    return text.replace(_EDGE, "").replace("\xa0", " ").replace("\u200b", "")


def _count_lines(block: Element) -> int:
    return _text_of(block).strip("\n").count("\n") + 1


def _leads_its_line(element: Element) -> bool:
    before = element.previous_sibling
    if before is None:
        parent = element.parent
        is_first = _is_line(parent) or (isinstance(parent, Element) and parent.tag == "code")
        return is_first and element.next_sibling is not None
    is_first = not before.text and before.previous_sibling is None
    return is_first or before.text.endswith("\n") or (isinstance(before, Element) and before.tag == "br")


def _is_marked_as_number(element: Element) -> bool:
    names, style = element.attr("class") or "", element.attr("style") or ""
    if _NUMBER_CLASS.search(names) and not _LINE_CLASS.search(names):
        return True
    is_unread = _UNSELECTABLE.search(style) or element.attr("aria-hidden") == "true"
    return bool(element.text.strip() and (is_unread or (_SET_APART.search(style) and _leads_its_line(element))))


def _drop_numbers(block: Element) -> None:
    """Those that are marked as such, or else those that count up before every line, in cells or with their space."""
    inner = [one for one in block.select("span, div, td, a") if _ONLY_NUMBERS.fullmatch(one.text)]
    numbers = list(filter(_is_marked_as_number, inner))
    if not numbers:
        apart = (one for one in inner if one.tag in ("td", "div") or re.fullmatch(r" *\d+[ |]+", one.text))
        leading = [one for one in apart if one.text.strip() and _leads_its_line(one)]
        if len(leading) > 1 and _counts_up([one.text for one in leading]):
            numbers = leading if len(leading) == _count_lines(block) - sum(map(_is_line, leading)) else []
    for element in numbers:
        element.extract()


def _drop_gutters(tree: turbohtml.Document) -> None:
    """A gutter holds all the numbers, and stands beside the code or beside what wraps it."""
    for block in tree.select("pre"):
        size = len(block.text.strip())
        for wrapper in (block, *islice(block.ancestors, 4)):
            if not isinstance(wrapper, Element) or len(wrapper.text.strip()) > size:
                break
            for others in (wrapper.previous_siblings, wrapper.next_siblings):
                beside = next((one for one in others if isinstance(one, Element)), None)
                if beside and _is_gutter(beside, block, is_before=beside in wrapper.previous_siblings):
                    beside.extract()


def _is_gutter(element: Element, block: Element, *, is_before: bool) -> bool:
    if not _ONLY_NUMBERS.fullmatch(element.text):
        return False
    if _NUMBER_CLASS.search(element.attr("class") or ""):
        return True
    numbers, row = " ".join(element.strings), element.parent
    if not is_before or (len(numbers.split()) == 1 and numbers.strip() != "1"):
        return False
    is_only_row = element.tag == "td" and isinstance(row, Element) and row.matches(":only-child")
    is_in_front = element in block.previous_siblings and element.tag != "pre" and len(numbers.split()) > 1
    count = _count_lines(block)
    return (is_only_row or is_in_front) and _counts_up([numbers]) and abs(len(numbers.split()) - count) < 2


def _is_table_of_lines(table: Element) -> bool:
    """Each row has a number, or an empty place for one, and a line of code."""
    rows = [row.select("td") for row in table.select("tr")]
    if len(rows) < 2 or any(len(cells) != 2 for cells in rows) or table.select_one("th, table"):
        return False
    is_marked = all(_NUMBER_CLASS.search(number.attr("class") or "") for number, _ in rows)
    is_code = all(line.select_one("pre, code") or re.search("code|line", line.attr("class") or "") for _, line in rows)
    return is_code and is_marked


def _make_block(holder: Element) -> None:
    for parent in (holder, *holder.select(".container")):  # Between lines that are elements, no space is shown.
        if any(isinstance(child, Element) and child.tag in ("div", "br") for child in parent.children):
            for child in parent.children:
                if isinstance(child, Text) and "\n" in child.data:
                    child.data = "" if child.data.isspace() else child.data.removeprefix("\n")
    holder.attrs.pop("style", None)
    if holder.tag in ("div", "xmp", "listing"):
        holder.tag = "pre"
    elif holder.tag == "td":
        holder.wrap_children(Element("pre"))
    else:
        holder.wrap(Element("pre"))


def restore_code_blocks(tree: turbohtml.Document) -> None:
    """Make each block of code one `<pre>`."""
    tree.remove(_COPIES)
    holders = tree.select(f":is({_HOLDERS}):not(pre *)")
    holders += filter(_is_table_of_lines, tree.select("table:not(pre *)"))
    for styled in tree.select(":is(code, div)[style*=white-space]:not(pre *)"):
        style, has_lines = styled.attr("style") or "", "\n" in styled.text.strip() or styled.select_one("div, br")
        if has_lines and _KEEPS_SPACES.search(style) and (styled.tag == "code" or _MONOSPACE.search(style)):
            holders.append(styled)
    for holder in holders:
        if not holder.closest("pre"):
            _make_block(holder)
    for code in tree.select("code:has(pre):not(pre *)"):
        code.tag = "div"


def _has_only_a_label_beside(block: Element, code: Element) -> bool:
    """Such as the name of the language, or of the file."""
    rest = block.text.replace(code.text, "", 1).strip()
    is_boxed = any(isinstance(child, Element) and child.tag == "div" for child in block.children)
    return is_boxed and bool(code.text.strip()) and len(rest) < _LONGEST_LABEL and len(rest.split()) < 2


def flatten_code_blocks(tree: turbohtml.Document) -> None:
    """Leave in each `<pre>` only its code, as text. Its first `<code>` stays, since that names the language."""
    _drop_gutters(tree)
    for block in tree.select("pre:not(pre *)"):
        block.remove(_NOT_CODE)
        _drop_numbers(block)
        codes = block.select("code")
        text = _text_of(codes[0] if len(codes) == 1 and _has_only_a_label_beside(block, codes[0]) else block)
        kept = [code.extract() for code in codes[:1]]
        block.clear()
        block.extend(kept)
        (kept[0] if kept else block).set_text(text)
