"""Breaks long turns into paragraphs, always at the end of a sentence."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.restore.decode.marks import Marks
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.transcript.features import Feature
from engine.transcript.suggestion import Suggestion

_MIN_WORDS_TO_BREAK = 150
"""Only paragraphs with at least this many words are broken up."""
_MIN_PARAGRAPH_WORDS = 40
"""A break must leave at least this many words on each side."""
_LENGTHS, _THRESHOLDS = (_MIN_PARAGRAPH_WORDS, 90, 150, 240), (0.5, 0.25, 0.1, 0.0)
"""The probability needed for a break at each paragraph length. It falls as the paragraph grows."""
_SURE_END = 0.65
"""A break needs a sentence end that is at least this probable, so that its period is seldom rejected."""


class Paragraphs:
    def __init__(self, words: WordTable, marks: Marks, request: Request) -> None:
        self._words, self._marks, self._request = words, marks, request
        self._probabilities = np.zeros(len(words))
        self._breaks = np.concatenate([[-1], np.flatnonzero(words.evidence.boundary >= Boundary.PARAGRAPH)])
        self._last_suggested_break = -1

    def choose(self, at: slice, probabilities: Floats) -> None:
        self._probabilities[at] = probabilities[:, 1]

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        words, marks = self._words, self._marks
        ends = np.flatnonzero(ENDS[marks.chosen[at]] & (marks.end_probability[at] >= _SURE_END)) + at.start
        numbers = np.searchsorted(self._breaks, ends)
        before, after = self._breaks[numbers - 1], self._breaks[numbers]
        is_long_enough = (after - before >= _MIN_WORDS_TO_BREAK) & (after - ends >= _MIN_PARAGRAPH_WORDS)
        for index, previous_break in zip(
            ends[is_long_enough].tolist(), before[is_long_enough].tolist(), strict=True
        ):
            length = index - max(previous_break, self._last_suggested_break)
            if length < _MIN_PARAGRAPH_WORDS or self._probabilities[index] < np.interp(
                length, _LENGTHS, _THRESHOLDS
            ):
                continue
            space = words.between[index].find(" ")
            is_suggested = marks.cause_of_end_change(index) is not None
            if space < words.gaps[index].at or (
                is_suggested and Feature.PERIODS not in self._request.features
            ):
                continue
            self._last_suggested_break = index
            confidence = min(self._probabilities[index], marks.confidence[index])
            yield Suggestion(
                Feature.PARAGRAPHS, words.ends[index] + space, " ", "\n", round(float(confidence), 3)
            )
