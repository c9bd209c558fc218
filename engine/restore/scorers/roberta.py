"""A scorer that runs RoBERTa with an adapter on the words alone."""

from collections.abc import Iterator
from pathlib import Path

import torch

from engine.models.encoder import EncoderTagger
from engine.models.int8 import has_int8
from engine.models.predictor import Predictor, Scores, Windows
from engine.models.weights import load_adapter
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Roberta

WINDOWS = Windows(size=126, margin=13, cost=18)
"""At four pieces a word, a window still fits RoBERTa's 512 positions."""


class RobertaScorer:
    def __init__(self, declared: Roberta, predictor: Predictor, base: Path) -> None:
        self.weights = declared.weights
        self._tagger, self._predictor, self._pieces = declared.tagger, predictor, RobertaPieces(base)

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        pieces = self._pieces.table(words.spellings)[words.evidence.spelling]
        return self._predictor.sweep(self._tagger, len(words), WINDOWS, pieces.__getitem__)


def open_encoder(folder: Path, name: str, base: Path, device: torch.device) -> EncoderTagger:
    encoder = load_adapter(folder, name, base)
    if has_int8(device):
        encoder.quantise()
    return encoder
