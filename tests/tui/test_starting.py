"""Choosing a job, the settings, and the user's own preferences."""

import shlex
from pathlib import Path
from subprocess import PIPE

import pytest

from pickytui.config.presets import JOBS
from pickytui.store.crawl import Crawl
from tests.support.web import html


def prefer(text):
    path = Path(".config/pickytui/dashboard.toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def site(picky, web):
    site = web.site({"/": html("/a", "/gone", title="Home"), "/a": html(title="Owls")})
    picky.crawl(site.url)
    return site


async def test_a_job_shows_its_fields_and_a_command_that_does_the_same(dashboard, picky, web):
    site = web.site({"/": html("/a")})
    async with dashboard(start_screen=True, size=(120, 30)) as person:
        await person.sees(*(job.title for job in JOBS.values()))
        person.bursts("down", "down", "enter", *site.url, *["down"] * 4, "7", "down", "0")
        await person.sees("check external", "login as", "--delay 0")
        command = next(line for line in person.screen().split("\n") if "--preset" in line).strip("│ ")
        assert shlex.split(command)[1:6] == [site.url, "--preset", "audit", "--max-pages", "7"]
        await person.press("enter")
        await person.sees("FINISHED")
        chosen = person.crawl.settings()
    assert picky.start(*shlex.split(command)[1:]).wait() == 0
    with Crawl(picky.db) as crawl:
        assert crawl.settings() == chosen and chosen.sitemaps


async def test_the_command_never_shows_a_password_and_half_a_login_is_refused(dashboard):
    async with dashboard(start_screen=True, size=(120, 30)) as person:
        person.bursts(*"a.localhost", *["down"] * 9, *"ann:hunter2", "enter")
        await person.sees("--login-as ann", "a login needs both")
        assert "hunter2" not in person.screen()


async def test_all_settings_are_grouped_paged_and_found(dashboard, site):
    async with dashboard(size=(80, 24)) as person:
        await person.chooses("settings")
        await person.sees("Limits", "max pages")
        await person.press("pagedown", "pagedown")
        await person.misses("max pages")
        person.bursts("ctrl+f", *"user agent", "enter")
        await person.sees("user agent")
        await person.until(lambda: person.app.focused.id == "user_agent")
        await person.types("owlbot")
        await person.until(lambda: person.crawl.settings().user_agent == "owlbot")


async def test_theme_columns_filters_and_own_keys_are_kept_in_one_file(dashboard, site):
    path = prefer('# Mine\n[keys]\npages = "F2"\nlight = "t"\nchoose-columns = "L"\n')
    async with dashboard() as person:
        await person.press("t", "f2")
        await person.sees("All URLs", "DEPTH")
        await person.press("L", "down", "down", "down", "space", "enter", "slash")
        await person.types("status:404")
        await person.sees("1 row")
    assert "# Mine" in path.read_text()
    async with dashboard() as person:
        await person.press("2", "slash", "up", "enter")
        await person.sees("/status:404", "TITLE OR REASON")
        assert "DEPTH" not in person.screen() and not person.app.current_theme.dark


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("theme = ", "line 1"),
        ('[keys]\npagse = "g"', '"pages"'),
        ('them = "x"', '"theme"'),
        ('[keys]\nundo = "fn9"', "no key"),
    ],
)
async def test_a_faulty_file_of_preferences_is_named_and_left_as_it_is(dashboard, site, text, said):
    path = prefer(text)
    async with dashboard(size=(220, 30)) as person:
        await person.sees("dashboard.toml", said)
        await person.chooses("theme")
    assert text in path.read_text()


def test_help_is_short_and_help_all_has_every_command_and_flag(picky):
    short, whole = (picky.spawn(flag, stdout=PIPE).communicate()[0] for flag in ("--help", "--help-all"))
    assert len(short.splitlines()) <= 48 and max(map(len, short.splitlines())) <= 80
    assert "--max-url-length" in whole and "verify-bot" in whole


async def test_a_new_job_on_a_known_site_gets_its_own_file_and_offers_its_own_export(dashboard, picky, web):
    site = web.site({"/": html(text="Owls")})
    with Crawl(f"{site.host}.sqlite", create=True) as old:
        old.set(include=["nothing"])
    async with dashboard(start_screen=True, size=(120, 30)) as person:
        person.bursts("down", "down", "down", "enter", *site.url)
        await person.sees(f"--preset corpus --db {site.host}-2.sqlite")
        await person.press("enter")
        await person.sees("1 done")
        await person.press("e", "enter", "enter")
        await person.sees("Wrote")
        assert not person.crawl.settings().include
    assert "Owls" in next(Path(f"{site.host}-2-pages").rglob("*.md")).read_text()
