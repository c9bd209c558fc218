"""Read-only pages that show another version of the text beside the editable one, and scroll with it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from editor.page.page import Page
from editor.shell.commands import Command
from editor.shell.widgets import column, debounced, frame, label, row
from engine.transcript.model import Position


class SidePage(QFrame):
    """A panel with a read-only page. The page exists only while shown, so it costs nothing otherwise."""

    def __init__(self, text: Page, heading: str, note: str) -> None:
        super().__init__()
        self.setObjectName("original")
        self.text = text
        self.page: Page | None = None
        self._column = column(spacing=0)
        self._column.setContentsMargins(0, 0, 1, 0)
        self.setLayout(self._column)
        self.hide()
        self._is_scrolling_editor = False
        self._match_scroll_soon = debounced(self, 0, self.scroll_to_match_editor)
        text.verticalScrollBar().valueChanged.connect(self._schedule_scroll_match)
        text.cursorPositionChanged.connect(self._schedule_scroll_match)
        text.session.updated.connect(self._schedule_scroll_match)
        self.note = label(note, "muted")
        caption = frame("bar", row(label(heading, "heading"), self.note, None, margins=(14, 5)))
        caption.setMinimumWidth(1)
        self._column.addWidget(caption)

    def make_page(self) -> Page:
        raise NotImplementedError

    def is_page_shown(self) -> bool:
        return self.page is not None

    def match_text_size(self) -> None:
        if self.page is not None:
            self.page.set_text_size(self.text.text_size)
            self._match_scroll_soon()

    def toggle(self) -> None:
        if self.page is None:
            self.page = self.make_page()
            self.page.setTextInteractionFlags(
                Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
            )
            self.page.verticalScrollBar().actionTriggered.connect(
                debounced(self.page, 0, self._scroll_editor_to_match)
            )
            self._column.addWidget(self.page)
            self.match_text_size()
        else:
            self.page.deleteLater()
            self.page = None
            self.text.setFocus()
        self.setVisible(self.page is not None)

    def _schedule_scroll_match(self) -> None:
        if self.page is not None and not self._is_scrolling_editor:
            self._match_scroll_soon()

    def scroll_to_match_editor(self) -> None:
        """Scroll this page so that the caret's line, or else the top line, is level on both pages."""
        text = self.text
        if self.page is not None:
            position = text.caret if text.is_caret_visible() else text.first_visible_position
            self.page.scroll_line_to(
                _matching_position(text, self.page, position), text.y_of(position) - self.page.y()
            )

    def _scroll_editor_to_match(self) -> None:
        if self.page is not None:
            self._is_scrolling_editor = True
            top = self.page.first_visible_position
            self.text.scroll_line_to(
                _matching_position(self.page, self.text, top), self.page.y_of(top) + self.page.y()
            )
            self._is_scrolling_editor = False


def _matching_position(page: Page, other: Page, position: Position) -> Position:
    """The corresponding position on the other page, whose blocks may differ in length or be out of date."""
    turns = other.mirror.turns
    turn = min(position.turn, len(turns) - 1)
    block = min(position.block, len(turns[turn].blocks) - 1)
    length = len(page.mirror.turns[position.turn].blocks[position.block].text)
    return Position(turn, block, position.offset * len(turns[turn].blocks[block].text) // max(length, 1))


class OriginalPage(Page):
    """A page that shows the text without any suggestions."""

    @property
    def features(self) -> None:
        return None


class OriginalSidePage(SidePage):
    def __init__(self, text: Page) -> None:
        super().__init__(text, "Original", "with your typing, without suggestions")

    def command(self) -> Command:
        return Command(
            "view.original",
            "Compare with the &Original",
            self.toggle,
            "Ctrl+D",
            "View",
            icon="columns-2",
            checked=self.is_page_shown,
        )

    def make_page(self) -> Page:
        page = OriginalPage(self.text.session, self.text.theme, self.text.headers)
        page.setAccessibleName("Original text")
        return page
