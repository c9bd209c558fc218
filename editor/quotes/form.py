"""The form in which Copy with Source writes a quote, and the dialog that sets it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from editor.files.form_dialog import FormDialog
from editor.session import Work
from editor.shell.settings import Settings
from editor.shell.widgets import column, dialog_button, label, named
from engine.errors import StetError
from engine.formats.options import Quote
from engine.formats.writers.quotes import (
    DEFAULT_FORM,
    FIELDS,
    check_form,
    cite,
    with_ends_marked,
)
from engine.names.gate import Gate, Source
from engine.names.lists import read_pseudonyms
from engine.transcript.model import Position

_EXAMPLE = Quote("We mended the nets ourselves.", "Ana", 723, 726, "")


@dataclass(frozen=True)
class QuoteForm:
    text: str
    hides_names: bool
    pseudonyms: Path

    @classmethod
    def stored(cls, settings: Settings) -> "QuoteForm":
        text, hides_names = settings.get("quote.form", DEFAULT_FORM), settings.get("quote.pseudonyms", False)
        return cls(text, hides_names, settings.lists.pseudonyms)

    def citing(self, work: Work, start: Position, end: Position) -> Callable[[], str]:
        """Gives the passage in this form, once for each of its turns. Any thread may call it."""
        check_form(self.text)
        gate = Gate(read_pseudonyms(self.pseudonyms) if self.hides_names else None)
        file = (work.stem if gate.is_on else work.name) if work.path or work.audio else ""
        marked = with_ends_marked(work.document.transcript, start, end)
        return partial(gate.quote, Source(file, marked, work.document.features), self.text)


class QuoteFormDialog(FormDialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "Form of Quotes", "&Save")
        self._settings, self._stored = settings, QuoteForm.stored(settings)
        self.text = named("Form", QPlainTextEdit(self._stored.text, tabChangesFocus=True))
        self.text.setFixedHeight(self.fontMetrics().lineSpacing() * 4)
        self.example = label(wrap=True)
        self.pseudonyms = QCheckBox("Replace names with &pseudonyms")
        self.pseudonyms.setChecked(self._stored.hides_names)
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
        if self.pseudonyms.isChecked() and not self._stored.pseudonyms.exists():
            raise StetError("There is no list of pseudonyms yet; make one in File > Export")
        self._settings.set("quote.form", self.text.toPlainText())
        self._settings.set("quote.pseudonyms", self.pseudonyms.isChecked())
        self.accept()

    def _show_example(self) -> None:
        self.example.setText(cite(_EXAMPLE, self.text.toPlainText(), "harbour.vtt", "At the harbour"))
