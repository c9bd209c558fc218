"""Batches for RoBERTa: bare words only. Marks, capitals and pauses reach it through the GRU tagger."""

from collections.abc import Mapping

import numpy as np

from engine.models.roberta import PAD
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.text.marks import Mark
from engine.text.words import Case, key_of, spelling_of
from engine.training.examples.damage import Dice
from engine.training.examples.sampling import Sampler
from engine.training.examples.stream import IGNORED, Stream
from engine.training.loop import Examples

HEADS = {"mark": len(Mark), "case": len(Case)}
_WINDOW = 128
"""Pieces, with the start and the end. Words beyond are left out, so that no time goes on padding."""


class PieceExamples:
    def __init__(
        self, stream: Stream, pieces: RobertaPieces, mix: Mapping[str, float], windows: int = 6
    ) -> None:
        self._stream, self._pieces = stream, pieces
        self._sampler = Sampler(stream, mix, windows * _WINDOW, [_WINDOW])

    def __call__(self, rng: np.random.Generator) -> Examples:
        _, places, whole = self._sampler.windows(rng)
        dice = Dice(rng, places.shape)
        misheard = dice.windows(0.3) * dice.level(0, 0.05)
        words = self._sampler.heard(dice, places, 0 if whole else misheard)
        form, swapped = words["form"].copy(), dice.words(misheard)
        form[swapped] = rng.permutation(form.ravel())[: swapped.sum()]
        no_apostrophes = np.broadcast_to(dice.windows(0.08), form.shape)
        spellings = [
            (key_of if bare else spelling_of)(self._stream.forms[number])
            for number, bare in zip(form.flat, no_apostrophes.flat, strict=True)
        ]
        inputs = self._pieces.table(spellings).reshape(*form.shape, -1)
        beyond = (inputs != PAD).sum(axis=-1).cumsum(axis=1) > _WINDOW - 2
        inputs[beyond] = PAD
        labels = {
            "mark": np.where(beyond, IGNORED, words["mark"]),
            "case": np.where(beyond | swapped, IGNORED, self._stream.own_case(words)),
        }
        return Examples(inputs, labels, padding=int(beyond.sum()))
