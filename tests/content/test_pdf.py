"""The paragraphs, headings and pages of a PDF."""

from pickytui.content.derived.chunks import chunks_of
from pickytui.content.derived.markdown import from_outline
from pickytui.content.pdf import read_pdf
from tests.support.files import book

LONG = "the ferry leaves the quay when the tide is high and the wind is low and"


def paragraph(top, *lines):
    return [(10, top - 12 * number, line) for number, line in enumerate(lines)]


def rendered(data):
    document = read_pdf(data)
    return from_outline(document.text, document.outline)


def test_lines_become_paragraphs_headings_and_code():
    prose = paragraph(680, f"Then {LONG} de-", f"parts {LONG}", "comes back.") + paragraph(630, f"So {LONG}", "stays.")
    page = [(20, 720, "Harbour"), *prose, (14, 590, "Fuel"), *paragraph(570, "$ fill", "$ pay")]
    assert rendered(book(page)).markdown.split("\n\n") == [
        "# Harbour",
        f"Then {LONG} departs {LONG} comes back.",
        f"So {LONG} stays.",
        "## Fuel",
        "```\n$ fill\n$ pay\n```",
    ]


def test_a_chunk_cites_its_page_and_chapter_and_has_no_running_header():
    def page(number, *first):
        return [(9, 780, f"Handbook {number}"), *first, *paragraph(680, f"Here {LONG}", f"ends page {number}.")]

    data = book(page(1, (10, 720, "1 Moorings")), page(2), page(3), bookmarks=[("Moorings", 1), ("Winter", 3)])
    chunks = chunks_of(rendered(data), 2000)
    assert [(one.fragment, *one.headings, one.text[-7:]) for one in chunks] == [
        ("page=1", "1 Moorings", "page 1."),
        ("page=2", "1 Moorings", "page 2."),
        ("page=3", "Winter", "page 3."),
    ]
    assert not any("Handbook" in one.text for one in chunks) and "Handbook 2" in read_pdf(data).text_around
