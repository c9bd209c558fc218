"""The dialog of a list, with what the pseudonyms add to it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from editor.shell.lists import ListDialog, Wording
from engine.names.lists import PSEUDONYMS
from engine.names.matching import pseudonyms_for
from engine.storage.lists import ListFile

_WORDING = Wording(
    "Pseudonyms",
    "Names and their stand-ins, one pair on each line",
    "Each is replaced in speech, speakers, comments, the title and the file's name."
    " Give nicknames lines of their own. Leeds = Leeds keeps a name.",
    "Ana Reyes = P1",
)


class PseudonymList(ListDialog):
    def __init__(self, parent: QWidget, path: Path, speakers: Sequence[str]) -> None:
        super().__init__(parent, ListFile(PSEUDONYMS, path), _WORDING)
        self.add_speakers = self.add_tool(
            "&Add the Speakers", lambda: self.append(pseudonyms_for(speakers, self.entries()))
        )
        self.add_speakers.setEnabled(bool(speakers))
