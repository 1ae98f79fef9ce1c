"""A login form is sent as a browser sends it."""

from email import message_from_bytes
from urllib.parse import parse_qsl

import pytest

from pickytui.content.document import Source
from pickytui.content.form_bodies import filled
from pickytui.content.parse import parse

FIELDS = '<input name="user"><input type="password" name="pass">'


def form_in(markup):
    return parse(markup.replace("@", FIELDS).encode(), Source("https://site.test/in", "text/html", "utf-8")).login_form


@pytest.mark.parametrize(
    ("markup", "more"),
    [
        ('<form>@<button>Go</button><button name="via" value="mail">Mail me</button></form>', ""),
        ('<form>@<button type="button" name="x"></button><input type="submit" name="go" value="Go"></form>', "go=Go"),
        ('<form>@<button name="go" value="1" disabled>Go</button></form>', "go=1"),
        ('<form>@<button name="cancel">Zurück</button><button name="go" value="1">Los</button></form>', "go=1"),
        ('<form>@<button name="go">Log in or register</button></form>', "go="),
        ('<form>@<input type="image" name="go"></form>', "go.x=0&go.y=0"),
        ('<form id="f">@</form><input type="hidden" name="t" value="1" form="f">', "t=1"),
        ('<form id="g"></form><form>@<input name="q" form="g"></form>', ""),
        ('<table><form><tr><td>@<input type="hidden" name="t" value="1"></td></tr></form></table>', "t=1"),
        ('<form>@<select name="realm"><option value="">Local<option>Staff</select></form>', "realm="),
        ('<form><fieldset disabled><input type="password" name="new"></fieldset>@</form>', ""),
        ('<form>@<input type="checkbox" name="a" checked><input type="checkbox" name="b"></form>', "a=on"),
        ('<form>@<textarea name="n">a\nb</textarea></form>', "n=a%0D%0Ab"),
    ],
)
def test_the_fields_are_a_browsers(markup, more):
    assert filled(form_in(markup), "ann:p&ä")[1].decode() == f"user=ann&pass=p%26%C3%A4&{more}".rstrip("&")


def test_the_default_button_may_say_where_and_how():
    form = form_in('<form action="/a">@<button formaction="/b" formenctype="multipart/form-data"></button></form>')
    content_type, body = filled(form, "ann:pä")
    parts = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).get_payload()
    sent = {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts}
    assert (form.action, sent) == ("https://site.test/b", {"user": b"ann", "pass": "pä".encode()})


def test_only_a_form_that_says_so_puts_the_password_into_the_address():
    assert [form_in(f"<form {method}>@</form>").method for method in ("", "method=GET")] == ["POST", "GET"]
    assert parse_qsl(filled(form_in("<form method=get enctype=text/plain>@</form>"), "a:b")[1])[1] == (b"pass", b"b")
