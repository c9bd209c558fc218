"""Suggests hyphens in compounds, and a dash where a turn breaks off in mid-sentence."""

from collections.abc import Iterator
from statistics import mode

import numpy as np
import regex

from engine.restore.decode import numbers
from engine.restore.decode.marks import SURE, Marks
from engine.restore.decode.sentences import Sentences
from engine.restore.inputs.habits import words_punctuated_by_person
from engine.restore.inputs.word_table import WordTable
from engine.text import hyphens
from engine.text.marks import BREAK_OFF_SIGNS, Mark
from engine.text.records import ENGLISH
from engine.transcript.features import Feature
from engine.transcript.suggestion import Suggestion

_MIN_BEFORE_NOUN, _MIN_ELSEWHERE, _MIN_FOR_PERSON = 0.82, 0.88, 0.9
"""The share of a compound's uses in the corpus that must be hyphenated before a hyphen is suggested."""
_AGE = regex.compile(r"(?:year|month|week) old(?:'?s)?")
_BEFORE_AGE_OF_ONE = regex.compile(r"a|the|my|your|his|her|our|their|\w+ty")
_UNFINISHED_CONFIDENCE = 0.9
"""The confidence of a dash after a word that can't end a sentence."""


class Dashes:
    def __init__(self, words: WordTable, marks: Marks, sentences: Sentences) -> None:
        self._words, self._marks, self._sentences = words, marks, sentences
        self._spellings, self._language = sentences.spellings, words.language
        self._first_parts = hyphens.first_parts() if words.language is ENGLISH else frozenset()
        self._punctuated_by_person = words_punctuated_by_person(words)
        endings = (words.between[last].strip() for last in np.flatnonzero(words.ends_turn).tolist())
        dashes_used = [ending for ending in endings if ending in BREAK_OFF_SIGNS]
        self._dash = mode(dashes_used) if dashes_used else words.language.dash
        """The dash that this text mostly uses for interrupted turns, or else the language's default."""
        self._next_word = 0
        """The index of the last compound's final word, where another may begin ("twenty-five-year-old")."""

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        for first in range(at.start, at.stop):
            if first >= self._next_word and (compound := self._compound_at(first)):
                self._next_word, confidence = compound
                for index in range(first, self._next_word):
                    yield Suggestion(Feature.DASHES, self._words.ends[index], " ", "-", confidence)
        for last in (np.flatnonzero(self._words.ends_turn[at]) + at.start).tolist():
            if self._language.never_last and (dash := self._dash_for_interrupted_turn(last)):
                yield dash

    def _compound_at(self, first: int) -> tuple[int, float] | None:
        """Returns the last word of the compound that begins with this word, and the confidence in it."""
        if not self._has_no_mark_after(first):
            return None
        pair = self._spellings[first : first + 2]
        if self._words.starts_two_word_murmur[first]:
            # Inside a turn, "uh uh" is more often two fillers than the murmur that means "no".
            is_sure = pair[0] != pair[1] or self._words.ends_murmur_only_turn[first + 1]
            return (first + 1, SURE) if is_sure else None
        if self._may_be_count_and_size(first) or self._may_be_count_and_size(first - 1):
            return None
        if self._may_be_name_and_count(first):
            return None
        if self._language.hyphenated.fullmatch(" ".join(pair)):
            return first + 1, SURE
        if self._starts_age_compound(first):
            return first + 2, SURE
        if hyphens.part_key(pair[0]) not in self._first_parts:
            return None
        stop = first + 2
        while stop - first < hyphens.MOST_PARTS and self._has_no_mark_after(stop - 1):
            stop += 1
        for count, shares in hyphens.compounds_at_start(self._spellings[first:stop]):
            last = first + count - 1
            precedes_noun = self._has_no_mark_after(last) and hyphens.may_be_noun(self._spellings[last + 1])
            share = shares.before_noun if precedes_noun else shares.elsewhere
            least = _MIN_BEFORE_NOUN if precedes_noun else _MIN_ELSEWHERE
            if share >= (_MIN_FOR_PERSON if self._punctuated_by_person[first] else least):
                return last, min(share, SURE)
        return None

    def _may_be_count_and_size(self, first: int) -> bool:
        """Whether a hyphen would choose between "twenty-five dollar bills" and "twenty five-dollar bills"."""
        said = self._spellings[first : first + 3]
        if not (len(said) == 3 and said[0].endswith("ty") and all(map(numbers.is_number, said[:2]))):
            return False
        before = self._spellings[first - 1] if self._has_no_mark_after(first - 1) else ""
        is_one_phrase = self._has_no_mark_after(first) and self._has_no_mark_after(first + 1)
        return is_one_phrase and numbers.may_be_count_and_size(
            numbers.SpokenNumber(said[:2], before, said[2])
        )

    def _may_be_name_and_count(self, first: int) -> bool:
        """Whether the number after this word may count something, as in "covid nineteen days ago"."""
        word, number, counted, *_ = (*self._spellings[first : first + 3], "")
        is_count = (
            counted in numbers.UNITS and numbers.is_number(number) and self._has_no_mark_after(first + 1)
        )
        return is_count and not numbers.is_number(word)

    def _starts_age_compound(self, first: int) -> bool:
        """Whether an age such as "12-year-old" begins here. Every style gives it hyphens."""
        number, *rest = self._spellings[first : first + 3]
        if not (
            _AGE.fullmatch(" ".join(rest))
            and numbers.is_number(number)
            and self._has_no_mark_after(first + 1)
        ):
            return False
        # "One" needs a word such as "a" before it, since "she is one year old" has no hyphens.
        return (
            number not in ("one", "1") or _BEFORE_AGE_OF_ONE.fullmatch(self._spellings[first - 1]) is not None
        )

    def _has_no_mark_after(self, index: int) -> bool:
        """Whether only a space follows the word, both in the text and once its marks are restored."""
        has_mark = self._sentences.has_mark(index)
        return self._sentences.has_only_space_after(index) and not has_mark

    def _dash_for_interrupted_turn(self, last: int) -> Suggestion | None:
        """Returns a dash after a turn's last word, if another speaker cuts in on an unfinished sentence."""
        words, marks = self._words, self._marks
        is_filler = self._sentences.is_filler(last)
        spoken = self._sentences.previous_non_filler(last) if is_filler else last
        if spoken is None or not self._is_interrupted_after(last) or last in marks.kept_suggestions:
            return None
        chosen, given = Mark(marks.chosen[last]), words.between[last].rstrip()
        cannot_end_sentence = self._spellings[
            spoken
        ] in self._language.never_last and not self._is_letter_label(spoken)
        if not given and chosen is Mark.NONE:
            confidence = (
                _UNFINISHED_CONFIDENCE
                if cannot_end_sentence
                else round(1 - float(marks.end_probability[last]), 3)
            )
            return Suggestion(Feature.DASHES, words.ends[last], "", self._dash, confidence)
        # A dash may replace a period from ASR, which ends every turn with one. The taggers can't correct
        # that, since they never predict dashes.
        is_replaceable = not given or (given == chosen.sign == "." and words.trust.distrusted[last])
        if cannot_end_sentence and is_replaceable and chosen is not Mark.QUESTION:
            return Suggestion(Feature.DASHES, words.ends[last], given, self._dash, _UNFINISHED_CONFIDENCE)
        return None

    def _is_interrupted_after(self, last: int) -> bool:
        """Whether someone else speaks after this word, and says more than a murmur."""
        words, resumed = self._words, self._words.following.item(last)
        if last + 1 == len(words) or resumed == last + 1:
            return False
        others = words.speech.text[words.starts[last + 1] : words.ends[resumed - 1]] if resumed > 0 else ""
        return not self._language.is_backchannel(others)

    def _is_letter_label(self, index: int) -> bool:
        """Whether the word is a letter that names something, as in "plan A" or "N B A"."""
        before = self._spellings[index - 1] if self._sentences.continues_after(index - 1) else ""
        follows_letter = len(before) == 1 and before not in self._language.one_letter_words
        return len(self._spellings[index]) == 1 and (
            before in self._language.before_letters or follows_letter
        )
