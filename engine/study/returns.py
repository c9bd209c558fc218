"""Recognising the Word files in a study that are exports of its transcripts, and may have been edited."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.study.entries import Entry
from engine.study.export_record import ExportNote, ExportRecord, export_note_key, file_checksum
from engine.study.files import CLUTTER, stem_of
from engine.study.settings import MERGED
from engine.study.study import Study
from engine.study.summary import sketch_of

_WORD = ".docx"
_LEAST_SHARED = 0.1
"""A file is compared with a transcript only if their sketches have this share in common."""
_MOST_COMPARED = 3


class ReturnState(StrEnum):
    WAITING = "returned"
    MERGED = "merged"
    UNCHANGED = "an export"


@dataclass(frozen=True)
class Return:
    row: str
    """The main file of the row that it was exported from."""
    state: ReturnState

    @property
    def reason(self) -> str:
        """Why the file is no row of the study."""
        name = stem_of(self.row)
        if self.state is ReturnState.WAITING:
            return f"it is {name}, back from Word with changes that wait to be merged"
        if self.state is ReturnState.MERGED:
            return f"its changes have been merged into {name}"
        return f"it is an export of {name}, with no changes"


class Returns:
    """Finds a study's returned files. It remembers what it has read, so it is cheap to ask again."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._as_written: dict[tuple[str, str], bool] = {}
        self._owners: dict[tuple[str, str, frozenset[str]], tuple[str, bool, str] | None] = {}
        """By a file, its version and the study's rows: its row, whether it is edited, and its checksum."""

    def among_exports(self) -> dict[str, str]:
        """The Word files in the exports, or taken out of them, if not as Stet left them."""
        versions = {}
        for folder in (self._study.exports, self._study.set_aside):
            for parent, _, names in os.walk(folder):
                for name in (it for it in names if it.lower().endswith(_WORD) and not CLUTTER.fullmatch(it)):
                    with suppress(OSError):
                        status = (path := Path(parent, name)).stat()
                        own = path.relative_to(self._study.folder).as_posix()
                        versions[own] = f"{status.st_size} {status.st_mtime_ns}"
        states, known = set(versions.items()), self._as_written
        notes: dict[str, ExportNote] = {}
        # A run reports a faulty record.
        with suppress(StetError):
            notes = ExportRecord(self._study).read() if states - known.keys() else {}
        self._as_written = {
            it: known[it] if it in known else self._is_as_written(it[0], notes) for it in states
        }
        return {name: version for name, version in versions.items() if not self._as_written[name, version]}

    def _is_as_written(self, name: str, notes: Mapping[str, ExportNote]) -> bool:
        path = self._study.folder / name
        note = (
            notes.get(export_note_key(self._study, path))
            if path.is_relative_to(self._study.exports)
            else None
        )
        return note is not None and note.matches_file(path)

    def find(
        self, entries: Sequence[Entry], versions: Mapping[str, str], exports: Mapping[str, str]
    ) -> dict[str, Return]:
        """Looks at the rows that are only a Word file, and at `exports`. Both mappings give versions."""
        loose = {it.file: it for it in entries if it.file.lower().endswith(_WORD) and not it.summary.fault}
        rows = [entry for entry in entries if entry.summary.sketch]
        known, self._owners, found = self._owners, {}, dict[str, Return]()
        state_of_rows = frozenset(f"{it.file} {it.identity}" for it in rows)
        for name, version in (*((name, versions[name]) for name in loose), *exports.items()):
            key = name, version, state_of_rows
            if key not in known:
                others = [it for it in rows if it.file != name and it.file not in found]
                known[key] = self._find_owning_row(name, loose.get(name), others)
            self._owners[key] = owner = known[key]
            if owner:
                row, is_edited, checksum = owner
                state = ReturnState.WAITING if is_edited else ReturnState.UNCHANGED
                state = ReturnState.MERGED if checksum in self._study.settings[MERGED] else state
                if name in loose or state is ReturnState.WAITING:
                    found[name] = Return(row, state)
        return found

    def _find_owning_row(
        self, name: str, own: Entry | None, rows: Sequence[Entry]
    ) -> tuple[str, bool, str] | None:
        path = self._study.folder / name
        if own and not _most_similar_rows(own.summary.sketch, rows):
            return None
        from engine.formats.returned import ReturnedFile

        with suppress(StetError):
            file = ReturnedFile(path)
            for entry in _most_similar_rows(sketch_of(file.text), rows) if file.is_export else ():
                project = entry.load(self._study)[0]
                # Of two Word files with no project, the one with a record of the other is the returned one.
                is_sure = file.has_record_of(project) or not entry.file.lower().endswith(_WORD)
                if is_sure and file.is_from(project):
                    return entry.file, file.is_edited(project), file_checksum(path) or ""
        return None


def _most_similar_rows(sketch: Sequence[int], rows: Sequence[Entry]) -> list[Entry]:
    own = set(sketch)
    shared = {row: len(own.intersection(row.summary.sketch)) for row in rows}
    alike = (row for row in rows if shared[row] and shared[row] >= _LEAST_SHARED * len(own))
    return sorted(alike, key=lambda row: -shared[row])[:_MOST_COMPARED]


def state_of(study: Study, path: Path, project: Project) -> ReturnState | None:
    """None if the file is not an export of this project."""
    from engine.formats.returned import ReturnedFile

    with suppress(StetError):
        if file_checksum(path) in study.settings[MERGED]:
            return ReturnState.MERGED
        if (file := ReturnedFile(path)).is_from(project):
            return ReturnState.WAITING if file.is_edited(project) else ReturnState.UNCHANGED
    return None


def note_merged(study: Study, path: Path) -> None:
    """Records that the file's changes have been taken, so that it is not offered again."""
    study.reload()
    if (checksum := file_checksum(path)) and checksum not in study.settings[MERGED]:
        study.settings[MERGED] = [*study.settings[MERGED], checksum]
