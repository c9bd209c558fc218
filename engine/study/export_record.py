"""Records which exports Stet has written in a study, and which it has held back because of names.

The record stores only hashes, never a name, because names may identify participants.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import Any

import msgspec
from msgspec import Struct

from engine.errors import StetError
from engine.storage.atomic import read_error, retry_while_locked, save_text
from engine.study.entries import Entry
from engine.study.study import Study
from engine.study.summary import short_hash

VERSION = 2
_lock = RLock()


class Holding(StrEnum):
    """The state of an export that was held back (not written) because it may reveal names."""

    UNDECIDED = "undecided"
    """The export was not written, because the user has not decided whether to hide some names in it."""
    DECIDED = "decided"
    """The user has now decided on every name, so the next run will write the export."""


class ExportNote(Struct, frozen=True, omit_defaults=True):
    """The stored facts about one export file. A held-back export has a note but no file yet."""

    checksum: str = ""
    """The checksum of the file as Stet wrote it."""
    source: str = ""
    """The `Entry.identity` of the study row that the export was made from."""
    recipe: str = ""
    """A hash of the export's inputs and options. It is empty for an export that the user made by hand."""
    previous: str = ""
    """The checksum of the file that this export replaces.

    If Stet was killed while exporting, that older file is still on disk.
    """
    row: str = ""
    """A hash of the path of the project that the export was made from."""
    stem: str = ""
    """A hash of the export's file name, ignoring its extension and case."""
    passed: str = ""
    """A hash of the pseudonym list at the last search that found none of the list's names in the file."""
    holding: Holding | None = None
    allowed: tuple[str, ...] = ()
    """Hashes of the undecided names that the user chose to export anyway."""
    content: str = ""
    """The row's `Summary.content`, which distinguishes rows with the same words but different speakers."""
    has_pseudonyms: bool = False
    """Whether pseudonyms were on at export, in which case the user had decided on or allowed every name."""

    def matches_file(self, path: Path) -> bool:
        """Whether the file at `path` is unchanged since Stet wrote it."""
        return file_checksum(path) in (self.checksum, self.previous)


class ExportRecord:
    """The file that stores an `ExportNote` for each of a study's exports, keyed by `export_note_key`.

    If this file is lost or damaged, Stet no longer recognises its exports and overwrites none of them.
    """

    def __init__(self, study: Study) -> None:
        self._path = study.data_folder / "exports.json"

    def read(self) -> dict[str, ExportNote]:
        try:
            data = retry_while_locked(self._path.read_bytes)
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise read_error(self._path, error) from error
        with suppress(msgspec.DecodeError, TypeError):
            stored = msgspec.json.decode(data, type=dict[str, Any])
            if (version := stored.pop("version", 1)) > VERSION:
                raise StetError(f"{self._path}: a newer Stet wrote it (version {version}); update Stet")
            if version == VERSION:
                return msgspec.convert(stored, dict[str, ExportNote])
            rows = msgspec.convert(stored, dict[str, tuple[str, str, str]])
            return {key: ExportNote(*row) for key, row in rows.items()}
        return {}

    @contextmanager
    def edit_notes(self) -> Iterator[dict[str, ExportNote]]:
        """Yields the notes for editing in place, and saves them afterwards unless an exception was raised."""
        with self.locked():
            before = self.read()
            yield (notes := dict(before))
            if notes != before:
                save_text(self._path, msgspec.json.encode({"version": VERSION, **notes}).decode())

    def locked(self) -> RLock:
        """Returns the lock to hold while changing an export and its note, as two threads may do so."""
        return _lock


def note_keys_by_project(
    study: Study, notes: Mapping[str, ExportNote], entries: Sequence[Entry]
) -> dict[str, list[str]]:
    """Maps each project to the keys of its export notes. A renamed project is matched by its content."""
    by_row, by_source = {short_hash(it.project): it for it in entries}, defaultdict[str, list[Entry]](list)
    for entry in entries:
        by_source[entry.identity].append(entry)
    keys: dict[str, list[str]] = {entry.project: [] for entry in entries}
    for key, note in notes.items():
        if named := by_row.get(note.row):
            keys[named.project].append(key)
        # No row has the note's project name, so look for a renamed row. Skip that if only a subfolder is
        # open, because the row may simply be in another folder.
        elif note.source and not (study.prefix and (note.row or note.recipe)):
            for entry in by_source[note.source]:
                if note.content in ("", entry.summary.content):
                    keys[entry.project].append(key)
    return keys


def prefer_keys_of_same_path(notes: Mapping[str, ExportNote], keys: Iterable[str], entry: Entry) -> list[str]:
    """Returns those `keys` whose notes were made for the entry's project path, or all `keys` if none were."""
    keys = list(keys)
    return [key for key in keys if notes[key].row == short_hash(entry.project)] or keys


def export_note_key(study: Study, path: Path) -> str:
    """Returns the key of an export's note: a hash of its path, which may contain a person's name."""
    return short_hash(path.relative_to(study.exports).as_posix())


def checksum(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]


def file_checksum(path: Path) -> str | None:
    try:
        return checksum(path.read_bytes())
    except OSError:
        return None
