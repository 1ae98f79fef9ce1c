"""Starting another Python process that runs this same pickytui."""

import sys


def python_command(module: str, *arguments: str) -> list[str]:
    """A command that calls the module's `main`. It imports as we do, never from the working folder."""
    start = f"import sys; sys.path[:] = {sys.path!r}; from {module} import main; sys.exit(main())"
    return [sys.executable, "-P", "-c", start, *arguments]
