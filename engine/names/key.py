"""Writes the key from stand-ins back to real names. It is never part of an export."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from engine.errors import StetError
from engine.names.matching import Pseudonym
from engine.names.mentions import runs_of
from engine.storage.atomic import atomic_save
from engine.transcript.model import Transcript


def replaced_once(transcript: Transcript) -> list[Pseudonym]:
    """Returns the names that the user has replaced in single places, and not through the list."""
    return [
        Pseudonym(" ".join(run.whole.text[item.start : item.end].split()), item.stand_in)
        for run in runs_of(transcript)
        for item in run.decided()
        if item.stand_in
    ]


def write_key(path: Path, entries: Iterable[Pseudonym]) -> None:
    """Writes the key as a CSV file, grouped by stand-in."""
    names: dict[str, dict[str, None]] = {}
    for entry in entries:
        if not entry.is_kept:
            names.setdefault(entry.stand_in, {})[entry.name] = None
    if not names:
        raise StetError(f"{path}: no name has a stand-in, so there is no key to save")
    table = io.StringIO()
    rows = ((_as_text(stand_in), _as_text(name)) for stand_in in names for name in names[stand_in])
    csv.writer(table).writerows((("Stand-in", "Real name"), *rows))
    with atomic_save(path) as file:
        file.write(table.getvalue().encode("utf-8-sig", "replace"))


def _as_text(cell: str) -> str:
    """Prefixes an apostrophe where a spreadsheet would take the cell for a formula, as with +44 113."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
