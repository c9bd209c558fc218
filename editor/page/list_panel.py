"""The base class of the side panels that show a list."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.widgets import LayoutItem, column, debounced, label, row

_REFRESH_DELAY_MS = 300


class ListPanel(QWidget):
    """A panel with a summary, a hint, a list and buttons. While visible, it refreshes after each edit."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.summary, self.hint = label(role="heading"), label(role="muted", wrap=True)
        session.updated.connect(debounced(self, _REFRESH_DELAY_MS, self._refresh_if_shown))
        session.replaced.connect(self._refresh_if_shown)

    def lay_out(self, corner: QWidget, listing: QWidget, *below: LayoutItem) -> None:
        """Arrange the panel: the summary with `corner` at its right, the hint, `listing`, and `below`."""
        heading = row(self.summary, None, corner)
        self.setLayout(column(heading, self.hint, 2, listing, *below, margins=(16, 14)))
        self.setFocusProxy(listing)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()
