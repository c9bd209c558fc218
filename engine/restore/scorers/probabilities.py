"""Sums the logits of an engine's scorers into a probability for each class of each head."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from engine.arrays import Floats, softmax
from engine.models.predictor import Scores
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head, Weights


class Scorer(Protocol):
    weights: Weights

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        """Yields the logits of consecutive slices of the words, from the first word to the last."""


class Probabilities:
    """The combined probabilities of several scorers, computed lazily so that a run can be cancelled."""

    def __init__(self, words: WordTable, scorers: Sequence[Scorer]) -> None:
        self.heads = {head for scorer in scorers for head in scorer.weights}
        self._scorers = [_ScorerProgress(scorer, words) for scorer in scorers]

    def advance(self, scored: int) -> int:
        """Runs every scorer past the first `scored` words, and returns how many all have now scored."""
        return min(scorer.score_up_to(scored + 1) for scorer in self._scorers)

    def of(self, head: Head, at: slice) -> Floats:
        """Returns each class's probability for the words in `at`, which must have been scored already."""
        parts = [scorer.logits[head][at] for scorer in self._scorers if head in scorer.logits]
        return softmax(np.sum(parts, axis=0))


class _ScorerProgress:
    def __init__(self, scorer: Scorer, words: WordTable) -> None:
        self._weights, self._slices, self._length = scorer.weights, scorer.score_words(words), len(words)
        self._reached = 0
        self.logits: dict[Head, Floats] = {}

    def score_up_to(self, count: int) -> int:
        while self._reached < count:
            at, scores = next(self._slices)
            for head, weight in self._weights.items():
                if head not in self.logits:
                    self.logits[head] = np.zeros((self._length, scores[head].shape[-1]), np.float32)
                self.logits[head][at] = weight * scores[head]
            self._reached = at.stop
        return self._reached
