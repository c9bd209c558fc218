"""Strips above the page, for what should be seen without stopping the work."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QPushButton, QToolButton, QWidget

from editor.shell.theme import Theme
from editor.shell.widgets import announce, column, frame, label, row


class Notices(QWidget):
    left = Signal()
    """The strip that had the keyboard's focus has gone."""
    warned = Signal(str)
    """Emitting this posts a notice, from any thread."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._strips: dict[str, QFrame] = {}
        """The strips that are showing, by topic."""
        self._column = column(spacing=0)
        self.setLayout(self._column)
        self.warned.connect(self.post)

    @property
    def texts(self) -> list[str]:
        return [strip.findChildren(QLabel)[0].text() for strip in self._strips.values()]

    def post(
        self, text: str, choices: Mapping[str, Callable[[], object]] | None = None, topic: str = ""
    ) -> None:
        """Show `text` until it is dismissed or one of its buttons is pressed.

        It replaces an earlier notice on the same topic, which by default is the text itself.
        """
        topic = topic or text
        self.dismiss(topic)
        buttons: list[QAbstractButton] = [QPushButton(name, autoDefault=True) for name in choices or {}]
        buttons.append(close := QToolButton())
        close.setToolTip("Dismiss (Esc)")
        close.setAccessibleName("Dismiss")
        self._theme.give_icon(close, "x")
        for button, run in zip_longest(buttons, (choices or {}).values()):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._answer, topic, run))
        layout = row(label(text, wrap=True), *buttons, margins=(16, 6))
        layout.setStretch(0, 1)
        self._strips[topic] = frame("notice", layout)
        self._column.addWidget(self._strips[topic])
        announce(self, text)

    def enter(self) -> None:
        """Move the keyboard focus to the first button of the latest strip."""
        for strip in list(self._strips.values())[-1:]:
            strip.findChildren(QAbstractButton)[0].setFocus(Qt.FocusReason.TabFocusReason)

    def dismiss(self, topic: str) -> None:
        if strip := self._strips.pop(topic, None):
            if strip.isAncestorOf(self.window().focusWidget() or self):
                self.left.emit()
            strip.hide()
            strip.deleteLater()

    def clear(self) -> None:
        for topic in list(self._strips):
            self.dismiss(topic)

    def _answer(self, topic: str, run: Callable[[], object] | None, *_: object) -> None:
        self.dismiss(topic)
        if run is not None:
            run()
