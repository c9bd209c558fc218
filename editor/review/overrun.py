"""Catching the keys of a user who answers on, not having seen that the last check is settled."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from editor.review.actions import mark_id
from editor.review.reviewer import Reviewer
from editor.review.wording import MARK_NAMES
from editor.shell.commands import Commands
from editor.shell.keyboard import COMMAND_MODIFIERS

_ANSWERS = ("review.accept", "review.reject", *map(mark_id, MARK_NAMES))


class Overrun(QObject):
    """Enter, Backspace and the marks would edit the text, so they do nothing until the user lets go."""

    def __init__(self, text: QWidget, reviewer: Reviewer, commands: Commands) -> None:
        super().__init__(text)
        self._reviewer, self._commands = reviewer, commands
        text.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and self._reviewer.has_run_out and self._is_answer(event)):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._reviewer.said.emit("That was the last one. Press Esc or click in the text to type.")
        # Once accepted, the key is not looked up as a shortcut either.
        event.accept()
        return True

    def _is_answer(self, event: QKeyEvent) -> bool:
        # Shift is passed over, since a mark may need it.
        key = QKeySequence(event.keyCombination() if event.modifiers() & COMMAND_MODIFIERS else event.key())
        return any(key in self._commands[id].shortcuts() for id in _ANSWERS)
