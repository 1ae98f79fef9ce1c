"""Redraw screenshots/ from the real dashboard on the demo's web: python -m tests.screenshots [FOLDER [COLUMNSxROWS]]

It needs Debian's librsvg2-bin, imagemagick and fonts-dejavu-core, or their like.
"""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, chdir
from pathlib import Path

from pickytui.demo.server import demo_crawl
from pickytui.tui.app import PickyApp
from pickytui.tui.open_crawl import OpenCrawl

#: Each picture with the keys that lead to it from the overview.
SCENES = {
    "overview": [],
    "menu": ["m"],
    "host": ["enter"],
    "summary": ["right"],
    "why": ["2", "slash", *"draft", "enter", "w"],
    "export": ["e"],
    "search": ["ctrl+f", *"kestrel", "enter"],
    "page": ["ctrl+f", *"kestrel", "enter", "enter"],
    "selector": ["m", *"selector", "enter", *"h1"],
    "broken": ["3", "right", "right"],
    "fixes": ["3"],
    "changes": ["4"],
    "light": ["m", *"theme", "enter", "2"],
}
#: The recording: the keys that lead to each frame, and the seconds for which it is shown.
RECORDING = [
    *[([], 0.6)] * 8,
    (["m"], 2),
    (["escape", "right"], 3),
    (["ctrl+f", *"kestrel", "enter"], 2),
    (["enter"], 2.5),
    (["3"], 3),
]


def drawing(app):
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="pickytui"), flags=re.S)
    svg = svg.replace("Fira Code", "DejaVu Sans Mono").replace("font-size: 20px", "font-size: 20.26px")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1).encode()


def save(app, path):
    subprocess.run(["rsvg-convert", "-o", path], input=drawing(app), check=True)
    subprocess.run(["mogrify", "+dither", "-colors", "96", "-strip", path], check=True)


@asynccontextmanager
async def dashboard(crawl, size):
    """Gives the app, and a function that presses keys and waits for what they bring."""
    app = PickyApp(crawl and OpenCrawl(crawl, temporary=True))

    async def press(keys, seconds):
        for key in keys:
            await pilot.press(key)
            await asyncio.sleep(0.05 if len(key) == 1 and key.isalpha() else 0.8)
        await asyncio.sleep(seconds)

    async with app.run_test(size=size) as pilot:
        await asyncio.sleep(0.6)
        yield app, press
    if app.opened:
        app.opened.close()


async def record(crawl, path):
    frames = []
    async with dashboard(crawl, (110, 30)) as (app, press):
        for number, (keys, seconds) in enumerate(RECORDING):
            await press(keys, 2 if keys else 1)
            subprocess.run(["rsvg-convert", "-z", "0.75", "-o", f"{number}.png"], input=drawing(app), check=True)
            frames += ["-delay", str(round(100 * seconds)), f"{number}.png"]
    subprocess.run(["convert", *frames, "+dither", "-colors", "64", "-layers", "optimize", path], check=True)


async def draw(crawl, folder, size):
    async with dashboard(None, (100, 24)) as (app, press):
        await press(["down", "down", "enter", *"example.com"], 0.5)
        save(app, folder / "start.png")
    engine = OpenCrawl(crawl, temporary=True)
    engine.start_engine()
    await record(crawl, folder / "recording.gif")
    for name, keys in SCENES.items():
        async with dashboard(crawl, size) as (app, press):
            await press(keys, 2.5)
            save(app, folder / f"{name}.png")
    engine.stop_engine()
    while crawl.is_running():
        await asyncio.sleep(0.1)


def main(folder=Path(__file__).parent.parent / "screenshots", size="150x34"):
    folder = Path(folder).absolute()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), demo_crawl(Path(scratch)) as crawl:
        os.environ["XDG_CONFIG_HOME"] = scratch  # The user's own preferences are neither used nor changed.
        asyncio.run(draw(crawl, folder, tuple(map(int, size.split("x")))))


if __name__ == "__main__":
    main(*sys.argv[1:])
