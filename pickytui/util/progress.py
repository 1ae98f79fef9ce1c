"""How long work reports on itself."""

from collections.abc import Callable

#: Told what is being done, how much of it is done, and how much there is (0 if that is unknown).
Progress = Callable[[str, int, int], None]


def no_progress(_label: str, _done: int, _total: int) -> None:
    """For callers that show none."""
