"""What nearly every part of an engine needs."""

from collections.abc import Callable
from typing import NamedTuple

from pickytui.config.settings import SettingsHolder
from pickytui.model.batch import Batch


class Context(NamedTuple):
    settings: SettingsHolder
    batch: Batch  # What must be stored goes into it.
    now: Callable[[], float]
