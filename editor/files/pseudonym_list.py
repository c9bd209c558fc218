"""Editing the list of real names and their stand-ins."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QWidget

from editor.files.form_dialog import FormDialog
from editor.shell.widgets import column, dialog_button, label
from engine.errors import StetError
from engine.names.lists import line_of, parse_pseudonyms, read_pseudonyms, save_list
from engine.names.matching import Pseudonym, pseudonyms_for
from engine.storage.atomic import blaming
from engine.study.lists import CHANGED_MEANWHILE, merged

_ADVICE = (
    "A name and its stand-in on each line. Each is replaced in speech, speakers, comments, the title and the"
    " file's name. Give first names, surnames and nicknames lines of their own. Leeds = Leeds keeps a name."
)


class PseudonymList(FormDialog):
    def __init__(self, parent: QWidget, path: Path, speakers: Sequence[str]) -> None:
        super().__init__(parent, "Pseudonyms", "&Save")
        self._path, self._speakers = path, speakers
        self.text = QPlainTextEdit(placeholderText="Ana Reyes = P1", tabChangesFocus=True)
        self.text.setAccessibleName("Names and their stand-ins")
        self._read = self._stored()
        self.text.setPlainText(self._read)
        self.add_speakers = dialog_button("&Add the Speakers", lambda: self.attempt(self._add_speakers))
        self.add_speakers.setEnabled(bool(speakers))
        self.add_file = dialog_button("&Import…", lambda: self.attempt(self._add_file))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.confirm.click)
        self.lay_out(
            column(label(_ADVICE, wrap=True), self.text, spacing=10), self.add_speakers, self.add_file
        )

    def act(self) -> None:
        self._entries()
        if (now := self._stored()) != self._read:
            self.text.setPlainText(merged(self._read, self.text.toPlainText(), now))
            self._read = now
            raise StetError(CHANGED_MEANWHILE)
        save_list(self._path, self.text.toPlainText())
        self.accept()

    def _stored(self) -> str:
        with suppress(OSError):
            return self._path.read_text("utf-8", "replace")
        return ""

    def _entries(self) -> tuple[Pseudonym, ...]:
        text = self.text.toPlainText()
        with blaming("The list"):
            return parse_pseudonyms(text, may_be_empty=True)

    def _add_speakers(self) -> None:
        self._add(pseudonyms_for(self._speakers, self._entries()))

    def _add_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Import Pseudonyms", "", "Lists (*.csv *.tsv *.txt);;All (*)"
        )
        if name:
            self._add(read_pseudonyms(Path(name)))

    def _add(self, entries: Iterable[Pseudonym]) -> None:
        for entry in entries:
            self.text.appendPlainText(line_of(entry))
        self.text.setFocus()
