"""Training batches for RoBERTa. It sees only words; the GRU tagger handles marks, capitals and pauses."""

from collections.abc import Container, Mapping

import numpy as np
from torch import Tensor

from engine.models.roberta import PAD
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.text.marks import Mark
from engine.text.words import Case
from engine.training.examples.damage import BatchRandom
from engine.training.examples.labels import WINDOW, LabelWriter
from engine.training.examples.sampling import Sampler
from engine.training.examples.stream import IGNORED, WordStream
from engine.training.loop import Examples

HEADS = {"mark": len(Mark), "case": len(Case)}


class PieceExamples:
    def __init__(
        self, stream: WordStream, pieces: RobertaPieces, mix: Mapping[str, float], windows: int = 6
    ) -> None:
        self._stream, self._spellings, self._sources = stream, stream.spellings, list(mix)
        self._pieces = pieces.table(self._spellings.words)
        self._sampler = Sampler(stream, mix, windows * WINDOW, [WINDOW])
        self._writer: LabelWriter | None = None
        self._kept = np.zeros(len(mix), np.bool_)

    def save_predictions_to(self, writer: LabelWriter, sources: Container[str]) -> None:
        """Saves the tagger's predictions for windows from these sources, as labels for distillation."""
        self._writer, self._kept = writer, np.array([name in sources for name in self._sources])

    def __call__(self, rng: np.random.Generator) -> Examples:
        sources, places, whole = self._sampler.windows(rng)
        draw = BatchRandom(rng, places.shape)
        misheard = draw.windows(0.3) * draw.level(0, 0.05)
        words = self._sampler.words_with_asr_errors(draw, places, 0 if whole else misheard)
        form, swapped = words["form"].copy(), draw.words(misheard)
        form[swapped] = rng.permutation(form.ravel())[: swapped.sum()]
        spelling = np.where(draw.windows(0.08), self._spellings.bare[form], self._spellings.whole[form])
        inputs = self._pieces[spelling]
        # Drop the words beyond `WINDOW` tokens, so that all rows have about the same token count.
        beyond = (inputs != PAD).sum(axis=-1).cumsum(axis=1) > WINDOW
        inputs[beyond] = PAD
        labels = {
            "mark": np.where(beyond, IGNORED, words["mark"]),
            "case": np.where(beyond | swapped, IGNORED, self._stream.own_case(words)),
        }

        def save_predictions(logits: Mapping[str, Tensor]) -> None:
            if self._writer and not whole and (kept := self._kept[sources]).any():
                read = [self._spellings.words[number] for number in spelling[kept].flat]
                probabilities = logits["mark"].detach().softmax(dim=-1).cpu().numpy()
                self._writer.add(read, labels["mark"][kept], labels["case"][kept], probabilities[kept])

        return Examples(inputs, labels, padding=int(beyond.sum()), on_logits=save_predictions)
