"""The engines in which RoBERTa has its say on marks and casing. The other stages are the bundled GRUs'.

RoBERTa reads the bare words. What the file's own marks, capitals, turns and pauses add is measured with the
GRU tagger, as the difference between its scores with them and without, and is added to RoBERTa's scores.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import torch

from engine.models.eight_bits import has_eight_bits
from engine.models.encoder import EncoderTagger
from engine.models.predictor import Alongside, Scores, Windows
from engine.models.weights import load_adapter, load_tagger
from engine.restore.gru import SECOND_OPINION, WINDOWS, GruEngine
from engine.restore.language import Language
from engine.restore.pieces import Pieces
from engine.restore.wording import Wording

ADAPTER = "adapter"
ENCODER_WINDOWS = Windows(size=126, margin=13, cost=12)
"""At four pieces a word, a window still fits RoBERTa's 512 places."""
_ALL_BUT_WORDS = ("mark", "case", "boundary", "pause", "drawl")

Blend = Mapping[str, Mapping[str, float]]
"""For each head, the weights of RoBERTa's scores and of the GRU's for the bare words."""


def open_encoder(folder: Path, base: Path, device: torch.device) -> EncoderTagger:
    encoder = load_adapter(folder, ADAPTER, base)
    if has_eight_bits(device):
        encoder.quantise()
    return encoder


class TransformerEngine(GruEngine):
    def __init__(
        self, gru: Path, stages: list[str], device: torch.device, folder: Path, base: Path, blend: Blend
    ) -> None:
        super().__init__(gru, stages, Language(), device)
        self.pieces, self._blend = Pieces(base), blend
        self.predictor.taggers[ADAPTER] = open_encoder(folder, base, device)

    def consult(self, folder: Path, name: str) -> None:
        """From now on, change a mark only if that tagger agrees."""
        self.predictor.taggers[SECOND_OPINION] = load_tagger(folder, name)

    def tag(self, words: Wording) -> Iterator[tuple[slice, Scores]]:
        def sweep(name: str, *hidden: str) -> Alongside:
            return Alongside(
                self.predictor.sweep(name, len(words), WINDOWS, partial(words.inputs, hidden=hidden))
            )

        informed, bare, second = sweep("words"), sweep("words", *_ALL_BUT_WORDS), sweep(SECOND_OPINION)
        table = self.pieces.table(words.spellings)
        for at, read in self.predictor.sweep(
            ADAPTER, len(words), ENCODER_WINDOWS, lambda places: table[words.evidence.spelling[places]]
        ):
            scores, prior = informed.take(at), bare.take(at)
            for head, weights in self._blend.items():
                scores[head] = (
                    scores[head] + weights["roberta"] * read[head] + (weights["gru"] - 1) * prior[head]
                )
            if SECOND_OPINION in self.predictor.taggers:
                scores[SECOND_OPINION] = second.take(at)["mark"]
            yield at, scores
