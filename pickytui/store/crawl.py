"""The one object that every front end opens."""

import os
from pathlib import Path
from typing import Self

from pickytui.store.file import CrawlFile
from pickytui.store.steering import Steering


class Crawl(Steering):
    """A crawl file with all its queries and commands. It reads alike whether or not an engine runs."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.file = CrawlFile(path, create=create)

    @property
    def path(self) -> Path:
        return self.file.path

    def close(self) -> None:
        self.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
