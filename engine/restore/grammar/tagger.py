"""Runs the grammar tagger over blocks. Importing this imports torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Floats, softmax
from engine.models.predictor import Predictor, Windows
from engine.restore.grammar.repairs import Repairs
from engine.restore.grammar.tags import HEADS, WINDOW
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.manifest import ADAPTER
from engine.restore.scorers.taggers import WINDOWS, load_encoder
from engine.text.inflections import Inflections

_WINDOWS = Windows(size=WINDOW, margin=10, cost=WINDOWS.cost)


class GrammarTagger:
    def __init__(self, folder: Path, base: Path, device: torch.device) -> None:
        """`folder` has the files that `stet train grammar` makes, and `base` has RoBERTa."""
        self.inflections = Inflections.load(folder)
        self.predictor = Predictor({ADAPTER: load_encoder(folder, ADAPTER, base, device)}, device)
        self._pieces = RobertaPieces(base)

    def probabilities(self, blocks: Sequence[Repairs]) -> Iterator[list[tuple[Floats, Floats]]]:
        """Yields, after each batch, the probabilities of changes and of insertions for the next blocks."""
        tokens = [block.tokens for block in blocks]
        pieces = self._pieces.table_as_written([token for block_tokens in tokens for token in block_tokens])
        changes, insertions = (np.zeros((len(pieces), size), np.float32) for size in HEADS.values())
        edges, done = np.cumsum([0, *map(len, tokens)]), 0
        for at, scores in self.predictor.predict_in_windows(
            ADAPTER, len(pieces), _WINDOWS, pieces.__getitem__
        ):
            changes[at], insertions[at] = (softmax(scores[head]) for head in HEADS)
            finished = int(np.searchsorted(edges[1:], at.stop, side="right"))
            spans = (slice(edges[number], edges[number + 1]) for number in range(done, finished))
            yield [(changes[span], insertions[span]) for span in spans]
            done = finished
