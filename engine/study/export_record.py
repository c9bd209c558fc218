"""What Stet has written to a study's exports, and what it holds back. The file has digests, and no names."""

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
from engine.storage.atomic import cannot_read, retried, save_text
from engine.study.entries import Entry
from engine.study.study import Study
from engine.study.summary import digest

VERSION = 2
_changing = RLock()


class Holding(StrEnum):
    UNDECIDED = "undecided"
    """The export is held back by names that nobody has decided on."""
    DECIDED = "decided"
    """It was, and the next run will write it."""


class Note(Struct, frozen=True, omit_defaults=True):
    """On one export, which need not exist."""

    checksum: str = ""
    """Of the file as it was written."""
    source: str = ""
    """The identity of the row that it was made from."""
    recipe: str = ""
    """A digest of all that it was made from. One that the user made by hand has none."""
    previous: str = ""
    """The checksum of the file that it replaces, which is still there if Stet was killed in between."""
    row: str = ""
    """A digest of its project's name."""
    stem: str = ""
    """A digest of its name without the extension, in any case."""
    passed: str = ""
    """A digest of the list of pseudonyms by which it was found to have no name."""
    holding: Holding | None = None
    allowed: tuple[str, ...] = ()
    """Digests of the undecided names that the user has chosen to export."""

    def is_of(self, path: Path) -> bool:
        """Whether the file is as Stet left it."""
        return checksum_of(path) in (self.checksum, self.previous)


class ExportRecord:
    """Notes by the `key_of` their files. If it is lost or damaged, no export is replaced."""

    def __init__(self, study: Study) -> None:
        self._path = study.own / "exports.json"

    def read(self) -> dict[str, Note]:
        try:
            data = retried(self._path.read_bytes)
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise cannot_read(self._path, error) from error
        with suppress(msgspec.DecodeError, TypeError):
            stored = msgspec.json.decode(data, type=dict[str, Any])
            if (version := stored.pop("version", 1)) > VERSION:
                raise StetError(f"{self._path}: a newer Stet wrote it (version {version}); update Stet")
            if version == VERSION:
                return msgspec.convert(stored, dict[str, Note])
            rows = msgspec.convert(stored, dict[str, tuple[str, str, str]])
            return {key: Note(*row) for key, row in rows.items()}
        return {}

    @contextmanager
    def changing(self) -> Iterator[dict[str, Note]]:
        """The notes, to be changed in place. They are stored unless the block raises."""
        with self.locked():
            before = self.read()
            yield (notes := dict(before))
            if notes != before:
                save_text(self._path, msgspec.json.encode({"version": VERSION, **notes}).decode())

    def locked(self) -> RLock:
        """Held while an export and its note change together, since two threads look after them."""
        return _changing


def keys_by_project(notes: Mapping[str, Note], entries: Sequence[Entry]) -> dict[str, list[str]]:
    """A note belongs to the row that it names or, if there is none, to those with its source."""
    by_row, by_source = {digest(it.project): it for it in entries}, defaultdict[str, list[Entry]](list)
    for entry in entries:
        by_source[entry.identity].append(entry)
    keys: dict[str, list[str]] = {entry.project: [] for entry in entries}
    for key, note in notes.items():
        named = by_row.get(note.row)
        for entry in [named] if named else by_source[note.source] if note.source else ():
            keys[entry.project].append(key)
    return keys


def named_first(notes: Mapping[str, Note], keys: Iterable[str], entry: Entry) -> list[str]:
    """Of a row's keys, those whose notes name it. Only if there are none, those that it has by its source."""
    keys = list(keys)
    return [key for key in keys if notes[key].row == digest(entry.project)] or keys


def key_of(study: Study, path: Path) -> str:
    """Not the name itself, which may be a person's."""
    return digest(path.relative_to(study.exports).as_posix())


def checksum(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]


def checksum_of(path: Path) -> str | None:
    try:
        return checksum(path.read_bytes())
    except OSError:
        return None
