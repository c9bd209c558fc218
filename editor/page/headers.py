"""Draws the headings, speaker and time above each turn, and the times beside its later paragraphs."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from editor.page.layout import PageLayout
from editor.page.row import Row
from editor.session import Session
from editor.shell.theme import Theme
from engine.clock import clock
from engine.transcript.change import BlockSplice, Change
from engine.transcript.editing.speakers import speaker_names
from engine.transcript.model import Position
from engine.transcript.timing import has_timestamps_inside_turn, time_at

SpeakerAndTime = tuple[str | None, float | None]
"""The speaker and the time that a header shows."""
_HEADING_SIZES = (1.3, 1.12, 1.0)
"""The size of a section's heading at each level, in ems."""


class Headers:
    def __init__(self, session: Session, theme: Theme) -> None:
        self._session, self._theme = session, theme
        self._speaker_numbers: dict[str, int] = {}
        session.replaced.connect(self._number_speakers)
        session.changed.connect(self._renumber_speakers)
        self._number_speakers()

    @property
    def speakers(self) -> list[str]:
        """The speakers in order of first appearance. Edits keep this order, and so each speaker's colour."""
        return list(self._speaker_numbers)

    def colour(self, speaker: str | None) -> QColor:
        colours = self._theme.colours
        return (
            colours.speaker(self._speaker_numbers[speaker])
            if speaker in self._speaker_numbers
            else QColor(colours.muted)
        )

    def rect(self, row: Row) -> QRectF:
        """The rectangle of the row's header, or an empty one if the row has no header."""
        height = row.page.header_height
        if not row.has_header:
            return QRectF()
        return QRectF(row.rect.left(), row.rect.top() - height, row.rect.width(), height)

    def heading_rects(self, row: Row) -> list[QRectF]:
        """The rectangle of each heading above the row's header."""
        count = len(self._session.document.turns[row.turn].headings) if row.starts_turn else 0
        height = row.page.heading_height
        top = row.rect.top() - self.rect(row).height() - count * height
        return [QRectF(row.rect.left(), top + at * height, row.rect.width(), height) for at in range(count)]

    def _paint_headings(self, painter: QPainter, row: Row) -> None:
        headings = self._session.document.turns[row.turn].headings
        for heading, area in zip(headings, self.heading_rects(row), strict=False):
            font = QApplication.font()
            font.setPixelSize(round(row.page.em * _HEADING_SIZES[heading.level - 1]))
            font.setWeight(QFont.Weight.Bold)
            painter.setFont(font)
            painter.setPen(QColor(self._theme.colours.text))
            text = QFontMetricsF(font).elidedText(heading.text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)

    def paint(self, painter: QPainter, row: Row) -> None:
        em = row.page.em
        self._paint_headings(painter, row)
        if not (rect := self.rect(row)).isEmpty():
            turn = self._session.document.turns[row.turn]
            self.paint_speaker_and_time(painter, rect, em, turn.speaker, turn.begins)
        elif (seconds := self.margin_time(row)) is not None:
            font, time = QApplication.font(), clock(seconds)
            font.setPixelSize(round(em * 0.72))
            painter.setFont(font)
            painter.setPen(QColor(self._theme.colours.muted))
            left = row.rect.left() - em * 0.6 - QFontMetricsF(font).horizontalAdvance(time)
            painter.drawText(QPointF(left, row.rect.top() + row.page.baseline), time)

    def margin_time(self, row: Row) -> float | None:
        """The time shown in the margin beside a turn's later rows, or None if there is none to show."""
        turns, indent = self._session.document.turns, len(row.text) - len(row.text.lstrip())
        if row.starts_turn or indent == len(row.text) or not has_timestamps_inside_turn(turns, row.turn):
            return None
        return time_at(turns, Position(row.turn, row.block, row.view.source_offset(row.start + indent)))

    def paint_speaker_and_time(
        self, painter: QPainter, rect: QRectF, em: float, speaker: str | None, seconds: float | None
    ) -> None:
        font, pen = QApplication.font(), QPointF(rect.left(), rect.bottom() - round(em * 0.22))
        font.setPixelSize(round(em * 0.8))
        if speaker is not None:
            bold = QFont(font)
            bold.setWeight(QFont.Weight.DemiBold)
            metrics = QFontMetricsF(bold)
            name = metrics.elidedText(speaker, Qt.TextElideMode.ElideRight, rect.width() - em * 4)
            painter.setFont(bold)
            painter.setPen(self.colour(speaker))
            painter.drawText(pen, name)
            pen += QPointF(metrics.horizontalAdvance(name) + em * 0.55, 0)
        if seconds is not None:
            painter.setFont(font)
            painter.setPen(QColor(self._theme.colours.muted))
            painter.drawText(pen, clock(seconds))

    def _number_speakers(self) -> None:
        self._speaker_numbers = {name: number for number, name in enumerate(self._speaker_names())}

    def _renumber_speakers(self, change: Change) -> None:
        """Update the speakers' numbers, which decide their colours, after a change to whole turns."""
        if all(isinstance(splice, BlockSplice) for splice in change.splices):
            return
        present = dict.fromkeys(self._speaker_names())
        new = [name for name in present if name not in self._speaker_numbers]
        # If a name appeared and another vanished, the speaker was renamed, and keeps their number.
        order = [name if name in present or not new else new.pop(0) for name in self._speaker_numbers] + new
        self._speaker_numbers = {
            name: number for number, name in enumerate(name for name in order if name in present)
        }

    def _speaker_names(self) -> list[str]:
        """The speakers that came with the transcript, followed by those that the user added."""
        document = self._session.document
        added = document.added_speakers
        return [*(name for name in speaker_names(document) if name not in added), *added]


class PinnedHeader(QWidget):
    """A strip above the page that names the top turn's speaker once its header has scrolled away."""

    def __init__(
        self,
        page: QWidget,
        layout: PageLayout,
        headers: Headers,
        theme: Theme,
        heading: Callable[[], SpeakerAndTime | None],
    ) -> None:
        super().__init__(page)
        self._layout, self._headers, self._theme, self.heading = layout, headers, theme, heading

    def paintEvent(self, event: QPaintEvent) -> None:
        if (heading := self.heading()) is None:
            return
        rect = QRectF(self._layout.left, 0, self._layout.width, self.height() - 3)
        with QPainter(self) as painter:
            self._headers.paint_speaker_and_time(painter, rect, self._layout.em, *heading)
            painter.setPen(QColor(self._theme.colours.line))
            painter.drawLine(QLineF(rect.left(), self.height() - 1, rect.right(), self.height() - 1))
