"""Chooses the comma, period or question mark after each word, and removes wrong ones."""

from collections.abc import Iterator, Mapping

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.restore.decode.protected import ProtectedWords
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.evidence import ENDS
from engine.restore.inputs.habits import words_punctuated_by_person
from engine.restore.inputs.trust import PUNCTUATED_REACH, WORDS_PER_COMMA, has_marks_on_both_sides
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.marks import SENTENCE_ENDS, Mark
from engine.text.words import WordKind
from engine.transcript.checks import LEAST_RISK, LIKELY_RISK, Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import MarksBy
from engine.transcript.suggestion import MARK_FEATURES, State, Suggestion

SURE = 0.99
"""The confidence of a suggestion that follows from a rule of writing, and not from a scorer."""
_INSERT_THRESHOLD = 0.31
"""The probability needed to insert a mark in unpunctuated text. It is set to maximise F1."""
_END_THRESHOLD, _COMMA_FOR_END_THRESHOLD = 0.5, 0.25
"""The probabilities needed for a sentence's end, and for a comma where an end is likely but not sure."""
_AMONG_MARKS_THRESHOLD = 0.55
"""The probability needed to insert a mark where the text has its own marks close by on both sides."""
_EXTRA_COMMA_THRESHOLD = 0.7
"""The probability needed to add a comma to a text that has many, since one more is a matter of taste."""
_ASR_MARK_THRESHOLD = 0.35
"""The probability needed for a mark in ASR output, where every mark is decided again."""
_CHANGE_THRESHOLD = 0.7
"""A person's mark is changed if it is this likely to be wrong, unless the user says to trust all marks."""
_DROP_QUESTION_BELOW = 0.1
"""An existing question mark is removed only if a sentence's end is less likely than this. The transcriber
heard the intonation, which the tagger can't.
"""
_ASR_EXPONENT = 0.65
"""Probabilities that include ASR's marks are raised to this power, which makes them less extreme. The taggers
and the ASR often make the same mistake, so their combination is overconfident.
"""


class Marks:
    """Chooses the marks. Its arrays have an entry for each word, valid once `choose` has set it."""

    def __init__(
        self, words: WordTable, cuts: Mapping[int, float], request: Request, asr: AsrComparison | None
    ) -> None:
        self._exponents = np.where(asr.has_gap, _ASR_EXPONENT, 1).astype(np.float32) if asr else None
        self._words, self._request = words, request
        self._suggests_questions = Feature.QUESTIONS in request.features
        self.given = words.evidence.mark
        """The mark that the text already has after each word."""
        self.chosen = self.given.copy()
        self.confidence = np.zeros(len(words))
        self.end_probability = np.zeros(len(words))
        """The probability that a sentence ends after the word."""
        self.kept_suggestions: dict[int, Suggestion] = {}
        """The existing mark suggestions that this run may not replace, keyed by the word before them."""
        self._thresholds = np.select(
            [words.trust.weight > 0, words.among_marks],
            [_ASR_MARK_THRESHOLD, _AMONG_MARKS_THRESHOLD],
            _INSERT_THRESHOLD,
        )
        has_commas = np.count_nonzero(self.given == Mark.COMMA) * WORDS_PER_COMMA >= len(words)
        self._among_writers_commas = (
            has_marks_on_both_sides(self.given, PUNCTUATED_REACH) & ~words.trust.distrusted & has_commas
        )
        self._risk, self._comma_is_likely = np.zeros(len(words)), np.zeros(len(words), np.bool_)
        self._may_change = words.has_editable_gap.copy()
        self._max_confidence = np.ones(len(words))
        self._removable = np.ones(len(words), np.bool_)
        self._cap_confidence_in_unspaced_gaps(cuts, Feature.SPACES in request.features)
        self._respect_user_decisions()
        self._punctuated_by_person = words_punctuated_by_person(words)
        self._spellings = [words.spellings[row] for row in words.evidence.spelling.tolist()]
        self._protected = ProtectedWords(words, self._spellings, np.zeros(len(words), np.bool_), ())

    def ends_sentence(self, index: int) -> bool:
        """Whether the mark chosen for this word ends a sentence."""
        return bool(ENDS[self.chosen[index]])

    def has_suggested_mark(self, index: int) -> bool:
        return bool(self.chosen[index] != self.given[index] and self._may_change[index])

    def choose(self, at: slice, probs: Floats, second_opinion: Floats | None) -> None:
        given, probs = self.given[at], self._without_impossible_marks(at, probs)
        chosen = self._choose_from_one_opinion(at, probs)
        if second_opinion is not None:
            second_opinion = self._without_impossible_marks(at, second_opinion)
            chosen = combine_opinions(
                given, chosen, self._choose_from_one_opinion(at, second_opinion), _likeliest_end_mark(probs)
            )
            probs = (probs + second_opinion) / 2
        chosen = self._keep_question_marks(at, chosen, probs)
        for place in np.flatnonzero(
            (chosen != given) & (given == Mark.NONE) & self._punctuated_by_person[at]
        ).tolist():
            if self._would_change_meaning(at.start + place, Mark(chosen[place])):
                chosen[place] = Mark.NONE
        if self._exponents is not None:
            probs = probs ** self._exponents[at, None]
            probs /= probs.sum(axis=1, keepdims=True)
        allowed = self._may_change[at] & (self._removable[at] | (chosen != Mark.NONE))
        self.chosen[at] = np.where(allowed, chosen, self.chosen[at])
        self.end_probability[at] = probs[:, ENDS].sum(axis=1)
        confidence = probs[np.arange(len(probs)), self.chosen[at]].astype(np.float64).round(3)
        self.confidence[at] = np.minimum(confidence, self._max_confidence[at])
        for index in self._indices_of_changed_marks(at):
            # An abbreviation's dot also serves as a period.
            if self._words.gaps[index].starts_with_abbreviation_dot and self.chosen[index] == Mark.PERIOD:
                self.chosen[index] = self.given[index]
        self._risk[at] = self._error_probabilities(at, probs)
        loses_question_mark = (given == Mark.QUESTION) & (self.chosen[at] != Mark.QUESTION)
        self._risk[at] = np.maximum(self._risk[at], LIKELY_RISK * loses_question_mark)
        self._comma_is_likely[at] = probs[:, Mark.COMMA] > probs[:, Mark.NONE]

    def checks(self, at: slice, has_fixed_case: Flags) -> Iterator[Check]:
        words = self._words
        for index in (
            np.flatnonzero((self._risk[at] >= LEAST_RISK) & self._may_change[at]) + at.start
        ).tolist():
            following = words.following[index]
            yield Check(
                words.starts[index],
                words.ends[index],
                CheckKind.SENTENCE,
                round(float(self._risk[index]), 3),
                comma=bool(self._comma_is_likely[index]),
                before_name=bool(following >= 0 and has_fixed_case[following]),
            )

    def suggestions(self, at: slice, has_fixed_case: Flags) -> Iterator[Suggestion]:
        """Yields the changes of marks. `has_fixed_case` flags names and other always-capitalised words."""
        words = self._words
        for index in self._indices_of_changed_marks(at):
            original, proposed = Mark(self.given[index]).sign, Mark(self.chosen[index]).sign
            following = words.following[index]
            yield Suggestion(
                MARK_FEATURES[proposed or original],
                words.ends[index] + words.gaps[index].at,
                original,
                proposed,
                float(self.confidence[index]),
                before_name=bool(following >= 0 and has_fixed_case[following]),
            )

    def cause_of_end_change(self, index: int) -> Feature | None:
        """Returns the feature of the pending suggestion that adds or removes a sentence end here, if any."""
        given, chosen, kept = (
            self.given.item(index),
            self.chosen.item(index),
            self.kept_suggestions.get(index),
        )
        if ENDS[given] == ENDS[chosen] or (kept and kept.state is not State.PENDING):
            return None
        return MARK_FEATURES[Mark(chosen or given).sign]

    def _without_impossible_marks(self, at: slice, probs: Floats) -> Floats:
        """Returns the probabilities after ruling out the marks that are not allowed.

        If the questions feature is off, or the word is a murmur such as "mhm", a sentence can only end with a
        period or an existing question mark. A two-word murmur has no mark inside it, and a murmur that is a
        whole turn ends with a period.
        """
        words = self._words
        without_new_questions = np.where(ENDS, 0, probs)
        end = np.where(self.given[at] == Mark.QUESTION, Mark.QUESTION, Mark.PERIOD)
        without_new_questions[np.arange(len(probs)), end] = probs[:, ENDS].sum(axis=1)
        probs = np.where(
            words.in_murmur[at, None] | (not self._suggests_questions), without_new_questions, probs
        )
        certain = near_certain_probabilities(len(Mark))
        inside, alone = (
            words.starts_two_word_murmur[at],
            words.ends_murmur_only_turn[at] & (self.given[at] == Mark.NONE),
        )
        is_recognised = words.trust.distrusted[at] | (words.speech.marks_by is MarksBy.RECOGNISER)
        probs[inside] = certain[np.where(is_recognised, Mark.NONE, self.given[at])[inside]]
        probs[alone] = certain[Mark.PERIOD]
        return probs

    def _keep_question_marks(self, at: slice, chosen: Ints, probs: Floats) -> Ints:
        """Keeps existing question marks, unless the sentence surely continues and a check will be shown."""
        surely_continues = probs[:, ENDS].sum(axis=1) < _DROP_QUESTION_BELOW
        may_be_removed = surely_continues & (Feature.PERIODS in self._request.features)
        return np.where((self.given[at] == Mark.QUESTION) & ~may_be_removed, Mark.QUESTION, chosen)

    def _would_change_meaning(self, index: int, mark: Mark) -> bool:
        """Whether a new mark would split a spoken number, or turn a literal "I mean" into a crutch."""
        words = self._words
        if words.ends_turn[index] or words.between[index] != " ":
            return False
        if all(self._spellings[at] == "oh" or self._protected.is_number(at) for at in (index, index + 1)):
            return True
        if mark is not Mark.COMMA or words.speech.marks_by is MarksBy.RECOGNISER:
            return False
        last_words = self._spellings[max(index - 1, 0) : index + 1]
        return any(crutch.stop == len(last_words) for crutch in words.language.crutches_in(last_words))

    def _error_probabilities(self, at: slice, probs: Floats) -> Floats:
        """Returns the probability that the shown text is wrong about a sentence's end or a question."""
        features = self._request.features
        if features.isdisjoint((Feature.PERIODS, Feature.QUESTIONS)):
            return np.zeros(len(probs), np.float32)
        wanted = np.array([not mark or MARK_FEATURES[mark.sign] in features for mark in Mark])
        suggested = wanted[self.chosen[at]] & (self.confidence[at] >= self._request.min_confidence)
        shown = np.where(suggested, self.chosen[at], self.given[at])
        risks: Floats = np.where(
            ENDS[shown], 1 - probs[np.arange(len(shown)), shown], self.end_probability[at]
        )
        # After an abbreviation's dot the text is the same whether or not the sentence ends.
        risks[[gap.starts_with_abbreviation_dot for gap in self._words.gaps[at]]] = 0
        return risks

    def _choose_from_one_opinion(self, at: slice, probs: Floats) -> Ints:
        """Returns the mark to put after each word, by applying the thresholds to `probs`."""
        given, ending, best_end = self.given[at], probs[:, ENDS].sum(axis=1), _likeliest_end_mark(probs)
        comma = probs[:, Mark.COMMA]
        best_mark = np.where((ending > comma) & (ending >= _END_THRESHOLD), best_end, Mark.COMMA)
        inserts = np.maximum(ending, comma) >= self._thresholds[at]
        # An uncertain end becomes a comma only if a comma is fairly likely too.
        inserts &= (best_mark != Mark.COMMA) | (comma >= ending) | (comma >= _COMMA_FOR_END_THRESHOLD)
        inserts &= (
            (best_mark != Mark.COMMA) | ~self._among_writers_commas[at] | (comma >= _EXTRA_COMMA_THRESHOLD)
        )
        changes = probs[np.arange(len(probs)), given] < 1 - _CHANGE_THRESHOLD
        changes &= self._words.speech.marks_by is not MarksBy.PERSON
        chosen = np.select(
            [(given == Mark.NONE) | self._words.trust.distrusted[at], changes],
            [best_mark * inserts, probs.argmax(axis=1)],
            given,
        )
        # A speaker's last word ends a sentence, unless the text has a comma there.
        last = (self._words.following[at] < 0) & self._words.speech.closes
        return np.where(
            last & ~ENDS[chosen] & (given != Mark.COMMA), np.where(given, given, best_end), chosen
        )

    def _indices_of_changed_marks(self, at: slice) -> list[int]:
        changed: list[int] = (
            np.flatnonzero((self.chosen[at] != self.given[at]) & self._may_change[at]) + at.start
        ).tolist()
        return changed

    def _cap_confidence_in_unspaced_gaps(self, cuts: Mapping[int, float], adds_spaces: bool) -> None:
        """Limits a mark's confidence to that of the missing space after it.

        Otherwise a confidence threshold could keep the mark and drop the space.
        """
        words = self._words
        for index, between in enumerate(words.between):
            if not between:
                self._max_confidence[index] = cuts.get(words.ends[index], 1.0)
            elif words.gaps[index].lacks_space and not words.ends_turn[index]:
                self._max_confidence[index] = SURE
                self._removable[index] = adds_spaces and words.kinds[index + 1] != WordKind.FOREIGN

    def _respect_user_decisions(self) -> None:
        """Locks the gaps that are outside the restored range, or that have a mark suggestion to keep."""
        words, ends = self._words, np.array(self._words.ends)
        self._may_change &= (words.speech.start < ends) & (ends <= words.speech.end)
        for item in words.speech.kept_suggestions:
            if item.is_mark and (index := int(ends.searchsorted(item.start, "right")) - 1) >= 0:
                self.kept_suggestions[index], self._may_change[index] = item, False
                sign = item.result
                self.chosen[index] = Mark.of(sign) if sign in SENTENCE_ENDS else Mark(bool(sign))


def combine_opinions(given: Ints, first: Ints, second: Ints, first_end: Ints) -> Ints:
    """Combines two scorers' choices of marks, changing a gap only if both want a change.

    If either wants no mark, there is none. If either wants a sentence's end, `first_end` is used.
    """
    rules = [
        (first == given) | (second == given),
        np.minimum(first, second) == Mark.NONE,
        ENDS[first] | ENDS[second],
    ]
    return np.select(rules, [given, Mark.NONE, first_end], Mark.COMMA)


def near_certain_probabilities(classes: int) -> Floats:
    """Returns a matrix whose row for each class gives that class the probability `SURE`."""
    rows = np.full((classes, classes), (1 - SURE) / (classes - 1), np.float32)
    np.fill_diagonal(rows, SURE)
    return rows


def _likeliest_end_mark(probs: Floats) -> Ints:
    best: Ints = np.where(ENDS, probs, -1).argmax(axis=1)
    return best
