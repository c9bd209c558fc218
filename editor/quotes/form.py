"""The form in which Copy with Source writes a quote, and the dialog that sets it."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from editor.files import pseudonym_switch
from editor.files.form_dialog import FormDialog
from editor.shell.settings import Settings
from editor.shell.widgets import column, dialog_button, label, named
from engine.errors import StetError
from engine.formats.options import Quote
from engine.formats.writers.quotes import (
    DEFAULT_FORM,
    FIELDS,
    check_form,
    cite,
)
from engine.storage.settings import Setting

FORM = Setting("quote.form", DEFAULT_FORM)
_EXAMPLE = Quote("We mended the nets ourselves.", "Ana", 723, 726, "")


class QuoteFormDialog(FormDialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "Form of Quotes", "&Save")
        self._settings, self._was_on = settings, pseudonym_switch.is_on(settings)
        self.text = named("Form", QPlainTextEdit(settings[FORM], tabChangesFocus=True))
        self.text.setFixedHeight(self.fontMetrics().lineSpacing() * 4)
        self.example = label(wrap=True)
        self.pseudonyms = QCheckBox("Replace names with &pseudonyms, here and in exports")
        self.pseudonyms.setChecked(self._was_on)
        # A study's switch governs all its exports, and this is no place to turn it off.
        self.pseudonyms.setEnabled(not (settings.study and self._was_on))
        fields = ", ".join(f"{{{name}}}" for name in FIELDS)
        advice = label(
            f"Copy with Source fills in {fields}. What is unknown is left out.", "muted", wrap=True
        )
        reset = dialog_button("&Usual Form", lambda: self.text.setPlainText(DEFAULT_FORM))
        self.lay_out(column(advice, self.text, self.example, 4, self.pseudonyms, spacing=10), reset)
        self.text.textChanged.connect(self._show_example)
        self._show_example()

    def act(self) -> None:
        check_form(self.text.toPlainText())
        if (on := self.pseudonyms.isChecked()) != self._was_on:
            if on and not (self._settings.study or self._settings.lists.pseudonyms.exists()):
                raise StetError("There is no list of pseudonyms yet; make one in File > Export")
            pseudonym_switch.switch(self._settings, on)
        self._settings[FORM] = self.text.toPlainText()
        self.accept()

    def _show_example(self) -> None:
        self.example.setText(cite(_EXAMPLE, self.text.toPlainText(), "harbour.vtt", "At the harbour"))
