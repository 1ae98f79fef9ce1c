"""Putting off an import that most runs do not need."""

from importlib import import_module


class LazyModule:
    """Stands for a module, which is imported when it is first used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        return getattr(import_module(self._name), attribute)
