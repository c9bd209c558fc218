"""Choosing the comma, period or question mark after each word, or taking a wrong one out."""

from collections.abc import Iterator, Mapping

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.restore.decode.protected import ProtectedWords
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.evidence import ENDS
from engine.restore.inputs.habits import finished_words
from engine.restore.inputs.trust import PUNCTUATED, WORDS_A_COMMA, among_marks
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.marks import SENTENCE_ENDS, Mark
from engine.text.words import Kind
from engine.transcript.checks import LEAST_RISK, LIKELY_RISK, Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import MarksBy
from engine.transcript.suggestion import MARK_FEATURES, State, Suggestion

SURE = 0.99
"""The confidence of what follows from the conventions of writing, and not from a scorer."""
_TO_INSERT = 0.31
"""The least chance at which a mark is proposed in bare text: about half the F1, where F1 is highest."""
_TO_END, _TO_STAND_IN = 0.5, 0.25
"""A sentence's end needs more, since a false one misleads the reader and a false comma hardly does."""
_TO_COMPLETE = 0.55
"""The same where the text has marks of its own close by on both sides."""
_TO_ADD_TO_COMMAS = 0.7
"""The same for a comma, in a text whose writer sets many. One more is mostly a matter of taste."""
_TO_REPAIR = 0.35
"""The same among a recogniser's marks, which are chosen anew like any gap of bare text."""
_TO_CHANGE = 0.7
"""How likely to be wrong a mark of a person's must be. All stay if the user says that they are."""
_TO_UNASK = 0.1
"""A question mark that the text came with gives way only where a sentence's end is less likely than this.
Whoever set it heard the voice, and the words alone seldom show that something was not a question."""
_HEARD_POWER = 0.65
"""The text and the hearing often make the same mistake, so their joint chances are too sure. This power
flattens them, once the mark has been chosen."""


class Marks:
    """Each array has an entry for each word, which holds good once `choose` has passed it."""

    def __init__(
        self, words: WordTable, cuts: Mapping[int, float], request: Request, heard: AsrComparison | None
    ) -> None:
        self._power = np.where(heard.has_gap, _HEARD_POWER, 1).astype(np.float32) if heard else None
        self._words, self._request = words, request
        self._asks = Feature.QUESTIONS in request.features
        self.given = words.evidence.mark
        self.chosen = self.given.copy()
        self.confidence = np.zeros(len(words))
        self.ending = np.zeros(len(words))
        """The chance that a sentence ends here."""
        self.standing: dict[int, Suggestion] = {}
        """By word, the suggestion after it that this run may not replace."""
        self._least = np.select(
            [words.trust.weight > 0, words.among_marks], [_TO_REPAIR, _TO_COMPLETE], _TO_INSERT
        )
        has_commas = np.count_nonzero(self.given == Mark.COMMA) * WORDS_A_COMMA >= len(words)
        self._has_own_commas = among_marks(self.given, PUNCTUATED) & ~words.trust.doubted & has_commas
        self._risk, self._comma = np.zeros(len(words)), np.zeros(len(words), np.bool_)
        self._open = words.open.copy()
        self._ceiling = np.ones(len(words))
        self._removable = np.ones(len(words), np.bool_)
        self._heed_spaces(cuts, Feature.SPACES in request.features)
        self._heed_standing()
        self._finished = finished_words(words)
        self._spellings = [words.spellings[row] for row in words.evidence.spelling.tolist()]
        self._protected = ProtectedWords(words, self._spellings, np.zeros(len(words), np.bool_), ())

    def ends(self, index: int) -> bool:
        """Whether the mark chosen for this word ends a sentence."""
        return bool(ENDS[self.chosen[index]])

    def is_suggested(self, index: int) -> bool:
        return bool(self.chosen[index] != self.given[index] and self._open[index])

    def choose(self, at: slice, chances: Floats, second_opinion: Floats | None) -> None:
        given, chances = self.given[at], self._as_asked(at, chances)
        chosen = self._choice(at, chances)
        if second_opinion is not None:
            second_opinion = self._as_asked(at, second_opinion)
            chosen = agreed(given, chosen, self._choice(at, second_opinion), _best_end(chances))
            chances = (chances + second_opinion) / 2
        chosen = self._guarded(at, chosen, chances)
        for place in np.flatnonzero((chosen != given) & (given == Mark.NONE) & self._finished[at]).tolist():
            if self._would_change_meaning(at.start + place, Mark(chosen[place])):
                chosen[place] = Mark.NONE
        if self._power is not None:
            chances = chances ** self._power[at, None]
            chances /= chances.sum(axis=1, keepdims=True)
        allowed = self._open[at] & (self._removable[at] | (chosen != Mark.NONE))
        self.chosen[at] = np.where(allowed, chosen, self.chosen[at])
        self.ending[at] = chances[:, ENDS].sum(axis=1)
        confidence = chances[np.arange(len(chances)), self.chosen[at]].astype(np.float64).round(3)
        self.confidence[at] = np.minimum(confidence, self._ceiling[at])
        for index in self._changed(at):
            # An abbreviation's dot also serves as a period.
            if self._words.gaps[index].dotted and self.chosen[index] == Mark.PERIOD:
                self.chosen[index] = self.given[index]
        self._risk[at] = self._risks(at, chances)
        unasked = (given == Mark.QUESTION) & (self.chosen[at] != Mark.QUESTION)
        self._risk[at] = np.maximum(self._risk[at], LIKELY_RISK * unasked)
        self._comma[at] = chances[:, Mark.COMMA] > chances[:, Mark.NONE]

    def checks(self, at: slice, named: Flags) -> Iterator[Check]:
        words = self._words
        for index in (np.flatnonzero((self._risk[at] >= LEAST_RISK) & self._open[at]) + at.start).tolist():
            following = words.following[index]
            yield Check(
                words.starts[index],
                words.ends[index],
                CheckKind.SENTENCE,
                round(float(self._risk[index]), 3),
                comma=bool(self._comma[index]),
                before_name=bool(following >= 0 and named[following]),
            )

    def suggestions(self, at: slice, named: Flags) -> Iterator[Suggestion]:
        """`named` says which words have a capital of their own."""
        words = self._words
        for index in self._changed(at):
            original, proposed = Mark(self.given[index]).sign, Mark(self.chosen[index]).sign
            following = words.following[index]
            yield Suggestion(
                MARK_FEATURES[proposed or original],
                words.ends[index] + words.gaps[index].at,
                original,
                proposed,
                float(self.confidence[index]),
                before_name=bool(following >= 0 and named[following]),
            )

    def cause(self, index: int) -> Feature | None:
        """The feature of the pending suggestion that makes or unmakes a sentence's end after this word."""
        given, chosen, standing = self.given.item(index), self.chosen.item(index), self.standing.get(index)
        if ENDS[given] == ENDS[chosen] or (standing and standing.state is not State.PENDING):
            return None
        return MARK_FEATURES[Mark(chosen or given).sign]

    def _as_asked(self, at: slice, chances: Floats) -> Floats:
        """The chances, with none left for what may not be.

        With questions off, and after a murmur, all the chance of an end goes to the period, or to a given
        question mark. Inside a murmur there is no mark, and after one that is a whole turn there is an end.
        """
        words = self._words
        folded = np.where(ENDS, 0, chances)
        end = np.where(self.given[at] == Mark.QUESTION, Mark.QUESTION, Mark.PERIOD)
        folded[np.arange(len(chances)), end] = chances[:, ENDS].sum(axis=1)
        chances = np.where(words.in_murmur[at, None] | (not self._asks), folded, chances)
        certain = certainties(len(Mark))
        inside, alone = words.murmur_goes_on[at], words.is_lone_murmur[at] & (self.given[at] == Mark.NONE)
        is_recognised = words.trust.doubted[at] | (words.speech.marks_by is MarksBy.RECOGNISER)
        chances[inside] = certain[np.where(is_recognised, Mark.NONE, self.given[at])[inside]]
        chances[alone] = certain[Mark.PERIOD]
        return chances

    def _guarded(self, at: slice, chosen: Ints, chances: Floats) -> Ints:
        """A given question mark stays, unless the sentence surely goes on and a check can say so."""
        may_go = (chances[:, ENDS].sum(axis=1) < _TO_UNASK) & (Feature.PERIODS in self._request.features)
        return np.where((self.given[at] == Mark.QUESTION) & ~may_go, Mark.QUESTION, chosen)

    def _would_change_meaning(self, index: int, mark: Mark) -> bool:
        """In a person's text, a new mark would cut a spoken number in two, or make a crutch of "I mean"."""
        words = self._words
        if words.ends_turn[index] or words.between[index] != " ":
            return False
        if all(self._spellings[at] == "oh" or self._protected.is_number(at) for at in (index, index + 1)):
            return True
        if mark is not Mark.COMMA or words.speech.marks_by is MarksBy.RECOGNISER:
            return False
        last_words = self._spellings[max(index - 1, 0) : index + 1]
        return any(crutch.stop == len(last_words) for crutch in words.language.crutches_in(last_words))

    def _risks(self, at: slice, chances: Floats) -> Floats:
        """The chance of being wrong about whether the sentence goes on, ends or asks."""
        features = self._request.features
        if features.isdisjoint((Feature.PERIODS, Feature.QUESTIONS)):
            return np.zeros(len(chances), np.float32)
        wanted = np.array([not mark or MARK_FEATURES[mark.sign] in features for mark in Mark])
        suggested = wanted[self.chosen[at]] & (self.confidence[at] >= self._request.min_confidence)
        shown = np.where(suggested, self.chosen[at], self.given[at])
        risks: Floats = np.where(ENDS[shown], 1 - chances[np.arange(len(shown)), shown], self.ending[at])
        # After an abbreviation's dot the text is the same whether or not the sentence ends.
        risks[[gap.dotted for gap in self._words.gaps[at]]] = 0
        return risks

    def _choice(self, at: slice, chances: Floats) -> Ints:
        given, ending, best_end = self.given[at], chances[:, ENDS].sum(axis=1), _best_end(chances)
        comma = chances[:, Mark.COMMA]
        best_mark = np.where((ending > comma) & (ending >= _TO_END), best_end, Mark.COMMA)
        inserts = np.maximum(ending, comma) >= self._least[at]
        # Where an end is likeliest but too unsure, a comma stands in only if it is fairly likely too.
        inserts &= (best_mark != Mark.COMMA) | (comma >= ending) | (comma >= _TO_STAND_IN)
        inserts &= (best_mark != Mark.COMMA) | ~self._has_own_commas[at] | (comma >= _TO_ADD_TO_COMMAS)
        changes = chances[np.arange(len(chances)), given] < 1 - _TO_CHANGE
        changes &= self._words.speech.marks_by is not MarksBy.PERSON
        chosen = np.select(
            [(given == Mark.NONE) | self._words.trust.doubted[at], changes],
            [best_mark * inserts, chances.argmax(axis=1)],
            given,
        )
        # A speaker's last word ends a sentence, unless the text has a comma there.
        last = (self._words.following[at] < 0) & self._words.speech.closes
        return np.where(
            last & ~ENDS[chosen] & (given != Mark.COMMA), np.where(given, given, best_end), chosen
        )

    def _changed(self, at: slice) -> list[int]:
        changed: list[int] = (
            np.flatnonzero((self.chosen[at] != self.given[at]) & self._open[at]) + at.start
        ).tolist()
        return changed

    def _heed_spaces(self, cuts: Mapping[int, float], adds_spaces: bool) -> None:
        """Where a gap has no space, what is suggested for its mark must not outlast the suggested space."""
        words = self._words
        for index, between in enumerate(words.between):
            if not between:
                self._ceiling[index] = cuts.get(words.ends[index], 1.0)
            elif words.gaps[index].lacks_space and not words.ends_turn[index]:
                self._ceiling[index] = SURE
                self._removable[index] = adds_spaces and words.kinds[index + 1] != Kind.FOREIGN

    def _heed_standing(self) -> None:
        words, ends = self._words, np.array(self._words.ends)
        self._open &= (words.speech.start < ends) & (ends <= words.speech.end)
        for item in words.speech.standing:
            if item.is_mark and (index := int(ends.searchsorted(item.start, "right")) - 1) >= 0:
                self.standing[index], self._open[index] = item, False
                sign = item.result
                self.chosen[index] = Mark.of(sign) if sign in SENTENCE_ENDS else Mark(bool(sign))


def agreed(given: Ints, first: Ints, second: Ints, first_end: Ints) -> Ints:
    """What two scorers' marks come to. If either would leave the gap as it is, or empty, it is left so.

    Otherwise a sentence's end beats a comma, and it is the kind of end that the first thinks likelier.
    """
    rules = [
        (first == given) | (second == given),
        np.minimum(first, second) == Mark.NONE,
        ENDS[first] | ENDS[second],
    ]
    return np.select(rules, [given, Mark.NONE, first_end], Mark.COMMA)


def certainties(classes: int) -> Floats:
    """For each class, a row of chances in which it is sure."""
    rows = np.full((classes, classes), (1 - SURE) / (classes - 1), np.float32)
    np.fill_diagonal(rows, SURE)
    return rows


def _best_end(chances: Floats) -> Ints:
    best: Ints = np.where(ENDS, chances, -1).argmax(axis=1)
    return best
