"""Rewrite the manual's tables, and the types of the settings' arguments, from the code: python -m tests.manual"""

import json
import re
from itertools import groupby
from pathlib import Path

from pickytui.config.presets import PRESETS
from pickytui.config.settings import BODIES, SETTINGS, SWITCH
from pickytui.model.checks import CHECKS
from pickytui.model.reasons import Reason, Stage
from pickytui.tui.keys import KEYED, key_order

DOCS = Path(__file__).parent.parent / "pickytui" / "docs"


def _table(title, heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return f"### {title}\n\n" + "".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |\n" for line in lines
    )


def _list(title, pairs):
    return f"### {title}\n\n" + "".join(f"- `{name}`: {words}\n" for name, words in pairs)


def _settings():
    groups = {}
    for spec in SETTINGS.values():
        flag = spec.flag if spec.value_type in (SWITCH, BODIES) else f"{spec.flag} {spec.value_type.metavar}"
        row = [f"`{flag}`" + "†" * spec.many, spec.show(spec.default), spec.about]
        groups.setdefault(spec.group.capitalize(), []).append(row)
    return [_table(group, ["Flag", "Default", "Meaning"], rows) for group, rows in groups.items()]


def _keys():
    def does(action):
        return action.name + (action.about and f": {action.about}")

    return ["".join(f"- `{one.shown}` {does(one)}\n" for one in sorted(KEYED, key=key_order))]


def _checks():
    return [
        _table(f"{severity.capitalize()}s", ["Check", "Found when"], [[f"`{c.name}`", c.when] for c in checks])
        for severity, checks in groupby(CHECKS.values(), lambda check: check.severity)
    ]


def _reasons():
    return [_list(stage.value, [(one, one.words) for one in Reason if one.stage is stage]) for stage in Stage]


def _argument_type(spec):
    kind, words = spec.value_type, spec.value_type.metavar
    one = {"": "bool", "N": "int", "[N]": "int", "TIME": "float | str", "SIZE": "int | str"}.get(words, "str")
    one = {"FILE": "_Path", "DIR": "_Path", "STATUS,...": "int | str"}.get(words, one)
    if "|" in words:
        one = f"Literal[{', '.join(json.dumps(word) for word in words.split('|'))}]" + " | bool" * ("off" in words)
    many = f" | Sequence[{one}]" + " | Mapping[str, str]" * bool(kind.joiner) if spec.many else ""
    return one + many + " | None" * spec.optional


def _arguments():
    presets = ", ".join(map(json.dumps, PRESETS))
    lines = [f"preset: Literal[{presets}]", *(f"{name}: {_argument_type(spec)}" for name, spec in SETTINGS.items())]
    path = DOCS.parent / "config" / "arguments.py"
    head, mark, _ = path.read_text().partition("total=False):\n")
    return path, head + mark + "".join(f"    {line}\n" for line in lines)


def rewritten():
    """Each file that ends in a generated part, with the text that it should have."""
    pages = (
        ("settings.md", "All settings", _settings),
        ("dashboard.md", "Keys", _keys),
        ("reasons.md", "All reasons", _reasons),
        ("audit.md", "All checks", _checks),
    )
    for name, heading, tables in pages:
        before = re.split(f"^## {heading}\n", (DOCS / name).read_text(), flags=re.M)[0]
        yield DOCS / name, f"{before}## {heading}\n\n" + "\n".join(tables())
    yield _arguments()


if __name__ == "__main__":
    for path, text in rewritten():
        path.write_text(text)
