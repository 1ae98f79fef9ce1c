"""The files of a repository, as a forge would have them: those that git does not ignore."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from pickytui.config.folder import PAGE_SUFFIXES
from pickytui.errors import UsageError

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkd")


def is_markdown(name: str) -> bool:
    return name.lower().endswith(_MARKDOWN)


def _known_to_git(root: Path) -> list[str]:
    """A file that was added counts, although a pattern matches it. Empty where git cannot tell."""
    if not (os.path.exists(root / ".git") and (git := shutil.which("git"))):
        return []
    # With fsmonitor, a repository's own configuration could have a program run.
    command = [git, "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(command, cwd=root, capture_output=True, stdin=subprocess.DEVNULL, check=False).stdout
    return [name.rstrip("/") for name in os.fsdecode(listed).split("\0") if name and os.path.lexists(root / name)]


def _not_ignored(root: Path) -> Iterator[str]:
    """By the .gitignore files alone, as for an unpacked archive."""
    from pathspec import GitIgnoreSpec

    specs: dict[str, GitIgnoreSpec] = {}

    def is_ignored(name: str) -> bool:
        verdicts = (spec.check_file(name[len(top) :]).include for top, spec in specs.items() if name.startswith(top))
        return bool([None, *(verdict for verdict in verdicts if verdict is not None)][-1])

    for folder, subfolders, files in os.walk(root):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        if os.path.isfile(patterns := Path(folder, ".gitignore")):
            try:
                specs[prefix] = GitIgnoreSpec.from_lines(patterns.read_text("utf-8-sig", "replace").splitlines())
            except (OSError, ValueError) as error:
                raise UsageError(f"cannot read {patterns}: {error}") from None
        subfolders[:] = sorted(name for name in subfolders if name != ".git" and not is_ignored(f"{prefix}{name}/"))
        links = (name for name in subfolders if os.path.islink(Path(folder, name)))
        yield from (prefix + name for name in sorted([*files, *links]) if not is_ignored(prefix + name))


def files_in(root: Path) -> list[str]:
    return _known_to_git(root) or list(_not_ignored(root))


def looks_like_repository(folder: Path) -> bool:
    """Whether its Markdown is meant, rather than its HTML. A repository may have a home page too, or a template."""
    has_home, has_git = os.path.exists(folder / "index.html"), os.path.exists(folder / ".git")
    if has_home and not has_git:
        return False
    names = files_in(folder)
    texts, pages = sum(map(is_markdown, names)), sum(name.lower().endswith(PAGE_SUFFIXES) for name in names)
    return texts > pages or (texts > 0 and has_git and not has_home)


class Repository:
    """The one that holds these paths. `chosen` are its Markdown files that lie among them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        whole = [Path(os.path.realpath(path)) for path in paths]
        start = whole[0] if whole[0].is_dir() else Path(os.path.commonpath([path.parent for path in whole]))
        own = Path.cwd() if whole[0].is_file() and start.is_relative_to(Path.cwd()) else start
        top = next((folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")), own)
        self._take(top, whole)
        if not self.chosen and top != own:  # Git ignores what was named, so that stands by itself.
            self._take(own, whole)

    def _take(self, root: Path, paths: list[Path]) -> None:
        names = files_in(root)
        named = {path.relative_to(root).as_posix() for path in paths if path.is_file()}
        self.root, self.files = root, {*names, *named}
        self.folders = {"", *(name[:cut] for name in self.files for cut, mark in enumerate(name) if mark == "/")}
        self.among_paths = named or {name for name in names if (root / name).is_relative_to(paths[0])}
        self.chosen = sorted(name for name in self.among_paths if is_markdown(name) and self.is_readable(name))

    def is_readable(self, name: str) -> bool:
        """A symbolic link may lead anywhere, and a forge does not show what it leads to."""
        return name in self.files and os.path.isfile(self.root / name) and not os.path.islink(self.root / name)

    def has(self, name: str) -> bool:
        """What lies in a submodule, or behind a symbolic link, is taken on trust."""
        if name in self.files or name in self.folders:
            return True
        above = (name[:cut] for cut, mark in enumerate(name) if mark == "/")
        return any(one in self.files and os.path.isdir(self.root / one) for one in above)
