"""One stage of the paper's model: a unidirectional GRU that classifies each character bigram."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.models.predictor import Predictor
from engine.paper.letters import FEATURES, Letters
from engine.transcript.features import Feature

HEAD = "feature"
CPU_STEPS = 50_000
"""The batch size on a CPU, in time steps. It is large because each example is a whole paragraph."""

_LONGEST_PIECE = 1000
_CONTEXT_STEPS = 100
_PIECES_IN_A_BATCH = 128


@dataclass(frozen=True)
class Stage:
    feature: Feature
    earlier: frozenset[Feature]
    """The features that earlier stages have added.

    Their order doesn't matter, because a stage is trained on the true features and not on predicted ones.
    """

    @property
    def name(self) -> str:
        earlier = [feature for feature in FEATURES if feature in self.earlier]
        return "-".join([self.feature, *(["after", *earlier] if earlier else [])])

    def predict(self, letters: Letters, predictor: Predictor, probabilities: Floats) -> Iterator[float]:
        """Fills `probabilities` with the feature's probability at each letter, and yields the progress."""
        bigrams = letters.bigrams(self.feature, self.earlier)
        # A very long paragraph is split into pieces, each with the end of the previous one as context.
        pieces = [
            (max(first, start - _CONTEXT_STEPS), start, min(start + _LONGEST_PIECE, end))
            for first, end in bigrams.paragraphs.tolist()
            for start in range(first, end, _LONGEST_PIECE)
        ]
        pieces.sort(key=lambda piece: piece[2] - piece[0])
        log_odds = np.zeros(len(bigrams.rows), np.float32)
        for number in range(0, len(pieces), _PIECES_IN_A_BATCH):
            batch = pieces[number : number + _PIECES_IN_A_BATCH]
            inputs = pad_spans(bigrams.rows, [(lead, end) for lead, _, end in batch], 0)
            logits = predictor.predict(self.name, inputs[..., None])[HEAD]
            for (lead, start, end), (no, yes) in zip(batch, logits.transpose(0, 2, 1), strict=True):
                log_odds[start:end] = (yes - no)[start - lead : end - lead]
            yield (number + len(batch)) / len(pieces)
        probabilities[:] = 0.5 + 0.5 * np.tanh(log_odds[bigrams.deciding] / 2)


def stages_of(order: Sequence[Feature]) -> list[Stage]:
    return [Stage(feature, frozenset(order[:index])) for index, feature in enumerate(order)]


def pad_spans(values: Ints, spans: Sequence[Sequence[int]], filling: int) -> Ints:
    """Returns `values[start:end]` for each span, as rows padded at the end with `filling`.

    Padding at the end doesn't affect a unidirectional GRU's earlier outputs.
    """
    rows = np.full((len(spans), max(end - start for start, end in spans)), filling)
    for row, (start, end) in zip(rows, spans, strict=True):
        row[: end - start] = values[start:end]
    return rows
