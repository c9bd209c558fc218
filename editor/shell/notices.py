"""A card that floats over the foot of the page, for what should be seen without stopping the work."""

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
    """A notice never hides a more urgent one."""

    ASIDE = auto()
    OFFER = auto()
    USUAL = auto()


@dataclass(frozen=True)
class _Notice:
    text: str
    choices: Mapping[str, Callable[[], object]]
    urgency: Urgency


class Notices(QFrame):
    """Shows one notice, the latest. Any others wait behind it. It takes no room, so nothing moves."""

    left = Signal()
    """The notice that had the keyboard's focus has gone."""
    warned = Signal(str)
    """Emitting this posts a notice, from any thread."""

    def __init__(self, parent: QWidget, page: QWidget, theme: Theme) -> None:
        """It lies over `page` or, while that is hidden, over all of `parent`."""
        super().__init__(parent)
        self.setObjectName("notice")
        self._parent, self._page = parent, page
        self._notices: dict[str, _Notice] = {}
        """By topic. The last is the one that shows."""
        self._buttons: list[QAbstractButton] = []
        self.message = label(wrap=True)
        self._close = with_accessible_name("Dismiss", QToolButton())
        self._close.setToolTip("Dismiss (Esc)")
        self._close.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._close.clicked.connect(self.dismiss_shown)
        theme.give_icon(self._close, "x")
        self._row = row(self.message, self._close, margins=(14, 7))
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        self.hide()
        for widget in (parent, page):
            widget.installEventFilter(self)
        self.warned.connect(self.post)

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
        """Show `text` until it is dismissed or one of its buttons is pressed.

        It replaces an earlier notice on the same topic, which by default is the text itself.
        """
        self._notices.pop(topic or text, None)
        self._notices[topic or text] = _Notice(text, choices or {}, urgency)
        self._notices = dict(sorted(self._notices.items(), key=lambda item: item[1].urgency))
        self._show_latest()
        announce(self._parent, text)

    def enter(self) -> None:
        """Move the keyboard's focus to the notice's first button."""
        if self._notices:
            (*self._buttons, self._close)[0].setFocus(Qt.FocusReason.TabFocusReason)

    def dismiss(self, topic: str) -> None:
        if self._notices.pop(topic, None):
            self._show_latest()

    def dismiss_shown(self) -> None:
        if self._notices:
            self.dismiss(next(reversed(self._notices)))

    def drop_offers(self) -> None:
        """Dismiss all that only offers or remarks, once the user has moved on."""
        self._notices = {topic: it for topic, it in self._notices.items() if it.urgency is Urgency.USUAL}
        self._show_latest()

    def clear(self) -> None:
        self._notices.clear()
        self._show_latest()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide) and self._notices:
            self._position_over_page()
        return False

    def _show_latest(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self._parent):
            self.left.emit()
        while self._buttons:
            button = self._buttons.pop()
            button.setParent(None)
            button.hide()
            button.deleteLater()
        self.setVisible(bool(self._notices))
        if not self._notices:
            return
        topic, notice = next(reversed(self._notices.items()))
        self.message.setText(notice.text)
        for name, run in notice.choices.items():
            self._add_button(name, partial(self._dismiss_and_run, topic, run))
        if len(self._notices) > 1:
            self._add_button(f"{len(self._notices) - 1} more", self._show_another, "quiet")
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
        area = self._parent.rect()
        if self._page.isVisibleTo(self._parent):
            area = QRect(self._page.mapTo(self._parent, QPoint()), self._page.size())
        width = max(min(area.width() - 4 * _MARGIN, _MAX_WIDTH), self._row.minimumSize().width())
        height = self._row.totalHeightForWidth(width)
        self.setGeometry(
            max(area.center().x() - width // 2, 0), area.bottom() - height - _MARGIN, width, height
        )
        self.raise_()

    def _show_another(self) -> None:
        """Send the notice that shows to the back."""
        had_focus = self._buttons[-1].hasFocus()
        self._notices = dict([self._notices.popitem()]) | self._notices
        self._show_latest()
        announce(self, self.message.text())
        if had_focus:
            self._buttons[-1].setFocus(Qt.FocusReason.TabFocusReason)

    def _dismiss_and_run(self, topic: str, run: Callable[[], object]) -> None:
        self.dismiss(topic)
        run()
