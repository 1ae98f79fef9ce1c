import csv
import io
import os
from pathlib import Path

import pytest

from tests.support.running import DB
from tests.support.web import html, moved

CONTRACT = "url state status reason depth parent content_type size title language redirect_to fetched_at"


@pytest.fixture
def site(picky, web):
    site = web.site({"/": html("/old", "/gone", title="=SUM(1,2)"), "/old": moved("/new")})
    site.pages["/new"] = html(title='a\x1b[2J "b",\n東')
    picky.crawl(site.url)
    return site


def test_jsonl_holds_the_promised_fields(picky, site):
    rows = picky.rows(site)
    assert list(rows["/"])[:12] == CONTRACT.split()
    assert rows["/"]["links"] == [site / "old", site / "gone"]
    assert rows["/"]["fetched_at"].endswith("Z")


def test_titles_stay_text_in_csv(picky, site):
    picky("export", "-o", "pages.CSV")
    rows = csv.DictReader(io.StringIO(Path("pages.CSV").read_text("utf-8-sig")))
    assert [row["title"] for row in rows if row["title"]] == ["'=SUM(1,2)", 'a[2J "b", 東']


def test_a_failed_export_leaves_the_old_file_whole(picky, site):
    Path("pages.csv").write_text("old")
    with picky.open() as crawl:
        crawl.file.run("DROP TABLE content")
    picky("export", "-o", "pages.csv", "--format", "jsonl", code=1)
    assert (Path("pages.csv").read_text(), sorted(os.listdir())) == ("old", [DB, "pages.csv"])


def test_the_crawl_file_is_never_the_target(picky, site):
    assert "is a crawl file" in picky("export", "-o", DB, "--format", "csv", code=2).err
