"""A scorer that favours the marks and capitals which ASR found in the recording."""

from collections.abc import Iterator

import numpy as np

from engine.models.predictor import Scores
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.trust import among_marks
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head, Weights
from engine.text.words import Case

_BONUSES = np.array([[1, 0, 0, 0], [0, 1, 0.25, 0.25], [0, 0.6, 0.7, 0.2], [0, 0.25, 0.5, 1.5]], np.float32)
"""The logit bonus for each mark (column), given the mark that ASR wrote (row).

Any mark shows a pause. ASR often ends a sentence where a transcriber puts a comma. Question marks get the
largest bonus, since the voice shows them better than the text does.
"""
_PUNCTUATED = 30
"""Whisper sometimes writes no marks at all, so a missing mark counts only within this many words of one."""


def trust_in(heard: AsrComparison) -> float:
    """Returns a weight for the ASR's marks. A model that is less sure of its words has worse marks too."""
    return float(np.interp(heard.usual_confidence, (0.87, 0.97), (0.6, 1.0)))


class AsrScorer:
    def __init__(self, weights: Weights, heard: AsrComparison) -> None:
        self.weights, self._heard = weights, heard

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        heard = self._heard
        punctuated = among_marks(heard.mark, _PUNCTUATED) | (heard.mark > 0)
        marks = _BONUSES[heard.mark] * (heard.has_gap & punctuated)[:, None] * trust_in(heard)
        # A capital from ASR is strong evidence of a name. Lower case is weaker, as it may have missed one.
        telling = np.select([heard.case > Case.LOWER, heard.case == Case.LOWER], [1, 0.5 * punctuated], 0)
        cases = np.eye(len(Case))[heard.case] * telling[:, None]
        yield slice(0, len(words)), {Head.MARK: marks, Head.CASE: cases.astype(np.float32)}
