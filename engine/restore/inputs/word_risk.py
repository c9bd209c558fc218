"""The model of the risk that words are wrong or missing: a logistic regression for each kind of place.

`stet train speech` fits it. What it weighs is in `word_evidence.py` and `other_readings.py`.
"""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from resources import resource

RISK_FILE = "word-risk.json"
INTERCEPT = "intercept"

Signs = Mapping[str, ArrayLike]
"""The evidence on some places, by name. Each has a number for each place, or one for all."""


class Place(StrEnum):
    WORD = "word"
    """A word of Parakeet's own text, which has other readings."""
    GAP = "gap"
    """The place between two such words."""
    PASSAGE = "passage"
    """Neighbouring words and gaps that are risky, and share one check."""
    DIFFERENCE = "difference"
    """Where a text from elsewhere differs from an ASR result."""
    CONFIDENCE = "confidence"
    """Any other word that has a confidence from the recogniser that wrote it."""


class RiskModel(msgspec.Struct, frozen=True):
    weights: dict[Place, dict[str, float]]
    version: int = 1

    def risks(self, place: Place, signs: Signs) -> Floats:
        weights = self.weights[place]
        terms = (weights[name] * np.asarray(values, np.float32) for name, values in signs.items())
        return np.asarray((1 + np.tanh(sum(terms, np.float32(weights[INTERCEPT])) / 2)) / 2)

    def save(self, folder: Path) -> None:
        (folder / RISK_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


@cache
def shipped_model() -> RiskModel:
    return msgspec.json.decode(resource("speech", RISK_FILE).read_bytes(), type=RiskModel)


def log_odds(probabilities: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probabilities, np.float32), 0.002, 0.998)
    return np.asarray(np.log(clipped / (1 - clipped)))


def mean_nearby(values: ArrayLike, reach: int) -> Floats:
    """For each value, the mean of those within `reach` of it."""
    window, given = np.ones(2 * reach + 1), np.asarray(values, np.float32)
    if not len(given):
        return given
    sums, counts = (np.convolve(each, window)[reach:-reach] for each in (given, np.ones(len(given))))
    return np.asarray(sums / counts, np.float32)
