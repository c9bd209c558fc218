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
        # The capital of a sentence's or a cue's first word says nothing of the word.
        opens = np.concatenate([[True], ENDS[given.mark] | (given.boundary != Boundary.NONE)])[:-1]
        telling = trust.doubted & ~words.shouted & (~opens | (given.case >= Case.UPPER))
        # A recogniser that gave a capital knew the name. One that gave none may only have missed it.
        case_weight = telling * np.where(given.case == Case.LOWER, trust.weight / 4, trust.capitals)
        marks = np.eye(len(Mark), dtype=np.float32)[given.mark] * trust.weight[:, None]
        cases = np.eye(len(Case), dtype=np.float32)[given.case] * case_weight[:, None]
        yield slice(0, len(words)), {Head.MARK: marks, Head.CASE: cases.astype(np.float32)}
