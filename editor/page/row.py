"""One row of the page with its geometry, for the layers that paint highlights behind the text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTextLayout

from editor.page.layout import PageLayout
from editor.page.mirror import offset_from_utf16, utf16_length
from engine.transcript.view import Span, View


@dataclass(frozen=True, slots=True)
class Row:
    turn: int
    block: int
    view: View
    start: int
    """The offset in `view.text` at which this row's `text` begins."""
    text: str
    rect: QRectF
    lines: QTextLayout
    page: PageLayout
    has_header: bool
    """Whether a speaker's name or a time stands above the row."""
    paint_range: tuple[float, float] = (-inf, inf)
    """The top and bottom of the area that is being painted."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def starts_turn(self) -> bool:
        return self.block == self.start == 0

    def visible_spans(self) -> Iterator[Span]:
        """The suggestions in this row's visible lines, or in the paragraph break that ends it."""
        start, end = self.visible_offsets()
        return (span for span in self.view.spans if span.start <= end and start < span.end)

    def visible_offsets(self) -> tuple[int, int]:
        """Return the start and end of this row's visible lines, as offsets in `view.text`."""
        start, end = self.start, self.end
        top, bottom = ((y - self.rect.top()) / self.page.line_height for y in self.paint_range)
        if not self.lines.preeditAreaText():
            start = self._line_start(top - 1) if top >= 2 else start
            end = self._line_start(bottom + 2) if bottom + 2 < self.lines.lineCount() else end
        return start, end

    def boxes(self, start: int, end: int) -> list[QRectF]:
        """Return the rectangles that cover this range of `view.text`, one for each line."""
        if start > self.end or end <= self.start:
            return []
        lines, page, boxes = self.lines, self.page, []
        first, last = (
            utf16_length(self.text, max(start - self.start, 0)),
            utf16_length(self.text, end - self.start),
        )
        # Skip an input method's pre-edit text, which is laid out in the row but not part of it.
        if (composing := lines.preeditAreaPosition()) >= 0:
            extra = utf16_length(lines.preeditAreaText())
            if composing <= first:
                first += extra
            if composing < last:
                last += extra
        line, x, y = lines.lineForTextPosition(first), self.rect.left(), self.rect.top() + page.baseline
        # Check each line first, since using an invalid line crashes Qt.
        while line.isValid():
            line_end = line.textStart() + line.textLength()
            left, right = sorted((line.cursorToX(first)[0], line.cursorToX(min(last, line_end))[0]))  # type: ignore[index]
            baseline = y + line.lineNumber() * page.line_height
            boxes.append(QRectF(x + left, baseline - page.em * 0.9, right - left, page.em * 1.22))
            if last <= line_end or line.lineNumber() + 1 == self.lines.lineCount():
                break
            first, line = line_end, self.lines.lineAt(line.lineNumber() + 1)
        return boxes

    def _line_start(self, number: float) -> int:
        line = self.lines.lineAt(min(max(int(number), 0), self.lines.lineCount() - 1))
        return self.start + offset_from_utf16(self.text, line.textStart())


Layer = Callable[[QPainter, Row], None]
"""A function that paints behind the text of one row."""
