"""Finds a study's returned files: Word exports of its transcripts, which someone may have edited."""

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
from engine.study.files import SYSTEM_FILE_NAME, stem_of
from engine.study.settings import MERGED
from engine.study.study import Study
from engine.study.summary import sketch_of

_WORD_EXTENSION = ".docx"
_MIN_SKETCH_OVERLAP = 0.1
"""A file is compared in full with a transcript only if this share of its MinHash sketch is in both."""
_MAX_ROWS_COMPARED = 3


class ReturnState(StrEnum):
    """Whether a Word export has edits that are waiting to be merged, has been merged, or has no edits."""

    WAITING = "returned"
    MERGED = "merged"
    UNCHANGED = "an export"


@dataclass(frozen=True)
class ReturnedExport:
    """A Word file that was recognised as an export of one of the study's rows."""

    row: str
    """The main file of the row that this Word file was exported from."""
    state: ReturnState

    @property
    def reason(self) -> str:
        """Tells the user why the file doesn't get its own row in the study."""
        name = stem_of(self.row)
        if self.state is ReturnState.WAITING:
            return f"it is {name}, back from Word with changes that wait to be merged"
        if self.state is ReturnState.MERGED:
            return f"its changes have been merged into {name}"
        return f"it is an export of {name}, with no changes"


class ReturnedExportFinder:
    """Finds the Word files in a study that are exports of its rows. Results are cached between calls."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._unchanged_cache: dict[tuple[str, str], bool] = {}
        """Maps (file name, version stamp) to whether the file is still exactly as Stet exported it."""
        self._source_row_cache: dict[tuple[str, str, frozenset[str]], tuple[str, bool, str] | None] = {}
        """Maps (file name, version stamp, the study's rows) to the result of `_find_source_row`."""

    def changed_word_exports(self) -> dict[str, str]:
        """Returns the version stamp, by path, of each Word export that is not exactly as Stet wrote it.

        It searches the Exports folder, and the folder of files that were taken out of Exports.
        """
        versions = {}
        for folder in (self._study.exports, self._study.set_aside):
            for parent, _, names in os.walk(folder):
                for name in (
                    it
                    for it in names
                    if it.lower().endswith(_WORD_EXTENSION) and not SYSTEM_FILE_NAME.fullmatch(it)
                ):
                    with suppress(OSError):
                        status = (path := Path(parent, name)).stat()
                        relative_path = path.relative_to(self._study.folder).as_posix()
                        versions[relative_path] = f"{status.st_size} {status.st_mtime_ns}"
        states, known = set(versions.items()), self._unchanged_cache
        notes: dict[str, ExportNote] = {}
        # Ignore an unreadable export record here. The next batch run reports it to the user.
        with suppress(StetError):
            notes = ExportRecord(self._study).read() if states - known.keys() else {}
        self._unchanged_cache = {
            it: known[it] if it in known else self._is_unchanged_since_export(it[0], notes) for it in states
        }
        return {
            name: version for name, version in versions.items() if not self._unchanged_cache[name, version]
        }

    def _is_unchanged_since_export(self, name: str, notes: Mapping[str, ExportNote]) -> bool:
        path = self._study.folder / name
        note = (
            notes.get(export_note_key(self._study, path))
            if path.is_relative_to(self._study.exports)
            else None
        )
        return note is not None and note.matches_file(path)

    def find(
        self, entries: Sequence[Entry], versions: Mapping[str, str], exports: Mapping[str, str]
    ) -> dict[str, ReturnedExport]:
        """Returns the files that are exports of a row, by file name.

        The candidates are the rows whose main file is a Word file, and the files in `exports`. Both
        `versions` and `exports` map file names to version stamps.
        """
        word_entries = {
            it.file: it
            for it in entries
            if it.file.lower().endswith(_WORD_EXTENSION) and not it.summary.fault
        }
        rows = [entry for entry in entries if entry.summary.sketch]
        known, self._source_row_cache, found = self._source_row_cache, {}, dict[str, ReturnedExport]()
        state_of_rows = frozenset(f"{it.file} {it.identity}" for it in rows)
        for name, version in (*((name, versions[name]) for name in word_entries), *exports.items()):
            key = name, version, state_of_rows
            if key not in known:
                others = [it for it in rows if it.file != name and it.file not in found]
                known[key] = self._find_source_row(name, word_entries.get(name), others)
            self._source_row_cache[key] = owner = known[key]
            if owner:
                row, is_edited, checksum = owner
                state = ReturnState.WAITING if is_edited else ReturnState.UNCHANGED
                state = ReturnState.MERGED if checksum in self._study.settings[MERGED] else state
                if name in word_entries or state is ReturnState.WAITING:
                    found[name] = ReturnedExport(row, state)
        return found

    def _find_source_row(
        self, name: str, file_entry: Entry | None, rows: Sequence[Entry]
    ) -> tuple[str, bool, str] | None:
        """Finds the row that the Word file `name` was exported from.

        Returns (that row's main file, whether the Word file was edited, its checksum), or None. `file_entry`
        is the Word file's own row, if it has one.
        """
        path = self._study.folder / name
        if file_entry and not _most_similar_rows(file_entry.summary.sketch, rows):
            return None
        from engine.formats.returned import ReturnedFile

        with suppress(StetError):
            file = ReturnedFile(path)
            for entry in _most_similar_rows(sketch_of(file.text), rows) if file.is_export else ():
                project = entry.load(self._study)[0]
                # If the row is a Word file too, either could be the export. So require that this file has an
                # embedded record of being exported from that row.
                is_sure = file.has_record_of(project) or not entry.file.lower().endswith(_WORD_EXTENSION)
                if is_sure and file.is_from(project):
                    return entry.file, file.is_edited(project), file_checksum(path) or ""
        return None


def _most_similar_rows(sketch: Sequence[int], rows: Sequence[Entry]) -> list[Entry]:
    hashes = set(sketch)
    shared = {row: len(hashes.intersection(row.summary.sketch)) for row in rows}
    alike = (row for row in rows if shared[row] and shared[row] >= _MIN_SKETCH_OVERLAP * len(hashes))
    return sorted(alike, key=lambda row: -shared[row])[:_MAX_ROWS_COMPARED]


def return_state_of(study: Study, path: Path, project: Project) -> ReturnState | None:
    """Returns whether a Word export of `project` has unmerged edits, merged edits or none.

    Returns None if the file is not an export of that project.
    """
    from engine.formats.returned import ReturnedFile

    with suppress(StetError):
        if file_checksum(path) in study.settings[MERGED]:
            return ReturnState.MERGED
        if (file := ReturnedFile(path)).is_from(project):
            return ReturnState.WAITING if file.is_edited(project) else ReturnState.UNCHANGED
    return None


def note_merged(study: Study, path: Path) -> None:
    """Records that the Word file's edits have been merged, so that merging it is not offered again."""
    study.reload()
    if (checksum := file_checksum(path)) and checksum not in study.settings[MERGED]:
        study.settings[MERGED] = [*study.settings[MERGED], checksum]
