"""Opening a file again at the place where it was left."""

import os
from hashlib import sha256

from editor.page.page import Page
from editor.shell.settings import Settings
from engine.storage.settings import Setting
from engine.transcript.model import Position

_PLACES = Setting("places", dict[str, object]())
_MOST = 300


class Bookmarks:
    """Files are known by a hash of their path, so that this is no second list of recent files."""

    def __init__(self, text: Page, settings: Settings) -> None:
        self._text, self._settings = text, settings
        text.session.replacing.connect(self.remember)
        text.session.replaced.connect(self._go_back)

    def remember(self) -> None:
        if key := self._key():
            text = self._text
            place = text.caret if text.is_caret_in_sight() else text.top
            others = [item for item in self._settings[_PLACES].items() if item[0] != key]
            self._settings.remember(_PLACES, dict([*others[1 - _MOST :], (key, list(place))]))

    def _go_back(self) -> None:
        turns = self._text.session.document.turns
        match self._settings[_PLACES].get(self._key()):
            case [int(turn), int(block), int(offset)] if 0 <= turn < len(turns) and min(block, offset) >= 0:
                block = min(block, len(turns[turn].blocks) - 1)
                self._text.move_caret(Position(turn, block, min(offset, len(turns[turn].blocks[block].text))))

    def _key(self) -> str:
        path = self._text.session.work.path
        return sha256(os.fsencode(path.absolute())).hexdigest()[:16] if path else ""
