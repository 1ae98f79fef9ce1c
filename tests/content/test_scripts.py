import pytest

from pickytui.content.scripts import imports_in, read_import_map


@pytest.mark.parametrize(
    ("code", "addresses"),
    [
        ("import {a as b,\n c} from \"./a.js\"; import * as d from '/d.js'", ["./a.js", "/d.js"]),
        (
            'import"./a.js";export*from"../b.js";export{c}from"https://c.test/c"',
            ["./a.js", "../b.js", "https://c.test/c"],
        ),
        ('await import("./a.js"); import(`./b.js`); import(`./${name}.js`)', ["./a.js", "./b.js"]),
        ('new Worker(new URL("w.js", import.meta.url))', ["w.js"]),
        ('import "lib/x.js"; import "react"', ["/js/lib/x.js"]),
        ('// import "./old.js"\n/* import "./older.js" */\nloader.import("./mine")', []),
    ],
)
def test_what_a_module_imports(code, addresses):
    assert [address for address, *_ in imports_in(code, (("lib/", "/js/lib/"),))] == addresses


def test_an_import_map_names_modules_and_folders():
    modules, folders = read_import_map('{"imports": {"a": "/a.js", "b/": "/b/"}, "scopes": {"/x": {"a": "/a2.js"}}}')
    assert ([address for address, *_ in modules], folders) == (["/a.js", "/a2.js"], (("b/", "/b/"),))
    assert read_import_map('{"imports": 3') == ([], ())
