"""Writes a study's exports. Only files that Stet wrote are overwritten, and an export's name stays stable."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path

from msgspec import structs

from engine.errors import StetError
from engine.formats.batch import make_folder
from engine.formats.projects.project import Fingerprint, Project
from engine.formats.writing import FORMATS
from engine.names.gate import Gate, HeldBack
from engine.storage.atomic import fit_file_name, remove_drafts, save_error
from engine.study.entries import Entry
from engine.study.export_record import (
    ExportNote,
    ExportRecord,
    Holding,
    checksum,
    export_note_key,
    file_checksum,
    note_keys_by_project,
    prefer_keys_of_same_path,
)
from engine.study.export_watch import (
    ExportWatch,
    Withdrawal,
    export_stem,
    files_in_exports,
    listed_names_in,
    pseudonym_list_digest,
    row_export_options,
    set_aside,
    undecided_names,
)
from engine.study.files import case_insensitive_name
from engine.study.returns import ReturnState, return_state_of
from engine.study.settings import FORMAT
from engine.study.study import Study
from engine.study.summary import short_hash, summary_of, text_digest

_MAX_NAMES_TRIED = 200
"""How many of the file names "P1", "P1-2" and so on are tried when looking for a row's earlier export."""


class AwaitsMerging(StetError):
    """An export was not overwritten, because it has edits from Word that the user has not merged yet."""


class Exports:
    """Writes a study's exports during one batch run over its rows.

    Creating it raises StetError if the settings or the pseudonym list can't be trusted, for example because
    the file is read-only.
    """

    def __init__(self, study: Study, entries: Sequence[Entry]) -> None:
        """`entries` must hold all the study's rows, including those that the user has left out."""
        self._study, self._entries, self._record = study, entries, ExportRecord(study)
        self._gate = study.gate()
        for path in (study.settings.path, *([study.lists.pseudonyms] if self._gate.is_on else [])):
            if path.exists() and not os.access(path, os.W_OK):
                raise StetError(
                    f"{path}: it is read-only, so it may lack your choices, and nothing is exported"
                )
        if study.settings[FORMAT] not in FORMATS:
            raise StetError(f"{study.settings.path}: “{FORMAT.key}” must be one of {', '.join(FORMATS)}")
        self._watch = ExportWatch(study)
        self._files: dict[str, Path] = {}
        """The files in the exports folder, keyed by `export_note_key`."""
        self._up_to_date: set[Path] = set()
        """The exports that this run wrote, or found to be up to date."""
        self.withdrawal = Withdrawal()

    def begin(self) -> None:
        """Prepares the Exports folder by removing unfinished drafts and files that contain a listed name."""
        remove_drafts(self._study.exports, older_than=0)
        self.withdrawal = self._watch.withdraw_files_with_names(self._entries)
        self._files = {export_note_key(self._study, path): path for path in files_in_exports(self._study)}
        with self._record.edit_notes() as notes:
            for key, path in self._files.items():
                if key in notes:
                    notes[key] = structs.replace(notes[key], stem=_stem_digest(path.stem))

    def write(
        self, entry: Entry, project: Project, fingerprint: Fingerprint, *, anyway: bool = False
    ) -> None:
        """Writes one row's export, unless it is up to date. `fingerprint` is that of the saved project.

        Raises `HeldBack` if the export has undecided names, unless `anyway` is set. Raises `AwaitsMerging` if
        someone has edited the earlier export in Word.
        """
        if (gate := self._study.gate()) != self._gate:  # The user may edit the pseudonym list during the run.
            self._gate = gate
        gate, notes = self._gate, self._record.read()
        keys_by_row = note_keys_by_project(self._study, notes, self._entries)
        row_notes = {key: notes[key] for key in keys_by_row[entry.project]}
        path = self._export_path_for(
            entry, notes, row_notes, {key for keys in keys_by_row.values() for key in keys}
        )
        key = export_note_key(self._study, path)
        options = replace(row_export_options(self._study, project), name=Path(entry.name).name)
        template = options.template and file_checksum(options.template)
        recipe = short_hash(
            fingerprint, replace(options, features=frozenset()), pseudonym_list_digest(gate), template
        )
        note = structs.replace(
            notes.get(key, ExportNote()),
            row=short_hash(entry.project),
            source=text_digest(project.source) or entry.identity,
            content=summary_of(project).content,
            stem=_stem_digest(path.stem),
            allowed=tuple(sorted({name for it in row_notes.values() for name in it.allowed})),
            holding=None,
        )
        if os.path.lexists(path) and not note.matches_file(path):
            self._set_aside_merged_export(path, project)
        if (note.recipe, note.checksum) == (recipe, file_checksum(path)):
            self._record_export_and_delete_older(
                path, structs.replace(note, has_pseudonyms=gate.is_on), row_notes
            )
            self._up_to_date.add(path)
            return
        try:
            checked = gate.build_and_check(project, path, options)
        except HeldBack:
            undecided = undecided_names(self._study, entry, project, gate).keys()
            if not (anyway or undecided <= set(note.allowed)):
                self._record_export_and_delete_older(
                    path, structs.replace(note, holding=Holding.UNDECIDED), row_notes
                )
                raise
            checked = gate.allowing_undecided().build_and_check(project, path, options)
            note = structs.replace(note, allowed=tuple(sorted(undecided)))
        with self._record.locked():
            # Save the note before the export. Otherwise a crash in between would leave an export that Stet
            # doesn't recognise as its own.
            written = checksum(checked.data)
            note = structs.replace(note, checksum=written, previous=file_checksum(path) or "", recipe=recipe)
            self._record_export_and_delete_older(
                path,
                structs.replace(note, passed=pseudonym_list_digest(gate), has_pseudonyms=gate.is_on),
                row_notes,
            )
            make_folder(path.parent)
            gate.save(checked, path)
        self._files[key] = path
        self._up_to_date.add(path)

    def _set_aside_merged_export(self, path: Path, project: Project) -> None:
        """Moves an export that was edited in Word out of the way, once its edits have been merged.

        Raises StetError if the file has unmerged edits, has other changes, or can't be moved.
        """
        state = return_state_of(self._study, path, project)
        if state is ReturnState.WAITING:
            raise AwaitsMerging(f"{path.name} in Exports has changes from Word, so it is left as it is")
        if state is ReturnState.MERGED:
            with suppress(OSError):
                set_aside(self._study, path)
                return
        raise StetError(f"{path.name} in Exports is not as Stet left it, or is open; move or close it")

    def finish(self, left_out: Sequence[Entry]) -> list[str]:
        """Ends the run, and deletes the exports of the rows that the user has left out.

        With pseudonyms on, it returns the names of the files in Exports that this run did not produce,
        because they may contain undecided names.
        """
        # Search again, as names may have been listed during the run. Files deleted at the run's start have
        # been written again by now, so they are not reported.
        later = self._watch.withdraw_files_with_names(self._entries)
        self.withdrawal = replace(later, set_aside=self.withdrawal.set_aside + later.set_aside)
        notes = self._record.read()
        owners = note_keys_by_project(self._study, notes, self._entries)
        unwanted = {key for entry in left_out for key in owners[entry.project]}
        # If only a subfolder is open, other folders' rows are not in this run. Their exports are not reported
        # if an earlier run wrote them with pseudonyms on.
        keys_of_other_folders = notes.keys() - set(chain(*owners.values())) if self._study.prefix else set()
        unchecked_files = []
        for path in sorted(set(files_in_exports(self._study)) - self._up_to_date):
            if (key := export_note_key(self._study, path)) in unwanted and notes[key].matches_file(path):
                with suppress(OSError):
                    path.unlink()
            if (
                key in keys_of_other_folders
                and notes[key].has_pseudonyms
                and notes[key].checksum == file_checksum(path)
            ):
                continue
            if path.exists() and self._gate.is_on:
                unchecked_files.append(path.relative_to(self._study.exports).as_posix())
        return unchecked_files

    def _export_path_for(
        self,
        entry: Entry,
        notes: dict[str, ExportNote],
        row_notes: dict[str, ExportNote],
        keys_of_all_rows: Collection[str],
    ) -> Path:
        """Returns the export's path: the row's pseudonymised name, with a number added if that is taken."""
        base, extension = export_stem(entry, self._gate), self._study.settings[FORMAT]
        earlier_stems = {notes[key].stem for key in prefer_keys_of_same_path(notes, row_notes, entry)}
        taken = {
            it.stem
            for key, it in notes.items()
            if key not in row_notes and (key in keys_of_all_rows or key in self._files)
        }

        def unused_stems() -> Iterator[str]:
            for number in count(1):
                # Shorten a long name as if for ".docx", the longest extension, so that every format gets the
                # same name.
                stem = fit_file_name(base, f"-{number}.docx" if number > 1 else ".docx").removesuffix(".docx")
                if _stem_digest(stem) not in taken:
                    yield stem

        tried = islice(unused_stems(), _MAX_NAMES_TRIED if earlier_stems else 0)
        stem = next((it for it in tried if _stem_digest(it) in earlier_stems), next(unused_stems()))
        return self._study.exports / (stem + extension)

    def _record_export_and_delete_older(
        self, path: Path, note: ExportNote, row_notes: dict[str, ExportNote]
    ) -> None:
        """Saves the note for a row's export, and deletes its older exports, which may have real names."""
        key, obsolete_keys = export_note_key(self._study, path), []
        for other_key, earlier in row_notes.items():
            other = self._files.get(other_key)
            if other is None or not other.exists():
                obsolete_keys.append(other_key)
            elif earlier.recipe and earlier.matches_file(other) and self._is_outdated(other, path, note):
                try:
                    other.unlink()
                except OSError as error:
                    raise save_error(other, error) from error
                obsolete_keys.append(other_key)
        with self._record.edit_notes() as notes:
            for other_key in row_notes.keys() & notes.keys():
                notes[other_key] = structs.replace(notes[other_key], holding=None)
            # Drop other notes that reserve this file name but have no file, such as those of a deleted row.
            obsolete_keys += (it for it in notes if notes[it].stem == note.stem and it not in self._files)
            for other_key in obsolete_keys:
                notes.pop(other_key, None)
            notes[key] = note

    def _is_outdated(self, other: Path, path: Path, note: ExportNote) -> bool:
        """Whether `other`, an earlier export of a row, should be deleted now that its export is `path`."""
        if other == path:
            return note.holding is not None
        return other not in self._up_to_date and (other.suffix == path.suffix or self._gate.is_on)


def _stem_digest(stem: str) -> str:
    return short_hash(case_insensitive_name(stem))


def note_export(study: Study, path: Path, project: Project) -> None:
    """Records an export that the user made by hand, so that a later run is allowed to overwrite it."""
    if path.parent != study.exports:
        return
    # Ignore a failure: Stet never overwrites a file that has no note, so nothing can be lost.
    with suppress(StetError), ExportRecord(study).edit_notes() as notes:
        gate = study.gate()
        passed = "" if listed_names_in(path, gate, project) else pseudonym_list_digest(gate)
        notes[export_note_key(study, path)] = ExportNote(
            file_checksum(path) or "", text_digest(project.source), passed=passed
        )


def note_quotes(study: Study, path: Path, gate: Gate) -> None:
    """Records that a newly exported table of quotes was already searched for listed names."""
    if path.parent == study.exports:
        with suppress(StetError), ExportRecord(study).edit_notes() as notes:
            notes[export_note_key(study, path)] = ExportNote(
                file_checksum(path) or "", passed=pseudonym_list_digest(gate)
            )
