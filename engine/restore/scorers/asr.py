"""The marks and capitals that were heard in the recording as a scorer: each is a bonus for its class."""

from collections.abc import Iterator

import numpy as np

from engine.models.predictor import Scores
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.trust import among_marks
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head, Weights
from engine.text.words import Case

_BONUSES = np.array([[1, 0, 0, 0], [0, 1, 0.25, 0.25], [0, 0.6, 0.7, 0.2], [0, 0.25, 0.5, 1.5]], np.float32)
"""A row for the mark that was heard, and a column for the one that gains.

Any mark shows a pause. A recogniser ends many a sentence where a transcriber puts a comma. A question is what
the text shows least, and the voice most.
"""
_PUNCTUATED = 30
"""Whisper sometimes writes no marks at all. So a gap with none counts only within so many words of some."""


def trust_in(heard: AsrComparison) -> float:
    """A recogniser that is less sure of its words, as a small Whisper is, has worse marks too."""
    return float(np.interp(heard.usual_confidence, (0.87, 0.97), (0.6, 1.0)))


class AsrScorer:
    def __init__(self, weights: Weights, heard: AsrComparison) -> None:
        self.weights, self._heard = weights, heard

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        heard = self._heard
        punctuated = among_marks(heard.mark, _PUNCTUATED) | (heard.mark > 0)
        marks = _BONUSES[heard.mark] * (heard.has_gap & punctuated)[:, None] * trust_in(heard)
        # A recogniser that gave a capital knew the name. One that gave none may only have missed it.
        telling = np.select([heard.case > Case.LOWER, heard.case == Case.LOWER], [1, 0.5 * punctuated], 0)
        cases = np.eye(len(Case))[heard.case] * telling[:, None]
        yield slice(0, len(words)), {Head.MARK: marks, Head.CASE: cases.astype(np.float32)}
