"""Adding up an engine's scorers into one chance for each class of each head."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch

from engine.arrays import Floats
from engine.models.predictor import Scores
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head, Weights


class Scorer(Protocol):
    weights: Weights

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        """The logits of one stretch of the words after another, from the first word to the last."""


class Probabilities:
    """Scorers are run no further than is asked for, so that progress and Cancel keep up."""

    def __init__(self, words: WordTable, scorers: Sequence[Scorer]) -> None:
        self.heads = {head for scorer in scorers for head in scorer.weights}
        self._sweeps = [_Sweep(scorer, words) for scorer in scorers]

    def advance(self, beyond: int) -> int:
        """Have every scorer read past this many words. Returns how many all of them have read."""
        return min(sweep.reach(beyond + 1) for sweep in self._sweeps)

    def of(self, head: Head, at: slice) -> Floats:
        """For each of these words, which have been read, the chance of each class."""
        parts = [sweep.logits[head][at] for sweep in self._sweeps if head in sweep.logits]
        return softmax(np.sum(parts, axis=0))


class _Sweep:
    def __init__(self, scorer: Scorer, words: WordTable) -> None:
        self._weights, self._stretches, self._length = scorer.weights, scorer.sweep(words), len(words)
        self._reached = 0
        self.logits: dict[Head, Floats] = {}

    def reach(self, count: int) -> int:
        while self._reached < count:
            at, scores = next(self._stretches)
            for head, weight in self._weights.items():
                if head not in self.logits:
                    self.logits[head] = np.zeros((self._length, scores[head].shape[-1]), np.float32)
                self.logits[head][at] = weight * scores[head]
            self._reached = at.stop
        return self._reached


def softmax(logits: Floats) -> Floats:
    return torch.from_numpy(logits).softmax(dim=-1).numpy()
