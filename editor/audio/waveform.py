"""The waveform, coloured by speaker, with a playhead that the user can click or drag."""

import math
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from editor.audio.envelope import Envelope
from editor.audio.player import Player
from editor.page.editable import EditablePage
from editor.shell.widgets import debounced
from engine.clock import clock
from engine.transcript.timing import turn_duration

_BAR_SPACING, _BAR_WIDTH = 3, 2
"""The distance between the waveform's bars, and the width of one bar, in pixels."""
_SIDE_MARGIN, _NAMES_HEIGHT, _RULER_HEIGHT = 8, 17, 17
_MIN_VISIBLE_SECONDS = 4.0
"""The seconds of audio that the waveform shows when fully zoomed in."""
_RULER_STEP_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
"""The possible intervals between the ruler's ticks. The smallest that leaves room for labels is used."""
_UNPLAYED_OPACITY = 0.5


@dataclass(frozen=True)
class _SpeakerSegment:
    begins: float
    ends: float
    speaker: str


class Waveform(QWidget):
    def __init__(self, player: Player, envelope: Envelope, text: EditablePage) -> None:
        super().__init__()
        self._player, self._envelope, self._text = player, envelope, text
        self.begins, self.span = 0.0, _MIN_VISIBLE_SECONDS
        """The start time and the length of the visible part of the recording, in seconds."""
        self._segments: list[_SpeakerSegment] = []
        self._bars: dict[str | None, list[QLineF]] | None = None
        self._playhead = 0
        self.setAccessibleName("Waveform")
        self.setAccessibleDescription("The left and right arrows skip, and Space plays or pauses.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(80)
        self.setMinimumWidth(160)
        player.moved.connect(self._follow_playhead)
        player.seeked.connect(self._scroll_to_playhead)
        envelope.peaks_added.connect(self._redraw)
        text.session.updated.connect(debounced(self, 300, self._rebuild_speaker_segments))

    def show_whole_recording(self) -> None:
        self._show_time_range(0, self._player.duration)
        self._rebuild_speaker_segments()

    def zoom(self, factor: float, anchor: float | None = None) -> None:
        """Zoom by `factor`, keeping the time `anchor` (by default the playhead) at the same x position."""
        anchor = self._player.position if anchor is None else anchor
        share = (anchor - self.begins) / self.span
        span = min(max(self.span / factor, _MIN_VISIBLE_SECONDS), self._player.duration)
        self._show_time_range(anchor - span * (share if 0 <= share <= 1 else 0.5), span)

    def x_of(self, seconds: float) -> float:
        return _SIDE_MARGIN + (seconds - self.begins) / self.span * self._drawable_width

    def time_at(self, x: float) -> float:
        return self.begins + min(max((x - _SIDE_MARGIN) / self._drawable_width, 0), 1) * self.span

    def speaker_at(self, seconds: float) -> str | None:
        """Return the speaker at this time. If several overlap, return the one who began last."""
        after = bisect_right(self._segments, seconds, key=lambda segment: segment.begins)
        recent = reversed(self._segments[max(after - 4, 0) : after])
        return next((segment.speaker for segment in recent if seconds <= segment.ends), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._player.seek(self.time_at(event.position().x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, up = event.angleDelta().x(), event.angleDelta().y()
        if abs(across) > abs(up) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._show_time_range(self.begins - (across or up) / 120 * self.span / 8, self.span)
        else:
            self.zoom(1.4 ** (up / 120), self.time_at(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        player = self._player
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right:
                player.skip(1 if event.key() == Qt.Key.Key_Right else -1)
            case Qt.Key.Key_PageUp | Qt.Key.Key_PageDown:
                player.seek(player.position + self.span / (10 if event.key() == Qt.Key.Key_PageDown else -10))
            case Qt.Key.Key_Home | Qt.Key.Key_End:
                player.seek(player.duration if event.key() == Qt.Key.Key_End else 0)
            case Qt.Key.Key_Space:
                player.play_or_pause()
            case _:
                super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), clock(self.time_at(event.pos().x())), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, head = self._text.theme.colours, self.x_of(self._player.position)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.line))
            painter.setBrush(QColor(colours.page))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            font = QFont(self.font())
            font.setPixelSize(11)
            painter.setFont(font)
            self._paint_ruler(painter)
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            self._paint_speaker_names(painter)
            self._paint_bars(painter, head)
            if _SIDE_MARGIN - 1 <= head <= self.width() - _SIDE_MARGIN + 1:
                painter.setPen(QPen(QColor(colours.text), 1.5, c=Qt.PenCapStyle.RoundCap))
                painter.setBrush(QColor(colours.text))
                painter.drawLine(QLineF(head, _NAMES_HEIGHT, head, self.height() - _RULER_HEIGHT + 1))
                painter.drawEllipse(QPointF(head, _NAMES_HEIGHT), 2.2, 2.2)

    @property
    def _drawable_width(self) -> int:
        return max(self.width() - 2 * _SIDE_MARGIN, _BAR_SPACING)

    def _paint_bars(self, painter: QPainter, head: float) -> None:
        if self._bars is None:
            self._bars = self._lay_out_bars()
        for left, right, opacity in ((0, head, 1.0), (head, self.width(), _UNPLAYED_OPACITY)):
            painter.save()
            painter.setClipRect(QRectF(left, 0, max(right - left, 0), self.height()))
            painter.setOpacity(opacity)
            for speaker, lines in self._bars.items():
                plain = QColor(self._text.theme.colours.accent)
                colour = self._text.headers.colour(speaker) if self._segments else plain
                painter.setPen(QPen(colour, _BAR_WIDTH, c=Qt.PenCapStyle.RoundCap))
                painter.drawLines(lines)
            painter.restore()

    def _lay_out_bars(self) -> dict[str | None, list[QLineF]]:
        count, reach = (
            self._drawable_width // _BAR_SPACING,
            (self.height() - _NAMES_HEIGHT - _RULER_HEIGHT) / 2 - 2,
        )
        middle, step = _NAMES_HEIGHT + 2 + reach, self.span * _BAR_SPACING / self._drawable_width
        bars = defaultdict(list)
        for number, height in enumerate(
            self._envelope.bar_heights(self.begins, self.begins + count * step, count)
        ):
            x, half = _SIDE_MARGIN + number * _BAR_SPACING + _BAR_WIDTH / 2, max(height * reach, 0.1)
            speaker = self.speaker_at(self.begins + (number + 0.5) * step)
            bars[speaker].append(QLineF(x, middle - half, x, middle + half))
        return bars

    def _paint_speaker_names(self, painter: QPainter) -> None:
        """Write each speaker's name where they begin, if their segment is wide enough for it."""
        free, shortest = 0.0, self.span * 16 / self._drawable_width
        for segment in self._segments:
            if segment.ends - segment.begins >= shortest and segment.ends > self.begins:
                left = max(self.x_of(segment.begins), _SIDE_MARGIN)
                room = min(self.x_of(segment.ends), self.width() - _SIDE_MARGIN) - left
                width = painter.fontMetrics().horizontalAdvance(segment.speaker)
                if left >= free and width <= room + 4:
                    painter.setPen(self._text.headers.colour(segment.speaker))
                    painter.drawText(QPointF(left, _NAMES_HEIGHT - 4), segment.speaker)
                    free = left + width + 6

    def _paint_ruler(self, painter: QPainter) -> None:
        colours, bottom = self._text.theme.colours, self.height()
        step = next(
            (step for step in _RULER_STEP_SECONDS if step / self.span * self._drawable_width >= 70),
            _RULER_STEP_SECONDS[-1],
        )
        for second in range(math.ceil(self.begins / step) * step, int(self.begins + self.span) + 1, step):
            x = round(self.x_of(second)) + 0.5
            painter.setPen(QColor(colours.outline))
            painter.drawLine(QLineF(x, bottom - _RULER_HEIGHT + 4, x, bottom - 5))
            if x + painter.fontMetrics().horizontalAdvance(clock(second)) + 8 < self.width():
                painter.setPen(QColor(colours.muted))
                painter.drawText(QPointF(x + 4, bottom - 5), clock(second))
        if self.span < self._player.duration:
            # When zoomed in, draw a line like a scroll bar's thumb to show which part is visible.
            scale = self._drawable_width / self._player.duration
            left = _SIDE_MARGIN + self.begins * scale
            painter.setPen(QPen(QColor(colours.accent), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QLineF(left, bottom - 1.5, left + max(self.span * scale, 4), bottom - 1.5))

    def _rebuild_speaker_segments(self) -> None:
        turns = self._text.session.document.turns
        segments: list[_SpeakerSegment] = []
        for number, turn in enumerate(turns):
            if turn.speaker is not None and turn.begins is not None:
                begins, ends = turn.begins, turn.begins + (turn_duration(turns, number) or 0)
                last = segments[-1] if segments else None
                if last and last.speaker == turn.speaker and 0 <= begins - last.ends < 2:
                    begins = segments.pop().begins
                segments.append(_SpeakerSegment(begins, ends, turn.speaker))
        self._segments = sorted(segments, key=lambda segment: segment.begins)
        self._redraw()

    def _show_time_range(self, begins: float, span: float) -> None:
        self.span = max(span, 0.01)
        self.begins = max(min(begins, self._player.duration - self.span), 0)
        self._redraw()

    def _redraw(self) -> None:
        self._bars, self._playhead = None, round(self.x_of(self._player.position))
        self.update()

    def _follow_playhead(self, seconds: float) -> None:
        """Scroll when the playhead crosses the right edge. Don't scroll if it was already out of view."""
        head, edge = round(self.x_of(seconds)), self.width() - _SIDE_MARGIN
        if self._playhead <= edge < head:
            self._scroll_to_playhead()
        elif head != self._playhead:
            self._playhead = head
            self.update()

    def _scroll_to_playhead(self) -> None:
        if not self.begins <= self._player.position <= self.begins + self.span:
            self._show_time_range(self._player.position - self.span / 10, self.span)
