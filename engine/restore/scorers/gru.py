"""A GRU tagger as a scorer."""

from collections.abc import Iterator

from engine.arrays import Ints
from engine.models.predictor import Predictor, Scores, Windows
from engine.restore.inputs.evidence import Evidence, bare_words, encode
from engine.restore.inputs.vocabulary import Vocabulary
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Gru

_WINDOWS = Windows(size=300, margin=20)


class GruScorer:
    def __init__(self, declared: Gru, predictor: Predictor, vocabulary: Vocabulary) -> None:
        self.weights = declared.weights
        self._declared, self._predictor, self._vocabulary = declared, predictor, vocabulary

    def sweep(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        if self._declared.words_alone:
            return self._sweep(words, bare_words(words.evidence.spelling))
        return self._sweep(words, words.evidence.unpunctuated(words.trust.doubted))

    def sweep_unpunctuated(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        return self._sweep(words, words.evidence.unpunctuated())

    def reread(self, words: WordTable, places: Ints) -> Scores:
        """Scores windows of word indices, which need not be consecutive, ignoring their marks and case."""
        inputs = encode(words.evidence.windows(places).unpunctuated(), words.pieces(self._vocabulary))
        return self._predictor.predict(self._declared.tagger, inputs)

    def _sweep(self, words: WordTable, evidence: Evidence) -> Iterator[tuple[slice, Scores]]:
        table, tagger = words.pieces(self._vocabulary), self._declared.tagger
        return self._predictor.sweep(
            tagger, len(words), _WINDOWS, lambda at: encode(evidence.windows(at), table)
        )
