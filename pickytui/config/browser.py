"""Finding what --render needs: Playwright, and a Chromium or Chrome that is installed already."""

import os
import shutil
from importlib.util import find_spec

from pickytui.errors import PickyError

#: The headless shell comes first, since it takes half the processor time and memory.
_USUAL = (
    *("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"),
    *("google-chrome-stable", "google-chrome", "chrome", "/opt/google/chrome/chrome", "/snap/bin/chromium"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def program_path(name: object) -> str:
    if (path := shutil.which(os.path.expanduser(str(name).strip()))) is None:
        raise ValueError("must be the program of a Chromium or Chrome")
    return os.path.abspath(path)


def find_browser(chosen: str | None) -> str:
    if not (find_spec("playwright") and find_spec("psutil")):
        raise PickyError(
            '--render needs playwright and psutil, of the extra "render"; '
            "in pickytui's folder run: pip install '.[render]'"
        )
    for name in [chosen] if chosen else _USUAL:
        if path := shutil.which(os.path.expanduser(name)):
            return path
    missing = f"{chosen} is not there" if chosen else "none was found"
    raise PickyError(
        f"--render needs Chromium or Chrome, and {missing}; "
        "install one (apt install chromium), or name it with --browser"
    )
