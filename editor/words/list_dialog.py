"""A dialog for one of the user's lists, which is typed as lines of text."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPlainTextEdit, QWidget

from editor.shell.dialogs import errors_shown
from editor.shell.widgets import column, label
from engine.errors import StetError
from engine.study.lists import CHANGED_MEANWHILE, merged


@dataclass(frozen=True)
class ListKind:
    title: str
    heading: str
    purpose: str
    store: Callable[[str], None]
    """Raises `StetError` for text that won't do, and the dialog then stays open."""
    imported: Callable[[Path], str]


class ListDialog(QDialog):
    def __init__(self, parent: QWidget, kind: ListKind, stored: Callable[[], str]) -> None:
        """`stored` gives the list as its file has it now."""
        super().__init__(parent)
        self._kind, self._stored = kind, stored
        self._read = text = stored()
        self.setWindowTitle(kind.title)
        self.lines = QPlainTextEdit(text and f"{text}\n", tabChangesFocus=True)
        self.lines.setAccessibleName(kind.heading)
        self.lines.moveCursor(QTextCursor.MoveOperation.End)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.addButton("&Import…", QDialogButtonBox.ButtonRole.ResetRole).clicked.connect(self._import)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.accept)
        texts = label(kind.heading, "heading"), label(kind.purpose, "muted", wrap=True)
        self.setLayout(column(*texts, self.lines, 4, buttons, margins=(18, 16)))
        self.resize(440, 460)

    def accept(self) -> None:
        with errors_shown(self):
            if (now := self._stored()) != self._read:
                self.lines.setPlainText(merged(self._read, self.lines.toPlainText(), now))
                self._read = now
                raise StetError(f"{CHANGED_MEANWHILE}.")
            self._kind.store(self.lines.toPlainText())
            super().accept()

    def _import(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Import", "", "Text (*.txt);;All files (*)")
        with errors_shown(self):
            if name:
                self.lines.appendPlainText(self._kind.imported(Path(name)))
