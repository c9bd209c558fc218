"""Symbolic links, for the systems that can make them."""

import sys
from contextlib import suppress

import pytest


def symlink(link, target):
    """Makes the link, or skips the test where Windows won't."""
    with suppress(*([OSError] if sys.platform == "win32" else [])):
        link.symlink_to(target, target_is_directory=target.is_dir())
    if not link.is_symlink():
        pytest.skip("Wine makes no symbolic links, and Windows makes them only in Developer Mode")
