"""Showing on the page which names are undecided, and which will be replaced."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from editor.page.page import Page
from editor.page.row import Row
from editor.shell.colours import MARKER_TINT, tint
from engine.transcript.model import Block, Turn
from engine.transcript.places import locate

if TYPE_CHECKING:
    from engine.names.finding.survey import Occurrence


def mark(painter: QPainter, row: Row, start: int, end: int, colour: str, *, is_open: bool = False) -> None:
    """A tint, or for an undecided name a dashed frame, so that colour is not the only sign."""
    painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine) if is_open else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if is_open else tint(colour, MARKER_TINT))
    for box in row.boxes(start, end):
        painter.drawRoundedRect(box.adjusted(-2, 0, 2, 0), 3, 3)


class Marks:
    """A block that is edited has no marks until they are set again."""

    def __init__(self, text: Page) -> None:
        self._text = text
        self._by_block: dict[int, tuple[Block, list[tuple[int, int, bool]]]] = {}
        text.layers.append(self._paint)

    def set(self, turns: Sequence[Turn], uses: Iterable["Occurrence"]) -> None:
        self._by_block = {}
        for use in uses:
            for turn, start, end in use.stretches if use.is_open or use.stand_in else ():
                _, index, offset = locate((turn, 0), turns[turn].blocks, start)
                block = turns[turn].blocks[index]
                span = offset, min(offset + end - start, len(block.text)), use.is_open
                self._by_block.setdefault(id(block), (block, []))[1].append(span)
        self._text.viewport().update()

    def _paint(self, painter: QPainter, row: Row) -> None:
        colours, block = self._text.theme.colours, self._text.mirror.turns[row.turn].blocks[row.block]
        for start, end, is_open in self._by_block.get(id(block), (block, ()))[1]:
            shown = row.view.place(start), row.view.place(end - 1) + 1
            mark(painter, row, *shown, colours.error if is_open else colours.accent, is_open=is_open)
