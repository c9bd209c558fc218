"""The editable page. Each edit is applied to the document, and the page then updates from that."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPaintEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QMenu

from editor.page.composition import Composition
from editor.page.headers import Headers
from editor.page.page import Page
from editor.session import Session
from editor.shell.keyboard import typed_text
from editor.shell.theme import Theme
from editor.shell.widgets import debounced
from engine.transcript.change import Change, ChangeKind
from engine.transcript.editing.edits import edit, text_between
from engine.transcript.editing.quotation import typographic_form
from engine.transcript.editing.sentences import ViewEdit

_Key, _Move = QKeySequence.StandardKey, QTextCursor.MoveOperation
_DELETIONS = {
    _Key.Delete: _Move.NextCharacter,
    _Key.DeleteStartOfWord: _Move.PreviousWord,
    _Key.DeleteEndOfWord: _Move.NextWord,
}
_MODIFIER_KEYS = Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Meta, Qt.Key.Key_Alt, Qt.Key.Key_AltGr


class EditablePage(Page):
    clicked = Signal(QPointF)
    """The user clicked without selecting anything. It carries the point in viewport coordinates."""
    ctrl_clicked = Signal(object)
    """The user Ctrl-clicked the text. It carries the `Position` under the pointer."""
    typed = Signal()
    moved = Signal()
    """The user moved the caret by key or pointer."""
    menu_opening = Signal(QMenu)
    """The context menu is about to open, so other parts may add items. The caret has moved to the click."""

    def __init__(self, session: Session, theme: Theme) -> None:
        self._qt_has_edited = False
        self.uses_smart_punctuation = False
        """Whether typed quotes, `--` and `...` are converted to curly quotes, dashes and ellipses."""
        self.composition = Composition(self, lambda event: Page.inputMethodEvent(self, event))
        super().__init__(session, theme, Headers(session, theme))
        self.cursorPositionChanged.connect(self.composition.hide_if_caret_moved)
        self.selectionChanged.connect(self.composition.hide_if_caret_moved)
        session.about_to_replace.connect(self.composition.hide)
        self.setAccessibleName("Transcript")
        self._apply_direct_qt_edit_soon = debounced(self, 0, self._apply_direct_qt_edit)
        self.document().contentsChange.connect(self._flag_direct_qt_edit)

    def insert(self, text: str) -> None:
        """Replace the selection with `text`, as typing does."""
        self._replace_selection(self.textCursor(), text)

    def apply_edits(self, label: str, view_edits: Iterable[ViewEdit], step: object = None) -> None:
        """Apply several edits. Consecutive calls with the same `step` are undone together."""
        step = step or object()
        for view_edit in view_edits:
            change = edit(self.session.document, *view_edit, recut=False)
            self.session.apply(replace(change, label=label, group=step, kind=ChangeKind.OTHER))

    def new_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def pop_up_at_selection(self, menu: QMenu) -> None:
        """Show a menu under the start of the selection."""
        cursor = self.textCursor()
        cursor.setPosition(cursor.selectionStart())
        menu.popup(self.viewport().mapToGlobal(self.cursorRect(cursor).bottomLeft()))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            # Let Stet's shortcuts take priority over the keys that QTextEdit handles itself.
            event.ignore()
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._apply_direct_qt_edit()
        if event.key() not in _MODIFIER_KEYS:
            self.composition.finish()
        move = next((move for key, move in _DELETIONS.items() if event.matches(key)), None)
        if move is not None:
            self._delete_by_cursor_move(move)
        elif event.key() == Qt.Key.Key_Backspace:
            self._delete_by_cursor_move(_Move.PreviousCharacter)
        elif text := typed_text(event):
            self._insert_typed_text(self.textCursor(), text)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
        else:
            before = self.textCursor()
            # Pass the key on without its text, which Qt would type even with Alt held.
            super().keyPressEvent(QKeyEvent(event.type(), event.key(), event.modifiers()))
            self._apply_direct_qt_edit()
            if event.matches(_Key.MoveToStartOfDocument):
                # Qt scrolls only to the first line, which would hide the speaker's name above it.
                self.verticalScrollBar().setValue(0)
            if self.textCursor() != before:
                self.scroll_caret_above_notice()
                self.moved.emit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._apply_direct_qt_edit()
        self.composition.hide()
        cursor = self.textCursor()
        if event.replacementLength():
            last = self.document().characterCount() - 1
            start = min(max(cursor.position() + event.replacementStart(), 0), last)
            cursor.setPosition(start)
            cursor.setPosition(min(start + event.replacementLength(), last), QTextCursor.MoveMode.KeepAnchor)
        if (
            event.commitString()
            or event.replacementLength()
            or (event.preeditString() and cursor.hasSelection())
        ):
            self._insert_typed_text(cursor, event.commitString())
        elif event.preeditString():
            self.typed.emit()
        self.composition.show(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        # Qt has already asked the input method to commit.
        self.composition.hide()
        super().focusOutEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """Refuse dropped files, so that the window receives and opens them."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if source.hasText():
            # In a drag within the page, Qt has just removed the dragged text, so record that first.
            self._apply_direct_qt_edit()
            self.insert("\n".join((source.text() + ".").splitlines())[:-1])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.composition.finish()
        super().mousePressEvent(event)
        self.moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton or self.textCursor().hasSelection():
            return
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.ctrl_clicked.emit(self.position_at(event.position()))
        else:
            self.clicked.emit(event.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.composition.finish()
        cursor, pointed = self.textCursor(), self.cursorForPosition(event.pos())
        outside = not cursor.selectionStart() <= pointed.position() <= cursor.selectionEnd()
        if event.reason() == QContextMenuEvent.Reason.Mouse and outside:
            self.setTextCursor(pointed)
        menu = self.new_menu()
        self.menu_opening.emit(menu)
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._qt_has_edited:
            super().paintEvent(event)

    def _show_change(self, change: Change) -> None:
        super()._show_change(change)
        if change.caret_after is not None:
            self.move_caret(change.caret_after)

    @contextmanager
    def _preserving_selection_and_scroll(self, *, by_caret: bool = False) -> Iterator[None]:
        with (
            self.composition.temporarily_removed(),
            super()._preserving_selection_and_scroll(by_caret=by_caret),
        ):
            yield

    def _insert_typed_text(self, cursor: QTextCursor, text: str) -> None:
        if self.uses_smart_punctuation and len(text) == 1:
            start, end = cursor.selectionStart(), cursor.selectionEnd()
            replaced, text = typographic_form(self.session.document, self.mirror.from_qt(start), text)
            cursor.setPosition(start - replaced)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self._replace_selection(cursor, text)

    def _replace_selection(self, cursor: QTextCursor, text: str) -> None:
        start, end = self.mirror.from_qt(cursor.selectionStart()), self.mirror.from_qt(cursor.selectionEnd())
        self.session.apply(edit(self.session.document, start, end, text))
        self.typed.emit()

    def _delete_by_cursor_move(self, move: QTextCursor.MoveOperation) -> None:
        cursor = self.textCursor()
        # The row break between two blocks is not in the document, so extend the selection past it.
        while not self._selection_holds_text(cursor) and cursor.movePosition(
            move, QTextCursor.MoveMode.KeepAnchor
        ):
            pass
        if self._selection_holds_text(cursor):
            self._replace_selection(cursor, "")

    def _selection_holds_text(self, cursor: QTextCursor) -> bool:
        start, end = self.mirror.from_qt(cursor.selectionStart()), self.mirror.from_qt(cursor.selectionEnd())
        return start[0] != end[0] or bool(text_between(self.session.document, start, end))

    def _flag_direct_qt_edit(self) -> None:
        """Note that Qt edited the page directly, as it does for rare keys, drags and assistive tools."""
        if not (self.mirror.is_writing or self.composition.is_drawing):
            self._qt_has_edited = True
            self._apply_direct_qt_edit_soon()

    def _apply_direct_qt_edit(self) -> None:
        """Undo Qt's direct edit of the page, and apply the same edit to the document instead."""
        if not self._qt_has_edited:
            return
        self._qt_has_edited = False
        self.composition.hide()
        if change := self.mirror.edit_made_by_qt():
            caret = self.textCursor().position()
            self.mirror.load(self.mirror.turns, self.features)
            self.session.apply(edit(self.session.document, *change))
            self.select(self.mirror.from_qt(min(caret, self.document().characterCount() - 1)))
        self.viewport().update()
