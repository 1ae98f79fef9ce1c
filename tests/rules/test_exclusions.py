import pytest

from pickytui.config.globs import glob_warning, meant_by
from pickytui.config.settings import SETTINGS
from pickytui.errors import UsageError
from pickytui.rules.exclusions import advise

QUEUE = [f"http://a.test/wiki.php?id={n}" for n in range(100, 300)]


def pages(wasted, useful, path="wiki.php?id="):
    return [(f"http://a.test/{path}{n}", n < wasted) for n in range(wasted + useful)]


@pytest.mark.parametrize(
    ("fetched", "is_advised"),
    [
        (pages(0, 50), False),
        (pages(19, 0), False),
        (pages(30, 10), False),
        (pages(30, 0, "list?sort="), False),
        (pages(30, 2), True),
    ],
)
def test_advice_needs_wasted_pages_like_most_of_the_queue(fetched, is_advised):
    assert bool(advise(fetched, lambda: QUEUE)) == is_advised


@pytest.mark.parametrize(
    ("glob", "meant"),
    [
        ("*.pdf", r"\.pdf$"),
        ("*/tag/*", "/tag/"),
        ("**/*.{jpg,png}", r"/.*\.(jpg|png)$"),
        ("/blog/*/print", "/blog/.*/print"),
        ("/docs/**", "/docs/"),
        ("?sort=", r"\?sort="),
        ("/list?page=*", r"/list\?page="),
    ],
)
def test_a_glob_is_refused_with_the_pattern_that_was_meant(glob, meant):
    with pytest.raises(UsageError, match="not a glob") as refusal:
        SETTINGS["exclude"].parse(glob)
    assert f"'{meant}'" in str(refusal.value) and SETTINGS["exclude"].parse(meant) == (meant,)


def test_a_glob_that_works_as_it_is_gets_a_warning():
    assert SETTINGS["exclude"].parse("/tag/*") == ("/tag/*",) and "'/tag/'" in glob_warning("/tag/*")


@pytest.mark.parametrize(
    "pattern",
    ["/tag/", "/blog/.*/print", ".*", r"\.pdf$", "colou?r", "ab*c", "[?&]sort=", "x.*/*y", "https?://a.test/*"],
)
def test_a_regular_expression_is_no_glob(pattern):
    assert meant_by(pattern) is None
