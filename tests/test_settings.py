import codecs

import pytest

from pickytui.config import credentials
from pickytui.config.settings import Settings
from pickytui.errors import UsageError
from pickytui.util.text import decode_saved, printable


def test_values_take_units():
    settings = Settings().changed({"delay": "500ms", "max_size": "2 MiB", "max_pages": "1,000", "scope": "Domain"})
    assert (settings.delay, settings.max_size, settings.max_pages, settings.scope) == (0.5, 2 << 20, 1000, "domain")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("delay", "-1", "--delay must not be negative"),
        ("delay", "nan", "--delay must be a time"),
        ("max_pages", "1e99", "too large"),
        ("max_pages", "1.5", "whole number"),
        ("concurrency", 0, "more than 0"),
        ("exclude", "(", "regular expression"),
        ("user_agent", "a\r\nX: y", "one line"),
        ("header", "X: a\r\nY: b", "must look like"),
        ("max_pagse", 1, 'did you mean "max_pages"'),
    ],
)
def test_a_wrong_value_is_named(name, value, words):
    with pytest.raises(UsageError, match=words):
        Settings().changed({name: value})


@pytest.mark.parametrize(
    ("entry", "url"),
    [
        ("p.test:3128", "http://p.test:3128"),
        ("SOCKS5://ann:p@ss@p.test", "socks5://ann:p%40ss@p.test:1080"),
        ("p.test:80:ann:p:w", "http://ann:p%3Aw@p.test:80"),
    ],
)
def test_proxies_are_read_as_they_are_listed(entry, url):
    assert credentials.parse_proxy(entry).url == url


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_saved_files_are_read_in_any_usual_encoding(tmp_path, encoding):
    (tmp_path / "list").write_bytes(codecs.encode("# café\r\n\r\n a.test:1 # first\rb.test:2", encoding))
    assert credentials.read_proxy_list(tmp_path / "list") == ["http://a.test:1", "http://b.test:2"]


def test_a_wrong_line_is_named_without_its_secret(tmp_path):
    (tmp_path / "list").write_text("a.test:1\nftp://ann:s3cret@b.test\n")
    for read in (credentials.read_proxy_list, credentials.read_cookie_file):
        with pytest.raises(UsageError, match=r"list, line \d") as raised:
            read(tmp_path / "list")
        assert "s3cret" not in str(raised.value)


def test_nothing_that_a_terminal_acts_on_is_printable():
    assert printable("a\x1b[2J\x9b\u202e\ud800\nb\u200d") == "a[2J b\u200d"


@pytest.mark.parametrize(
    "text", ["a.io", "{}\nann:p€ss@h:1", "Привет\r\ndelay = 1\n", "# coding: latin-1\né", "a\x1a", ""]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_short_file_is_not_taken_for_another_encoding(text, encoding):
    assert decode_saved(text.encode(encoding)) == text
