"""Scorers that run a trained tagger: a GRU, or RoBERTa with an adapter."""

from collections.abc import Iterator
from pathlib import Path

import torch

from engine.arrays import Ints
from engine.models.encoder import EncoderTagger
from engine.models.predictor import Predictor, Scores, Windows
from engine.models.weights import load_adapter
from engine.restore.inputs.evidence import Evidence, encode_words, evidence_from_words_alone
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.inputs.vocabulary import Vocabulary
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Gru, Roberta

_GRU_WINDOWS = Windows(size=300, margin=20)

WINDOWS = Windows(size=126, margin=13, cost=17)
"""RoBERTa's window, in words. At four tokens a word, it fits in the model's 512 positions."""


class GruScorer:
    def __init__(self, declared: Gru, predictor: Predictor, vocabulary: Vocabulary) -> None:
        self.weights = declared.weights
        self._declared, self._predictor, self._vocabulary = declared, predictor, vocabulary

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        if self._declared.words_alone:
            return self._score_in_slices(words, evidence_from_words_alone(words.evidence.spelling))
        return self._score_in_slices(words, words.evidence.unpunctuated(words.trust.distrusted))

    def sweep_unpunctuated(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        return self._score_in_slices(words, words.evidence.unpunctuated())

    def score_windows_unpunctuated(self, words: WordTable, places: Ints) -> Scores:
        """Scores windows of word indices, which need not be consecutive, ignoring their marks and case."""
        inputs = encode_words(words.evidence.windows(places).unpunctuated(), words.pieces(self._vocabulary))
        return self._predictor.predict(self._declared.tagger, inputs)

    def _score_in_slices(self, words: WordTable, evidence: Evidence) -> Iterator[tuple[slice, Scores]]:
        table, tagger = words.pieces(self._vocabulary), self._declared.tagger
        return self._predictor.predict_in_windows(
            tagger, len(words), _GRU_WINDOWS, lambda at: encode_words(evidence.windows(at), table)
        )


class RobertaScorer:
    """Runs RoBERTa with an adapter on the words alone."""

    def __init__(self, declared: Roberta, predictor: Predictor, base: Path) -> None:
        self.weights = declared.weights
        self._tagger, self._predictor, self._pieces = declared.tagger, predictor, RobertaPieces(base)

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        pieces = self._pieces.table(words.spellings)[words.evidence.spelling]
        return self._predictor.predict_in_windows(self._tagger, len(words), WINDOWS, pieces.__getitem__)


def load_encoder(folder: Path, name: str, base: Path, device: torch.device) -> EncoderTagger:
    return load_adapter(folder, name, base, int8=device.type == "cpu")
