"""A language's list of fillers as a scorer, where there is no labelled speech to train a tagger on."""

from collections.abc import Iterator

import numpy as np

from engine.models.predictor import Scores
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Disfluency, Head, Weights
from engine.text.words import Case

_LOGIT = 4.0


class FillerScorer:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        listed = np.array([words.language.is_filler(word) for word in words.spellings], np.bool_)
        # In capitals, such letters are an acronym: the EM, the UHM.
        is_filler = listed[words.evidence.spelling] & (words.evidence.case != Case.UPPER)
        classes = np.where(is_filler, Disfluency.FILLER, Disfluency.NONE)
        yield (
            slice(0, len(words)),
            {Head.DISFLUENCY: _LOGIT * np.eye(len(Disfluency), dtype=np.float32)[classes]},
        )
