"""The replacements of the user, or of the open study."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import errors_shown, run_dialog
from editor.shell.settings import Settings
from editor.shell.widgets import counted
from editor.words.list_dialog import ListDialog, ListKind
from engine.errors import StetError
from engine.storage.lists import ListFile
from engine.transcript.features import Feature


class Replacements:
    """The file is read at each use, so it may also be edited outside Stet. Its reader is slow to import."""

    def __init__(
        self, parent: QWidget, session: Session, settings: Settings, say: Callable[[str], None]
    ) -> None:
        self._parent, self._session, self._settings, self._say = parent, session, settings, say

    @property
    def path(self) -> Path:
        return self._settings.lists.replacements

    def command(self) -> Command:
        return Command(
            "replacements.edit", "Replacements…", self._edit, (), "Edit", 4, needs_transcript=False
        )

    def read(self) -> tuple[tuple[str, str], ...]:
        from engine.formats.replacements import read_replacements

        with errors_shown(self._parent, "The replacements are not being used."):
            return read_replacements(self.path) if self.path.exists() else ()
        return ()

    def _edit(self) -> None:
        from engine.formats.replacements import REPLACEMENTS

        def replacement_lines(path: Path) -> str:
            return ListFile(REPLACEMENTS, path).text().strip()

        heading = "Your own replacements, one on each line"
        purpose = "Such as: gonna = going to. Restore suggests them, and the switch Words shows them."
        kind = ListKind("Replacements", heading, purpose, self._store, replacement_lines)
        with errors_shown(self._parent):
            run_dialog(
                ListDialog(
                    self._parent, kind, lambda: replacement_lines(self.path) if self.path.exists() else ""
                )
            )

    def _store(self, text: str) -> None:
        from engine.formats.replacements import REPLACEMENTS

        try:
            count = len(REPLACEMENTS.parse(text))
        except StetError as error:
            raise StetError(f"Not saved: {error}") from error
        file = ListFile(REPLACEMENTS, self.path)
        file.save(text, file.text())
        if count and self._session.is_open:
            self._session.switch_to(self._session.document.features | {Feature.WORDS})
        self._say(f"Saved {counted(count, 'replacement')}. The next Restore uses the list.")
