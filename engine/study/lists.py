"""The three lists that a user or a study keeps."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Lists:
    """Where they lie. None of the files need exist."""

    glossary: Path
    replacements: Path
    pseudonyms: Path
