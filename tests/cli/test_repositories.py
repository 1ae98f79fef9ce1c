"""Checks of what a pull request holds, and the limits of the formats for it."""

import io
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import pickytui
from pickytui.ci.formats import write_checked
from pickytui.ci.verdict import Checked
from pickytui.content.markdown import read_markdown
from pickytui.results.audit.stored import Finding, Fix
from tests.support.builds import build, document
from tests.support.web import html

README = """---
image: [a](front.png)
---
# Tides

[a](docs/use.md#whats-new-in-20) [b](docs/use.md#set-up-1) [c](docs/) [d](main.c#L1) [e](/docs/my%20notes.md)
`[code](span.md)` and a note[^1], [the tracker](../../issues), <a href="docs/use.md#Own">f</a>
[g](docs/use.md#absent)
![h](logo.png)
[i][by name] [j](Docs/use.md)
<img src="docs/lost.svg">

| A |
|---|
| [k](build/out.md) |

    [l](code.md)

<!-- [m](comment.md) -->

[^1]: Remark

[by name]: docs/lost.md
[unused]: docs/never.md
"""
FILES = {
    "README.md": README,
    "docs/use.md": "# Set up\n## What's new in `2.0`?\n## Set up\n"
    '<a name="own"></a>\n\n[a](../#tides) [b](mailto:desk)',
    "docs/my notes.md": "",
    "docs/.gitignore": "draft*.md\n!draft-2.md\n",
    "docs/draft-1.md": "[a](lost.md)",
    "docs/draft-2.md": "[a](lost.md)",
    "main.c": "",
    "theme/base.html": '<a href="{{ url }}">',
    ".gitignore": "/build/\n",
    "build/out.md": "[a](lost.md)",
}


def places(*targets, **options):
    return {(one.file, one.line) for one in pickytui.check(*targets, **options).findings}


@pytest.mark.parametrize("with_git", [False, True])
def test_markdown_is_checked_as_a_forge_shows_it(picky, with_git):
    if with_git and not shutil.which("git"):
        pytest.skip("needs git")
    build(FILES, "repo")
    if with_git:
        subprocess.run(["git", "init", "-q", "repo"], check=True)
    in_docs = {("repo/docs/use.md", 6), ("repo/docs/draft-2.md", 1)}
    assert places("repo") == {("repo/README.md", line) for line in (8, 9, 10, 11, 15, 23)} | in_docs
    assert places("repo/docs/use.md") == {("repo/docs/use.md", 6)}
    assert not with_git or places("repo/docs") == in_docs
    said = picky.run("check", "repo", code=1)
    assert "probably means /docs/use.md" in said.out and "git ignores it" in said.out and "4 Markdown files" in said.err
    pickytui.check("repo", write_baseline="known.json")
    assert pickytui.check("repo", baseline="known.json").exit_code == 0


def test_headings_get_the_forges_names():
    text = "# C++ & Go!\r\n# Größe_2 – *neu*\r\nA\r\n=\r\n# a\r\n# a-1\r\n# 🚀 Start\r\n<h2>Raw one</h2>"
    assert read_markdown(text).ids == ["c--go", "größe_2--neu", "a", "a-1", "a-1-1", "-start", "raw-one"]


def test_outside_links_in_markdown_are_tested_on_request(picky, web):
    outside = web.site({"/ok": html()})
    links = f"[a]({outside / 'ok'})\n{outside / 'gone'}\n<{outside / 'ok#lost'}>\nhttp://localhost:1/\n"
    build({"README.md": links, "b.md": f"\n\n[b]({outside / 'gone#a'})"}, "repo")
    assert places("repo") == set() and outside.log == []
    assert places("repo", check_external=True, delay=0) == {
        ("repo/README.md", 2),
        ("repo/README.md", 3),
        ("repo/b.md", 3),
    }


def test_the_command_of_the_pre_commit_hook_checks_a_repository_with_a_home_page(picky):
    hook = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    build({"index.html": "<p>", "README.md": "[a](lost.md)"}, ".")
    command = shlex.split(hook.partition("entry: ")[2].partition("\n")[0])
    assert "README.md:1" in picky.run(*command[1:], code=1).out


def test_findings_point_at_the_source(picky):
    footer = '<footer><a href="/legal/">a</a></footer>'
    build({"index.html": document("home", "guide/tides/#low", body=footer)})
    build({"guide/tides/index.html": document("tides", "../old/", "#top-ten", "/made-up", body=footer)})
    sources = {"docs/index.md": "# Home\n\n[a](guide/tides.md#high)\n[b](guide/tides.md#low).", "docs/old.txt": "old"}
    sources |= {"docs/guide/02-tides.md": "# Tides\nThe old way.\n\n[a](old.md)\n[b](#top-ten)"}
    build(sources | {"theme/footer.html": '<footer>\n<a href="/legal/">'}, ".")
    assert places("public", source=".") == {
        *(("docs/index.md", 4), ("docs/guide/02-tides.md", 4), ("docs/guide/02-tides.md", 5)),
        *(("theme/footer.html", 2), ("public/guide/tides/index.html", 4)),
    }


def test_sarif_and_markdown_stay_within_githubs_limits():
    def written(format_, sizes):
        groups = []
        for number, size in enumerate(sizes):
            subject = f"https://a.test/{number}/{'ü' * 300}"
            findings = [Finding("broken-link", "error", f"https://a.test/a:{n}/", subject, "404") for n in range(size)]
            groups.append((Fix(number, "broken-link", "error", subject, size, "", "404", False, None), findings))
        write_checked(Checked(groups, checks=["broken-link"]), format_, out := io.BytesIO())
        return out.getvalue()

    results = json.loads(written("sarif", [25_100, 1]))["runs"][0]["results"]
    assert len(results) == 25_000 and "/1/" in results[-1]["message"]["text"]
    assert results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%3A0/index.html"
    summary = written("markdown", [1] * 2000)
    assert len(summary) < 1 << 20 and b"more causes" in summary


def test_a_link_that_climbs_too_far_is_broken_and_formulas_hold_none(picky):
    text = (
        "[a](../../img/a.png)\n[b](../../../wiki/Home) $$ a[i](x) $$ [c](#readme-ov-file)\nFor $5, [d](lost.md) or $6"
    )
    build({"docs/a.md": text, "img/a.png": ""}, "repo")
    assert places("repo") == {("repo/docs/a.md", 1), ("repo/docs/a.md", 3)}


def test_a_folder_of_both_kinds_says_which_it_left_out(picky):
    build({"README.md": "[a](lost.md)", "en/index.html": '<a href="lost">a</a>'})
    said = picky.run("check", "public", code=1)
    assert "index.html:1" in said.out and "1 Markdown file; --markdown" in said.err
    build({"b.md": ""})
    said = picky.run("check", "public", code=1)
    assert "README.md:1" in said.out and "1 HTML file; --no-markdown" in said.err
    assert "index.html:1" in picky.run("check", "public", "--no-markdown", code=1).out
