"""The choice of format and its options, as the export dialogs show and remember it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from editor.files.form_dialog import Form
from editor.files.pseudonym_list import PseudonymList
from editor.files.word_dialog import PAPERS, WordDialog
from editor.shell.dialogs import run_dialog
from editor.shell.settings import Settings
from editor.shell.widgets import column, counted, dialog_button, label, named, row
from engine.errors import StetError
from engine.formats.options import Details, ExportOptions, Layout, Paper, Stamps
from engine.formats.stored_options import STAMPS, stamps_of, stored_options
from engine.formats.writing import FORMATS
from engine.names.gate import Gate
from engine.names.lists import read_pseudonyms
from engine.names.matching import Pseudonym

_LAYOUTS = {Layout.TEXT: "Running text", Layout.TABLE: "Table, for NVivo"}
_NAMED_STAMPS = {
    Stamps.PARAGRAPH.value: "at each paragraph",
    Stamps.TURN.value: "at each turn only",
    "0.5": "every 30 seconds",
    "1": "every minute",
}
_STAMPS = {choice: _NAMED_STAMPS.get(choice, f"every {choice} minutes") for choice in STAMPS}


class OptionsForm(Form):
    """A dialog adds its own rows to it."""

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
        self._list = settings.lists.pseudonyms
        self.has_decisions = False
        """Single uses of names are replaced, so an export can hide names with no list."""
        self.format = self._choice("format", {key: f"{kind.label} ({key})" for key, kind in FORMATS.items()})
        self.word_layout = self._choice("layout", {key.value: text for key, text in _LAYOUTS.items()})
        self.track_changes = self._switch("track_changes", "Pending suggestions as tracked &changes", False)
        self.times = self._switch("times", "T&imes", True)
        self.stamps = self._choice("stamps", _STAMPS)
        stored = stored_options(settings, settings.home)
        # The details' text belongs to one transcript, so only their switch is stored.
        self._shape = replace(stored, details=stored.details and (details or stored.details))
        """The options that have no control here."""
        self.word_options = dialog_button("&Word Options…", self._ask_word_options)
        self.word_note = label(role="muted", wrap=True)
        self.turn_numbers = self._switch("turn_numbers", "Turn &numbers", False)
        self.pseudonyms = self._switch("pseudonyms", "Replace with &pseudonyms", False)
        self.edit_list = dialog_button("E&dit List…", self._edit_list)
        self.pseudonyms.clicked.connect(lambda on: self._edit_list() if on and self._lacks_names else None)
        self.names_note = label(role="muted", wrap=True)
        self.addRow("&Format", self.format)
        self.add_pair("&Layout", self.word_layout, self.word_options)
        self.addRow("", self.word_note)
        self.addRow(
            "Include", column(self.track_changes, row(self.times, self.stamps, None), self.turn_numbers)
        )
        self.addRow("Names", row(self.pseudonyms, None, self.edit_list))
        self.addRow("", self.names_note)
        self.changed.connect(self._show_what_applies)

    @property
    def extension(self) -> str:
        return str(self.format.currentData())

    @property
    def listed(self) -> tuple[Pseudonym, ...]:
        """The pseudonyms in use, for display. Empty if the list is faulty, where `gate` would raise."""
        with suppress(StetError):
            return self.gate.pseudonyms or ()
        return ()

    @property
    def _lacks_names(self) -> bool:
        return not (self.listed or self.has_decisions)

    @property
    def options(self) -> ExportOptions:
        return replace(
            self._shape,
            track_changes=self.track_changes.isChecked(),
            layout=Layout(self.word_layout.currentData()),
            stamps=stamps_of(self.stamps.currentData()),
            times=self.times.isChecked(),
            turn_numbers=self.turn_numbers.isChecked(),
        )

    @property
    def gate(self) -> Gate:
        """As the switch stands now."""
        study = self._settings.study
        is_on = self.pseudonyms.isChecked()
        listed = read_pseudonyms(self._list, needed=not self.has_decisions) if is_on else None
        return Gate(listed, drafts=study.own if study else None)

    def keep_to_quotes(self) -> None:
        """Offer only what a table of quotes has a use for, and leave the remembered choices alone."""
        self._shape = replace(self._shape, quotes=True)
        for index in reversed(range(self.format.count())):
            if not FORMATS[self.format.itemData(index)].has_quotes:
                self.format.removeItem(index)
        for widget in (self.track_changes, self.stamps, self.turn_numbers):
            widget.hide()
        self.word_layout.setItemText(self.word_layout.currentIndex(), "Table of quotes")
        self.word_layout.removeItem(1 - self.word_layout.currentIndex())
        self.changed.emit()

    def remember(self) -> None:
        shape = self._shape
        if shape.quotes:
            return
        # A template inside a study is stored by its path from there, so that the folder can be moved.
        template, study = shape.template, self._settings.study
        if template and study and template.is_relative_to(study.folder):
            template = template.relative_to(study.folder)
        self._settings.set("export.template", template.as_posix() if template else "")
        self._settings.set("export.paper", shape.paper or "")
        self._settings.set("export.line_numbers", shape.line_numbers)
        self._settings.set("export.details", shape.details is not None)
        for choice in (self.format, self.word_layout, self.stamps):
            self._settings.set(choice.objectName(), choice.currentData())
        for switch in (self.track_changes, self.times, self.turn_numbers, self.pseudonyms):
            self._settings.set(switch.objectName(), switch.isChecked())

    def _choice(self, name: str, choices: dict[str, str]) -> QComboBox:
        box = named(name.capitalize(), QComboBox())
        box.setObjectName(f"export.{name}")
        for value, text in choices.items():
            box.addItem(text, value)
        box.setCurrentIndex(max(0, box.findData(self._settings.get(box.objectName(), ""))))
        box.currentIndexChanged.connect(self.changed)
        return box

    def _switch(self, name: str, text: str, default: bool) -> QCheckBox:
        box = QCheckBox(text)
        box.setObjectName(f"export.{name}")
        box.setChecked(self._settings.get(box.objectName(), default))
        box.toggled.connect(self.changed)
        return box

    def _show_what_applies(self) -> None:
        for widget in (self.word_layout, self.word_options, self.track_changes):
            widget.setEnabled(self.extension == ".docx")
        self.word_note.setText(_described(self._shape))
        self.setRowVisible(self.word_note, self.extension == ".docx" and bool(self.word_note.text()))
        self.stamps.setEnabled(self.times.isChecked() and FORMATS[self.extension].heads_turns)
        for switch in (self.times, self.turn_numbers):
            switch.setEnabled(FORMATS[self.extension].heads_turns)
        self.names_note.setText(f"The list has {counted(len(self.listed), 'name')}.")
        self.setRowVisible(self.names_note, self.pseudonyms.isChecked())

    def _ask_word_options(self) -> None:
        dialog = WordDialog(self._dialog, replace(self._shape, layout=Layout(self.word_layout.currentData())))
        if run_dialog(dialog):
            self._shape = dialog.options
            self.changed.emit()

    def _edit_list(self) -> None:
        if run_dialog(PseudonymList(self._dialog, self._list, self._speakers)):
            self.pseudonyms.setChecked(True)
        if self._lacks_names:
            self.pseudonyms.setChecked(False)
        self.changed.emit()


def _described(shape: ExportOptions) -> str:
    """How a Word file will differ from the plain one."""
    parts = (
        shape.template and f"the template {shape.template.name}",
        shape.paper and (shape.template or shape.paper is not Paper.A4) and f"{PAPERS[shape.paper]} paper",
        shape.line_numbers and "line numbers",
        shape.details and "details under the title",
    )
    listed = ", ".join(str(part) for part in parts if part)
    return listed and f"With {listed}."
