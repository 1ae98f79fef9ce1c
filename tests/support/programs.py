"""Programs from outside Python that some tests need."""

import os
import shutil

import pytest


def program(name):
    """The program's path. Without it the test is skipped, except in CI, where it must be installed."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        (pytest.fail if os.environ.get("PICKYTUI_TEST_ALL") else pytest.skip)(f"{name} is not installed")
    return path
