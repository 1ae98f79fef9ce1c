"""Redraw screenshots/ from the real dashboard on the demo's web: python -m tests.screenshots [FOLDER [COLUMNSxROWS]]

It needs Debian's librsvg2-bin, imagemagick and fonts-dejavu-core, or their like.
"""

import asyncio
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pickytui.demo.server import demo_crawl
from pickytui.tui.app import PickyApp
from pickytui.tui.session import Session

#: Each picture with the keys that lead to it from the overview.
SCENES = {
    "overview": [],
    "host": ["enter"],
    "url": ["2", "down", "up", "enter"],
    "why": ["2", "slash", *"draft", "enter", "w"],
    "exclude": ["tab", "tab", "down", "down", "down", "x"],
    "search": ["6", *"kestrel", "enter"],
    "broken": ["7"],
    "fixes": ["9"],
    "changes": ["0"],
    "light": ["t", "2"],
}


def save(app, path):
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="pickytui"), flags=re.S)
    svg = svg.replace("Fira Code", "DejaVu Sans Mono").replace("font-size: 20px", "font-size: 20.26px")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    subprocess.run(["rsvg-convert", "-o", path], input=svg.encode(), check=True)
    subprocess.run(["mogrify", "+dither", "-colors", "96", "-strip", path], check=True)


async def draw(crawl, folder, size):
    engine = Session(crawl, temporary=True)
    engine.start_engine()
    for name, keys in SCENES.items():
        app = PickyApp(Session(crawl, temporary=True))
        async with app.run_test(size=size) as pilot:
            await asyncio.sleep(0.6 if keys else 16)
            for key in keys:
                await pilot.press(key)
                await asyncio.sleep(0.05 if len(key) == 1 and key.isalpha() else 0.4)
            await asyncio.sleep(2)
            save(app, folder / f"{name}.png")
        app.opened.close()
    engine.stop_engine()
    while crawl.is_running():
        await asyncio.sleep(0.1)


def main(folder=Path(__file__).parent.parent / "screenshots", size="150x34"):
    with tempfile.TemporaryDirectory() as scratch, demo_crawl(Path(scratch)) as crawl:
        asyncio.run(draw(crawl, Path(folder), tuple(map(int, size.split("x")))))


if __name__ == "__main__":
    main(*sys.argv[1:])
