"""The export dialogs' form for the format and its options. The choices are stored for next time."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QWidget

from editor.files import pseudonym_switch
from editor.files.form_dialog import Form, checkbox_for, combo_box_for
from editor.files.word_dialog import WordDialog
from editor.shell.dialogs import run_dialog
from editor.shell.lists import ListDialog, ListDialogTexts
from editor.shell.settings import Settings
from editor.shell.widgets import column, dialog_button, label, row, with_accessible_name
from engine.errors import StetError, counted
from engine.formats.options import (
    OPTIONS,
    SETTINGS,
    SUBTITLE_EXTENSIONS,
    Details,
    ExportOptions,
    Paper,
    from_stored,
    stored_options,
    to_stored,
)
from engine.formats.writing import FORMATS
from engine.names.gate import Gate
from engine.names.lists import PSEUDONYMS
from engine.names.matching import Pseudonym, numbered_pseudonyms_for
from engine.storage.lists import ListFile
from engine.study.settings import FORMAT

_LIST_WORDING = ListDialogTexts(
    "Pseudonyms",
    "Names and their pseudonyms, one pair on each line",
    "Each is replaced in speech, speakers, comments, the title and the file's name."
    " Give nicknames lines of their own. Leeds = Leeds keeps a name.",
    "Ana Reyes = P1",
)


class TargetField(QLineEdit):
    """The field for the file that an export dialog writes."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName("File to write")

    def change_extension(self, extension: str) -> None:
        """Replace the typed extension, if it is that of an export format."""
        stem, typed = os.path.splitext(self.text())  # noqa: PTH122
        if typed.lower() in FORMATS:
            self.setText(stem + extension)

    def path(self, folder: Path, extension: str) -> Path:
        """Return the path to write to. `extension` is added unless the user typed a known extension."""
        typed = self.text().strip()
        path = folder / os.path.expanduser(typed)  # noqa: PTH111
        if not typed or os.path.isdir(path):  # noqa: PTH112
            raise StetError("Give the file a name")
        return path if path.suffix.lower() in FORMATS else Path(f"{path}{extension}")

    def browse(self, file_filter: str = "") -> bool:
        """Let the user choose the file, and return whether they did."""
        # Don't ask about overwriting here, because the export dialog asks when the user presses Export.
        quiet = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(self, "Export To", self.text(), file_filter, options=quiet)
        if name:
            self.setText(name)
        return bool(name)


class OptionsForm(Form):
    """The form with the export format and its options. Each export dialog adds rows of its own."""

    changed = Signal()

    def __init__(
        self,
        dialog: QWidget,
        settings: Settings,
        speakers: Sequence[str] = (),
        details: Details | None = None,
    ) -> None:
        super().__init__()
        self._dialog, self._settings, self._speakers = dialog, settings, speakers
        self.has_name_decisions = False
        """Whether the user replaced individual occurrences of names. If so, the list may be empty."""
        # Reload the settings, which another window may have changed. An error is ignored here, because the
        # `gate` property reports it later.
        with suppress(StetError):
            (settings.study.settings if settings.study else settings).reload()
        stored = stored_options(settings, settings.base_folder)
        self._base_options = replace(stored, details=stored.details and (details or stored.details))
        """The stored options, which supply the values that have no control in this form."""
        self._controls: dict[str, QCheckBox | QComboBox] = {}
        self.format = with_accessible_name("Format", QComboBox())
        self.format.setObjectName(FORMAT.key)
        for extension, kind in FORMATS.items():
            self.format.addItem(f"{kind.label} ({extension})", extension)
        self.format.setCurrentIndex(max(self.format.findData(settings[FORMAT]), 0))
        self.format.currentIndexChanged.connect(self.changed)
        self.word_layout, self.stamps = self._make_combo_box("layout"), self._make_combo_box("stamps")
        self.track_changes, self.times = self._make_checkbox("track_changes"), self._make_checkbox("times")
        self.track_checks, self.turn_numbers = (
            self._make_checkbox("track_checks"),
            self._make_checkbox("turn_numbers"),
        )
        self.line_length, self.no_speakers = (
            self._make_combo_box("line_length"),
            self._make_checkbox("no_speakers"),
        )
        self.word_options = dialog_button("&Word Options…", self._ask_word_options)
        self.word_note = label(role="muted", wrap=True)
        self._pseudonyms_were_on = pseudonym_switch.pseudonyms_are_on(settings)
        self.pseudonyms = QCheckBox("Replace with &pseudonyms")
        self.pseudonyms.setChecked(self._pseudonyms_were_on)
        self.pseudonyms.toggled.connect(self.changed)
        self.edit_list = dialog_button("E&dit List…", self._edit_pseudonym_list)
        self.pseudonyms.clicked.connect(
            lambda on: self._edit_pseudonym_list() if on and self._has_no_names_to_replace else None
        )
        self.names_note = label(role="muted", wrap=True)
        self.addRow("&Format", self.format)
        self.add_row_with_button(OPTIONS["layout"].label, self.word_layout, self.word_options)
        self.addRow("", self.word_note)
        self.addRow(OPTIONS["line_length"].label, self.line_length)
        self.addRow("", self.no_speakers)
        tracking = self.track_changes, row(24, self.track_checks)
        self.addRow("Include", column(*tracking, row(self.times, self.stamps, None), self.turn_numbers))
        self.addRow("Names", row(self.pseudonyms, None, self.edit_list))
        self.addRow("", self.names_note)
        self.changed.connect(self._update_controls_for_format)

    @property
    def extension(self) -> str:
        return str(self.format.currentData())

    @property
    def options(self) -> ExportOptions:
        chosen = {
            name: control.isChecked() if isinstance(control, QCheckBox) else control.currentData()
            for name, control in self._controls.items()
        }
        return replace(self._base_options, **from_stored(chosen))

    @property
    def gate(self) -> Gate:
        """The export gate that matches the "Replace with pseudonyms" check box.

        Raises StetError if the pseudonym list or the settings can't be read.
        """
        study, on = self._settings.study, self.pseudonyms.isChecked()
        if study and on == self._pseudonyms_were_on and ((gate := study.gate()).is_on or not on):
            return gate
        return pseudonym_switch.make_gate(
            self._settings, on, has_decisions=self.has_name_decisions or bool(study)
        )

    @property
    def pseudonyms_in_use(self) -> tuple[Pseudonym, ...]:
        """The pseudonyms in use, for display only. Empty if pseudonyms are off or the list can't be read."""
        with suppress(StetError):
            return self.gate.pseudonyms or ()
        return ()

    @property
    def _has_no_names_to_replace(self) -> bool:
        return not (self.pseudonyms_in_use or self.has_name_decisions)

    def limit_to_quotes(self) -> None:
        """Hide the options that don't apply to a table of quotes, and don't store the choices as defaults."""
        self._base_options = replace(self._base_options, quotes=True)
        for index in reversed(range(self.format.count())):
            if not FORMATS[self.format.itemData(index)].has_quotes:
                self.format.removeItem(index)
        for widget in (self.track_changes, self.stamps, self.turn_numbers):
            widget.hide()
        self.word_layout.setItemText(self.word_layout.currentIndex(), "Table of quotes")
        for index in reversed(range(self.word_layout.count())):
            if index != self.word_layout.currentIndex():
                self.word_layout.removeItem(index)
        self.changed.emit()

    def store_pseudonym_setting(self) -> None:
        """Store the pseudonym setting. It is turned off only if the user unticked it in this dialog."""
        on = self.pseudonyms.isChecked()
        if on != self._pseudonyms_were_on or (on and not pseudonym_switch.pseudonyms_are_on(self._settings)):
            pseudonym_switch.switch_pseudonyms(self._settings, on)
            self._pseudonyms_were_on = on

    def store_options(self) -> None:
        """Store the chosen format and options for next time. Raises StetError if that fails."""
        self.store_pseudonym_setting()
        if not self._base_options.quotes:
            study = self._settings.study
            stored = to_stored(self.options, study.folder if study else None)
            values = {FORMAT: self.extension} | {SETTINGS[name]: value for name, value in stored.items()}
            if any(self._settings[setting] != value for setting, value in values.items()):
                self._settings.update(values)

    def _make_combo_box(self, name: str) -> QComboBox:
        self._controls[name] = box = combo_box_for(OPTIONS[name], self._settings[SETTINGS[name]])
        box.currentIndexChanged.connect(self.changed)
        return box

    def _make_checkbox(self, name: str) -> QCheckBox:
        self._controls[name] = box = checkbox_for(OPTIONS[name], self._settings[SETTINGS[name]])
        box.toggled.connect(self.changed)
        return box

    def _update_controls_for_format(self) -> None:
        is_word, has_turn_label_options = (
            self.extension == ".docx",
            FORMATS[self.extension].has_turn_label_options,
        )
        for name, control in self._controls.items():
            if OPTIONS[name].subtitles_only:
                self.setRowVisible(control, self.extension in SUBTITLE_EXTENSIONS)
            else:
                control.setEnabled(is_word if OPTIONS[name].word_only else has_turn_label_options)
        self.track_checks.setVisible(self.track_changes.isChecked() and not self._base_options.quotes)
        self.stamps.setEnabled(self.times.isChecked() and has_turn_label_options)
        self.word_options.setEnabled(is_word)
        self.word_note.setText(_word_options_summary(self._base_options))
        self.setRowVisible(self.word_note, is_word and bool(self.word_note.text()))
        self.names_note.setText(self._pseudonyms_note())
        self.names_note.setProperty("role", "muted" if self.pseudonyms.isChecked() else "error")
        self.names_note.style().polish(self.names_note)
        self.setRowVisible(self.names_note, bool(self.names_note.text()))

    def _pseudonyms_note(self) -> str:
        if self.pseudonyms.isChecked():
            return f"The list has {counted(len(self.pseudonyms_in_use), 'name')}."
        if self._settings.study and self._pseudonyms_were_on:
            return "This switches pseudonyms off for the whole study: all its exports get the real names."
        return ""

    def _ask_word_options(self) -> None:
        dialog = WordDialog(self._dialog, self.options)
        if run_dialog(dialog):
            self._base_options = dialog.options
            self.changed.emit()

    def _edit_pseudonym_list(self) -> None:
        if run_dialog(PseudonymListDialog(self._dialog, self._settings.lists.pseudonyms, self._speakers)):
            self.pseudonyms.setChecked(True)
        if self._has_no_names_to_replace and not self._pseudonyms_were_on:
            self.pseudonyms.setChecked(False)
        self.changed.emit()


def _word_options_summary(options: ExportOptions) -> str:
    """A sentence that lists the Word options which differ from the defaults."""
    parts = []
    if options.template:
        parts.append(f"the template {options.template.name}")
    if options.paper and (options.template or options.paper is not Paper.A4):
        parts.append(f"{OPTIONS['paper'].choices[options.paper]} paper")
    if options.line_numbers:
        parts.append("line numbers")
    if options.details:
        parts.append("details under the title")
    return f"With {', '.join(parts)}." if parts else ""


class PseudonymListDialog(ListDialog):
    def __init__(self, parent: QWidget, path: Path, speakers: Sequence[str]) -> None:
        super().__init__(parent, ListFile(PSEUDONYMS, path), _LIST_WORDING)
        self.add_speakers = self.add_button(
            "&Add the Speakers", lambda: self.append(numbered_pseudonyms_for(speakers, self.entries()))
        )
        self.add_speakers.setEnabled(bool(speakers))
