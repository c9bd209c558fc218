"""Two dialogs: one edits the template of Copy with Source, and one exports a table of quotes."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from editor.files import pseudonym_switch
from editor.files.export_dialog import ExportDialog
from editor.files.form_dialog import FormDialog
from editor.session import Work
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from editor.shell.widgets import column, dialog_button, label, with_accessible_name
from engine.errors import StetError, counted
from engine.formats.options import Quote
from engine.formats.writers.quotes import (
    DEFAULT_FORM,
    FIELDS,
    check_citation_template,
    format_citation,
)
from engine.names.gate import Gate
from engine.storage.settings import Setting

CITATION_TEMPLATE = Setting("quote.form", DEFAULT_FORM)
_EXAMPLE = Quote("We mended the nets ourselves.", "Ana", 723, 726, "")


class QuoteFormDialog(FormDialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "Format of Quotes", "&Save")
        self._settings, self._pseudonyms_were_on = settings, pseudonym_switch.pseudonyms_are_on(settings)
        self.text = with_accessible_name(
            "Form", QPlainTextEdit(settings[CITATION_TEMPLATE], tabChangesFocus=True)
        )
        self.text.setFixedHeight(self.fontMetrics().lineSpacing() * 4)
        self.example = label(wrap=True)
        self.pseudonyms = QCheckBox("Replace names with &pseudonyms, here and in exports")
        self.pseudonyms.setChecked(self._pseudonyms_were_on)
        # A study's pseudonym setting applies to all its exports, so this dialog may not turn it off.
        self.pseudonyms.setEnabled(not (settings.study and self._pseudonyms_were_on))
        fields = ", ".join(f"{{{name}}}" for name in FIELDS)
        advice = label(
            f"Copy with Source fills in {fields}. What is unknown is left out.", "muted", wrap=True
        )
        reset = dialog_button("&Usual Format", lambda: self.text.setPlainText(DEFAULT_FORM))
        self.lay_out(column(advice, self.text, self.example, 4, self.pseudonyms, spacing=10), reset)
        self.text.textChanged.connect(self._show_example)
        self._show_example()

    def on_confirm(self) -> None:
        check_citation_template(self.text.toPlainText())
        if (on := self.pseudonyms.isChecked()) != self._pseudonyms_were_on:
            if on and not (self._settings.study or self._settings.lists.pseudonyms.exists()):
                raise StetError("There is no list of pseudonyms yet; make one in File > Export")
            pseudonym_switch.switch_pseudonyms(self._settings, on)
        self._settings[CITATION_TEMPLATE] = self.text.toPlainText()
        self.accept()

    def _show_example(self) -> None:
        self.example.setText(
            format_citation(_EXAMPLE, self.text.toPlainText(), "harbour.vtt", "At the harbour")
        )


class QuotesDialog(ExportDialog):
    def __init__(
        self, parent: QWidget, work: Work, folder: Path, settings: Settings, status: StatusBar
    ) -> None:
        super().__init__(parent, work, folder, settings, status)
        self.setWindowTitle("Export Quotes")
        self.form.limit_to_quotes()

    def _suggested_path(self, gate: Gate) -> Path:
        path = super()._suggested_path(gate)
        return path.with_stem(f"{path.stem.removesuffix(' (edited)')} quotes")

    def _contents_note(self, tracked: bool) -> str:
        count = sum(len(block.comments) for _, _, block in self._work.document.blocks())
        return f"{counted(count, 'quote')}: each comment with its passage, speaker and time."
