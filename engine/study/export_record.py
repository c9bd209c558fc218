"""The record of which exports Stet has written or held back. It stores only digests, never names."""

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
    UNDECIDED = "undecided"
    """The export is held back by names that nobody has decided on."""
    DECIDED = "decided"
    """The names have since been decided, so the next run will write the export."""


class ExportNote(Struct, frozen=True, omit_defaults=True):
    """What is recorded about one export, which may not have been written yet."""

    checksum: str = ""
    """The checksum of the file as Stet wrote it."""
    source: str = ""
    """The identity of the row that it was made from."""
    recipe: str = ""
    """A digest of all the export's inputs and options. It is empty for an export that the user made by
    hand."""
    previous: str = ""
    """The checksum of the file that it replaces, which is still there if Stet was killed in between."""
    row: str = ""
    """A digest of its project's name."""
    stem: str = ""
    """A digest of its name without the extension, in any case."""
    passed: str = ""
    """A digest of the list of pseudonyms against which the file was last found free of names."""
    holding: Holding | None = None
    allowed: tuple[str, ...] = ()
    """Digests of the undecided names that the user has chosen to export."""
    content: str = ""
    """The row's `Summary.content`, which tells it from a row with the same words and other speakers."""
    has_pseudonyms: bool = False
    """Whether a run wrote it with pseudonyms on, and so with its names decided or allowed."""

    def matches_file(self, path: Path) -> bool:
        """Whether the file is as Stet left it."""
        return file_checksum(path) in (self.checksum, self.previous)


class ExportRecord:
    """The notes on a study's exports, keyed by `export_note_key`. If it is lost or damaged, no export is
    overwritten."""

    def __init__(self, study: Study) -> None:
        self._path = study.own / "exports.json"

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
        """The notes, to be changed in place. They are stored unless the block raises."""
        with self.locked():
            before = self.read()
            yield (notes := dict(before))
            if notes != before:
                save_text(self._path, msgspec.json.encode({"version": VERSION, **notes}).decode())

    def locked(self) -> RLock:
        """Returns the lock to hold while an export and its note change, since two threads update them."""
        return _lock


def keys_by_project(
    study: Study, notes: Mapping[str, ExportNote], entries: Sequence[Entry]
) -> dict[str, list[str]]:
    """Maps each project to its notes' keys. A renamed row is recognised by its source."""
    by_row, by_source = {short_hash(it.project): it for it in entries}, defaultdict[str, list[Entry]](list)
    for entry in entries:
        by_source[entry.identity].append(entry)
    keys: dict[str, list[str]] = {entry.project: [] for entry in entries}
    for key, note in notes.items():
        if named := by_row.get(note.row):
            keys[named.project].append(key)
        # With only a subfolder open, a row that seems to be gone may lie in another folder.
        elif note.source and not (study.prefix and (note.row or note.recipe)):
            for entry in by_source[note.source]:
                if note.content in ("", entry.summary.content):
                    keys[entry.project].append(key)
    return keys


def keys_that_name_row(notes: Mapping[str, ExportNote], keys: Iterable[str], entry: Entry) -> list[str]:
    """Returns those of a row's keys whose notes name the row, or all of them if none does."""
    keys = list(keys)
    return [key for key in keys if notes[key].row == short_hash(entry.project)] or keys


def export_note_key(study: Study, path: Path) -> str:
    """Returns the key of an export's note. It is a digest, since the file's name may be a person's."""
    return short_hash(path.relative_to(study.exports).as_posix())


def checksum(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]


def file_checksum(path: Path) -> str | None:
    try:
        return checksum(path.read_bytes())
    except OSError:
        return None
