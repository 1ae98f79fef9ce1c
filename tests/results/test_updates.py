"""What is kept outside stays in step: an index that is updated by --since, and a folder that is exported into again."""

import os
from pathlib import Path

import pytest

from tests.support.web import html, moved, status, text, words

NAMES = ("gone", "moved", "hidden", "reserved", "closed", "twin-1", "twin-2", "leads", "follows", "marked", "same")


def note(name, before="", **options):
    return html(title=name, text=f"{before}{words(name)}", **options)


@pytest.fixture
def site(picky, web):
    pages = {f"/{name}": note(name) for name in NAMES} | {"/twin-2": note("twin-1")}
    site = web.site({"/": html(*pages, text=words(0)), **pages})
    picky.crawl(site.url)
    return site


def edit(picky, site):
    site.pages |= {
        "/gone": status(404),
        "/moved": moved("/new"),
        "/new": note("moved"),
        "/hidden": note("hidden", x_robots_tag="noindex"),
        "/reserved": note("reserved", head='<meta name="tdm-reservation" content="1">'),
        "/robots.txt": text("User-agent: *\nContent-Usage: /closed train-ai=n\nAllow: /"),
        "/twin-1": status(410),
        "/leads": note("follows", head="<!-- other bytes -->"),
        "/marked": note("marked", "<b>"),
    }
    picky("recrawl")


def by_page(chunks):
    pages = {}
    for chunk in chunks:
        pages.setdefault(chunk["page_url"], []).append({name: chunk[name] for name in ("id", "url", "title", "text")})
    return pages


@pytest.mark.parametrize("where", ["", "type:html status:200"])
def test_an_index_that_is_updated_equals_a_fresh_export(picky, site, where):
    asked = ("export", "--format", "chunks", "--purpose", "ai-train", "--where", where)
    index = by_page(picky(*asked).records)
    edit(picky, site)
    updates = picky(*asked, "--since", "1h").records
    deleted = {row["page_url"] for row in updates if row["deleted"]}
    left = ("gone", "moved", "hidden", "reserved", "closed", "twin-1", "follows")
    assert deleted == {site / name for name in left} and {row["text"] for row in updates if row["deleted"]} == {""}
    index = {url: chunks for url, chunks in (index | by_page(updates)).items() if url not in deleted}
    assert index == by_page(picky(*asked).records)
    assert site / "same" not in by_page(updates)
    assert picky(*asked, "--since", "1h").records == updates


def test_rows_tell_what_has_left_even_without_an_earlier_export(picky, site):
    edit(picky, site)
    rows = picky("export", "--since", "1h", "--text", "--purpose", "ai-train").records
    found = {row["url"].removeprefix(site.url + "/"): (row["deleted"], bool(row["text"])) for row in rows}
    left = dict.fromkeys(("gone", "moved", "hidden", "reserved", "closed", "twin-1"), (True, False))
    assert found == left | dict.fromkeys(("new", "twin-2", "leads"), (False, True))


def test_a_row_comes_again_when_only_its_markdown_differs(picky, site):
    picky("export", "--markdown")
    edit(picky, site)
    rows = picky("export", "--markdown", "--since", "1h").records
    assert next(row["markdown"] for row in rows if row["url"] == site / "marked").startswith("**")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(("format_", "has_list"), [("markdown", True), ("markdown", False), ("mirror", True)])
def test_a_second_export_into_a_folder_equals_a_fresh_one(picky, site, format_, has_list):
    picky("export", "--format", format_, "-o", "old")
    if not has_list:
        Path("old/.pickytui-export.json").unlink()
    own = {f"{site.host}/notes.md": b"mine", "notes.part": b"mine"}
    for name, content in own.items():
        Path("old", name).write_bytes(content)
    Path("old/.k1ll3d__.part").mkdir()
    os.utime("old/.k1ll3d__.part", (0, 0))
    edit(picky, site)
    for folder in ("old", "fresh"):
        picky("export", "--format", format_, "-o", folder, "--purpose", "ai-train")
    assert files_in("old") == files_in("fresh") | own and not Path("old/.k1ll3d__.part").exists()


def test_a_folder_is_updated_by_since_and_keeps_a_file_that_was_edited(picky, site):
    picky("export", "-o", "old/")
    (edited := next(Path("old").rglob("gone-*"))).write_text("My own notes")
    edit(picky, site)
    assert "kept 1 outdated file" in picky("export", "-o", "old/", "--since", "1h").err
    picky("export", "-o", "fresh/")
    assert files_in("old").keys() - {str(edited.relative_to("old"))} == files_in("fresh").keys() and edited.exists()
