"""Notices: messages with optional buttons that float over the bottom of the page and don't block input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtWidgets import QAbstractButton, QFrame, QPushButton, QToolButton, QWidget

from editor.shell.theme import Theme
from editor.shell.widgets import announce, label, row, with_accessible_name

_MAX_WIDTH, _MARGIN = 820, 12


class Urgency(IntEnum):
    """A notice's priority, from lowest to highest. Of several notices, the most urgent is shown first."""

    ASIDE = auto()
    """Information that needs no action, such as the format that a file was opened as."""
    OFFER = auto()
    """A suggestion of something to do next."""
    USUAL = auto()


@dataclass(frozen=True)
class _Notice:
    text: str
    choices: Mapping[str, Callable[[], object]]
    urgency: Urgency


class Notices(QFrame):
    """Shows the latest of the most urgent notices, and keeps the others until that one is dismissed.

    The widget floats over the page, outside any layout, so showing a notice moves nothing else.
    """

    focus_released = Signal()
    """Emitted when a notice that had the keyboard focus is removed."""
    covered_height_changed = Signal(int)
    """Emitted with the height in pixels that the notice covers at the bottom of the page, or with 0."""
    post_requested = Signal(str)
    """Emit this signal to post a notice from any thread."""

    def __init__(self, parent: QWidget, page: QWidget, theme: Theme) -> None:
        """The notice is placed over `page`, or while `page` is hidden, over what stands in its place."""
        super().__init__(parent)
        self.setObjectName("notice")
        self._parent, self._page = parent, page
        self._notices: dict[str, _Notice] = {}
        """The waiting notices, keyed by topic. The last entry is the one that is shown."""
        self._buttons: list[QAbstractButton] = []
        self.message = label(wrap=True)
        self._close = with_accessible_name("Dismiss", QToolButton())
        self._close.setToolTip("Dismiss (Esc)")
        self._close.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._close.clicked.connect(self.dismiss_current)
        theme.set_themed_icon(self._close, "x")
        self._row = row(self.message, self._close, margins=(14, 7))
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        self.hide()
        for widget in (parent, page):
            widget.installEventFilter(self)
        self.post_requested.connect(self.post)

    @property
    def texts(self) -> list[str]:
        return [notice.text for notice in self._notices.values()]

    def post(
        self,
        text: str,
        choices: Mapping[str, Callable[[], object]] | None = None,
        topic: str = "",
        urgency: Urgency = Urgency.USUAL,
    ) -> None:
        """Show `text` until the user dismisses it or presses one of the buttons in `choices`.

        The notice replaces any earlier notice with the same `topic`. The default topic is the text itself.
        """
        self._notices.pop(topic or text, None)
        self._notices[topic or text] = _Notice(text, choices or {}, urgency)
        self._notices = dict(sorted(self._notices.items(), key=lambda item: item[1].urgency))
        self._show_current_notice()
        announce(self._parent, text)

    def focus_first_button(self) -> None:
        """Move the keyboard's focus to the notice's first button."""
        if self._notices:
            (*self._buttons, self._close)[0].setFocus(Qt.FocusReason.TabFocusReason)

    def dismiss(self, topic: str) -> None:
        if self._notices.pop(topic, None):
            self._show_current_notice()

    def dismiss_current(self) -> None:
        if self._notices:
            self.dismiss(next(reversed(self._notices)))

    def dismiss_low_priority(self) -> None:
        """Dismiss the low-priority notices (offers and asides), and keep the others."""
        self._notices = {topic: it for topic, it in self._notices.items() if it.urgency is Urgency.USUAL}
        self._show_current_notice()

    def clear(self) -> None:
        self._notices.clear()
        self._show_current_notice()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide) and self._notices:
            self._position_over_page()
        return False

    def _show_current_notice(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self._parent):
            self.focus_released.emit()
        while self._buttons:
            button = self._buttons.pop()
            button.setParent(None)
            button.hide()
            button.deleteLater()
        self.setVisible(bool(self._notices))
        if not self._notices:
            self.covered_height_changed.emit(0)
            return
        topic, notice = next(reversed(self._notices.items()))
        self.message.setText(notice.text)
        for name, run in notice.choices.items():
            self._add_button(name, partial(self._dismiss_and_run, topic, run))
        if len(self._notices) > 1:
            self._add_button(f"{len(self._notices) - 1} more", self._show_next_notice, "quiet")
        self._position_over_page()

    def _add_button(self, text: str, run: Callable[[], object], role: str = "") -> None:
        button = QPushButton(text, autoDefault=True)
        button.setProperty("role", role or "notice")
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(lambda: run())
        self._buttons.append(button)
        self._row.insertWidget(len(self._buttons), button)
        button.show()
        QWidget.setTabOrder(self._close, button)
        QWidget.setTabOrder(button, self._close)

    def _position_over_page(self) -> None:
        below = self._page
        while not below.isVisibleTo(self._parent):
            below = below.parentWidget() or self._parent
        area = QRect(below.mapTo(self._parent, QPoint()), below.size())
        width = max(min(area.width() - 4 * _MARGIN, _MAX_WIDTH), self._row.minimumSize().width())
        height = self._row.totalHeightForWidth(width)
        self.setGeometry(
            max(area.center().x() - width // 2, 0), area.bottom() - height - _MARGIN, width, height
        )
        self.raise_()
        self.covered_height_changed.emit(height + _MARGIN)

    def _show_next_notice(self) -> None:
        """Show the next waiting notice, and move the current one to the end of the queue."""
        had_focus = self._buttons[-1].hasFocus()
        self._notices = dict([self._notices.popitem()]) | self._notices
        self._show_current_notice()
        announce(self, self.message.text())
        if had_focus:
            self._buttons[-1].setFocus(Qt.FocusReason.TabFocusReason)

    def _dismiss_and_run(self, topic: str, run: Callable[[], object]) -> None:
        self.dismiss(topic)
        run()
