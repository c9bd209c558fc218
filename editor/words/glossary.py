"""The names and terms of the user, or of the open study."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import errors_shown, run_dialog
from editor.shell.settings import Settings
from editor.words.list_dialog import ListDialog, ListKind
from engine.storage.lists import ListFile


class Glossary(QObject):
    """The file is read when a term is first needed, since importing its reader would delay the window."""

    changed = Signal()

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self._parent, self._settings = parent, settings
        self._seen = self._stamp()

    @property
    def path(self) -> Path:
        return self._settings.lists.glossary

    def follow_file(self) -> None:
        """Read it anew if it is another file now, or someone has changed it."""
        if self._seen != (stamp := self._stamp()):
            self._seen = stamp
            vars(self).pop("terms", None)
            self.changed.emit()

    @cached_property
    def terms(self) -> tuple[str, ...]:
        with errors_shown(self._parent, "The glossary is not being used."):
            return self._read()
        return ()

    def add(self, term: str) -> None:
        with errors_shown(self._parent):
            self.store((*self._read(), term))

    def store(self, lines: Iterable[str]) -> None:
        from engine.formats.glossary import GLOSSARY

        file = ListFile(GLOSSARY, self.path)
        file.save("\n".join(lines), file.text())
        self.terms = self._read()
        self.changed.emit()

    def edit(self) -> None:
        from engine.formats.glossary import read_glossary

        kind = ListKind(
            "Glossary",
            "Names and terms, one on each line",
            "Restore never splits them and writes them as you do here. Spelling counts them as known.",
            lambda text: self.store([text]),
            lambda path: "\n".join(read_glossary(path)),
        )
        with errors_shown(self._parent):
            run_dialog(ListDialog(self._parent, kind, lambda: "\n".join(self._read())))

    def _stamp(self) -> tuple[Path, int]:
        with suppress(OSError):
            return self.path, self.path.stat().st_mtime_ns
        return self.path, 0

    def _read(self) -> tuple[str, ...]:
        from engine.formats.glossary import read_glossary

        return read_glossary(self.path) if self.path.exists() else ()
