"""The review's settings: whether it visits the checks or every suggestion, and in which order."""

import statistics
import time
from collections import deque
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QSpinBox

from editor.shell.settings import Settings
from editor.shell.widgets import with_accessible_name
from engine.storage.settings import Setting
from engine.transcript import checking, stops
from engine.transcript.checking import Order
from engine.transcript.checks import LEAST_RISK, LIKELY_RISK
from engine.transcript.document import Document
from engine.transcript.model import Position
from engine.transcript.stops import Stop

LOWEST_THRESHOLD, DEFAULT_THRESHOLD, HIGHEST_THRESHOLD = 50, 80, 99
EVERY_SUGGESTION = "every"
ORDERS = {
    Order.WORST_FIRST: "Checks, Most Important First",
    Order.READING: "Checks in Reading Order",
    EVERY_SUGGESTION: "Every Suggestion",
}
_ORDER = Setting[str]("review.order", Order.WORST_FIRST.value, ORDERS)
_THRESHOLD = Setting("review.level", DEFAULT_THRESHOLD)
_ONLY_DOUBTFUL = Setting("review.only_doubtful", False)
_WITH_UNLIKELY = Setting("review.unlikely", False)
_MIN_CHECK_SECONDS = 2.0
"""Faster answers don't shorten the estimate of the time left, since nobody reads a check in less."""
_DEFAULT_CHECK_SECONDS = 4.0
"""The time that a check is assumed to take, until the user's own answers have been timed."""
_MAX_CHECK_SECONDS = 30.0
"""An answer that takes longer is left out of the time estimate, since the user probably took a break."""

_Value = TypeVar("_Value")


class ReviewQueue(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        self.order = settings[_ORDER]
        self.threshold = min(max(settings[_THRESHOLD], LOWEST_THRESHOLD), HIGHEST_THRESHOLD)
        """A suggestion whose confidence is below this percentage counts as doubtful."""
        self.only_doubtful = settings[_ONLY_DOUBTFUL]
        self.includes_unlikely_checks = settings[_WITH_UNLIKELY]
        self._check_durations = deque([_DEFAULT_CHECK_SECONDS] * 5, maxlen=25)
        self._answer_timer_start = 0.0
        self._ranking = checking.CheckRanking()

    @property
    def reviews_checks(self) -> bool:
        """Whether the review visits the checks, rather than every suggestion."""
        return self.order != EVERY_SUGGESTION

    @property
    def least_risk(self) -> float:
        """The lowest probability of a mistake at which a check is shown."""
        return LEAST_RISK if self.includes_unlikely_checks else LIKELY_RISK

    @property
    def seconds_per_check(self) -> float:
        return max(statistics.median(self._check_durations), _MIN_CHECK_SECONDS)

    def set_order(self, order: str) -> None:
        self.order = order
        self._store_setting(_ORDER, order)

    def set_threshold(self, threshold: int) -> None:
        self.threshold = threshold
        self._store_setting(_THRESHOLD, threshold)

    def toggle_only_doubtful(self) -> None:
        self.only_doubtful = not self.only_doubtful
        self._store_setting(_ONLY_DOUBTFUL, self.only_doubtful)

    def toggle_unlikely_checks(self) -> None:
        self.includes_unlikely_checks = not self.includes_unlikely_checks
        self._store_setting(_WITH_UNLIKELY, self.includes_unlikely_checks)

    def next_check(self, document: Document, start: Stop | Position, *, back: bool = False) -> Stop | None:
        if not self.reviews_checks:
            return None
        return checking.next_check_stop(
            document, start, Order(self.order), self.least_risk, back=back, ranking=self._ranking
        )

    def next_suggestion(
        self, document: Document, start: Stop | Position, *, back: bool = False
    ) -> Stop | None:
        """Return the next suggestion to review. Commas are skipped unless the order is "Every Suggestion"."""
        below = self.threshold / 100 if self.only_doubtful and not self.reviews_checks else stops.ANY
        return stops.next_suggestion_stop(
            document, start, back=back, below=below, commas=not self.reviews_checks
        )

    def make_threshold_box(self) -> QSpinBox:
        box = with_accessible_name("Doubtful below this percentage", QSpinBox(suffix="% sure"))
        box.setRange(LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
        box.setValue(self.threshold)
        box.valueChanged.connect(self.set_threshold)
        return box

    def start_answer_timer(self) -> None:
        self._answer_timer_start = time.monotonic()

    def record_answer_time(self) -> None:
        if (spent := time.monotonic() - self._answer_timer_start) < _MAX_CHECK_SECONDS:
            self._check_durations.append(spent)

    def _store_setting(self, setting: Setting[_Value], value: _Value) -> None:
        self._settings.remember(setting, value)
        self.changed.emit()
