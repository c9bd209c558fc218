"""The names and terms of the user, or of the open study."""

from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import errors_shown, run_dialog
from editor.shell.lists import ListDialog, UserList, Wording
from editor.shell.settings import Settings
from engine.formats.word_lists import GLOSSARY
from engine.storage.lists import ListFile

_WORDING = Wording(
    "Glossary",
    "Names and terms, one on each line",
    "Restore never splits them and writes them as you do here. Spelling counts them as known.",
    "Qualtrics",
)


class Glossary(UserList[str]):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, settings)
        self._terms: tuple[str, ...] | None = None
        self.changed.connect(self._forget)

    @property
    def file(self) -> ListFile[str]:
        return ListFile(GLOSSARY, self._settings.lists.glossary)

    @property
    def terms(self) -> tuple[str, ...]:
        """Kept until the list changes, since spelling asks often."""
        if self._terms is None:
            self._terms = ()
            with errors_shown(self._parent, "The glossary is not being used."):
                self._terms = self.entries()
        return self._terms

    def add(self, *terms: str) -> None:
        with errors_shown(self._parent):
            self.file.change(GLOSSARY.parse("\n".join(terms)))
            self.changed.emit()

    def edit(self) -> None:
        if run_dialog(ListDialog(self._parent, self.file, _WORDING)):
            self.changed.emit()

    def _forget(self) -> None:
        self._terms = None
