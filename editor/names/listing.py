"""The list of pseudonyms of the user, or of the open study."""

from typing import TYPE_CHECKING

from editor.files.pseudonym_switch import HIDES_NAMES
from editor.shell.dialogs import run_dialog
from editor.shell.lists import UserList
from engine.errors import StetError
from engine.storage.lists import ListFile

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

        # A new list with this one name would let all the others out.
        if self._settings.study and self._settings[HIDES_NAMES] and not self.path.exists():
            raise StetError(f"{self.path}: this list is gone; put it back, or begin a new one with Edit List")
        if stand_in is None:
            self.file.change(remove=[Pseudonym(name, name)])
        else:
            self.file.change(add=[Pseudonym(name, stand_in)])
        self.changed.emit()

    def use_in_exports(self) -> None:
        """Whoever has replaced a name expects the next export to follow."""
        self._settings.choose({HIDES_NAMES: True})

    def edit(self, speakers: list[str]) -> None:
        from editor.files.pseudonym_list import PseudonymList

        if run_dialog(PseudonymList(self._parent, self.path, speakers)):
            self.changed.emit()
