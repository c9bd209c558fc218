"""Counts of right and wrong decisions for one class, with accuracy, precision, recall and F1."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from operator import add

import numpy as np

MEASURES = ("accuracy", "precision", "recall", "f1")
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Counts:
    """The counts for one class, such as commas. Its measures are percentages, or 0 if undefined."""

    right: int
    extra: int
    missed: int
    errors: int
    """The number of positions with a wrong decision.

    A comma in place of a period is one error, although it counts in both `extra` and `missed`.
    """
    places: int
    """The number of positions at which a decision was scored."""

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, astuple(self), astuple(other)))

    @property
    def support(self) -> int:
        return self.right + self.missed

    @property
    def accuracy(self) -> float:
        return _percentage(max(0, self.places - self.errors), self.places)

    @property
    def precision(self) -> float:
        return _percentage(self.right, self.right + self.extra)

    @property
    def recall(self) -> float:
        return _percentage(self.right, self.support)

    @property
    def f1(self) -> float:
        return _percentage(2 * self.right, 2 * self.right + self.extra + self.missed)


def calibration_error(proposals: Sequence[tuple[float, bool]]) -> float | None:
    """Returns the expected calibration error of (confidence, is correct) pairs, in percentage points."""
    if not proposals:
        return None
    confidence, right = np.array(proposals, float).T
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return 100 * float(np.abs(np.bincount(bins, confidence - right)).sum()) / len(proposals)


def _percentage(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
