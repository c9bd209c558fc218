"""The three lists that a user or a study keeps, and what becomes of one that two people edit at once."""

from dataclasses import dataclass
from pathlib import Path

CHANGED_MEANWHILE = (
    "Someone else changed this list meanwhile. Their changes are in it now: look, and save again"
)


@dataclass(frozen=True)
class Lists:
    """Where they lie. None of the files need exist."""

    glossary: Path
    replacements: Path
    pseudonyms: Path


def merged(base: str, mine: str, theirs: str) -> str:
    """My lines, with those added that they added, and without those that they took out."""
    before, now = set(base.splitlines()), theirs.splitlines()
    gone = before.difference(now)
    kept = [line for line in mine.splitlines() if line not in gone]
    known = before.union(kept)
    return "\n".join([*kept, *(line for line in now if line not in known)])
