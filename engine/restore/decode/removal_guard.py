"""Decides which of the words that a tagger proposes to remove may be removed without asking the user.

Only fillers, listed crutches, cut-off fragments and immediate repeats are removed without asking, and never a
word in `ProtectedWords`. Any other proposal is at most offered as a check. `CrutchGuard` rules on crutches.
"""

from collections import Counter
from enum import IntEnum, auto
from functools import cache

import numpy as np

from engine.arrays import Flags
from engine.restore.decode.marks import Marks
from engine.restore.decode.protected import ProtectedWords, is_answer, is_negation
from engine.restore.decode.sentences import Sentences
from engine.restore.inputs.word_table import WordTable
from engine.text.identification import excerpt_of
from engine.text.language import is_murmur
from engine.text.lexicon import load_common_words
from engine.text.marks import Mark, ends_sentence
from engine.text.records import ENGLISH
from engine.text.words import key_of
from resources import resource

# Frequencies are on the lexicon's scale, where ten more is ten times as common.
_REAL_WORD_ZIPF = 33
"""Letters with a lower frequency than this are not a real word, and may be a cut-off fragment."""
_EVERYDAY_ZIPF = 42
"""A filler is suspected of being a foreign word only if a nearby word has a lower frequency than this."""
_FOREIGN_MIN_ZIPF, _FOREIGN_ZIPF_MARGIN = 36, 10
"""A foreign word's lowest frequency in another language, and its least lead over that in English."""
_STUTTER_ZIPF = 57
"""A doubled word counts as a stutter only from this frequency. A rarer word may be a doubled name."""

LONGEST_REPEAT = 8
_FRAGMENT_REACH = 3
"""The most words between a cut-off fragment and the whole word."""
_MIN_USES_AS_FILLER = 4
"""If a transcript has this many uses of an ambiguous filler such as "er", it is taken as a filler."""
_SURE_END = 0.6
"""A word that is this likely to end its sentence is not treated as a false start."""
_ARTICLES = ("the", "an")


class Ruling(IntEnum):
    """The guard's decision on a proposed removal. A greater value is more cautious."""

    REMOVE = auto()
    OFFER = auto()
    KEEP = auto()
    """The word is clearly intended, so its removal is not even offered as a check."""


class RemovalGuard:
    def __init__(
        self, words: WordTable, marks: Marks, sentences: Sentences, protected: ProtectedWords
    ) -> None:
        self._words, self._marks, self._language = words, marks, words.language
        self._sentences, self._spellings, self._protected = sentences, sentences.spellings, protected
        self._spelling_counts = Counter(self._spellings)

    def rule_on_words(self, run: range, crutches: Flags) -> dict[int, Ruling]:
        """Returns a ruling for each word in a run that the tagger wants removed, except the `crutches`."""
        rulings = {index: self._rule_on_word(index) for index in run if not crutches[index]}
        # Work backwards, so that each word is compared with the words that will remain after it.
        kept_after = self._next_kept_words(run.stop, crutches)
        undecided = [index for index, ruling in rulings.items() if ruling is not Ruling.REMOVE]
        while undecided:
            if count := self._count_repeated_words(undecided, kept_after, rulings):
                rulings |= dict.fromkeys(undecided[-count:], Ruling.REMOVE)
                del undecided[-count:]
            elif not self._murmurs_containing(undecided[-1]) and self._is_word_fragment(
                undecided[-1], kept_after
            ):
                rulings[undecided.pop()] = Ruling.REMOVE
            else:
                kept_after = [undecided.pop(), *kept_after[: LONGEST_REPEAT - 1]]
        return rulings

    def _rule_on_word(self, index: int) -> Ruling:
        """Rules on one word. `rule_on_words` may still turn OFFER into REMOVE for a repeat or a fragment."""
        words, marks, word = self._words, self._marks, self._spellings[index]
        if murmurs := self._murmurs_containing(index):
            return Ruling.KEEP if self._protected.is_name(index) else max(map(self._rule_on_murmur, murmurs))
        if self._language.question_opener and marks.chosen[index] == Mark.QUESTION:
            return Ruling.KEEP  # The filler is a question in itself, as in the Spanish "¿eh?".
        if self._language.is_filler(word):
            return self._rule_on_filler(index)
        if self._protected.is_spelt_letter(index) and self._sentences.has_only_space_after(index):
            return Ruling.KEEP
        if self._spellings[index + 1 : index + 2] == [word]:
            is_intended = word in self._language.doubled or (
                self._sentences.has_only_space_after(index) and index in self._protected
            )
            return Ruling.KEEP if is_intended else Ruling.OFFER
        if (marks.ends_sentence(index) and marks.end_probability[index] > _SURE_END) or words.ends_turn[
            index
        ]:
            return Ruling.KEEP
        return Ruling.OFFER

    def _murmurs_containing(self, index: int) -> list[range]:
        """Returns each murmur, such as "uh huh", that the word may be part of. There can be two."""
        firsts = (first for first in (index - 1, index) if first >= 0 and not self._words.ends_turn[first])
        places = [range(index, index + 1), *(range(first, first + 2) for first in firsts)]
        return [at for at in places if is_murmur(" ".join(self._spellings[at.start : at.stop]))]

    def _rule_on_murmur(self, murmur: range) -> Ruling:
        """Rules on a murmur. "Uh uh" means no, so only a mid-turn "uh, uh" is removed without asking."""
        first, last = murmur[0], murmur[-1]
        if first == last or not all(self._language.is_filler(self._spellings[index]) for index in murmur):
            return Ruling.KEEP
        if (
            self._sentences.previous_non_filler(first) is None
            and self._sentences.next_non_filler(last) is None
        ):
            return Ruling.KEEP
        has_mark_inside = bool(self._words.between[first].strip())
        return Ruling.REMOVE if has_mark_inside and not self._opens_turn(first) else Ruling.OFFER

    def _rule_on_filler(self, index: int) -> Ruling:
        word = self._spellings[index]
        before, after = self._sentences.previous_non_filler(index), self._sentences.next_non_filler(index)
        if self._protected.is_name(index) or (after is None and is_answer(word, self._language)):
            return Ruling.KEEP
        if (
            before is not None
            and self._protected.is_number(before)
            and self._sentences.has_only_space_after(before)
        ):
            # Removing the filler could join two numbers, and in "10 um" it may be the unit micrometres.
            is_unit = word in self._language.filler_homonyms and self._sentences.has_only_space_after(index)
            if is_unit or (after is not None and self._protected.is_number(after)):
                return Ruling.OFFER
        languages = self._language.filler_homonyms.get(word, ())
        if languages and self._is_in_foreign_speech(index):
            return Ruling.KEEP
        if self._language.code in languages and not self._is_surely_a_hesitation(index):
            return Ruling.OFFER
        if word in self._language.filler_homonyms and self._may_begin_name(index):
            return Ruling.OFFER
        return Ruling.REMOVE

    def _may_begin_name(self, index: int) -> bool:
        """Whether the filler may begin a name, as in "um kulthum", judging by the rare word after it."""
        words = self._words
        return bool(
            self._sentences.has_only_space_after(index)
            and words.forms[index + 1].islower()
            and words.zipf[index + 1] < _EVERYDAY_ZIPF
            and self._protected.is_name(index + 1)
        )

    def _is_surely_a_hesitation(self, index: int) -> bool:
        """Whether an ambiguous filler is surely one. In text without capitals, "er" may be the ER."""
        words = self._words
        if (
            not self._sentences.continues_after(index - 1)
            or "," in words.between[index - 1] + words.between[index]
        ):
            return True
        if self._spellings[index - 1] in _ARTICLES:
            return self._spellings[index + 1 : index + 2] == [self._spellings[index - 1]]
        return self._spelling_counts[self._spellings[index]] >= _MIN_USES_AS_FILLER

    def _is_in_foreign_speech(self, index: int) -> bool:
        """Whether the words around a filler are foreign, which the turn's detected language may not show."""
        words = self._words
        first, end = np.searchsorted(words.turns, [words.turns[index], words.turns[index] + 1]).tolist()
        near = [at for at in range(max(index - 3, first), min(index + 4, end)) if at != index]
        rare = [at for at in near if words.zipf[at] < _EVERYDAY_ZIPF and not self._sentences.is_filler(at)]
        if self._language is not ENGLISH or not rare:
            return False
        is_set_off = not (
            self._sentences.has_only_space_after(index - 1) or self._sentences.has_only_space_after(index)
        )
        if not is_set_off and any(_is_foreign_word(self._spellings[at], words.zipf[at]) for at in rare):
            return True
        phrases = (
            self._spellings[max(start, first) : min(start + size, end)]
            for size in (4, 6)
            for start in range(index - size + 1, index + 1)
        )
        return len(rare) > 1 and any(excerpt_of(" ".join(phrase)).is_foreign for phrase in phrases)

    def _next_kept_words(self, start: int, crutches: Flags) -> list[int]:
        """Returns the next few words of the turn, other than fillers and crutches."""
        kept: list[int] = []
        while len(kept) < LONGEST_REPEAT and not self._words.ends_turn[start - 1]:
            if not (crutches[start] or self._sentences.is_filler(start)):
                kept.append(start)
            start += 1
        return kept

    def _count_repeated_words(self, tried: list[int], again: list[int], rulings: dict[int, Ruling]) -> int:
        """Counts the removable words at the end of `tried` that are repeated at the start of `again`."""
        for count in range(min(len(tried), len(again)), 0, -1):
            first_try, second_try = tried[-count:], again[:count]
            if (
                self._is_said_again(first_try, second_try)
                and all(rulings[index] is Ruling.OFFER for index in first_try)
                and not any(map(self._sentences.is_filler, first_try))
                and not any(index in self._protected for index in (*first_try, *second_try))
                and (count > 1 or self._is_stutter(first_try[0], second_try[0]))
            ):
                return count
        return 0

    def _is_said_again(self, first_try: list[int], second_try: list[int]) -> bool:
        """Whether the words are repeated. The last may return in a longer form: "it, it's" or "a, an"."""
        tried, again = ([self._spellings[index] for index in each] for each in (first_try, second_try))
        shorter = self._language.shorter_forms.get(again[-1], again[-1].partition("'")[0])
        return tried[:-1] == again[:-1] and tried[-1] in (again[-1], shorter)

    def _is_stutter(self, first: int, second: int) -> bool:
        """Whether a doubled word is a stutter, and not a name, an idiom ("so so") or grammar ("it is is")."""
        word = self._spellings[first]
        if second == first + 1 and word == self._spellings[second] and "-" not in self._words.between[first]:
            is_grammar = (
                self._sentences.has_only_space_after(first) and word in self._language.doubled_by_grammar
            )
            # In "I didn't do that. That was him", the first word ends its own sentence.
            may_end_sentence = word not in self._language.never_last and (
                self._marks.ends_sentence(first) or ends_sentence(self._words.between[first])
            )
            if is_grammar or may_end_sentence or self._words.zipf[first] < _STUTTER_ZIPF:
                return False
        return self._sentences.continues_after(second)

    def _is_word_fragment(self, index: int, kept_after: list[int]) -> bool:
        """Whether the word is a cut-off start of a word, such as the "st-" in "st- stop"."""
        words, word = self._words, self._spellings[index]
        has_hyphen = words.between[index].startswith("-") and not words.between[index].startswith("--")
        is_word = words.zipf[index] >= _REAL_WORD_ZIPF
        if (
            self._sentences.is_filler(index)
            or self._protected.is_number(index)
            or self._protected.is_spelt_letter(index)
        ):
            return False
        if is_word and words.ends_turn[index]:
            return False  # In "we were living in-", the hyphen shows that the turn breaks off.
        reach = _FRAGMENT_REACH if has_hyphen else 1
        wholes = (key_of(self._spellings[at]) for at in kept_after[:reach])
        is_completed = any(whole.startswith(key_of(word)) and whole != key_of(word) for whole in wholes)
        if is_negation(word, self._language) or is_answer(word, self._language):
            return False
        if self._protected.is_name(index):
            return has_hyphen and is_completed and not is_word and not words.forms[index].isupper()
        if has_hyphen and kept_after and self._spellings[kept_after[0]] in ("and", "or", "to"):
            return is_completed  # The hyphen may belong to a shortened compound, as in "pre- and post-war".
        if not is_completed and kept_after and key_of(word + self._spellings[kept_after[0]]) in words.lexicon:
            return False  # The two parts form one word, as in "il- legal".
        if has_hyphen:
            return is_completed or len(word) <= 2 or (len(word) <= 4 and not is_word)
        return is_completed and not is_word

    def _opens_turn(self, index: int) -> bool:
        return self._words.previous[index] != index - 1 or not index


def _is_foreign_word(word: str, english_frequency: int) -> bool:
    return _foreign_word_frequencies().get(key_of(word), 0) >= english_frequency + _FOREIGN_ZIPF_MARGIN


@cache
def _foreign_word_frequencies() -> dict[str, int]:
    return load_common_words(resource("engines", "multilingual"), _FOREIGN_MIN_ZIPF)
