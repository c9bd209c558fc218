"""A list widget whose rows each have a bold heading and one or two lines of detail below it."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from editor.page.mirror import utf16_length
from editor.shell.theme import Theme

_Index = QModelIndex | QPersistentModelIndex
_MARGIN = 6


class Line(NamedTuple):
    """The content of one row of the list."""

    heading: str
    aside: str
    """A short text at the right of the heading, such as a state or a time."""
    detail: str
    colour: str = "muted"
    """The colour of `aside`, as the name of one of the theme's colours."""
    highlighted_range: tuple[int, int] = (0, 0)
    """The start and end of the part of `detail` that is highlighted."""


class Rows(QListWidget):
    def __init__(self, name: str, theme: Theme, detail_lines: int = 1) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_RowDelegate(self, theme, detail_lines))
        self.lines: list[Line] = []

    def show_lines(self, lines: Iterable[Line]) -> None:
        """Update the rows in place, so that the selection and the scroll position are kept."""
        earlier, self.lines = self.lines, list(lines)
        while self.count() > len(self.lines):
            self.takeItem(self.count() - 1)
        for number, line in enumerate(self.lines):
            if earlier[number : number + 1] != [line]:
                (self.item(number) or QListWidgetItem(self)).setText(". ".join(filter(None, line[:3])))


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, rows: Rows, theme: Theme, detail_lines: int) -> None:
        super().__init__(rows)
        self._rows, self._theme, self._detail_lines = rows, theme, detail_lines

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(1, (1 + self._detail_lines) * self._rows.fontMetrics().lineSpacing() + 2 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        line, colours, metrics = self._rows.lines[index.row()], self._theme.colours, self._rows.fontMetrics()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.hover))
        area = option.rect.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        top = QRect(area.left(), area.top(), area.width(), metrics.lineSpacing())
        painter.setPen(QColor(getattr(colours, line.colour)))
        painter.drawText(top, Qt.AlignmentFlag.AlignRight, line.aside)
        painter.setPen(QColor(colours.muted))
        room = round(area.width() * (self._detail_lines - 0.15 * (self._detail_lines - 1)))
        detail = metrics.elidedText(line.detail, Qt.TextElideMode.ElideRight, room)
        self._detail_layout(detail, line.highlighted_range, area.width()).draw(
            painter, area.topLeft() + QPoint(0, top.height())
        )
        font = QFont(self._rows.font())
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        room = area.width() - metrics.horizontalAdvance(line.aside) - 2 * _MARGIN
        painter.drawText(
            top, 0, painter.fontMetrics().elidedText(line.heading, Qt.TextElideMode.ElideMiddle, room)
        )
        painter.restore()

    def _detail_layout(self, detail: str, highlighted_range: tuple[int, int], width: int) -> QTextLayout:
        layout, stress = QTextLayout(detail, self._rows.font()), QTextLayout.FormatRange()
        start, end = (utf16_length(detail, offset) for offset in highlighted_range)
        stress.start, stress.length = start, end - start
        style = QTextCharFormat()
        style.setForeground(QColor(self._theme.colours.accent))
        style.setFontUnderline(True)
        stress.format = style
        layout.setFormats([stress])
        if self._detail_lines == 1:
            option = QTextOption()
            option.setWrapMode(QTextOption.WrapMode.NoWrap)
            layout.setTextOption(option)
        layout.beginLayout()
        while layout.lineCount() < self._detail_lines and (row := layout.createLine()).isValid():
            row.setLineWidth(width)
            row.setPosition(QPointF(0, row.lineNumber() * self._rows.fontMetrics().lineSpacing()))
        layout.endLayout()
        return layout
