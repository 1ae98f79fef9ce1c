import re

from pickytui.cli.arguments import COMMANDS, parser_for
from pickytui.model.reasons import Reason
from pickytui.tui.screens.help import manual_pages
from tests.manual import DOCS, rewritten

PAGES = [DOCS.parent.parent / "README.md", *DOCS.glob("*.md")]
TEXT = "".join(page.read_text() for page in PAGES)


def test_the_generated_tables_are_current():
    for path, text in rewritten():
        assert path.read_text() == text, "run: python -m tests.manual"


def test_every_page_is_in_the_index_and_every_link_leads_somewhere():
    assert {*manual_pages(), "README.md"} == {page.name for page in DOCS.glob("*.md")}
    for page in PAGES:
        for name, fragment in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if fragment else []
            ids = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not fragment or fragment in ids, (page.name, name, fragment)


def test_the_manual_and_the_command_line_agree():
    flags = {flag for name in COMMANDS for flag in parser_for(name).flags}
    assert set(re.findall(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*(?![\w-])", TEXT)) - flags == set()
    assert {
        flag
        for flag in flags
        if flag[1] == "-" and flag not in TEXT and f"--no{flag[1:]}" not in TEXT and "--no-" not in flag
    } == set()
    assert [name for name in COMMANDS if not re.search(rf"(pickytui |`){name}", TEXT)] == []
    assert [reason for reason in Reason if f"`{reason}`" not in TEXT] == []
