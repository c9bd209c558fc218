"""Paints suggestions and checks behind the page's text, and selects the one that the user clicks."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QPointF
from PySide6.QtGui import QPainter

from editor.page.editable import EditablePage
from editor.page.row import Row
from editor.review.highlights import (
    Emphasis,
    check_boxes,
    paint_check,
    paint_current_stop_frame,
    paint_highlight,
    suggestion_boxes,
)
from editor.review.pending import PendingCounts
from editor.review.reviewer import Reviewer
from editor.shell.commands import Command
from editor.shell.settings import Settings
from engine.storage.settings import Setting
from engine.transcript.checking import stop_for_check, stop_span_in_view
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.stops import Stop, next_suggestion_stop
from engine.transcript.suggestion import State, Suggestion

_CLICK_TOLERANCE = 2
_CALM = Setting("view.calm", False)


class ReviewLayer(QObject):
    def __init__(
        self, text: EditablePage, reviewer: Reviewer, pending: PendingCounts, settings: Settings
    ) -> None:
        super().__init__(text)
        self._text, self._session, self._reviewer, self._pending = text, text.session, reviewer, pending
        self._settings, self._is_calm = settings, settings[_CALM]
        self._emphasised_feature: Feature | None = None
        text.layers.append(self._paint_highlights)
        text.clicked.connect(self._select_stop_at)
        reviewer.queue.changed.connect(text.viewport().update)

    def command(self) -> Command:
        return Command(
            "view.calm",
            "Calmer &Highlights",
            self._toggle_calm_highlights,
            (),
            "View",
            3,
            checked=lambda: self._is_calm,
            needs_transcript=False,
        )

    def emphasise_feature(self, feature: Feature | None) -> None:
        """Emphasise one feature's suggestions and fade the rest. Pass None to show all features alike."""
        self._emphasised_feature = feature
        self._text.viewport().update()

    def _toggle_calm_highlights(self) -> None:
        self._is_calm = not self._is_calm
        self._settings.remember(_CALM, self._is_calm)
        self._text.viewport().update()

    def _emphasis_for(self, item: Suggestion) -> Emphasis:
        queue = self._reviewer.queue
        if (
            self._emphasised_feature in self._session.document.features
            or self._emphasised_feature is Feature.EDITS
        ):
            return Emphasis.STRONG if item.feature is self._emphasised_feature else Emphasis.CALM
        if not queue.reviews_checks and item.cause is None and item.confidence < queue.threshold / 100:
            return Emphasis.STRONG
        return Emphasis.CALM if self._is_calm else Emphasis.PLAIN

    def _visible_checks(self, row: Row) -> Iterator[Check]:
        if self._reviewer.queue.reviews_checks:
            start, end = map(row.view.source_offset, row.visible_offsets())
            checks = self._pending.open_checks_of(self._session.document.block(row.turn, row.block))
            yield from (check for check in checks if start <= check.end and check.start <= end)

    def _paint_highlights(self, painter: QPainter, row: Row) -> None:
        colours, current = self._text.theme.colours, self._reviewer.current
        if current is not None and (current.turn, current.block) == (row.turn, row.block):
            paint_current_stop_frame(painter, row, *stop_span_in_view(current, row.view), colours.accent)
        for check in self._visible_checks(row):
            paint_check(painter, row, check, colours)
        for span in row.visible_spans():
            if span.suggestion.state is State.PENDING:
                for box in suggestion_boxes(row, span):
                    paint_highlight(painter, box, span, colours, self._emphasis_for(span.suggestion))

    def _select_stop_at(self, point: QPointF) -> None:
        row, point = self._text.row_under(point)
        stops = {
            index: stop for stop in self._reviewer.stops_in(row.turn, row.block) for index in stop.indices
        }
        near = [
            (abs(box.center().x() - point.x()), span)
            for span in row.visible_spans()
            if span.suggestion.state is State.PENDING
            for box in suggestion_boxes(row, span)
            if box.adjusted(
                -_CLICK_TOLERANCE, -_CLICK_TOLERANCE, _CLICK_TOLERANCE, _CLICK_TOLERANCE
            ).contains(point)
        ]
        checks = (
            item
            for item in self._visible_checks(row)
            # Skip speaker checks: each covers a whole passage, where a click should only place the caret.
            if item.kind is not CheckKind.SPEAKER
            and any(box.contains(point) for box in check_boxes(row, item))
        )
        if check := next(checks, None):
            self._reviewer.go_to_clicked_stop(
                stop_for_check(self._session.document, row.turn, row.block, check)
            )
        elif near:
            span = min(near, key=lambda item: item[0])[1]
            self._reviewer.go_to_clicked_stop(stops.get(span.index) or self._causing_stop(row, span.index))

    def _causing_stop(self, row: Row, index: int) -> Stop | None:
        """Return the stop that the suggestion at `index` depends on. Deciding that stop decides both.

        For example, the capital that starts a sentence depends on the period before it, and a Spanish "¿" on
        the "?" after it.
        """
        document = self._session.document
        capital = document.block(row.turn, row.block).suggestions[index]
        stop: Stop | None = Stop(row.turn, row.block, (index,), capital)
        if stop and capital.is_sign:
            later = self._reviewer.stops_in(row.turn, row.block)
            asking = (it for it in later if "?" in it.suggestion.original + it.suggestion.proposed)
            return next((it for it in asking if it.suggestion.start >= capital.start), None)
        for _ in range(3):
            stop = stop and next_suggestion_stop(document, stop, back=True)
            if stop and (stop.suggestion.is_mark or stop.suggestion.feature is capital.cause):
                return stop
        return None
