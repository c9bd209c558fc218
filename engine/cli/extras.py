"""The libraries that only a few commands need. pyproject.toml lists them in extras."""

import sys
from importlib.util import find_spec

from engine.errors import StetError

EXTRA_OF_LIBRARY = {"lemminflect": "train", "matplotlib": "charts", "wordfreq": "train"}


def require_library(library: str, needed_by: str) -> None:
    """Raises StetError, saying what to install, if the library is missing. Call it before any slow work."""
    if find_spec(library):
        return
    lack, extra = f"{needed_by} needs {library}", EXTRA_OF_LIBRARY[library]
    if getattr(sys, "frozen", False):
        raise StetError(f"{lack}, which this app leaves out; install Stet with pip and its extra `{extra}`")
    raise StetError(f'{lack}, of the extra `{extra}`; to add it: "{sys.executable}" -m pip install {library}')
