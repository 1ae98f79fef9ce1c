"""A filled form as the bytes that a browser sends."""

import re
import secrets
from urllib.parse import urlencode

from pickytui.content.query_strings import codec_of
from pickytui.model.values import LoginForm

_IN_NAME = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})
_FILE = '; filename=""\r\nContent-Type: application/octet-stream'


def filled(form: LoginForm, account: str) -> tuple[str, bytes]:
    """The content type and the body. `account` is USER:PASSWORD."""
    user, _, password = account.partition(":")
    typed = {form.user_field: user, form.password_field: password}
    fields = [(name, typed.get(name, re.sub("\r?\n", "\r\n", value))) for name, value in form.fields]
    files = [(name, "") for name in form.files]
    codec = "utf-8" if (own := codec_of(form.encoding)).startswith("utf") else own
    if form.method == "POST" and form.enctype == "multipart/form-data":
        boundary = f"----pickytui{secrets.token_hex(12)}"
        parts = [
            f"--{boundary}\r\nContent-Disposition: form-data; "
            f'name="{name.translate(_IN_NAME)}"{more}\r\n\r\n{value}\r\n'
            for more, entries in (("", fields), (_FILE, files))
            for name, value in entries
        ]
        body = f"{''.join(parts)}--{boundary}--\r\n"
        return f"{form.enctype}; boundary={boundary}", body.encode(codec, "xmlcharrefreplace")
    if form.method == "POST" and form.enctype == "text/plain":
        lines = "".join(f"{name}={value}\r\n" for name, value in fields + files)
        return form.enctype, lines.encode(codec, "xmlcharrefreplace")
    query = urlencode(fields + files, encoding=codec, errors="xmlcharrefreplace")
    return "application/x-www-form-urlencoded", query.encode()
