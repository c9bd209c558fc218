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
        self._is_saved_source = np.zeros(len(mix), np.bool_)

    def save_predictions_to(self, writer: LabelWriter, sources: Container[str]) -> None:
        """Saves the tagger's predictions for windows from these sources, as labels for distillation."""
        self._writer, self._is_saved_source = writer, np.array([name in sources for name in self._sources])

    def __call__(self, rng: np.random.Generator) -> Examples:
        sources, places, whole_sentences = self._sampler.windows(rng)
        draw = BatchRandom(rng, places.shape)
        error_rate = draw.window_flags(0.3) * draw.per_window(0, 0.05)
        words = self._sampler.words_with_asr_errors(draw, places, 0 if whole_sentences else error_rate)
        form, is_substituted = words["form"].copy(), draw.word_flags(error_rate)
        form[is_substituted] = rng.permutation(form.ravel())[: is_substituted.sum()]
        spelling = np.where(
            draw.window_flags(0.08),
            self._spellings.without_apostrophes[form],
            self._spellings.with_apostrophes[form],
        )
        inputs = self._pieces[spelling]
        # Drop the words beyond `WINDOW` tokens, so that all rows have about the same token count.
        is_truncated = (inputs != PAD).sum(axis=-1).cumsum(axis=1) > WINDOW
        inputs[is_truncated] = PAD
        labels = {
            "mark": np.where(is_truncated, IGNORED, words["mark"]),
            "case": np.where(is_truncated | is_substituted, IGNORED, self._stream.mid_sentence_case(words)),
        }

        def save_predictions(logits: Mapping[str, Tensor]) -> None:
            if self._writer and not whole_sentences and (kept := self._is_saved_source[sources]).any():
                read = [self._spellings.words[number] for number in spelling[kept].flat]
                probabilities = logits["mark"].detach().softmax(dim=-1).cpu().numpy()
                self._writer.add(read, labels["mark"][kept], labels["case"][kept], probabilities[kept])

        return Examples(inputs, labels, padding=int(is_truncated.sum()), on_logits=save_predictions)
