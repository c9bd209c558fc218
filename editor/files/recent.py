"""Remembers the recently opened files, and the caret's last position in each file."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMenu, QPushButton

from editor.page.page import Page
from editor.shell.settings import Settings
from editor.shell.widgets import column, escape_menu_text, label, with_accessible_name
from engine.storage.settings import Setting
from engine.transcript.model import Position

_RECENT = Setting("files.recent", list[object]())
_MAX_ENTRIES, _MAX_ON_WELCOME = 9, 4
_MAX_TEXT_WIDTH = 460
_BOOKMARKS = Setting("places", dict[str, object]())
_MAX_BOOKMARKS = 300


class RecentFiles(QObject):
    """The list of recent files. An entry is one file, or the several files of one meeting."""

    def __init__(self, menu: QMenu, settings: Settings, open_paths: Callable[[list[Path]], object]) -> None:
        super().__init__(menu)
        self._menu, self._settings, self._open = menu, settings, open_paths
        self.links = column(spacing=4)
        """The buttons for recent files on the welcome screen."""
        self._fill_menu()
        self._fill_welcome_buttons()

    @property
    def entries(self) -> list[list[Path]]:
        stored = self._settings[_RECENT]
        return [[Path(str(name)) for name in entry] for entry in stored if isinstance(entry, list) and entry]

    def add(self, paths: Sequence[Path]) -> None:
        self._store_entries([list(paths), *self._entries_except(paths)][:_MAX_ENTRIES])

    def remove(self, paths: Sequence[Path]) -> None:
        self._store_entries(self._entries_except(paths))

    def _entries_except(self, paths: Sequence[Path]) -> list[list[Path]]:
        return [entry for entry in self.entries if set(entry) != set(paths)]

    def _store_entries(self, entries: Sequence[Sequence[Path]]) -> None:
        stored: list[object] = [[str(path) for path in entry] for entry in entries]
        self._settings.remember(_RECENT, stored)
        self._fill_menu()
        self._fill_welcome_buttons()

    def _fill_menu(self) -> None:
        # Avoid `QMenu.clear`, which deletes the actions at once: this method may be running from one of them.
        for action in self._menu.actions():
            self._menu.removeAction(action)
            action.deleteLater()
        for number, entry in enumerate(self.entries, 1):
            self._menu.addAction(f"&{number}  {self._entry_label(entry)}", partial(self._open, entry))
        self._menu.addSeparator()
        self._menu.addAction("&Clear the List", partial(self._store_entries, []))
        self._menu.setEnabled(bool(self.entries))

    def _fill_welcome_buttons(self) -> None:
        while (item := self.links.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()
        if self.entries:
            self.links.addWidget(label("Recent", "section"), alignment=Qt.AlignmentFlag.AlignHCenter)
        for entry in self.entries[:_MAX_ON_WELCOME]:
            self.links.addWidget(self._make_entry_button(entry))

    def _make_entry_button(self, entry: list[Path]) -> QPushButton:
        button = with_accessible_name(
            f"Open {entry[0].name}", QPushButton(self._entry_label(entry), autoDefault=True)
        )
        button.setProperty("role", "quiet")
        button.clicked.connect(lambda: self._open(entry))
        return button

    def _entry_label(self, entry: Sequence[Path]) -> str:
        more = f" and {len(entry) - 1} more" if len(entry) > 1 else ""
        text = " ".join(f"{entry[0].name}{more} — {entry[0].parent.name or entry[0].parent}".split())
        return escape_menu_text(
            self._menu.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _MAX_TEXT_WIDTH)
        )


class Bookmarks:
    """Remembers the caret's place in each file. Paths are hashed, so the settings reveal no file names."""

    def __init__(self, text: Page, settings: Settings) -> None:
        self._text, self._settings = text, settings
        text.session.about_to_replace.connect(self.remember_position)
        text.session.replaced.connect(self._restore_position)

    def remember_position(self) -> None:
        if key := self._hashed_path():
            text = self._text
            place = text.caret if text.is_caret_visible() else text.first_visible_position
            others = [item for item in self._settings[_BOOKMARKS].items() if item[0] != key]
            self._settings.remember(_BOOKMARKS, dict([*others[1 - _MAX_BOOKMARKS :], (key, list(place))]))

    def _restore_position(self) -> None:
        turns = self._text.session.document.turns
        match self._settings[_BOOKMARKS].get(self._hashed_path()):
            case [int(turn), int(block), int(offset)] if 0 <= turn < len(turns) and min(block, offset) >= 0:
                block = min(block, len(turns[turn].blocks) - 1)
                self._text.move_caret(Position(turn, block, min(offset, len(turns[turn].blocks[block].text))))

    def _hashed_path(self) -> str:
        path = self._text.session.work.path
        return sha256(os.fsencode(path.absolute())).hexdigest()[:16] if path else ""
