"""Reading and editing the user's lists (glossary, replacements and pseudonyms) in the window."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPlainTextEdit, QPushButton, QWidget

from editor.shell.dialogs import show_error
from editor.shell.settings import Settings
from editor.shell.widgets import announce, column, dialog_button, label, row
from engine.errors import StetError
from engine.storage.atomic import errors_prefixed_with
from engine.storage.lists import ListFile

_Entry = TypeVar("_Entry")

_EDIT_CONFLICT_MESSAGE = (
    "Someone else changed this list meanwhile. Their changes are in it now: look, and save again."
)


class UserList(QObject, Generic[_Entry]):
    """A list file that belongs to the user or to the open study.

    Its entries are not cached, since colleagues may edit the file.
    """

    changed = Signal()

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self._parent, self._settings = parent, settings
        self._last_stamp: tuple[object, ...] | None = None
        """`ListFile.stamp()` at the last read. A different stamp means that the file has changed."""
        parent.installEventFilter(self)

    @property
    def file(self) -> ListFile[_Entry]:
        raise NotImplementedError

    @property
    def path(self) -> Path:
        return self.file.path

    def entries(self) -> tuple[_Entry, ...]:
        """Read the list's entries, from any thread. Raises `StetError` if the file is invalid."""
        file = self.file
        self._last_stamp = file.stamp()
        listed = file.read()
        self._settings.show_warnings_once(listed.notices)
        return listed.entries

    def check_for_file_change(self) -> None:
        """Emit `changed` if the list's file has been switched or edited since it was last read."""
        if self._last_stamp is not None and self._last_stamp != self.file.stamp():
            self._last_stamp = None
            self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.check_for_file_change()
        return False


@dataclass(frozen=True)
class ListDialogTexts:
    title: str
    heading: str
    advice: str
    example: str


class ListDialog(QDialog):
    """The dialog that edits a list. It stays open and shows the cause if the list can't be saved."""

    def __init__(self, parent: QWidget, file: ListFile[Any], wording: ListDialogTexts) -> None:
        super().__init__(parent)
        self._file = file
        self._text_as_read = ""
        """The file's text as this dialog last read it."""
        self.setWindowTitle(wording.title)
        self.text = QPlainTextEdit(placeholderText=wording.example, tabChangesFocus=True)
        self.text.setAccessibleName(wording.heading)
        self.fault, self.note = label(role="error", wrap=True), label(wrap=True)
        self._tools = row()
        self.add_file = self.add_button("&Import…", self._import_from_file)
        self.merge = self.add_button("&Merge the Copies", self._merge_conflicted_copies)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton("&Save", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.confirm.click)
        texts = label(wording.heading, "heading"), label(wording.advice, "muted", wrap=True)
        foot = row(self._tools, None, buttons)
        self.setLayout(column(*texts, self.text, self.note, self.fault, 4, foot, spacing=8, margins=(20, 18)))
        self.confirm.setDefault(True)
        self.resize(560, 480)
        self._show_conflicted_copies([])
        self._run_and_show_errors(self._load_list)

    def add_button(self, text: str, step: Callable[[], object]) -> QPushButton:
        button = dialog_button(text, lambda: self._run_and_show_errors(step))
        self._tools.addWidget(button)
        return button

    def entries(self) -> tuple[Any, ...]:
        """Parse the entries that are in the text box now."""
        with errors_prefixed_with("The list"):
            return self._file.kind.parse(self.text.toPlainText())

    def append(self, entries: Iterable[Any]) -> None:
        self._show_text(self._file.kind.appended(self.text.toPlainText(), entries))
        self.text.setFocus()

    def accept(self) -> None:
        self._run_and_show_errors(self._save_list)

    def _load_list(self) -> None:
        self._text_as_read = self._file.text()
        self._show_text(self._text_as_read)
        self._show_conflicted_copies(self._file.copies())

    def _save_list(self) -> None:
        self.entries()  # This raises StetError if the text is not a valid list.
        if self._merge_outside_changes():
            show_error(self, _EDIT_CONFLICT_MESSAGE)
        else:
            self._file.save(self.text.toPlainText(), self._text_as_read)
            super().accept()

    def _merge_outside_changes(self) -> bool:
        """Merge changes that someone else has saved into the text box. Return False if there are none."""
        stored = self._file.text(if_missing=self._text_as_read)
        if stored == self._text_as_read:
            return False
        self._show_text(self._file.kind.merged(self._text_as_read, self.text.toPlainText(), stored))
        self._text_as_read = stored
        return True

    def _import_from_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Import", "", "Lists (*.txt *.csv *.tsv);;All files (*)")
        if name:
            listed = ListFile(self._file.kind, Path(name), named_by_user=True).read()
            self.append(listed.entries)
            if listed.notices:
                show_error(self, "\n\n".join(listed.notices))

    def _merge_conflicted_copies(self) -> None:
        """Merge the conflicted copies of the list, which a file-sync service made, into the list."""
        self._file.merge_copies()
        self._merge_outside_changes()
        self._show_conflicted_copies(self._file.copies())

    def _show_text(self, text: str) -> None:
        self.text.setPlainText(text)
        self.text.moveCursor(QTextCursor.MoveOperation.End)

    def _show_conflicted_copies(self, copies: list[Path]) -> None:
        names = ", ".join(f"“{copy.name}”" for copy in copies)
        self.note.setText(
            f"The entries of these conflicted copies count too: {names}."
            " Merging moves their entries into this list at once, and deletes the copies."
        )
        self.note.setVisible(bool(copies))
        self.merge.setVisible(bool(copies))

    def _run_and_show_errors(self, step: Callable[[], object]) -> None:
        self.fault.hide()
        try:
            step()
        except StetError as error:
            self.fault.setText(f"{error}.")
            self.fault.show()
            announce(self, str(error))
