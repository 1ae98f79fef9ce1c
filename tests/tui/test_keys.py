"""The keys are few, and every action can still be reached and given a key."""

from pathlib import Path

from pickytui.tui.keys import ACTIONS, KEYED
from pickytui.tui.preferences import Preferences
from pickytui.tui.table import Table

#: The shortest name of each action in release 0.1.0, with a word of the action that it stood for.
RELEASED = """
pause:'pause' stop:stop add:add change:settings recrawl:recrawl watch:watch log-in:log_in run:render exclude:crowding
undo:undo mark:mark pause-or-resume-the:pause_host lengthen:,_1 shorten:-1 set:host_settings drop:drop fetch:front
exclude-urls:'exclude' retry:'retry' retry-all:retry_all open:open back:back why:why why-for:why_any copy:copy
open-in:browse open-in-the-pager:pager try:selector export:export filter:filter sort:sort reverse:reverse
choose:columns
zoom:zoom freeze:freeze next:focus_next light:theme live:live pages:pages tree:tree traps:traps log:'log'
search:search reports:report workers:workers fixes:audit changes:changes summary:summary help:help command:palette
quit:quit
"""


def test_there_are_at_most_25_keys_and_none_differs_from_another_by_case():
    letters = [key for binding in Table.BINDINGS for key in binding.key.split(",") if len(key) == 1]
    keys = [action.shown for action in KEYED] + letters
    assert len(keys) <= 25 and len({key.lower() for key in keys}) == len(keys) and set("pea/wu?q") <= set(keys)


def test_a_released_name_in_the_preferences_still_means_its_action(picky):
    path = Path(".config/pickytui/dashboard.toml")
    path.parent.mkdir(parents=True)
    names = dict(pair.split(":") for pair in RELEASED.split())
    path.write_text("[keys]\n" + "".join(f'{name} = "alt+{name}"\n' for name in names))
    preferences = Preferences()
    assert not preferences.trouble and len(set(preferences.keys.values())) == len(names) == 51
    for name, word in names.items():
        assert word.replace(",_", ", ") in preferences.keys[f"alt+{name}"].action, name


async def test_the_menu_holds_every_action_and_the_footer_follows_the_users_keys(dashboard, picky, web):
    path = Path(".config/pickytui/dashboard.toml")
    path.parent.mkdir(parents=True)
    path.write_text('[keys]\nlog = "e"\nexport = "x"\n')
    async with dashboard(web.site({}).url, size=(120, 30)) as person:
        await person.sees("x export")
        await person.press("m")
        await person.sees("Actions")
        offered = {option.id for option in person.app.screen.query_one("OptionList").options}
        assert {action.name for action in ACTIONS if action.action not in offered} == {"Open", "Menu", "Workers"}
        await person.press("ctrl+f")
        await person.sees("an exact phrase")
