"""Removes files from a study's Exports folder when they contain a name from the pseudonym list."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.formats.writing import FORMATS
from engine.names.contents import extract_passages
from engine.names.finding.survey import Candidate, find_candidates_in_heading, undecided_note
from engine.names.gate import Gate
from engine.names.leaks import LeakSearch
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.undecided import find_names_in_transcript
from engine.progress import Report, ignore
from engine.storage.atomic import fit_file_name, read_error, remove_drafts
from engine.study.entries import Entry
from engine.study.export_record import (
    ExportNote,
    ExportRecord,
    Holding,
    export_note_key,
    file_checksum,
    note_keys_by_project,
    prefer_keys_of_same_path,
)
from engine.study.files import SYSTEM_FILE_NAME, case_insensitive_name
from engine.study.settings import FORMAT
from engine.study.study import Study
from engine.study.summary import short_hash

_SEARCHED_EXTENSIONS = {*FORMATS, ".stet", ".csv", ".tsv", ".html", ".htm", ".xml", ".odt", ".ods", ".pptx"}
"""The extensions of the files whose content is searched for names.

For other files, such as audio clips, only the file name is searched.
"""


class HeldRow(NamedTuple):
    """The state of a study row whose export was held back because of undecided names."""

    holding: Holding
    names: str = ""
    """A sentence that lists the undecided names, without a final period."""


@dataclass
class Withdrawal:
    """The result of removing the files that contain a listed name from the Exports folder."""

    deleted: int = 0
    """The number of files that were deleted. Only files that the next run can write again are deleted."""
    set_aside: list[str] = field(default_factory=list)
    faults: list[StetError] = field(default_factory=list)
    """An error for each file that could not be moved or searched."""


@dataclass
class ExportWatch:
    """Checks a study's exports for names. Results are cached, so repeated calls check only what changed."""

    study: Study
    _files_without_names: set[tuple[Path, str, str]] = field(default_factory=set)
    """A cache of the files found free of listed names: (path, size and times, hash of the list)."""
    _held_row_cache: dict[str, tuple[str, HeldRow]] = field(default_factory=dict)
    """Maps each held-back project to (hash of the inputs, result) of its last search for undecided names."""

    def withdraw_files_with_names(self, entries: Sequence[Entry], report: Report = ignore) -> Withdrawal:
        """Deletes or moves away every file in the Exports folder that contains a listed name."""
        study, gate, record = self.study, self.study.gate(), ExportRecord(self.study)
        remove_drafts(study.exports, older_than=60)
        if not gate.is_on:
            return Withdrawal()
        list_digest, notes = pseudonym_list_digest(gate), record.read()
        withdrawal, clean_checksums = Withdrawal(), {}
        for path in sorted(files_in_exports(study, with_folders=True)):
            report(0)
            key = export_note_key(study, path)
            with record.locked():
                state = path, _size_and_times_of(path), list_digest
                if state in self._files_without_names or not os.path.lexists(path):
                    continue
                try:
                    is_clean = _is_known_free_of_names(notes.get(key), path, list_digest)
                    if is_clean or not self._withdraw_if_it_has_names(path, gate, entries, withdrawal):
                        self._files_without_names.add(state)
                        clean_checksums[key] = file_checksum(path) if key in notes else None
                except StetError as error:
                    withdrawal.faults.append(error)
        # Record which files had no listed name. That only speeds up the next search, so errors are ignored.
        with suppress(StetError), record.edit_notes() as notes:
            for key in clean_checksums.keys() & notes.keys():
                if clean_checksums[key] == notes[key].checksum:
                    notes[key] = structs.replace(notes[key], passed=list_digest)
        return withdrawal

    def held_rows(self, entries: Sequence[Entry]) -> dict[str, HeldRow]:
        """Returns the rows whose exports are recorded as held back, keyed by project."""
        names = {project: row.names for project, (_, row) in self._held_row_cache.items()}
        return {
            entry.project: HeldRow(note.holding, names.get(entry.project, ""))
            for entry, _, note in self._held_back_entries(entries)
            if note.holding is not None
        }

    def recheck_held_rows(self, entries: Sequence[Entry], report: Report = ignore) -> dict[str, HeldRow]:
        """Checks whether the names that held exports back are now decided, and records the result."""
        gate, template, found = self.study.gate(), self.study.export_options().template, {}
        for entry, key, note in self._held_back_entries(entries):
            report(0)
            stamps = (
                _size_and_times_of(self.study.folder / entry.project),
                template and _size_and_times_of(template),
            )
            inputs_hash = short_hash(
                stamps, self.study.settings[FORMAT], pseudonym_list_digest(gate), note.allowed
            )
            if self._held_row_cache.get(entry.project, ("",))[0] != inputs_hash:
                try:
                    undecided = undecided_names(self.study, entry, entry.load(self.study)[0], gate)
                except StetError:  # The study's list already shows this error on the project's row.
                    found[entry.project] = HeldRow(Holding.UNDECIDED)
                    continue
                holding = Holding.DECIDED if undecided.keys() <= set(note.allowed) else Holding.UNDECIDED
                self._held_row_cache[entry.project] = (
                    inputs_hash,
                    HeldRow(holding, undecided_note(undecided.values()) or ""),
                )
            found[entry.project] = row = self._held_row_cache[entry.project][1]
            if row.holding is not note.holding:
                with suppress(StetError), ExportRecord(self.study).edit_notes() as notes:
                    if notes.get(key) == note:
                        notes[key] = structs.replace(note, holding=row.holding)
        return found

    def _held_back_entries(self, entries: Sequence[Entry]) -> list[tuple[Entry, str, ExportNote]]:
        notes = ExportRecord(self.study).read()
        owners, held = note_keys_by_project(self.study, notes, entries), []
        for entry in entries:
            keys = prefer_keys_of_same_path(notes, owners[entry.project], entry)
            held += [(entry, key, notes[key]) for key in keys if notes[key].holding]
        return held

    def _withdraw_if_it_has_names(
        self, path: Path, gate: Gate, entries: Sequence[Entry], withdrawal: Withdrawal
    ) -> bool:
        """Deletes or moves the file if it has a listed name, and returns whether it did."""
        if not listed_names_in(path, gate):
            return False
        # Read the record again, because a run on another thread may have just written this export.
        notes, key = ExportRecord(self.study).read(), export_note_key(self.study, path)
        if _is_known_free_of_names(notes.get(key), path, pseudonym_list_digest(gate)):
            return False
        owners = note_keys_by_project(self.study, notes, entries)
        owner = next((entry for entry in entries if key in owners[entry.project]), None)
        # Search again with the project, which records the occurrences of names that the user chose to keep.
        with suppress(StetError):
            if owner and not listed_names_in(path, gate, owner.load(self.study)[0]):
                return False
        _delete_or_set_aside(
            self.study, path, bool(owner and notes[key].recipe and notes[key].matches_file(path)), withdrawal
        )
        return True


def files_in_exports(study: Study, *, with_folders: bool = False) -> list[Path]:
    """Returns all the files in the exports folder and its subfolders."""
    return [
        Path(parent, name)
        for parent, folders, names in os.walk(study.exports)
        for name in ((*names, *folders) if with_folders else names)
        if not SYSTEM_FILE_NAME.fullmatch(name)
    ]


def pseudonym_list_digest(gate: Gate) -> str:
    return short_hash(gate.pseudonyms) if gate.is_on else ""


def listed_names_in(path: Path, gate: Gate, made_from: Project | None = None) -> list[str]:
    """Returns the names from the pseudonym list that occur in a file's name or content.

    Occurrences that the user chose to keep in the project `made_from` are not reported.
    """
    search = LeakSearch(_name_matcher(gate.pseudonyms or ()))
    if made_from:
        search.allow_speech(made_from.transcript, made_from.features)
    leaks = search.leaks_in_file_name(path.stem if path.suffix[1:].isalnum() else path.name)
    if not leaks and path.suffix.lower() in _SEARCHED_EXTENSIONS and path.is_file():
        try:
            data = path.read_bytes()
        except OSError as error:
            raise read_error(path, error) from error
        try:
            leaks = search.leaks_in_passages(extract_passages(data, path.suffix.lower()))
        # The file is damaged or has the wrong extension, so search it as plain text. The parsers raise many
        # types of error.
        except Exception:
            leaks = search.leaks_in_passages(extract_passages(b" " + data, ".txt"))
    return [leak.name for leak in leaks]


def undecided_names(study: Study, entry: Entry, project: Project, gate: Gate) -> dict[str, Candidate]:
    """Returns the names in a row's export that the user has not yet decided on, keyed by their hashes."""
    if gate.pseudonyms is None:
        return {}
    options, stem = row_export_options(study, project), export_stem(entry, gate)
    found = find_names_in_transcript(project.transcript, gate.pseudonyms, project.features)
    found += find_candidates_in_heading(project.transcript, gate.pseudonyms, options, stem)
    undecided: dict[str, Candidate] = {}
    for candidate in found:
        if candidate.undecided_count:
            undecided.setdefault(short_hash(case_insensitive_name(candidate.name)), candidate)
    return undecided


def row_export_options(study: Study, project: Project) -> ExportOptions:
    """Returns a row's export options.

    The Word template is left out unless the format is .docx, so that names in an unused template don't hold
    back the export.
    """
    options = replace(study.export_options(), features=project.features)
    return options if study.settings[FORMAT] == ".docx" else replace(options, template=None)


def export_stem(entry: Entry, gate: Gate) -> str:
    """Returns the file name of a row's export, without the extension and with any pseudonyms applied."""
    return gate.file_stem(entry.name.replace("/", " - "))


def _is_known_free_of_names(note: ExportNote | None, path: Path, list_digest: str) -> bool:
    """Whether the note shows that this same file was searched with this same list, and had no listed name."""
    return note is not None and note.passed == list_digest and note.checksum == file_checksum(path)


@lru_cache(maxsize=1)
def _name_matcher(listed: tuple[Pseudonym, ...]) -> NameMatcher:
    return NameMatcher(listed)


def _delete_or_set_aside(study: Study, path: Path, can_be_remade: bool, withdrawal: Withdrawal) -> None:
    try:
        if can_be_remade:
            path.unlink()
            withdrawal.deleted += 1
            return
        set_aside(study, path)
    except OSError as error:
        raise StetError(
            f"{path}: it has a listed name, and can't be moved ({error.strerror}); close it, or move it away"
        ) from error
    withdrawal.set_aside.append(path.name)


def set_aside(study: Study, path: Path) -> None:
    """Moves a file from Exports into the study's "taken out of Exports" folder. Raises OSError on failure."""
    study.set_aside.mkdir(exist_ok=True)
    names = (fit_file_name(path.stem, f" ({number}){path.suffix}") for number in count(2))
    place = study.set_aside / path.name
    while os.path.lexists(place):
        place = study.set_aside / next(names)
    shutil.move(path, place)


def _size_and_times_of(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return ""
