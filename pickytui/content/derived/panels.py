"""Content that shows after a click: the panels of tabs, and the answers of an accordion."""

import re
from collections.abc import Iterable
from itertools import takewhile

import turbohtml
from turbohtml import Element, Node

_FRAME = "nav, [role=navigation], [role=banner], [role=menubar], :is(header, footer):not(article *, main *)"
_TAB_LISTS = (
    "[role=tablist], .tabbed-labels, .nav-tabs, .nav-pills, .ui-tabs-nav, .tabs, .tab-nav, .tab-list, .tab-labels"
    ", .tab-buttons, .tabs-nav, .tabs-menu, .tab-headers"
)
_TOGGLES = (
    "[aria-expanded]:not([aria-haspopup], [role=combobox]), [data-toggle=collapse], [data-bs-toggle=collapse]"
    ", :is([class*=accordion i], [class*=faq i], [class*=spoiler i], [class*=collapsible i]) > :is(button, a, dt, h2"
    ", h3, h4, h5, [class*=question i], [class*=title i], [class*=header i], [class*=toggle i])"
    ", button:is([class*=accordion i], [class*=collapsible i]), [class*=question i]"
)
_FOLDED_TEXT = "[class*=read-more i], [class*=readmore i], [class*=more-text i], [itemprop~=acceptedAnswer]"
_POPS_UP = "[role=menu], [role=dialog], [role=listbox], [role=tooltip], [class*=dropdown], [class*=modal], form, nav"
_HIDDEN = "[hidden], [style*=none], .hidden, .d-none"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_ONLY_A_CONTROL = re.compile(r"\W*(?:$|(?:show|hide|read|see|view|more|less|toggle|expand|collapse|menu)\b)", re.I)
_LONGEST_LABEL = 100

_ById = dict[str | None, Element]


def _elements(nodes: Iterable[Node]) -> list[Element]:
    return [node for node in nodes if isinstance(node, Element) and node.tag not in ("input", "script", "style")]


def _letters(*elements: Element) -> int:
    return sum(len("".join(element.text.split())) for element in elements)


def _show(panel: Element) -> None:
    for name in ("hidden", "style"):
        panel.attrs.pop(name, None)
    panel.remove_class("hidden")
    panel.remove_class("d-none")


def _named_by(control: Element, by_id: _ById) -> Element | None:
    names = ((control.attr(name) or "").strip().removeprefix("#") for name in _POINTERS)
    return next((by_id[name] for name in names if name in by_id), None)


def _panels_of(tab_list: Element, tabs: list[Element], by_id: _ById) -> list[Element]:
    """One for each tab: those that the tabs name, or else as many as follow the list."""
    named = list(filter(None, (_named_by(tab, by_id) for tab in tabs)))
    if len(set(named)) == len(tabs):
        return named
    for holder in _elements((tab_list, *list(tab_list.ancestors)[:2])):
        if following := _elements(holder.next_siblings):
            marked = [one for one in following if one.attr("role") == "tabpanel"]
            choices = [marked] if marked else [_elements(following[0].children), following]
            return next((one for one in choices if len(one) == len(tabs) and _may_be_panels(one)), [])
    return []


def _may_be_panels(elements: list[Element]) -> bool:
    """They are named so, or some are hidden, or all are code."""
    names = (f"{one.attr('role')} {one.attr('class')}" for one in elements)
    are_named = all(re.search("tab|pane|block|language-", name, re.I) for name in names)
    are_code = all(one.tag == "pre" or one.select_one("pre") for one in elements)
    return are_named or are_code or any(one.matches(_HIDDEN) for one in elements)


def _label_tabs(tree: turbohtml.Document, by_id: _ById) -> None:
    for tab_list in reversed(tree.select(_TAB_LISTS)):
        tabs = tab_list.select("[role=tab]") or tab_list.select('label, button, a[href^="#"]')
        if not tabs or _letters(tab_list) != _letters(*tabs) or max(map(_letters, tabs)) > _LONGEST_LABEL:
            continue
        if not (panels := _panels_of(tab_list, tabs, by_id)):  # Only the chosen tab's panel may be in the page.
            tabs = [tab for tab in tabs if tab.attr("aria-selected") == "true"][:1]
            panels = list(filter(None, (_named_by(tab, by_id) for tab in tabs)))
        if not panels or any(panel == tab_list or panel in tab_list.ancestors for panel in panels):
            continue
        for tab, panel in zip(tabs, panels, strict=True):
            _show(panel)
            label = Element("p")
            label.append(strong := Element("strong"))
            strong.set_text(" ".join(tab.text.split()))
            panel.insert_before(label)
        tab_list.extract()
    for label in tree.select("input[type=radio] + label:has(+ div)"):  # Each already stands before its panel.
        panel = _elements(label.next_siblings)[0]
        if "tab" in f"{label.attr('class')} {panel.attr('class')}":
            _show(panel)
            label.tag = "strong"
            label.wrap(Element("p"))


def _unfold(tree: turbohtml.Document, by_id: _ById) -> None:
    for toggle in tree.select(_TOGGLES):
        if toggle.closest(_FRAME):
            continue
        heading = toggle.closest("h1, h2, h3, h4, h5, h6, dt") or toggle
        beside = (one for one in heading.next_siblings if isinstance(one, Element))
        panel = _named_by(toggle, by_id) or next(beside, None)
        has_answer = panel is not None and not panel.matches(_POPS_UP) and not _is_menu(panel)
        if panel and has_answer:
            for part in (panel, *takewhile(lambda one: one.tag == "p", beside if panel.tag == "p" else ())):
                _show(part)
        is_question = len(toggle.text.split()) > 2 or (has_answer and not _ONLY_A_CONTROL.match(toggle.text))
        if toggle.tag == "button" and is_question:
            toggle.tag = "div" if heading == toggle else "span"
    for panel in tree.select(f"details > :is(div, p, section):is({_HIDDEN})"):
        _show(panel)
    for panel in tree.select(_FOLDED_TEXT):
        if panel.tag not in ("a", "button") and _letters(panel) > _LONGEST_LABEL and not _is_menu(panel):
            _show(panel)


def _is_menu(panel: Element) -> bool:
    return _letters(*panel.select("a, button, label, option")) >= 0.8 * _letters(panel)


def open_panels(tree: turbohtml.Document) -> None:
    """Show what is folded, and put each tab's label before its panel."""
    by_id = {element.attr("id"): element for element in reversed(tree.select("[id]")) if element.attr("id")}
    _label_tabs(tree, by_id)
    _unfold(tree, by_id)
