"""Paints suggestions and checks. Each kind has its own shape, so that colour is never the only cue.

Added text is underlined, an added space has a small bracket, a new paragraph has a pilcrow, and removed text
is struck through or crossed out. A low-confidence suggestion has a dotted frame, and a check has a solid
frame. A check between two words with no punctuation is drawn as a proofreader's caret. A passage whose
speaker is uncertain has a dashed underline.
"""

from enum import Enum, auto
from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from editor.page.row import Row
from editor.shell.colours import (
    CHECK_TINT,
    DOUBTFUL_TINT,
    PLAIN_TINT,
    SPOTLIGHT_TINT,
    SURE_TINT,
    Colours,
    tint,
)
from editor.shell.theme import PROSE_FAMILY
from engine.transcript.checking import check_span_in_view, highlighted_span_of_check
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.suggestion import CHOICES
from engine.transcript.view import Span

_MAX_WORD_EXTENSION = 24
_PALE_OPACITY = 0.6
_SPACES, _PARAGRAPHS = Feature.SPACES, Feature.PARAGRAPHS


def suggestion_boxes(row: Row, span: Span) -> list[QRectF]:
    """Return the rectangles in which a suggestion is painted and can be clicked.

    The rectangle of a punctuation mark is widened a little, because the mark itself is narrow.
    """
    em, boxes = row.page.em, row.boxes(*span.highlighted)
    for box in boxes:
        if _is_paragraph_break(span):
            box.adjust(em * 0.25, 0, em * 0.95, 0)
        elif span.suggestion.is_mark:
            box.adjust(-em * 0.03, 0, em * 0.12, em * 0.04)
    return boxes


def _is_paragraph_break(span: Span) -> bool:
    item, (head, tail) = span.suggestion, span.margins
    is_added_in_word = head > 0 and item.proposed[head : len(item.proposed) - tail] == "\n"
    return item.feature is _PARAGRAPHS or is_added_in_word


def check_boxes(row: Row, check: Check) -> list[QRectF]:
    """Return the rectangles in which a check is painted and can be clicked.

    A check on a sentence end or on missing speech covers the gap between two words. Any other check covers
    its words.
    """
    start, end = highlighted_span_of_check(check, row.view)
    em = row.page.em
    if check.kind is CheckKind.SPEECH:
        if row.view.text[start : start + 1].strip():
            edges = [box.translated(-em * 0.36, 0) for box in row.boxes(start, start + 1)]
        else:
            edges = [box.translated(box.width() + em * 0.1, 0) for box in row.boxes(start - 1, start)]
        return [QRectF(box.left(), box.top(), em * 0.32, box.height()) for box in edges]
    if check.kind is not CheckKind.SENTENCE:
        return row.boxes(start, end)
    width = em * (0.55 if row.view.text[end : end + 1] == "?" else 0.42 if _has_mark_at(row, end) else 0.26)
    return [QRectF(box.right(), box.top(), width, box.height()) for box in row.boxes(end - 1, end)]


class Emphasis(Enum):
    CALM = auto()
    """The suggestion has only a thin underline."""
    PLAIN = auto()
    """The suggestion has a tinted background and an underline."""
    STRONG = auto()
    """The suggestion also has a frame. Used for low confidence, and while its feature's row is hovered."""


def paint_highlight(painter: QPainter, box: QRectF, span: Span, colours: Colours, emphasis: Emphasis) -> None:
    item, em = span.suggestion, box.height() / 1.22
    crossed = span.struck and (item.is_mark or item.is_sign)
    colour = colours.error if crossed else colours.feature(item.feature)
    stroke, hairline = _normal_and_faint_pens(colour, round(em))
    if emphasis is Emphasis.STRONG:
        _paint_box(painter, box, colour, DOUBTFUL_TINT, framed=True)
    elif emphasis is Emphasis.PLAIN:
        _paint_box(painter, box, colour, PLAIN_TINT, framed=False)
    elif span.struck or item.replaces_words:
        _paint_box(painter, box, colour, SURE_TINT, framed=False)
    line = hairline if emphasis is Emphasis.CALM else stroke
    painter.setPen(stroke)
    if crossed:
        # Draw the cross above the punctuation mark: a period with a line through it looks like a comma.
        x, y, reach = box.center().x(), box.top() + em * 0.42, em * 0.16
        for way in (-reach, reach):
            painter.drawLine(QLineF(x - reach, y - way, x + reach, y + way))
    elif span.struck:
        y = box.top() + em * 0.64
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
    elif item.feature is _SPACES:
        left, right, y = box.left() + 0.6, box.right() - 0.6, box.top() + em * 1.04
        painter.setPen(line)
        corners = (left, y - em * 0.15), (left, y), (right, y), (right, y - em * 0.15)
        painter.drawPolyline([QPointF(*corner) for corner in corners])
    elif _is_paragraph_break(span):
        font = QFont(PROSE_FAMILY)
        font.setPixelSize(round(em * 0.85))
        painter.setFont(font)
        painter.setPen(line)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "¶")
    else:
        painter.setPen(line)
        painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()))


def paint_check(painter: QPainter, row: Row, check: Check, colours: Colours) -> None:
    em = row.page.em
    if check.kind is CheckKind.SPEAKER:
        painter.setPen(QPen(QColor(colours.check), max(em / 12, 1), Qt.PenStyle.DashLine))
        for box in check_boxes(row, check):
            painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()).translated(0, em * 0.12))
        return
    lacks_mark = check.kind is CheckKind.SENTENCE and not _has_mark_at(
        row, check_span_in_view(check, row.view)[1]
    )
    needs_insertion_caret = lacks_mark or check.kind is CheckKind.SPEECH
    for box in check_boxes(row, check):
        painter.setPen(QPen(QColor(colours.check), max(em / 12, 1)))
        painter.setBrush(tint(colours.check, CHECK_TINT))
        painter.drawRoundedRect(box.adjusted(-1, -2, 1, 2), 3, 3)
        if needs_insertion_caret:
            x, y = box.center().x(), box.bottom()
            painter.setPen(_normal_and_faint_pens(colours.check, round(em))[0])
            corners = (x - em * 0.15, y), (x, y - em * 0.26), (x + em * 0.15, y)
            painter.drawPolyline([QPointF(*corner) for corner in corners])


def paint_current_stop_frame(painter: QPainter, row: Row, start: int, end: int, colour: str) -> None:
    """Draw a frame around the current suggestion and its whole word, since a lone comma is hard to spot."""
    text = row.view.text
    limits = max(start - _MAX_WORD_EXTENSION, 0), min(end + _MAX_WORD_EXTENSION, len(text))
    if text[start:end].strip():
        start, end = end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())
    while start > limits[0] and not text[start - 1].isspace():
        start -= 1
    while end < limits[1] and not text[end].isspace() and text[end - 1] != "\n":
        end += 1
    painter.setPen(QPen(QColor(colour), 1.5))
    painter.setBrush(tint(colour, SPOTLIGHT_TINT))
    for box in row.boxes(start, end):
        pilcrow = row.page.em if text.endswith("\n", 0, end) else 0
        painter.drawRoundedRect(box.adjusted(-3, -2, 3.5 + pilcrow, 3), 5, 5)


def _has_mark_at(row: Row, offset: int) -> bool:
    return row.view.text[offset : offset + 2].lstrip("\u202f\u00a0")[:1] in CHOICES


def _paint_box(painter: QPainter, box: QRectF, colour: str, strength: float, *, framed: bool) -> None:
    painter.setPen(QPen(tint(colour, 0.75), 1, Qt.PenStyle.DotLine if framed else Qt.PenStyle.NoPen))
    painter.setBrush(tint(colour, strength))
    painter.drawRoundedRect(box, 2.5, 2.5)


@cache
def _normal_and_faint_pens(colour: str, em: int) -> tuple[QPen, QPen]:
    """Return two pens of this colour: a normal one, and a thinner, paler one."""
    flat = Qt.PenCapStyle.FlatCap
    return QPen(QColor(colour), max(em / 10, 1), c=flat), QPen(
        tint(colour, _PALE_OPACITY), max(em / 16, 1), c=flat
    )
