"""Finding a page's login form, and what a browser would send with it."""

import re

import turbohtml

from pickytui.model.values import LoginForm

_USER = re.compile(r"user|login|mail|name|account|^(?:log|u|id)$", re.I)
_TYPED = ("text", "email", "tel")
_NEVER_SENT = ("button", "reset", "file", "image")
_NO_LOGIN = re.compile(r"cancel|forgot|reset|regist|sign.?up|create|show", re.I)


def _type(control: turbohtml.Element) -> str:
    return (control.attr("type") or ("submit" if control.tag == "button" else "text")).strip().lower()


def _value(control: turbohtml.Element) -> str:
    if control.tag == "select":
        option = control.select_one("option[selected]") or control.select_one("option")
        return "" if option is None else (option.attr("value") or option.text)
    return control.text if control.tag == "textarea" else control.attr("value") or ""


def _user_field(before: list[turbohtml.Element]) -> str | None:
    """Of the fields that come before the password, the one that is named like it, or else the nearest."""
    typed = [control for control in before if control.tag == "input" and _type(control) in _TYPED]
    declared = [control for control in typed if "username" in (control.attr("autocomplete") or "")]
    named = [control for control in typed if _USER.search(control.attr("name") or "")]
    return (declared or named or typed)[-1].attr("name") if typed else None


def _login_form(form: turbohtml.Element, encoding: str) -> LoginForm | None:
    if form.select_one("input[type=password i]") is None:
        return None
    controls = [
        control
        for control in form.select("input[name], select[name], textarea[name], button[name]")
        if control.attr("name") and control.attr("disabled") is None
    ]
    passwords = [place for place, control in enumerate(controls) if _type(control) == "password"]
    if len(passwords) != 1 or controls[passwords[0]].attr("autocomplete") == "new-password":
        return None  # With two, or a new one, it is for registering or for changing the password.
    fields, has_button = [], False
    for control in controls:
        name, kind = control.attr("name") or "", _type(control)
        if kind == "submit":
            if not (has_button or _NO_LOGIN.search(f"{name} {_value(control)} {control.text}")):
                fields.append((name, _value(control)))
                has_button = True
        elif kind in ("checkbox", "radio"):
            if control.attr("checked") is not None:
                fields.append((name, _value(control) or "on"))
        elif kind not in _NEVER_SENT:
            fields.append((name, _value(control)))
    user, password = _user_field(controls[: passwords[0]]), controls[passwords[0]].attr("name") or ""
    return LoginForm(form.attr("action") or "", fields, user, password, encoding)


def find_login_form(elements: list[turbohtml.Element], encoding: str | None) -> LoginForm | None:
    """A form with one password. Of several, the first that also asks for a user and is not for registering."""
    forms = filter(None, (_login_form(form, encoding or "utf-8") for form in elements))
    return min(forms, key=lambda form: (form.user_field is None, bool(_NO_LOGIN.search(form.action))), default=None)
