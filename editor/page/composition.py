"""Handles an input method's pre-edit text, which is drawn at the caret but is not in the document."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QTextBlock, QTextCursor
from PySide6.QtWidgets import QTextEdit

_Attribute, _Kind = QInputMethodEvent.Attribute, QInputMethodEvent.AttributeType


class Composition:
    """Keeps the pre-edit text at the caret, and hides it while there is a selection.

    By itself, Qt leaves that text behind when the caret moves or the row is rewritten, and deletes any
    selection at the next input-method event.
    """

    def __init__(self, page: QTextEdit, draw: Callable[[QInputMethodEvent], None]) -> None:
        """`draw` is Qt's own handler of the page's input-method events."""
        self._page, self._draw = page, draw
        self._preedit: tuple[QTextCursor, QInputMethodEvent] | None = None
        self.is_drawing = False

    def show(self, event: QInputMethodEvent) -> None:
        """Draw the event's pre-edit text, replacing any earlier one."""
        self.hide()
        text, attributes = event.preeditString(), event.attributes()
        if not text:
            self._send_to_qt(QInputMethodEvent("", attributes))
        elif not self._page.textCursor().hasSelection():
            unfinished = QInputMethodEvent(
                text, [item for item in attributes if item.type != _Kind.Selection]
            )
            self._send_to_qt(unfinished)
            self._preedit = self._page.textCursor(), unfinished

    def hide(self) -> None:
        if self._preedit is None:
            return
        row, self._preedit = self._preedit[0].block(), None
        self.is_drawing = True
        # If Qt's own editing has split or joined the row, search all rows for the pre-edit text.
        for block in [row] if row.layout().preeditAreaText() else self._rows_with_preedit_text():
            block.layout().setPreeditArea(-1, "")
            block.layout().clearFormats()
            self._page.document().markContentsDirty(block.position(), block.length())
        # Reset the caret, which Qt still places inside the pre-edit text.
        self._send_to_qt(QInputMethodEvent("", [_Attribute(_Kind.Cursor, 0, 1)]))

    def finish(self) -> None:
        """Ask the input method to commit or discard its pre-edit text.

        Call this before a command or click.
        """
        method = QGuiApplication.inputMethod()
        # Windows ignores `commit`, and commits on `reset`.
        for ask in (method.commit, method.reset):
            if self._preedit is not None:
                ask()
        self.hide()

    @contextmanager
    def temporarily_removed(self) -> Iterator[None]:
        """Remove the pre-edit text while the page is rewritten, then put it back at the caret."""
        shown = self._preedit
        self.hide()
        yield
        if shown is not None:
            self.show(shown[1])

    def hide_if_caret_moved(self) -> None:
        if self._preedit is not None and not self.is_drawing:
            cursor = self._page.textCursor()
            if cursor.hasSelection() or cursor.position() != self._preedit[0].position():
                self.hide()

    def _send_to_qt(self, event: QInputMethodEvent) -> None:
        self.is_drawing = True
        self._draw(event)
        self.is_drawing = False

    def _rows_with_preedit_text(self) -> Iterator[QTextBlock]:
        block = self._page.document().begin()
        while block.isValid():
            if block.layout().preeditAreaText():
                yield block
            block = block.next()
