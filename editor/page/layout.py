"""A text layout that lays out only the visible rows, so that long transcripts stay fast.

A row is one QTextBlock. Until a row is first shown, its height is estimated from its length.
"""

from bisect import bisect_right
from enum import IntFlag
from itertools import accumulate
from math import ceil, inf

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFontMetricsF,
    QPainter,
    QTextBlock,
    QTextDocument,
    QTextFrame,
    QTextLayout,
    QTextOption,
)

_LINE_HEIGHT = 1.62
_CHARACTERS_PER_LINE = 76
_WIDTH_SAMPLE = "so we went over in June to help, and I never really stopped. "
_MAX_ROWS_LAID_OUT_AT_ONCE = 3
_MIN_MARGIN_EMS = 3.6
"""The smallest left margin, which is wide enough for a time with hours."""


class RowSpacing(IntFlag):
    """Flags for the header above a row and the gap below it. They are stored in `QTextBlock.userState`."""

    NONE = 0
    HEADER = 1
    PARAGRAPH_END = 2
    TURN_END = 4
    FOLDED = 8
    """The row is hidden, because the user accepted the removal of all its text."""
    HEADING = 16
    """Not a flag but a unit: it is added once for each heading above the row's header."""


class PageLayout(QAbstractTextDocumentLayout):
    repaint_needed = Signal(float, float)
    """The page must be repainted between these two y coordinates."""

    def __init__(self, page: QTextDocument) -> None:
        super().__init__(page)
        self._page = page
        self._heights: list[float] = []
        self._is_laid_out: list[bool] = []
        self._tops: list[float] | None = None
        self._view_width = 0.0
        self._option = QTextOption()
        self._option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.text_colour, self.selection = QColor(), QColor()
        self.shows_caret = True
        self.covered_height = 0
        """The height in pixels of the strip at the bottom of the viewport that a notice covers."""
        self.left = self.width = self.em = 0.0
        self.fit_to_width(800)

    def fit_to_width(self, view_width: float) -> None:
        """Centre a text column of readable width in a viewport that is `view_width` wide."""
        font = self._page.defaultFont()
        metrics, em = QFontMetricsF(font), float(max(font.pixelSize(), 1))
        self._mean_character_width = metrics.horizontalAdvance(_WIDTH_SAMPLE) / len(_WIDTH_SAMPLE)
        width = round(
            max(min(self._mean_character_width * _CHARACTERS_PER_LINE, view_width - em * 5), em * 6)
        )
        spare = max(view_width - width, 0)
        self._view_width, self.left = view_width, round(max(spare / 2, min(spare, em * _MIN_MARGIN_EMS)))
        if (width, em) != (self.width, self.em):
            self.width, self.em = width, em
            self.line_height, self.header_height = round(em * _LINE_HEIGHT), round(em * 1.35)
            self.heading_height = round(em * 2.2)
            self.baseline = round((self.line_height + metrics.capHeight()) / 2)
            self._heights, self._is_laid_out = [], []
            self.documentChanged(0, 0, self._page.characterCount())
        self.documentSizeChanged.emit(self.documentSize())

    @property
    def row_tops(self) -> list[float]:
        """The y coordinate of each row's top, including its header, and then of the last row's bottom."""
        if self._tops is None:
            self._tops = list(accumulate(self._heights, initial=round(self.em * 0.5)))
        return self._tops

    def row_at(self, y: float) -> int:
        """The index of the row at height `y`. Above the top of the page, it is the first visible row."""
        return min(bisect_right(self.row_tops, max(y, self.row_tops[0])) - 1, len(self._heights) - 1)

    def rows_between(self, top: float, bottom: float) -> range:
        return range(self.row_at(top), self.row_at(bottom) + 1)

    def lay_out_rows_between(self, top: float, bottom: float) -> float:
        """Lay out the rows from `top` to `bottom`. Return how far that moved the rows already laid out."""
        rows = self.rows_between(top, bottom)
        fixed = next((row for row in rows if self._is_laid_out[row]), rows.start)
        before = self.row_tops[fixed]
        for row in rows:
            if not self._is_laid_out[row]:
                self._lay_out_row(row, self._page.findBlockByNumber(row))
        self._emit_document_size()
        return self.row_tops[fixed] - before

    def documentChanged(self, start: int, removed: int, added: int) -> None:
        page = self._page
        block = page.findBlock(start)
        first = block.blockNumber()
        end = page.findBlock(min(start + added, page.characterCount() - 1)).blockNumber() + 1
        old_end = end - (page.blockCount() - len(self._heights))
        self._is_laid_out[first:old_end] = [False] * (end - first)
        if old_end != end:
            estimates = []
            for _ in range(first, end):
                lines = ceil(block.length() * self._mean_character_width * 1.03 / self.width)
                estimates.append(self._row_height(lines, block.userState()))
                block = block.next()
            self._heights[first:old_end], self._tops = estimates, None
        if end - first <= _MAX_ROWS_LAID_OUT_AT_ONCE:
            for row in range(first, end):
                self._lay_out_row(row, page.findBlockByNumber(row))
        in_place = self._tops is not None and end - first <= _MAX_ROWS_LAID_OUT_AT_ONCE
        self._emit_document_size()
        top = self.row_tops[first]
        self.repaint_needed.emit(top, self.row_tops[end] if in_place else inf)

    def blockBoundingRect(self, block: QTextBlock) -> QRectF:
        row = block.blockNumber()
        if not 0 <= row < len(self._heights):
            return QRectF()
        if not self._is_laid_out[row]:
            self._lay_out_row(row, block)
            self._emit_document_size()
        top = self.row_tops[row] + self._header_height_of(block.userState())
        return QRectF(self.left, top, self.width, block.layout().lineCount() * self.line_height)

    def hitTest(self, point: QPointF, accuracy: Qt.HitTestAccuracy) -> int:  # type: ignore[override]
        block = self._page.findBlockByNumber(self.row_at(point.y()))
        rect, layout = self.blockBoundingRect(block), block.layout()
        if accuracy == Qt.HitTestAccuracy.ExactHit and not rect.contains(point):
            return -1
        number = min(max(int((point.y() - rect.top()) // self.line_height), 0), layout.lineCount() - 1)
        offset = layout.lineAt(number).xToCursor(point.x() - rect.left())
        # Don't count an input method's pre-edit text, which is laid out in the row but not part of it.
        if 0 <= (composing := layout.preeditAreaPosition()) < offset:
            offset = max(offset - len(layout.preeditAreaText().encode("utf-16-le")) // 2, composing)
        return block.position() + offset

    def draw(self, painter: QPainter, context: QAbstractTextDocumentLayout.PaintContext) -> None:
        clip, caret = context.clip, context.cursorPosition if self.shows_caret else -1
        selected = [(item.cursor.selectionStart(), item.cursor.selectionEnd()) for item in context.selections]
        painter.setPen(self.text_colour)
        for row in self.rows_between(clip.top(), clip.bottom()):
            block = self._page.findBlockByNumber(row)
            origin, layout = self.blockBoundingRect(block).topLeft(), block.layout()
            first, length = block.position(), block.length()
            ranges = []
            for start, end in selected:
                if start < first + length and first < end:
                    item = QTextLayout.FormatRange()
                    item.start = max(start - first, 0)
                    item.length = min(end - first, length) - item.start
                    item.format.setBackground(self.selection)
                    ranges.append(item)
            layout.draw(painter, origin, ranges, clip)
            if first <= caret < first + length:
                layout.drawCursor(painter, origin, caret - first, 2)
            elif caret < -1 and layout.preeditAreaText():
                # A caret position below -1 means that it is inside an input method's pre-edit text.
                layout.drawCursor(painter, origin, layout.preeditAreaPosition() - caret - 2, 2)

    def documentSize(self) -> QSizeF:
        return QSizeF(self._view_width, self.row_tops[-1] + max(self.em * 8, self.covered_height + self.em))

    def frameBoundingRect(self, frame: QTextFrame) -> QRectF:
        return QRectF(QPointF(), self.documentSize())

    def pageCount(self) -> int:
        return 1

    def _lay_out_row(self, row: int, block: QTextBlock) -> None:
        layout, lines = block.layout(), 0
        direction, side = block.textDirection(), Qt.AlignmentFlag
        self._option.setTextDirection(direction)
        self._option.setAlignment(
            side.AlignAbsolute
            | (side.AlignRight if direction == Qt.LayoutDirection.RightToLeft else side.AlignLeft)
        )
        layout.setTextOption(self._option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.width)
            # Align by the baseline, since an emoji or another script can give a line a different ascent.
            line.setPosition(QPointF(0, lines * self.line_height + self.baseline - line.ascent()))
            lines += 1
        layout.endLayout()
        self._is_laid_out[row] = True
        if (height := self._row_height(lines, block.userState())) != self._heights[row]:
            self._heights[row], self._tops = height, None

    def _emit_document_size(self) -> None:
        if self._tops is None:
            self.documentSizeChanged.emit(self.documentSize())

    def _header_height_of(self, state: int) -> int:
        headings, flags = divmod(max(state, 0), RowSpacing.HEADING.value)
        return headings * self.heading_height + (self.header_height if flags & RowSpacing.HEADER.value else 0)

    def _row_height(self, lines: int, state: int) -> float:
        flags = max(state, 0) % RowSpacing.HEADING.value
        if flags >= RowSpacing.FOLDED:
            return 0.0
        gap = 0.0 if flags < RowSpacing.PARAGRAPH_END else 0.65 if flags < RowSpacing.TURN_END else 1.0
        return self._header_height_of(state) + lines * self.line_height + round(gap * self.em)
