"""A recogniser's marks and capitals as a scorer: each is a bonus for the class that it chose."""

from collections.abc import Iterator

import numpy as np

from engine.models.predictor import Scores
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head, Weights
from engine.text.marks import Mark
from engine.text.words import Case


class GivenScorer:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        given, trust = words.evidence, words.trust
        # The first word of a sentence or a cue is capitalised anyway, so that is no evidence of a name.
        opens = np.concatenate([[True], ENDS[given.mark] | (given.boundary != Boundary.NONE)])[:-1]
        telling = trust.doubted & ~words.shouted & (~opens | (given.case >= Case.UPPER))
        # A capital from ASR is strong evidence of a name. Lower case is weaker, as it may have missed one.
        case_weight = telling * np.where(given.case == Case.LOWER, trust.weight / 4, trust.capitals)
        marks = np.eye(len(Mark), dtype=np.float32)[given.mark] * trust.weight[:, None]
        cases = np.eye(len(Case), dtype=np.float32)[given.case] * case_weight[:, None]
        yield slice(0, len(words)), {Head.MARK: marks, Head.CASE: cases.astype(np.float32)}
