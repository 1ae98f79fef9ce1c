"""Errors whose text is meant for the user. Trouble with a page is a value, never one of these."""


class PickyError(Exception):
    """The work could not be done."""


class UsageError(PickyError):
    """A URL, setting or argument is wrong."""


class StoreError(PickyError):
    """The crawl file cannot be read or written."""


class LockedError(StoreError):
    """Another program has kept the crawl's write lock for too long."""


class DiskFullError(StoreError):
    pass


class LostError(StoreError):
    """The database went away, or let go of this worker. It may come back."""


class ClockError(LostError):
    """The clock was set, so the times that an engine has in memory no longer hold."""


class ConflictError(StoreError):
    """A worker's commit has met another's. It was rolled back, and can be tried again."""


class AlreadyRunningError(PickyError):
    """Another engine holds the crawl."""


def os_words(error: OSError) -> str:
    """The cause alone, without Python's errno and repr."""
    return (error.strerror or str(error) or type(error).__name__).lower()
