"""Suggestions and checks on the page: painting them behind the text, and picking one with a click."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QPointF
from PySide6.QtGui import QPainter

from editor.page.editable import EditablePage
from editor.page.row import Row
from editor.review.highlights import boxes_of, check_boxes, paint_check, paint_highlight, paint_spotlight
from editor.review.pending import PendingCounts
from editor.review.reviewer import Reviewer
from engine.transcript.checking import extent, stop_of
from engine.transcript.checks import Check, CheckKind
from engine.transcript.stops import Stop, step
from engine.transcript.suggestion import State

_CLICK_TOLERANCE = 2


class ReviewLayer(QObject):
    def __init__(self, text: EditablePage, reviewer: Reviewer, pending: PendingCounts) -> None:
        super().__init__(text)
        self._text, self._session, self._reviewer, self._pending = text, text.session, reviewer, pending
        text.layers.append(self._paint)
        text.clicked.connect(self._pick)
        reviewer.queue.changed.connect(text.viewport().update)

    def _checks(self, row: Row) -> Iterator[Check]:
        if self._reviewer.queue.by_checks:
            start, end = map(row.view.source, row.in_sight())
            checks = self._pending.checks_of(self._session.document.block(row.turn, row.block))
            yield from (check for check in checks if start < check.end and check.start < end)

    def _paint(self, painter: QPainter, row: Row) -> None:
        colours, current, queue = self._text.theme.colours, self._reviewer.current, self._reviewer.queue
        if current is not None and (current.turn, current.block) == (row.turn, row.block):
            paint_spotlight(painter, row, *extent(current, row.view), colours.accent)
        for check in self._checks(row):
            paint_check(painter, row, check, colours)
        threshold, pending = 0 if queue.by_checks else queue.threshold / 100, State.PENDING
        for span in row.spans():
            item = span.suggestion
            if item.state is pending:
                doubtful = item.cause is None and item.confidence < threshold
                for box in boxes_of(row, span):
                    paint_highlight(painter, box, span, colours, doubtful=doubtful)

    def _pick(self, point: QPointF) -> None:
        row, point = self._text.row_under(point)
        stops = {
            index: stop for stop in self._reviewer.stops_in(row.turn, row.block) for index in stop.indices
        }
        near = [
            (abs(box.center().x() - point.x()), span)
            for span in row.spans()
            if span.suggestion.state is State.PENDING
            for box in boxes_of(row, span)
            if box.adjusted(
                -_CLICK_TOLERANCE, -_CLICK_TOLERANCE, _CLICK_TOLERANCE, _CLICK_TOLERANCE
            ).contains(point)
        ]
        checks = (
            item
            for item in self._checks(row)
            # A speaker check covers a whole passage, where a click should only place the caret.
            if item.kind is not CheckKind.SPEAKER
            and any(box.contains(point) for box in check_boxes(row, item))
        )
        if check := next(checks, None):
            self._reviewer.pick(stop_of(self._session.document, row.turn, row.block, check))
        elif near:
            span = min(near, key=lambda item: item[0])[1]
            self._reviewer.pick(stops.get(span.index) or self._causing_stop(row, span.index))

    def _causing_stop(self, row: Row, index: int) -> Stop | None:
        """The mark or removal that a sentence's first capital, or a question's sign, is decided with."""
        document = self._session.document
        capital = document.block(row.turn, row.block).suggestions[index]
        stop: Stop | None = Stop(row.turn, row.block, (index,), capital)
        if stop and capital.is_sign:
            later = self._reviewer.stops_in(row.turn, row.block)
            asking = (it for it in later if "?" in it.suggestion.original + it.suggestion.proposed)
            return next((it for it in asking if it.suggestion.start >= capital.start), None)
        for _ in range(3):
            stop = stop and step(document, stop, back=True)
            if stop and (stop.suggestion.is_mark or stop.suggestion.feature is capital.cause):
                return stop
        return None
