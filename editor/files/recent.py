"""The files that were opened or saved last, in the File menu and on the empty window."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMenu, QPushButton

from editor.shell.settings import Settings
from editor.shell.widgets import column, label, menu_text, named
from engine.storage.settings import Setting

_RECENT = Setting("files.recent", list[object]())
_MOST, _MOST_ON_WELCOME = 9, 4
_WIDTH = 460


class Recent(QObject):
    """An entry is one file, or the files of a meeting."""

    def __init__(self, menu: QMenu, settings: Settings, open_paths: Callable[[list[Path]], object]) -> None:
        super().__init__(menu)
        self._menu, self._settings, self._open = menu, settings, open_paths
        self.links = column(spacing=4)
        """For the welcome screen."""
        self._fill_menu()
        self._fill_links()

    @property
    def entries(self) -> list[list[Path]]:
        stored = self._settings[_RECENT]
        return [[Path(str(name)) for name in entry] for entry in stored if isinstance(entry, list) and entry]

    def add(self, paths: Sequence[Path]) -> None:
        self._store([list(paths), *self._others(paths)][:_MOST])

    def remove(self, paths: Sequence[Path]) -> None:
        self._store(self._others(paths))

    def _others(self, paths: Sequence[Path]) -> list[list[Path]]:
        return [entry for entry in self.entries if set(entry) != set(paths)]

    def _store(self, entries: Sequence[Sequence[Path]]) -> None:
        stored: list[object] = [[str(path) for path in entry] for entry in entries]
        self._settings.remember(_RECENT, stored)
        self._fill_menu()
        self._fill_links()

    def _fill_menu(self) -> None:
        # Not `clear`, which deletes at once: one of these actions may be the one that is running.
        for action in self._menu.actions():
            self._menu.removeAction(action)
            action.deleteLater()
        for number, entry in enumerate(self.entries, 1):
            self._menu.addAction(f"&{number}  {self._text(entry)}", partial(self._open, entry))
        self._menu.addSeparator()
        self._menu.addAction("&Clear the List", partial(self._store, []))
        self._menu.setEnabled(bool(self.entries))

    def _fill_links(self) -> None:
        while (item := self.links.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()
        if self.entries:
            self.links.addWidget(label("Recent", "section"), alignment=Qt.AlignmentFlag.AlignHCenter)
        for entry in self.entries[:_MOST_ON_WELCOME]:
            self.links.addWidget(self._button(entry))

    def _button(self, entry: list[Path]) -> QPushButton:
        button = named(f"Open {entry[0].name}", QPushButton(self._text(entry)))
        button.setProperty("role", "quiet")
        button.clicked.connect(lambda: self._open(entry))
        return button

    def _text(self, entry: Sequence[Path]) -> str:
        more = f" and {len(entry) - 1} more" if len(entry) > 1 else ""
        text = " ".join(f"{entry[0].name}{more} — {entry[0].parent.name or entry[0].parent}".split())
        return menu_text(self._menu.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDTH))
