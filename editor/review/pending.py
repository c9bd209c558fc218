"""Counts the open checks and pending suggestions, and shows their positions beside the scroll bar."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from editor.page.editable import EditablePage
from editor.review.queue import ReviewQueue
from editor.session import Session
from editor.shell.widgets import debounced
from engine.transcript.change import Change
from engine.transcript.checking import open_checks
from engine.transcript.checks import Check
from engine.transcript.features import Feature
from engine.transcript.model import Block
from engine.transcript.stops import stops_in

_TICK_HEIGHT = 2


@dataclass(frozen=True, slots=True)
class BlockSummary:
    """A block's pending suggestions (its stops) and its open checks."""

    block: Block
    """Holding this reference stops Python from reusing `id(block)`, which is the cache's key."""
    confidences: list[float]
    """The stops' confidences in rising order. `places` and `features` are in the same order."""
    places: list[float]
    """How far through the block each stop lies, from 0 to 1."""
    features: list[Feature]
    checks: list[Check]
    """The checks that the review will ask about, in reading order."""


class PendingCounts(QObject):
    """Counts the open checks and the high-confidence ("sure") suggestions whenever editing pauses."""

    counted = Signal()

    def __init__(self, session: Session, queue: ReviewQueue) -> None:
        super().__init__(session)
        self._session, self._queue = session, queue
        self._cache: dict[int, BlockSummary] = {}
        """Each block's summary, keyed by `id(block)`. Blocks are immutable, so a summary never goes stale."""
        self.sure = self.checks = 0
        self.has_sure_suggestions = False
        """Whether any high-confidence suggestion is pending.

        Unlike `sure`, this flag is updated at once after a change, so that commands are enabled without
        delay.
        """
        session.features_changed.connect(self._clear_cache)
        session.replaced.connect(self._clear_cache)
        session.replaced.connect(self._reset_counts)
        session.changed.connect(self._update_has_sure_suggestions)
        session.updated.connect(debounced(self, 150, self._recount))
        queue.changed.connect(self._clear_cache)
        queue.changed.connect(self._recount)

    def open_checks_of(self, block: Block) -> list[Check]:
        if known := self._cache.get(id(block)):
            return known.checks
        return open_checks(block, self._session.document.features, self._queue.least_risk)

    def count_checks_now(self) -> int:
        """Count the checks now, without waiting for typing to pause."""
        self._recount()
        return self.checks

    def block_summaries(self) -> list[BlockSummary]:
        cache, blocks = self._cache, (block for turn in self._session.document.turns for block in turn.blocks)
        found = [cache.get(id(block)) or self._summarise_block(block) for block in blocks]
        self._cache = {id(stops.block): stops for stops in found}
        return found

    def _recount(self) -> None:
        found, threshold = self.block_summaries(), self._queue.threshold / 100
        blocks = [stops.confidences for stops in found]
        self.checks = sum(len(item.checks) for item in found)
        self.sure = sum(len(confidences) - bisect_left(confidences, threshold) for confidences in blocks)
        self.has_sure_suggestions = self.sure > 0
        self.counted.emit()

    def _reset_counts(self) -> None:
        self.sure = self.checks = 0

    def _clear_cache(self) -> None:
        self._cache, self.has_sure_suggestions = {}, self._session.document.tally.any_pending

    def _update_has_sure_suggestions(self, change: Change) -> None:
        document, threshold = self._session.document, self._queue.threshold / 100
        if not self.has_sure_suggestions and document.tally.any_pending:
            changed = [
                self._summarise_block(document.block(*place)) for place in change.swapped_blocks() or ()
            ]
            self.has_sure_suggestions = any(
                max(item.confidences, default=0) >= threshold for item in changed or self.block_summaries()
            )

    def _summarise_block(self, block: Block) -> BlockSummary:
        stops = stops_in(block, self._session.document.features, 0, 0)
        items = sorted((stop.suggestion for stop in stops), key=lambda item: item.confidence)
        features = self._session.document.features
        length = max(len(block.text), 1)
        return BlockSummary(
            block,
            [item.confidence for item in items],
            [item.start / length for item in items],
            [item.feature for item in items],
            open_checks(block, features, self._queue.least_risk),
        )


class ScrollTicks(QWidget):
    """A strip beside the scroll bar, with a tick at the position of each check.

    When the user reviews every suggestion, the ticks mark suggestions instead, in their features' colours.
    Ticks for low-confidence places are longer.
    """

    def __init__(self, text: EditablePage, queue: ReviewQueue, pending: PendingCounts) -> None:
        super().__init__()
        self.setObjectName("page")
        self._text, self._queue, self._pending = text, queue, pending
        self.ticks: dict[int, tuple[float, Feature | None]] = {}
        """Maps a y coordinate to the lowest confidence there and its feature (None for a check)."""
        self.setFixedWidth(10)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._place_soon = debounced(self, 250, self._place_ticks)
        text.session.updated.connect(self._place_soon)
        queue.changed.connect(self._place_soon)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_soon()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        y = event.position().y() / self.height() * self._text.page_layout.documentSize().height()
        self._text.verticalScrollBar().setValue(round(y - self._text.viewport().height() / 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, threshold = self._text.theme.colours, self._queue.threshold / 100
        with QPainter(self) as painter:
            for y, (confidence, feature) in self.ticks.items():
                doubtful = confidence < threshold
                painter.setOpacity(0.85 if doubtful else 0.4)
                colour = QColor(colours.feature(feature) if feature else colours.check)
                painter.fillRect(QRect(1, y, 7 if doubtful else 4, _TICK_HEIGHT), colour)

    def _place_ticks(self) -> None:
        layout, pitch = self._text.page_layout, _TICK_HEIGHT + 1
        ticks: dict[int, tuple[float, Feature | None]] = {}
        tops, scale = (
            layout.row_tops,
            self.height() / max(layout.documentSize().height(), self.height()) / pitch,
        )
        for stops, (first, end) in zip(
            self._pending.block_summaries(), self._text.mirror.row_ranges(), strict=True
        ):
            top, height = tops[first] * scale, (tops[end] - tops[first]) * scale
            for confidence, place, feature in self._ticks_of(stops):
                y = int(top + place * height) * pitch
                if y not in ticks or confidence < ticks[y][0]:
                    ticks[y] = confidence, feature
                if height < 1:
                    break
        self.ticks = ticks
        self.update()

    def _ticks_of(self, stops: BlockSummary) -> Iterable[tuple[float, float, Feature | None]]:
        if self._queue.reviews_checks:
            return (
                (1 - check.risk, check.end / max(len(stops.block.text), 1), None) for check in stops.checks
            )
        return zip(stops.confidences, stops.places, stops.features, strict=True)
