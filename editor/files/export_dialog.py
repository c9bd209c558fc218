"""Exporting the open transcript."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from editor.files.form_dialog import FormDialog
from editor.files.options_form import OptionsForm, TargetField
from editor.files.saving import confirm_overwrite
from editor.files.undecided import UndecidedNamesLabel
from editor.session import Work
from editor.shell.dialogs import showing_errors
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from editor.shell.widgets import dialog_button, label, row, with_accessible_name
from engine.errors import StetError, counted
from engine.formats.batch import make_folder
from engine.formats.options import OPTIONS, ExportOptions
from engine.formats.projects.project import PROJECT_EXTENSION
from engine.formats.writers.cues import has_times
from engine.formats.writing import FORMATS, check_output
from engine.names.gate import Gate, HeldBack
from engine.storage.atomic import fit_file_name, same_file
from engine.study.exports import note_export, note_quotes
from engine.study.study import refuse_path_in_exports_folder
from engine.transcript.checking import open_checks
from engine.transcript.checks import LIKELY_RISK
from engine.transcript.model import Transcript
from engine.transcript.suggestion import State
from engine.transcript.view import shown_text


def export_work(work: Work, status: StatusBar, path: Path, options: ExportOptions, gate: Gate) -> None:
    version, project = work.version, work.project
    check_output(path, work.protected_paths)
    options = replace(options, features=project.features, name=work.stem)
    status.wait_for("Exporting", partial(gate.export, project, path, options))
    work.details = options.details or work.details
    if not options.quotes:
        has_input = bool(work.origin.inputs)
        work.record_export(
            version,
            parts_omitted_by_export(
                project.transcript, path.suffix.lower(), options, has_input=has_input, hides_names=gate.is_on
            ),
        )
    status.say(f"Exported {path}.")


class ExportDialog(FormDialog):
    def __init__(
        self, parent: QWidget, work: Work, folder: Path, settings: Settings, status: StatusBar
    ) -> None:
        super().__init__(parent, "Export", "&Export")
        self._work, self._folder, self._settings, self._status = work, folder, settings, status
        transcript = self._work.document.transcript
        self._has_times = has_times(transcript)
        speakers = list(dict.fromkeys(turn.speaker for turn in transcript.turns if turn.speaker))
        self.form = OptionsForm(self, settings, speakers, work.details)
        if not self._has_times:
            self.form.times.hide()
            self.form.stamps.hide()
        self.undecided = UndecidedNamesLabel(work.document, status)
        self.form.has_name_decisions = self.undecided.has_name_decisions
        self.form.addRow("", self.undecided)
        self.wants_names = False
        self.decide_names = dialog_button("Decide the Names First", self._close_to_decide_names)
        self._decide_row = row(self.decide_names, None)
        self.form.addRow("", self._decide_row)
        self.anyway = QCheckBox("Export an&yway, with these names undecided")
        self.form.addRow("", self.anyway)
        self.title = with_accessible_name("Title", QLineEdit())
        self._transcript_title = transcript.title
        self.target = TargetField()
        self._suggested = ""
        self.exported: Path | None = None
        self.note = label(role="muted", wrap=True)
        self.form.addRow(OPTIONS["title"].label, self.title)
        self.form.add_path_row("Save &as", self.target, self._browse_for_target)
        self.form.addRow("", self.note)
        self.lay_out(self.form)
        self.form.changed.connect(self._update_for_options)
        for changed in (self.form.changed, self.title.textEdited, self.target.textEdited):
            changed.connect(self._show_undecided_names)
        self.form.changed.emit()

    def on_confirm(self) -> None:
        path, study = self.target.path(self._folder, self.form.extension), self._settings.study
        if study and path.parent == study.exports:
            make_folder(study.exports)
        check_output(path, self._work.protected_paths)
        self._refuse_other_studys_exports_folder(path)
        options, gate = self._chosen_options(), self.form.gate
        if not confirm_overwrite(self, path):
            return
        if study:
            # Store the pseudonym setting first, because a study's gate reads it from the study's settings.
            self.form.store_pseudonym_setting()
            gate = study.gate()
        try:
            export_work(
                self._work,
                self._status,
                path,
                options,
                gate.allowing_undecided() if self.anyway.isChecked() else gate,
            )
        except HeldBack as held:
            self._show_undecided_names()
            raise StetError(
                "Nothing was exported. Decide those names in the Names panel, or export anyway"
            ) from held
        if study and options.quotes:
            note_quotes(study, path, gate)
        elif study:
            note_export(study, path, self._work.project)
        self.exported = path
        self.accept()
        with showing_errors(
            self.parentWidget() or self, "The file was exported, but these options are not remembered."
        ):
            self.form.store_options()

    def _close_to_decide_names(self) -> None:
        # Store the pseudonyms check box, so that it is still ticked when the user comes back to export.
        with showing_errors(self.parentWidget() or self):
            self.form.store_pseudonym_setting()
        self.wants_names = True
        self.reject()

    def _refuse_other_studys_exports_folder(self, path: Path) -> None:
        """Raise StetError if `path` is in another study's Exports folder, which has its own pseudonyms."""
        study = self._settings.study
        if not (study and any(same_file(folder, study.exports) for folder in path.resolve().parents)):
            refuse_path_in_exports_folder(path)

    def _chosen_options(self) -> ExportOptions:
        return replace(self.form.options, title=self.title.text().strip() or None)

    def _update_for_options(self) -> None:
        kind, gate = FORMATS[self.form.extension], Gate(self.form.pseudonyms_in_use)
        if self.target.text() == self._suggested:
            self._suggested = str(self._suggested_path(gate))
            self.target.setText(self._suggested)
        else:
            self.target.change_extension(self.form.extension)
        is_word = self.form.extension == ".docx"
        self.title.setEnabled(not kind.needs_times)
        self.confirm.setEnabled(self._has_times or not kind.needs_times)
        self.note.setText(self._contents_note(is_word and self.form.track_changes.isChecked()))

    def _show_undecided_names(self) -> None:
        self.undecided.clear()
        self.fault.hide()
        stem, is_word = Path(self.target.text()).stem, self.form.extension == ".docx"
        fallback_title = stem if self.form.pseudonyms.isChecked() else self._work.stem
        exported_title = self._transcript_title and Gate(self.form.pseudonyms_in_use).pseudonymise_title(
            self._transcript_title
        )
        self.title.setPlaceholderText(exported_title or (fallback_title if is_word else ""))
        try:
            self.undecided.show_undecided_names(self.form.gate, self._chosen_options(), stem)
        except StetError as error:
            self.undecided.show_error_text(error)
        self.form.setRowVisible(self._decide_row, self.undecided.has_undecided_names)
        self.form.setRowVisible(
            self.anyway, self.undecided.has_undecided_names and self._settings.study is not None
        )
        self.form.setRowVisible(self.undecided, bool(self.undecided.text()))
        if self.isVisible():
            self.grow_to_fit_text()

    def _suggested_path(self, gate: Gate) -> Path:
        # Apply the pseudonyms to the suggested file name too, since it may contain a person's name.
        stem = gate.file_stem(self._work.stem)
        path = self._folder / fit_file_name(stem, self.form.extension)
        is_input = any(same_file(path, other) for other in self._work.protected_paths)
        return path.with_stem(f"{stem} (edited)") if is_input else path

    def _contents_note(self, tracked: bool) -> str:
        """Return the note on what the export will contain. `tracked` says that it has tracked changes."""
        if not self.confirm.isEnabled():
            return "This format needs times. Choose Audio > Match the Text to the Recording first."
        document = self._work.document
        notes = []
        if any(open_checks(block, document.features, LIKELY_RISK) for _, _, block in document.blocks()):
            notes.append("Some checks are still open.")
        comments = sum(len(block.comments) for _, _, block in document.blocks())
        if comments and self.form.extension == ".docx":
            notes.append(f"The file will have your {counted(comments, 'comment')}.")
        if document.tally.stops(document.features):
            fate = (
                "can be accepted or rejected in Word" if tracked else "go into the file, with no highlights"
            )
            notes.append(f"The highlighted changes {fate}.")
        return " ".join(notes)

    def _browse_for_target(self) -> None:
        extension = self.form.extension
        if self.target.browse(f"{FORMATS[extension].label} (*{extension})"):
            self.confirm.setFocus()


class Omission(StrEnum):
    """Something that an export may not contain. Each value completes "If you close it now, you lose …"."""

    NAMES = "the real names"
    NAME_DECISIONS = "your choices for single uses of names"
    COMMENTS = "the comments"
    TIMES = "the times"
    WORD_TIMES = "the time of each word"
    PARAGRAPHS = "the paragraphs"
    SPEAKERS = "the speakers who have no turn yet"
    REVIEW = "your place in the review"


def parts_omitted_by_export(
    transcript: Transcript, extension: str, options: ExportOptions, *, has_input: bool, hides_names: bool
) -> frozenset[Omission]:
    """Return the parts of the transcript that an export with these options does not contain.

    `has_input` says that the transcript was read from a file. That file still has the turns' times, so they
    don't count as omitted.
    """
    if extension == PROJECT_EXTENSION:
        return frozenset([Omission.NAMES] if hides_names else [])
    kind, turns = FORMATS[extension], transcript.turns
    blocks = [block for turn in turns for block in turn.blocks]
    suggestions = [item for block in blocks for item in block.suggestions]
    # Pending suggestions count as lost only if the user has decided some others. If none is decided, running
    # Restore again gives the same state.
    is_half_reviewed = any(item.state is not State.PENDING for item in suggestions) and any(
        item.state is State.PENDING and item.feature in options.features for item in suggestions
    )
    tracks_everything = options.track_changes and not options.track_checks
    keeps_pending = extension == ".json" or (extension == ".docx" and tracks_everything)
    drops_times = kind.has_turn_label_options and not options.times
    lacks = {
        Omission.NAMES: hides_names,
        Omission.NAME_DECISIONS: any(block.names for block in blocks),
        Omission.COMMENTS: extension != ".docx" and any(block.comments for block in blocks),
        Omission.TIMES: drops_times and not has_input and any(turn.begins is not None for turn in turns),
        Omission.WORD_TIMES: extension != ".json" and any(block.words for block in blocks),
        Omission.PARAGRAPHS: kind.needs_times
        and any("\n" in shown_text(block, options.features) for block in blocks),
        Omission.SPEAKERS: not {turn.speaker for turn in turns}.issuperset(transcript.speakers),
        Omission.REVIEW: is_half_reviewed and not keeps_pending,
    }
    return frozenset(omission for omission, applies in lacks.items() if applies)
