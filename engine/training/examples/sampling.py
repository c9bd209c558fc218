"""Samples windows of words from a stream, choosing each source by its weight."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.restore.inputs.evidence import ENDS
from engine.training.examples.damage import BatchRandom
from engine.training.examples.stream import WordStream


class Sampler:
    def __init__(
        self, stream: WordStream, mix: Mapping[str, float], batch: int, sizes: Sequence[int]
    ) -> None:
        self._stream, self._batch, self._sizes = stream, batch, sizes
        self._spans = np.array([stream.sources[name] for name in mix])
        self._shares = np.array(list(mix.values())) / sum(mix.values())

    def windows(self, rng: np.random.Generator) -> tuple[Ints, Ints, bool]:
        """Draws a batch of windows.

        Returns each window's source, its words' positions in the stream, and whether this batch is one of the
        few that hold short, whole sentences.
        """
        whole_sentences = rng.random() < 0.06
        steps = int(rng.integers(3, 24) if whole_sentences else rng.choice(self._sizes))
        count = self._batch // steps
        sources = rng.choice(len(self._shares), count * (400 if whole_sentences else 1), p=self._shares)
        low, high = self._spans[sources].T
        starts = rng.integers(low, np.maximum(high - steps, low + 1))
        if whole_sentences:
            edges = self._stream.words["mark"].take([starts - 1, starts + steps - 1], mode="clip")
            chosen = np.argsort(~ENDS[edges].all(axis=0), kind="stable")[:count]
            sources, starts = sources[chosen], starts[chosen]
        return sources, starts[:, None] + np.arange(steps), whole_sentences

    def words_with_asr_errors(
        self, draw: BatchRandom, places: Ints, error_rate: float | NDArray[np.float64]
    ) -> NDArray[np.void]:
        """Returns the words at `places`, with ASR-like deletions and repeats at the rate `error_rate`."""
        shifts = np.cumsum(draw.word_flags(error_rate).astype(int) - draw.word_flags(error_rate / 4), axis=1)
        words: NDArray[np.void] = self._stream.words.take(places + shifts, mode="clip")
        return words
