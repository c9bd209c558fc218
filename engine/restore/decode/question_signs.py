"""Adds and removes the characters that accompany a question mark: the Spanish ¿ and the French space."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.restore.decode.marks import Marks
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.word_table import WordTable
from engine.text.marks import Mark
from engine.transcript.question_signs import question_sign_suggestion
from engine.transcript.suggestion import Suggestion

REACH = 60
"""The most words between an opening ¿ and its question mark."""


class QuestionSigns:
    def __init__(self, words: WordTable, marks: Marks) -> None:
        self._words, self._marks = words, marks
        self._space = words.language.space_for_question_mark(words.speech.text)
        self._probabilities = np.zeros(len(words))
        """The probability that a question begins at each word. If all are 0, ¿ starts the sentence."""

    def choose(self, at: slice, probabilities: Floats) -> None:
        self._probabilities[at] = probabilities[:, 1]

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        """Yields the signs for the words in `at`. The marks must already be chosen for `REACH` more words."""
        words, marks, ahead = self._words, self._marks, slice(at.start, at.stop + REACH)
        if not (words.language.question_opener or words.language.space_before_question):
            return
        changed = (marks.chosen[ahead] == Mark.QUESTION) != (marks.given[ahead] == Mark.QUESTION)
        for index in (np.flatnonzero(changed) + at.start).tolist():
            if marks.has_suggested_mark(index):
                adds_question, confidence = (
                    marks.chosen[index] == Mark.QUESTION,
                    float(marks.confidence[index]),
                )
                if index < at.stop and words.language.space_before_question:
                    yield from self._suggest_space_before_mark(index, adds_question, confidence)
                if words.language.question_opener:
                    yield from self._suggest_opening_question_mark(index, adds_question, confidence, at)

    def _suggest_space_before_mark(
        self, index: int, adds_question: bool, confidence: float
    ) -> Iterator[Suggestion]:
        offset = self._words.ends[index] + self._words.gaps[index].at
        before = self._words.speech.text[offset - 1]
        if adds_question and self._space and not before.isspace():
            yield question_sign_suggestion(offset, "", self._space, confidence)
        elif not adds_question and before.isspace():
            yield question_sign_suggestion(offset - 1, before, "", confidence)

    def _suggest_opening_question_mark(
        self, last: int, adds_question: bool, confidence: float, at: slice
    ) -> Iterator[Suggestion]:
        words, opener, first = self._words, self._words.language.question_opener, last
        while first > max(last - REACH + 1, 0) and not self._ends_sentence_or_paragraph(first - 1):
            first -= 1
        text, start = words.speech.text, words.ends[first - 1] if first else 0
        if (existing_at := text.rfind(opener, start, words.starts[last])) >= 0:
            if not adds_question and at.start <= np.searchsorted(words.starts, existing_at) < at.stop:
                yield question_sign_suggestion(existing_at, opener, "", confidence)
        elif (
            adds_question
            and at.start <= (index := first + int(self._probabilities[first : last + 1].argmax())) < at.stop
        ):
            yield question_sign_suggestion(words.starts[index], "", opener, confidence)

    def _ends_sentence_or_paragraph(self, index: int) -> bool:
        return bool(
            ENDS[self._marks.chosen[index]] or self._words.evidence.boundary[index] >= Boundary.PARAGRAPH
        )
