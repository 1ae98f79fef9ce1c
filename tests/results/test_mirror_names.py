import re

import pytest

from pickytui.results.export.mirror_names import MirrorNames, own_name
from pickytui.store.queries.rows import UrlRow


def row(path, kind="text/html", id_=1):
    return UrlRow._make([None] * len(UrlRow._fields))._replace(id=id_, url=f"http://a.test{path}", content_type=kind)


def without_digits(name):
    return re.sub("-[0-9a-f]{10}", "-#", name.removeprefix("a.test/"))


@pytest.mark.parametrize(
    ("path", "kind", "name"),
    [
        ("/", "text/html", "index.html"),
        ("/docs/Intro", "text/html", "docs/Intro.html"),
        ("/caf%C3%A9/a%20b.HTM", "text/html", "café/a b.HTM"),
        ("/js/app.min.mjs", "text/javascript", "js/app.min.mjs"),
        ("/css/site.css?v=2", "text/css", "css/site-#.css"),
        ("/setup.py", "text/plain", "setup.py"),
        ("/source.html", "text/plain", "source.html.txt"),
        ("/photo.js", "image/png", "photo.js.png"),
        ("/a/..%2F..%2Fup", "text/html", "a-up-#.html"),
        ("/.git/hooks/x", "text/html", "git-hooks-x-#.html"),
        ("/con/a:b", "text/html", "con-a-b-#.html"),
        ("/a//b%1B", "text/html", "a-b-#.html"),
    ],
)
def test_a_file_keeps_its_path_where_that_is_safe(path, kind, name):
    assert without_digits(own_name(row(path, kind))) == name


def test_no_two_urls_share_a_name():
    rows = [row(path, id_=number) for number, path in enumerate(["/a", "/A.html", "/a.html/b", "/c/"])]
    names = MirrorNames()
    for one in rows:
        names.claim(one)
    assert [without_digits(names.of(one)) for one in rows] == ["a.html", "A-#.html", "a-html-b-#.html", "c/index.html"]
