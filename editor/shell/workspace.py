"""The window's central layout: the page, the bars above and below it, and the side panels."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import (
    QFrame,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from editor.shell.commands import Command, Commands
from editor.shell.settings import Settings
from editor.shell.widgets import column, row, with_accessible_name
from engine.storage.settings import Setting

_SIDE_WIDTH = 330
_SPLIT = Setting("window.split", "")
_SHOWS_SIDE = Setting("window.side", True)


class Workspace(QWidget):
    def __init__(self, text: QWidget, commands: Commands, settings: Settings) -> None:
        super().__init__()
        self._text, self._commands, self._settings = text, commands, settings
        self.above_page, self.below_page = column(spacing=0), column(spacing=0)
        """Layouts for bars directly above and below the page, such as Find and the player."""
        self.pages = row(text, spacing=0)
        self.side = with_accessible_name(
            "Side panels", QTabWidget(documentMode=True, usesScrollButtons=False)
        )
        self.side.tabBar().setAccessibleName("Side panels")
        self.side.tabBar().setDrawBase(False)
        self.side.setMinimumWidth(_SIDE_WIDTH)
        middle = QWidget()
        layout = column(self.above_page, self.pages, self.below_page, spacing=0)
        layout.setStretch(1, 1)
        middle.setLayout(layout)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(middle)
        self._splitter.addWidget(self.side)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([900, _SIDE_WIDTH])
        self._splitter.restoreState(QByteArray.fromBase64(settings[_SPLIT].encode()))
        self.side.setHidden(not settings[_SHOWS_SIDE])
        self._stack = QStackedWidget()
        self._stack.addWidget(self._splitter)
        self.outer_row = row(self._stack, spacing=0)
        """The outermost row of the workspace. The study's panel is inserted at its left end."""
        self.setLayout(self.outer_row)
        commands.add(
            Command(
                "view.side",
                "Side &Panel",
                lambda: self._show_side_panel(self.side.isHidden()),
                "Ctrl+\\",
                "View",
                icon="panel-right",
                checked=lambda: not self.side.isHidden(),
            ),
            Command(
                "view.switch",
                "S&witch Between Text and Panel",
                self._toggle_text_and_panel_focus,
                "F6",
                "View",
            ),
        )

    def set_welcome(self, welcome: QWidget) -> None:
        self._stack.addWidget(welcome)
        self.show_transcript(False)

    def show_transcript(self, shown: bool) -> None:
        """Switch between the transcript and the welcome screen."""
        self._stack.setCurrentIndex(0 if shown else 1)
        (self._text if shown else self._stack.currentWidget() or self).setFocus()

    def add_panel(self, name: str, panel: QWidget, keys: str) -> None:
        """Add a tab to the side panel, and a command that opens it."""
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(panel)
        index = self.side.addTab(area, name)
        self._commands.add(
            Command(f"view.{name.lower()}", f"&{name}", lambda: self._focus_panel(index), keys, "View", 1)
        )

    def switch_to_tab_of(self, panel: QWidget) -> None:
        """Switch to the tab that contains `panel` and scroll to its top. The keyboard focus stays."""
        for index in range(self.side.count()):
            if isinstance(area := self.side.widget(index), QScrollArea) and area.isAncestorOf(panel):
                self.side.setCurrentIndex(index)
                area.verticalScrollBar().setValue(0)

    def add_page_on_left(self, page: QWidget) -> None:
        """Add a second page to the left of the text. The two pages share the width equally."""
        self.pages.insertWidget(0, page, 1)
        self.pages.setStretchFactor(self._text, 1)

    def remember_layout(self) -> None:
        self._settings.remember(_SPLIT, bytes(self._splitter.saveState().toBase64().data()).decode())

    def _show_side_panel(self, shown: bool) -> None:
        self.side.setVisible(shown)
        self._settings.remember(_SHOWS_SIDE, shown)

    def _focus_panel(self, index: int) -> None:
        self._show_side_panel(True)
        self.side.setCurrentIndex(index)
        area = self.side.currentWidget()
        assert isinstance(area, QScrollArea)
        panel = area.widget()
        (panel if panel and panel.focusProxy() else self.side).setFocus(Qt.FocusReason.TabFocusReason)

    def _toggle_text_and_panel_focus(self) -> None:
        if self._text.hasFocus():
            self._focus_panel(self.side.currentIndex())
        else:
            self._text.setFocus()
