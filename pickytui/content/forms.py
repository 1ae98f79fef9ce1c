"""Finding a page's login form, and what a browser would send with it."""

import copy
import re

from turbohtml import Document, Element

from pickytui.model.values import LoginForm

_CONTROLS = ("input", "select", "textarea", "button")
_USER = re.compile(r"user|login|mail|name|account|^(?:log|u|id)$", re.I)
_TYPED = ("text", "email", "tel")
_NO_LOGIN = re.compile(r"cancel|forgot|reset|regist|sign.?up|create|show", re.I)
_LOGIN = re.compile(r"(?:log|sign).?(?:in|on)", re.I)
_MOST_FORMS = 50


def _type(control: Element) -> str:
    given = (control.attr("type") or "").strip().lower()
    if control.tag == "button":
        return given if given in ("button", "reset") else "submit"
    return given or "text" if control.tag == "input" else control.tag


def _owned(tree: Document) -> list[tuple[Element, list[Element]]]:
    """Each form with its controls. Where markup is badly nested, the parser ends a form before its fields."""
    elements = list(tree.iter_elements(("form", *_CONTROLS)))
    forms: dict[Element, list[Element]] = {one: [] for one in elements if one.tag == "form"}
    by_id = {form.attr("id"): form for form in reversed(forms)}
    cut_short = None
    for element in elements:
        if element.tag == "form":
            is_empty = element.select_one("input:not([type=hidden i]), select, textarea, button") is None
            cut_short = element if is_empty else None
            continue
        named = element.attr("form")
        if (form := element.closest("form") or cut_short if named is None else by_id.get(named)) is not None:
            forms[form].append(element)
    return list(forms.items())[:_MOST_FORMS]


def _default_button(controls: list[Element]) -> Element | None:
    """The one that Enter presses, unless that says that it does something else than log in."""
    buttons = (one for one in controls if _type(one) in ("submit", "image"))
    worded = ((one, f"{one.attr('value') or ''} {one.text} {one.attr('name') or ''}".strip()) for one in buttons)
    return next((one for one, words in worded if _LOGIN.match(words) or not _NO_LOGIN.search(words)), None)


def _fields(controls: list[Element], button: Element | None) -> list[tuple[str, str]]:
    """turbohtml takes the controls within a form, and no button. So it is given a form that holds just these."""
    form = Element("form")
    for control in controls:
        name = control.attr("name") or ""
        if control != button:
            form.append(copy.deepcopy(control))
        elif _type(control) == "image":
            form.extend(_hidden(f"{name}.{axis}".lstrip("."), "0") for axis in "xy")
        else:
            form.append(_hidden(name, control.attr("value") or ""))
    return list(form.form_data())


def _hidden(name: str, value: str) -> Element:
    return Element("input", {"type": "hidden", "name": name, "value": value})


def _user_field(before: list[Element]) -> str | None:
    """Of the fields that come before the password, the one that is named like it, or else the nearest."""
    typed = [control for control in before if _type(control) in _TYPED]
    declared = [control for control in typed if "username" in (control.attr("autocomplete") or "")]
    named = [control for control in typed if _USER.search(control.attr("name") or "")]
    return (declared or named or typed)[-1].attr("name") if typed else None


def _login_form(form: Element, controls: list[Element], encoding: str) -> LoginForm | None:
    button = _default_button(controls)  # A script may enable it once the fields are filled.
    controls = [one for one in controls if one == button or not one.matches(":disabled")]
    named = [control for control in controls if control.attr("name")]
    passwords = [place for place, control in enumerate(named) if _type(control) == "password"]
    if len(passwords) != 1 or named[passwords[0]].attr("autocomplete") == "new-password":
        return None  # With two, or a new one, it is for registering or for changing the password.

    def chosen(name: str) -> str:
        own = None if button is None else button.attr(f"form{name}")
        return (own if own is not None else form.attr(name) or "").strip()

    return LoginForm(
        chosen("action"),
        _fields(controls, button),
        _user_field(named[: passwords[0]]),
        named[passwords[0]].attr("name") or "",
        "utf-8" if "utf-8" in (form.attr("accept-charset") or "").lower() else encoding,
        chosen("enctype").lower(),
        # Without a method, a script is meant to send it. A browser's GET would put the password into the site's log.
        "GET" if chosen("method").lower() == "get" else "POST",
        [control.attr("name") or "" for control in named if _type(control) == "file"],
    )


def find_login_form(tree: Document) -> LoginForm | None:
    """A form with one password. Of several, the first that also asks for a user and is not for registering."""
    if tree.select_one("input[type=password i]") is None:
        return None
    forms = filter(None, (_login_form(form, controls, tree.encoding or "utf-8") for form, controls in _owned(tree)))
    return min(forms, key=lambda form: (form.user_field is None, bool(_NO_LOGIN.search(form.action))), default=None)
