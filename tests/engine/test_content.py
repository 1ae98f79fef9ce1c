"""Files, saving, extracted columns and languages."""

from pathlib import Path

import pytest

from pickytui.model.media import DOCX
from tests.support.files import pdf, zipped
from tests.support.web import html, served

PNG = served(b"\x89PNG\0\0made by Paint\0", "image/png")


def texts(picky, site):
    return {row["url"].removeprefix(site.url): row["text"] for row in picky("export", "--text").records if row["text"]}


def test_text_is_the_main_content_with_its_phrases_whole(picky, web):
    marked = """<nav>Menu</nav><div role=main><main><p>an un<b>bro</b>ken
        phrase</p><nav>Contents</nav><table><tr><td><p>one</p>two<td>three</table><script>no()</script></main></div>Foot"""
    site = web.site(
        {"/": served(marked + "<a href=/all>", "text/html"), "/all": served("<nav>Menu</nav>Foot", "text/html")}
    )
    picky.crawl(site.url)
    assert {path: " ".join(text.split()) for path, text in texts(picky, site).items()} == {
        "/": "an unbroken phrase one two three",
        "/all": "Menu Foot",
    }


def test_documents_give_their_text_and_a_corrupt_one_fails_alone(picky, web):
    word = (
        "<w:document><w:p><w:r><w:t>Quar</w:t></w:r><w:t>terly</w:t><w:instrText>PAGE</w:instrText></w:p></w:document>"
    )
    files = {
        "/a.pdf": served(pdf("Owl census", "Birds", "/cited"), "application/octet-stream"),
        "/b.docx": served(zipped({"word/document.xml": word}), DOCX),
        "/c.odt": served(zipped({"content.xml": "<o><text:p>Open<text:s/>minutes</text:p></o>"}), "application/zip"),
        "/d.png": PNG,
        "/bad.pdf": served(b"%PDF-1.4 and no more", "application/pdf"),
        "/bad.docx": served(zipped({"word/document.xml": "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>"}), DOCX),
    }
    site = web.site({"/": html(*files), "/cited": html(), **files})
    picky.crawl(site.url, "--binary")
    found = texts(picky, site)
    assert [found[path] for path in list(files)[:4]] == ["Owl census", "Quarterly", "Open minutes", "made by Paint"]
    assert (picky.rows(site)["/a.pdf"]["title"], site.asked()[-1]) == ("Birds", "/cited")
    assert picky.reasons(site) == {"/bad.pdf": "unreadable", "/bad.docx": "unreadable"}


def test_types_pick_among_files_and_more_can_be_asked_for_later(picky, web):
    paper = served(pdf("x"), "application/pdf")
    site = web.site({"/": html("/a.pdf", "/get", "/b.png", "/c.zip"), "/a.pdf": paper, "/get": paper, "/b.png": PNG})
    picky.crawl(site.url, "--types", "images")
    assert picky.reasons(site) == {"/a.pdf": "suffix", "/get": "type", "/c.zip": "suffix"}
    picky.crawl("--types", "image/*, .PDF")
    assert picky.reasons(site) == {"/c.zip": "suffix"}


def test_saved_files_stay_inside_their_folder(picky, web):
    hostile = [
        "/%2e%2e%2f%2e%2e%2fout.png",
        "/..%5c-rf%00%1b.png",
        "/" + "é" * 300 + ".png",
        "/A.png",
        "/a.png",
        "/run.sh",
    ]
    page = html(*hostile, text='<img src="/shown" srcset="/big.png 2x"><script src="/app.js"></script>')
    site = web.site({"/": page}, default=PNG)
    picky.crawl(site.url, "--save", "files", "--types", "image")
    saved = [Path("files", row["saved_as"]) for row in picky.rows().values() if row["saved_as"]]
    assert sorted(saved) == sorted(Path().rglob("*.png")) and len({str(path).lower() for path in saved}) == 8
    assert {(path.parent.name, path.read_bytes()) for path in saved} == {(site.host, PNG.body)}
    assert picky.reasons(site) == {"/app.js": "embedded"}


def test_selectors_add_columns(picky, web):
    site = web.site({"/": html("/a", text="<i class=price>9 <b>€</b></i><u>x</u><u>y</u>"), "/a": html()})
    entries = ("price=.price", "first=a::attr(href)", "tags=//u", "count=count(//u)")
    picky.crawl(site.url, *(f"--extract={entry}" for entry in entries))
    rows = picky.rows(site)
    assert [rows["/"][name] for name in ("price", "first", "tags", "count")] == ["9 €", "/a", "x\ny", "2.0"]
    assert rows["/a"]["price"] is None
    assert picky("export", "--format", "csv").out.split("\r\n")[0].endswith("price,first,tags,count")


@pytest.mark.parametrize(
    ("flag", "value", "words"),
    [
        ("--extract", "h1", "name=SELECTOR"),
        ("--extract", "a=p[", "valid CSS or XPath"),
        ("--extract", "url=a", "my_url"),
        ("--types", "pfd", "such as pdf"),
        ("--save", "/dev/null/x", "folder that can be written"),
        ("--preset", "fast", "pickybot"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_request(picky, flag, value, words):
    assert words in picky.crawl("a.localhost", flag, value, code=2).err


def test_an_unreadable_file_takes_no_other_with_it(picky, web):
    files = {f"/{n}.pdf": served(b"%PDF-no" if n % 3 == 0 else pdf("fine"), "application/pdf") for n in range(9)}
    site = web.site({"/": html(*files), **files})
    picky.crawl(site.url, "--binary", "--per-host", 9)
    assert list(picky.reasons(site)) == ["/0.pdf", "/3.pdf", "/6.pdf"]
