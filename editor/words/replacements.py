"""The replacements of the user, or of the open study."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import errors_shown, run_dialog
from editor.shell.lists import ListDialog, UserList, Wording
from editor.shell.settings import Settings
from editor.shell.widgets import counted
from engine.formats.word_lists import REPLACEMENTS, Replacement
from engine.storage.lists import ListFile
from engine.transcript.features import Feature

_WORDING = Wording(
    "Replacements",
    "Your own replacements, one on each line",
    "Such as: gonna = going to. Restore suggests them, and the switch Words shows them.",
    "gonna = going to",
)


class Replacements(UserList[Replacement]):
    def __init__(
        self, parent: QWidget, session: Session, settings: Settings, say: Callable[[str], None]
    ) -> None:
        super().__init__(parent, settings)
        self._session, self._say = session, say

    @property
    def file(self) -> ListFile[Replacement]:
        return ListFile(REPLACEMENTS, self._settings.lists.replacements)

    def command(self) -> Command:
        return Command(
            "replacements.edit", "Replacements…", self._edit, (), "Edit", 4, needs_transcript=False
        )

    def read(self) -> tuple[Replacement, ...]:
        with errors_shown(self._parent, "The replacements are not being used."):
            return self.entries()
        return ()

    def _edit(self) -> None:
        if run_dialog(ListDialog(self._parent, self.file, _WORDING)):
            count = len(self.read())
            if count and self._session.is_open:
                self._session.switch_to(self._session.document.features | {Feature.WORDS})
            self._say(f"Saved {counted(count, 'replacement')}. The next Restore uses the list.")
