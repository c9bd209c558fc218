"""The list of pseudonyms of the user, or of the open study."""

from typing import TYPE_CHECKING

from editor.shell.dialogs import run_dialog
from editor.shell.lists import UserList
from engine.storage.lists import ListFile
from engine.storage.settings import Setting

if TYPE_CHECKING:
    from engine.names.matching import Pseudonym


class Listing(UserList["Pseudonym"]):
    """The code that knows names is imported on first use, since it would delay the window."""

    @property
    def file(self) -> "ListFile[Pseudonym]":
        from engine.names.lists import PSEUDONYMS

        return ListFile(PSEUDONYMS, self._settings.lists.pseudonyms)

    def set(self, name: str, stand_in: str | None) -> None:
        """With None, take the name off the list."""
        from engine.names.matching import Pseudonym

        if stand_in is None:
            self.file.change(remove=[Pseudonym(name, name)])
        else:
            self.file.change(add=[Pseudonym(name, stand_in)])
        self.changed.emit()

    def use_in_exports(self) -> None:
        """Whoever has replaced a name expects the next export to follow."""
        self._settings.choose({Setting("export.pseudonyms", False): True})

    def edit(self, speakers: list[str]) -> None:
        from editor.files.pseudonym_list import PseudonymList

        if run_dialog(PseudonymList(self._parent, self.path, speakers)):
            self.changed.emit()
