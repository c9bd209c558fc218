"""The widget that shows a transcript: a column of text with headers, and highlights behind it."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from math import inf

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from editor.page.headers import Headers, PinnedHeader, SpeakerAndTime
from editor.page.layout import PageLayout, RowSpacing
from editor.page.mirror import Mirror
from editor.page.row import Layer, Row
from editor.session import Session
from editor.shell.colours import MARKER_TINT, tint
from editor.shell.theme import PROSE_FAMILY, Theme
from engine.transcript.change import Change
from engine.transcript.features import Feature
from engine.transcript.model import Position, ViewPosition
from engine.transcript.places import relocate_position
from engine.transcript.stories import is_removed_murmur, joined_neighbour
from engine.transcript.timing import has_timestamps_inside_turn, time_at
from engine.transcript.view import View

DEFAULT_SIZE = 18
_HIGHLIGHT_OVERHANG = 4
"""How many pixels a highlight may extend beyond its row."""


class Page(QTextEdit):
    """Shows the session's document without changing it. Its methods use document positions, not Qt's."""

    def __init__(self, session: Session, theme: Theme, headers: Headers) -> None:
        super().__init__()
        self.session, self.theme = session, theme
        self._is_adjusting_scroll = False
        text = QTextDocument(self)
        text.setUndoRedoEnabled(False)
        self.page_layout = PageLayout(text)
        text.setDocumentLayout(self.page_layout)
        self.setDocument(text)
        self.mirror = Mirror(text)
        self.headers = headers
        self.layers: list[Layer] = [self.headers.paint]
        self.pinned = PinnedHeader(self, self.page_layout, headers, theme, self._header_to_pin)
        self.setObjectName("page")
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setCursorWidth(2)
        # `PageLayout` does the wrapping. This mode stops Qt from redoing the layout on every resize.
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._load_document()
        self._apply_theme_colours()
        self.set_text_size(DEFAULT_SIZE)
        self.page_layout.repaint_needed.connect(self._repaint_between)
        session.replaced.connect(self._load_document)
        session.features_changed.connect(self.reload)
        session.changed.connect(self._show_change)
        session.updated.connect(self.pinned.update)
        theme.changed.connect(self._apply_theme_colours)

    @property
    def features(self) -> Set[Feature] | None:
        return self.session.document.features

    @property
    def caret(self) -> Position:
        return self.mirror.to_source(self.mirror.from_qt(self.textCursor().position()))

    @property
    def shown_selection(self) -> tuple[ViewPosition, ViewPosition]:
        """The selection's start and end in the displayed text. Both are the caret if nothing is selected."""
        cursor = self.textCursor()
        return self.mirror.from_qt(cursor.selectionStart()), self.mirror.from_qt(cursor.selectionEnd())

    @property
    def selection(self) -> tuple[Position, Position] | None:
        """The selection's start and end in the source text, or None if nothing is selected.

        If it starts inside a suggested rewording, it includes all the original words of that suggestion.
        """
        start, end = self.shown_selection
        if start == end:
            return None
        first = self.mirror.to_source(start)
        for span in self.mirror.view(start.turn, start.block).spans:
            if span.suggestion.feature.rewords and span.start <= start.offset < span.end:
                first = first._replace(offset=span.suggestion.start)
        return first, self.mirror.to_source(end)

    @property
    def selected_text(self) -> str:
        """The selected text as it would be exported, without struck-out words.

        A line feed separates turns.
        """
        start, end = self.shown_selection
        parts, turns, features = [], self.mirror.turns, self.features or frozenset()
        for turn in range(start.turn, end.turn + 1):
            for block in range(len(self.mirror.turns[turn].blocks)):
                if start[:2] <= (turn, block) <= end[:2]:
                    view = self.mirror.view(turn, block)
                    first = start.offset if (turn, block) == start[:2] else 0
                    parts.append(
                        _text_without_struck_words(
                            view, first, end.offset if (turn, block) == end[:2] else len(view.text)
                        )
                    )
            if turn < end.turn and not is_removed_murmur(turns[turn], features):
                parts.append("\n" if joined_neighbour(turns, turn, 1, features) is None else " ")
        return "".join(parts)

    @property
    def text_size(self) -> int:
        return self.document().defaultFont().pixelSize()

    @property
    def first_visible_position(self) -> Position:
        """The position at the start of the first visible line."""
        return self.position_at(QPointF(0, 0))

    def has_selection(self) -> bool:
        return self.textCursor().hasSelection()

    def is_caret_visible(self) -> bool:
        return self.viewport().rect().intersects(self.cursorRect())

    def position_at(self, point: QPointF) -> Position:
        """The position nearest to a point of the viewport."""
        return self.mirror.to_source(self.mirror.from_qt(self.cursorForPosition(point.toPoint()).position()))

    def select(self, start: ViewPosition, end: ViewPosition | None = None) -> None:
        """Set the caret or selection, and scroll it into view."""
        self._scroll_to(self.mirror.to_qt(start))
        self._set_cursor(start, end or start)

    def move_caret(self, position: Position) -> None:
        self.select(self.mirror.to_view(position))

    def y_of(self, position: Position) -> int:
        """Return the distance in pixels from the top of the viewport to a position's line."""
        return self._y_in_viewport(self.mirror.to_qt(self.mirror.to_view(position)))

    def scroll_line_to(self, position: Position, y: int) -> None:
        """Scroll until a position's line is `y` below the top of the viewport."""
        bar = self.verticalScrollBar()
        distance = self.y_of(position) - y
        bar.setValue(bar.value() + distance)
        self._lay_out_visible_rows()

    def set_covered_height(self, pixels: int) -> None:
        """Record the height that a notice covers at the bottom, so that all text can scroll above it."""
        self.page_layout.covered_height = pixels
        self._fit_to_viewport()

    def scroll_caret_above_notice(self) -> None:
        """If a notice covers the caret's line, scroll just far enough to show that line."""
        covered, bar = self.page_layout.covered_height, self.verticalScrollBar()
        overlap = self.cursorRect().bottom() + _HIGHLIGHT_OVERHANG - (self.viewport().height() - covered)
        if covered and overlap > 0 and self.is_caret_visible():
            bar.setValue(bar.value() + overlap)

    def set_text_size(self, pixels: int) -> None:
        font = QFont(PROSE_FAMILY)
        font.setPixelSize(pixels)
        # Widen the spaces, to fit the symbol for a restored space and the highlight of a mark.
        font.setWordSpacing(pixels * 0.08)
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        with self._preserving_selection_and_scroll(by_caret=True):
            self.document().setDefaultFont(font)
            self.setViewportMargins(0, round(pixels * 1.5), 0, 0)
            self._fit_to_viewport()

    def row(self, number: int, paint_range: tuple[float, float] = (-inf, inf)) -> Row:
        (turn, block, start), text = self.mirror.row(number)
        qt_block = self.document().findBlockByNumber(number)
        rect = self.page_layout.blockBoundingRect(qt_block)
        view = self.mirror.view(turn, block)
        has_header = bool(max(qt_block.userState(), 0) & RowSpacing.HEADER.value)
        return Row(
            turn, block, view, start, text, rect, qt_block.layout(), self.page_layout, has_header, paint_range
        )

    def row_under(self, point: QPointF) -> tuple[Row, QPointF]:
        """Return the row nearest to a viewport point, and that point in document coordinates."""
        point = point + QPointF(0, self.verticalScrollBar().value())
        return self.row(self.page_layout.row_at(point.y())), point

    def repaint_block(self, turn: int, block: int) -> None:
        if turn < len(self.mirror.turns) and block < len(self.mirror.turns[turn].blocks):
            rows, tops = self.mirror.rows_of(turn, block), self.page_layout.row_tops
            self._repaint_between(tops[rows.start], tops[rows.stop])

    def paintEvent(self, event: QPaintEvent) -> None:
        scroll = self.verticalScrollBar().value()
        paint_range = event.rect().top() + scroll, event.rect().bottom() + scroll
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, -scroll)
            for number in self.page_layout.rows_between(*paint_range):
                row, tops = self.row(number, paint_range), self.page_layout.row_tops
                for layer in self.layers if tops[number] < tops[number + 1] else ():
                    layer(painter, row)
        super().paintEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        # Qt would copy the widget's font, which a change of theme resets, over the text's font and size.
        if event.type() not in (QEvent.Type.FontChange, QEvent.Type.ApplicationFontChange):
            super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        with self._preserving_selection_and_scroll():
            super().resizeEvent(event)
            self._fit_to_viewport()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.pinned.update()
        self.viewport().update()
        self._lay_out_visible_rows()

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self.selected_text)
        return data

    def _fit_to_viewport(self) -> None:
        self.page_layout.fit_to_width(self.viewport().width())
        self.pinned.setGeometry(0, 0, self.viewport().width(), self.viewportMargins().top())
        self.pinned.update()

    def _header_to_pin(self) -> SpeakerAndTime | None:
        """The speaker and time to pin above the page, or None if the top turn's own header is visible."""
        turns, (row, point) = self.mirror.turns, self.row_under(QPointF())
        is_last = row.block == len(turns[row.turn].blocks) - 1 and row.end == len(row.view.text)
        if row.has_header and point.y() < row.rect.top() - self.page_layout.em * 0.3:
            return None
        if is_last and point.y() > row.rect.bottom() - self.page_layout.em * 0.5:
            return None
        seconds = (
            time_at(turns, self.first_visible_position)
            if has_timestamps_inside_turn(turns, row.turn)
            else turns[row.turn].begins
        )
        heading = turns[row.turn].speaker, seconds
        return None if heading == (None, None) else heading

    def _repaint_between(self, top: float, bottom: float) -> None:
        scroll, viewport = self.verticalScrollBar().value(), self.viewport()
        top, bottom = (
            max(top - scroll - _HIGHLIGHT_OVERHANG, 0),
            min(bottom - scroll + _HIGHLIGHT_OVERHANG, viewport.height()),
        )
        if top < bottom:
            viewport.update(0, int(top), viewport.width(), int(bottom - top) + 1)

    def _load_document(self) -> None:
        self.setTextCursor(QTextCursor(self.document()))
        self.mirror.load(self.session.document.turns, self.features)
        self.setTextCursor(QTextCursor(self.document()))
        self.verticalScrollBar().setValue(0)
        self._lay_out_visible_rows()
        self.viewport().update()

    def reload(self) -> None:
        """Rebuild all of the page's text from the document."""
        with self._preserving_selection_and_scroll(by_caret=True):
            self.mirror.load(self.session.document.turns, self.features)
        self.viewport().update()

    def _show_change(self, change: Change) -> None:
        with self._preserving_selection_and_scroll():
            self.mirror.apply_change(self.session.document.turns, change)
        if swapped := change.swapped_blocks():
            for turn, block in swapped:
                self.repaint_block(turn, block)
        else:
            self.viewport().update()

    @contextmanager
    def _preserving_selection_and_scroll(self, *, by_caret: bool = False) -> Iterator[None]:
        """Preserve the selection and scroll position while the page is rewritten or laid out again."""
        mirror, bar, cursor = self.mirror, self.verticalScrollBar(), self.textCursor()
        turns, writes, scroll = mirror.turns, mirror.write_count, bar.value()
        fixed = self.caret if by_caret and self.is_caret_visible() else self.first_visible_position
        y = self.y_of(fixed)
        ends = [mirror.to_source(mirror.from_qt(end)) for end in (cursor.anchor(), cursor.position())]
        yield
        if mirror.write_count != writes:
            self._set_cursor(*(mirror.to_view(relocate_position(turns, mirror.turns, end)) for end in ends))
        if scroll:
            self.scroll_line_to(relocate_position(turns, mirror.turns, fixed), y)
        else:
            self._lay_out_visible_rows()

    def _set_cursor(self, anchor: ViewPosition, position: ViewPosition) -> None:
        """Move the selection without scrolling."""
        cursor = self.textCursor()
        ends = self.mirror.to_qt(anchor), self.mirror.to_qt(position)
        if ends != (cursor.anchor(), cursor.position()):
            cursor.setPosition(ends[0])
            cursor.setPosition(ends[1], QTextCursor.MoveMode.KeepAnchor)
            scroll, self._is_adjusting_scroll = self.verticalScrollBar().value(), True
            self.setTextCursor(cursor)
            self.verticalScrollBar().setValue(scroll)
            self._is_adjusting_scroll = False

    def _y_in_viewport(self, qt_position: int) -> int:
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_position)
        return self.cursorRect(cursor).top()

    def _scroll_to(self, qt_position: int) -> None:
        """Scroll a position into view: just inside the edge if it is near, else a third of the way down."""
        y, height, line = (
            self._y_in_viewport(qt_position),
            self.viewport().height(),
            self.page_layout.line_height,
        )
        room_below = max(4 * line, self.page_layout.covered_height + line)
        low, high = min(line, height // 3), max(height - room_below, height // 3)
        if not low <= y <= high:
            wanted = min(max(y, low), high) if -line < y < height + line else height // 3
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + round(y - wanted))

    def _lay_out_visible_rows(self) -> None:
        """Lay out the rows in sight. As real heights replace estimates, scroll to keep the text still."""
        if self._is_adjusting_scroll:
            return
        self._is_adjusting_scroll = True
        bar = self.verticalScrollBar()
        # Rows that turn out shorter than their estimate bring more rows into sight.
        for _ in range(2):
            top, at_end = bar.value(), 0 < bar.value() == bar.maximum()
            moved = self.page_layout.lay_out_rows_between(top, top + self.viewport().height())
            bar.setValue(bar.maximum() if at_end else top and top + round(moved))
        self._is_adjusting_scroll = False

    def _apply_theme_colours(self) -> None:
        colours = self.theme.colours
        self.page_layout.text_colour = QColor(colours.text)
        self.page_layout.selection = tint(colours.accent, MARKER_TINT)
        self.viewport().update()


def _text_without_struck_words(view: View, start: int, end: int) -> str:
    parts = []
    for span in view.spans:
        if span.struck and start < span.end and span.start < end:
            parts.append(view.text[start : span.start])
            start = span.end
    return "".join(parts) + view.text[start:end]
