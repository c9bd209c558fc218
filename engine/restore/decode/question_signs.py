"""The signs that come and go with a question mark: the Spanish ¿, and the French space."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.restore.decode.marks import Marks
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.word_table import WordTable
from engine.text.marks import Mark
from engine.transcript.question_signs import sign
from engine.transcript.suggestion import Suggestion

REACH = 60
"""The most words between an opening ¿ and its question mark."""


class QuestionSigns:
    def __init__(self, words: WordTable, marks: Marks) -> None:
        self._words, self._marks = words, marks
        self._space = words.language.question_space(words.speech.text)
        self._probabilities = np.zeros(len(words))
        """The probability that a question begins at each word. With no scorer for it, the ¿ opens the
        sentence."""

    def choose(self, at: slice, probabilities: Floats) -> None:
        self._probabilities[at] = probabilities[:, 1]

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        """Yields the signs for the words in `at`. The marks must already be chosen for `REACH` more words."""
        words, marks, ahead = self._words, self._marks, slice(at.start, at.stop + REACH)
        if not (words.language.question_opener or words.language.space_before_question):
            return
        changed = (marks.chosen[ahead] == Mark.QUESTION) != (marks.given[ahead] == Mark.QUESTION)
        for index in (np.flatnonzero(changed) + at.start).tolist():
            if marks.is_suggested(index):
                asks, confidence = marks.chosen[index] == Mark.QUESTION, float(marks.confidence[index])
                if index < at.stop and words.language.space_before_question:
                    yield from self._spaces(index, asks, confidence)
                if words.language.question_opener:
                    yield from self._openers(index, asks, confidence, at)

    def _spaces(self, index: int, asks: bool, confidence: float) -> Iterator[Suggestion]:
        offset = self._words.ends[index] + self._words.gaps[index].at
        before = self._words.speech.text[offset - 1]
        if asks and self._space and not before.isspace():
            yield sign(offset, "", self._space, confidence)
        elif not asks and before.isspace():
            yield sign(offset - 1, before, "", confidence)

    def _openers(self, last: int, asks: bool, confidence: float, at: slice) -> Iterator[Suggestion]:
        words, opener, first = self._words, self._words.language.question_opener, last
        while first > max(last - REACH + 1, 0) and not self._parts(first - 1):
            first -= 1
        text, start = words.speech.text, words.ends[first - 1] if first else 0
        if (own := text.rfind(opener, start, words.starts[last])) >= 0:
            if not asks and at.start <= np.searchsorted(words.starts, own) < at.stop:
                yield sign(own, opener, "", confidence)
        elif (
            asks
            and at.start <= (index := first + int(self._probabilities[first : last + 1].argmax())) < at.stop
        ):
            yield sign(words.starts[index], "", opener, confidence)

    def _parts(self, index: int) -> bool:
        return bool(
            ENDS[self._marks.chosen[index]] or self._words.evidence.boundary[index] >= Boundary.PARAGRAPH
        )
