"""Estimates the probability that words are wrong or missing, with one logistic regression per `Place`.

`stet train speech` fits the weights. The features come from `word_evidence.py` and `other_readings.py`.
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

RiskInputs = Mapping[str, ArrayLike]
"""The risk model's input features, by name. Each value is an array with a number per place, or one number."""


class Place(StrEnum):
    """The kinds of place in a text that the risk model has separate weights for."""

    WORD = "word"
    """A word that Parakeet transcribed, for which alternative decodings exist."""
    GAP = "gap"
    """The gap between two words that Parakeet transcribed."""
    PASSAGE = "passage"
    """A run of neighbouring risky words and gaps, which get one check together."""
    DIFFERENCE = "difference"
    """A place where an imported or typed text differs from an ASR result."""
    CONFIDENCE = "confidence"
    """A word for which the only evidence is a recogniser's confidence."""


class RiskModel(msgspec.Struct, frozen=True):
    weights: dict[Place, dict[str, float]]
    version: int = 1

    def risks(self, place: Place, inputs: RiskInputs) -> Floats:
        weights = self.weights[place]
        terms = (weights[name] * np.asarray(values, np.float32) for name, values in inputs.items())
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
    """Returns the moving average of `values`, over `reach` neighbours on each side."""
    window, given = np.ones(2 * reach + 1), np.asarray(values, np.float32)
    if not len(given):
        return given
    sums, counts = (np.convolve(each, window)[reach:-reach] for each in (given, np.ones(len(given))))
    return np.asarray(sums / counts, np.float32)
