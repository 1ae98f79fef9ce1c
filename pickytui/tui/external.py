"""Handing a page to another program, when the user asks for that."""

import os
import shlex
import subprocess
import webbrowser
from collections.abc import Callable
from typing import Any

from textual.app import App, SuspendNotSupported

from pickytui.errors import PickyError, UsageError, os_words
from pickytui.model.urls import WEB
from pickytui.util.text import printable, printable_block


def _with_terminal(app: App[Any], work: Callable[[], str | None]) -> None:
    """`work` returns what went wrong. It must not raise, or the dashboard would not come back."""
    try:
        with app.suspend():
            trouble = work()
    except SuspendNotSupported:
        trouble = work()
    if trouble:
        raise PickyError(trouble)


def browse(app: App[Any], url: str) -> None:
    if not url.startswith(WEB):
        raise UsageError("only http and https addresses are opened")
    _with_terminal(app, lambda: None if webbrowser.open(printable(url)) else "no browser was found; y copies the URL")


def page(app: App[Any], text: str) -> None:
    pager = os.environ.get("PAGER") or "less"

    def show() -> str | None:
        try:
            subprocess.run(shlex.split(pager), input=printable_block(text).encode(), check=False)
        except (OSError, ValueError) as error:
            return f"cannot run {pager}: {os_words(error) if isinstance(error, OSError) else error}; set PAGER"
        except KeyboardInterrupt:
            pass
        return None

    _with_terminal(app, show)
