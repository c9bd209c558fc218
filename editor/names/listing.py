"""The list of pseudonyms of the user, or of the open study."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import run_dialog
from editor.shell.settings import Settings
from engine.storage.atomic import blaming

if TYPE_CHECKING:
    from engine.names.matching import Pseudonym


class Listing(QObject):
    """The file is the only copy, since the export dialogs and other windows edit it too."""

    changed = Signal()

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self._parent, self._settings = parent, settings
        self._seen: str | None = None
        parent.installEventFilter(self)

    @property
    def path(self) -> Path:
        return self._settings.lists.pseudonyms

    def entries(self) -> "tuple[Pseudonym, ...]":
        from engine.names.lists import parse_pseudonyms

        text = self._seen = self._text()
        with blaming("The list of pseudonyms"):
            return parse_pseudonyms(text, may_be_empty=True)

    def set(self, name: str, stand_in: str | None) -> None:
        """With None, take the name off the list."""
        from engine.names.lists import save_list, with_entry

        self.entries()
        save_list(self.path, with_entry(self._text(), name, stand_in))
        self.changed.emit()

    def use_in_exports(self) -> None:
        """Whoever has replaced a name expects the next export to follow."""
        self._settings.set("export.pseudonyms", True)

    def edit(self, speakers: list[str]) -> None:
        from editor.files.pseudonym_list import PseudonymList

        if run_dialog(PseudonymList(self._parent, self.path, speakers)):
            self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and self._seen not in (None, self._text()):
            self.changed.emit()
        return False

    def _text(self) -> str:
        with suppress(OSError):
            return self.path.read_text("utf-8-sig", "replace")
        return ""
