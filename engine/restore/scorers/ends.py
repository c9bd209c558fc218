"""A leaning towards the end of a sentence, for taggers that learnt from edited records of debates.

Stenographers join with a comma what a transcriber of talk writes as two sentences. In a debate the taggers
are mostly sure of which it is, so the leaning changes little there.
"""

from collections.abc import Iterator

import numpy as np

from engine.models.predictor import Scores
from engine.restore.inputs.evidence import ENDS
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head, Weights
from engine.text.marks import Mark


class EndScorer:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        is_bare = (words.evidence.mark == Mark.NONE) & ~words.among_marks
        logits = np.outer(is_bare | words.trust.doubted, ENDS).astype(np.float32)
        yield slice(0, len(words)), {Head.MARK: logits}
