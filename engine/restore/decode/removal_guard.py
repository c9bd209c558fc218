"""The guard on removals. A tagger proposes words, and this decides which of them may go unasked.

The law: only fillers, listed crutches, cut-off fragments and words that are said again at once go unasked,
and never a `ProtectedWords` word. Any other proposal is at most offered to the user, as a check.
`CrutchGuard` has the part of it that concerns crutches.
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
from engine.text.lexicon import common_words
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.words import key_of
from resources import resource

# Frequencies are on the lexicon's scale, where ten more is ten times as common.
_REAL_WORD = 33
"""A rarer run of letters may be the start of a word that was cut off."""
_EVERYDAY = 42
"""The language around a filler is in doubt only if a word near it is rarer than this."""
_FOREIGN, _FOREIGN_LEAD = 36, 10
"""A word is foreign if it is this common in the other six languages, and so much commoner than in English."""
_STUTTERED = 57
"""People stutter on the commonest words. Another that is doubled may be a name, or two items of a list."""

LONGEST_REPEAT = 8
_FRAGMENT_REACH = 3
"""In words: how soon after a fragment the whole word may come."""
_HABIT = 4
"""A transcript with this many of a filler such as "er" shows that it is the way to spell a hesitation."""
_SURE_END = 0.6
"""A word that is this likely to end its sentence was not abandoned."""
_ARTICLES = ("the", "an")


class Ruling(IntEnum):
    """The more cautious is the greater."""

    GO = auto()
    OFFER = auto()
    STAY = auto()
    """It is so surely meant that it is not even offered."""


class RemovalGuard:
    def __init__(
        self, words: WordTable, marks: Marks, sentences: Sentences, protected: ProtectedWords
    ) -> None:
        self._words, self._marks, self._language = words, marks, words.language
        self._sentences, self._spellings, self._protected = sentences, sentences.spellings, protected
        self._uses = Counter(self._spellings)

    def on_words(self, run: range, crutches: Flags) -> dict[int, Ruling]:
        """For a run of words that a tagger would take out, but for the `crutches` among them."""
        rulings = {index: self._on_word(index) for index in run if not crutches[index]}
        # From the last word back, so that each is compared with the words that will stand after it.
        kept_after = self._kept_from(run.stop, crutches)
        undecided = [index for index, ruling in rulings.items() if ruling is not Ruling.GO]
        while undecided:
            if count := self._repeated(undecided, kept_after, rulings):
                rulings |= dict.fromkeys(undecided[-count:], Ruling.GO)
                del undecided[-count:]
            elif not self._murmurs_with(undecided[-1]) and self._is_fragment(undecided[-1], kept_after):
                rulings[undecided.pop()] = Ruling.GO
            else:
                kept_after = [undecided.pop(), *kept_after[: LONGEST_REPEAT - 1]]
        return rulings

    def _on_word(self, index: int) -> Ruling:
        """What holds for the word by itself. One that is offered may yet prove a repeat or a fragment."""
        words, marks, word = self._words, self._marks, self._spellings[index]
        if murmurs := self._murmurs_with(index):
            return Ruling.STAY if self._protected.is_name(index) else max(map(self._on_murmur, murmurs))
        if self._language.question_opener and marks.chosen[index] == Mark.QUESTION:
            return Ruling.STAY  # As in "¿eh?".
        if self._language.is_filler(word):
            return self._on_filler(index)
        if self._protected.is_spelt_letter(index) and self._sentences.runs_on(index):
            return Ruling.STAY
        if self._spellings[index + 1 : index + 2] == [word]:
            is_meant = word in self._language.doubled or (
                self._sentences.runs_on(index) and index in self._protected
            )
            return Ruling.STAY if is_meant else Ruling.OFFER
        if (marks.ends(index) and marks.ending[index] > _SURE_END) or words.ends_turn[index]:
            return Ruling.STAY
        return Ruling.OFFER

    def _murmurs_with(self, index: int) -> list[range]:
        """Each way in which the word may be a murmur or half of one. In "hm hm hm" the second has two."""
        firsts = (first for first in (index - 1, index) if first >= 0 and not self._words.ends_turn[first])
        places = [range(index, index + 1), *(range(first, first + 2) for first in firsts)]
        return [at for at in places if is_murmur(" ".join(self._spellings[at.start : at.stop]))]

    def _on_murmur(self, murmur: range) -> Ruling:
        """The no "uh uh" is taken for two hesitations only where a comma parts them in mid-speech."""
        first, last = murmur[0], murmur[-1]
        if first == last or not all(self._language.is_filler(self._spellings[index]) for index in murmur):
            return Ruling.STAY
        if self._sentences.spoken_before(first) is None and self._sentences.spoken_after(last) is None:
            return Ruling.STAY
        is_parted = bool(self._words.between[first].strip())
        return Ruling.GO if is_parted and not self._opens_turn(first) else Ruling.OFFER

    def _on_filler(self, index: int) -> Ruling:
        word = self._spellings[index]
        before, after = self._sentences.spoken_before(index), self._sentences.spoken_after(index)
        if self._protected.is_name(index) or (after is None and is_answer(word, self._language)):
            return Ruling.STAY
        if before is not None and self._protected.is_number(before) and self._sentences.runs_on(before):
            # Without it two numbers would run together. And "10 um" may be micrometres.
            is_unit = word in self._language.filler_homonyms and self._sentences.runs_on(index)
            if is_unit or (after is not None and self._protected.is_number(after)):
                return Ruling.OFFER
        languages = self._language.filler_homonyms.get(word, ())
        if languages and self._is_in_foreign_speech(index):
            return Ruling.STAY
        if self._language.code in languages and not self._is_surely_a_hesitation(index):
            return Ruling.OFFER
        if word in self._language.filler_homonyms and self._may_begin_name(index):
            return Ruling.OFFER
        return Ruling.GO

    def _may_begin_name(self, index: int) -> bool:
        """With no capitals to go by, "um kulthum" is told only by the rare name that follows."""
        words = self._words
        return bool(
            self._sentences.runs_on(index)
            and words.forms[index + 1].islower()
            and words.zipf[index + 1] < _EVERYDAY
            and self._protected.is_name(index + 1)
        )

    def _is_surely_a_hesitation(self, index: int) -> bool:
        """With no capitals to go by, "er" may be the ER."""
        words = self._words
        if not self._sentences.continues(index - 1) or "," in words.between[index - 1] + words.between[index]:
            return True
        if self._spellings[index - 1] in _ARTICLES:
            return self._spellings[index + 1 : index + 2] == [self._spellings[index - 1]]
        return self._uses[self._spellings[index]] >= _HABIT

    def _is_in_foreign_speech(self, index: int) -> bool:
        """People change language in mid-turn, and a short turn is taken to be in that of its neighbours."""
        words = self._words
        first, end = np.searchsorted(words.turns, [words.turns[index], words.turns[index] + 1]).tolist()
        near = [at for at in range(max(index - 3, first), min(index + 4, end)) if at != index]
        rare = [at for at in near if words.zipf[at] < _EVERYDAY and not self._sentences.is_hesitation(at)]
        if self._language is not ENGLISH or not rare:
            return False
        is_set_off = not (self._sentences.runs_on(index - 1) or self._sentences.runs_on(index))
        if not is_set_off and any(_is_foreign_word(self._spellings[at], words.zipf[at]) for at in rare):
            return True
        phrases = (
            self._spellings[max(start, first) : min(start + size, end)]
            for size in (4, 6)
            for start in range(index - size + 1, index + 1)
        )
        return len(rare) > 1 and any(excerpt_of(" ".join(phrase)).is_foreign for phrase in phrases)

    def _kept_from(self, start: int, crutches: Flags) -> list[int]:
        """The next words of the turn, but for fillers and crutches."""
        kept: list[int] = []
        while len(kept) < LONGEST_REPEAT and not self._words.ends_turn[start - 1]:
            if not (crutches[start] or self._sentences.is_hesitation(start)):
                kept.append(start)
            start += 1
        return kept

    def _repeated(self, tried: list[int], again: list[int], rulings: dict[int, Ruling]) -> int:
        """How many of the last words that were `tried` are said `again` at once, and may go for that."""
        for count in range(min(len(tried), len(again)), 0, -1):
            first_try, second_try = tried[-count:], again[:count]
            if (
                self._is_said_again(first_try, second_try)
                and all(rulings[index] is Ruling.OFFER for index in first_try)
                and not any(map(self._sentences.is_hesitation, first_try))
                and not any(index in self._protected for index in (*first_try, *second_try))
                and (count > 1 or self._is_stutter(first_try[0], second_try[0]))
            ):
                return count
        return 0

    def _is_said_again(self, first_try: list[int], second_try: list[int]) -> bool:
        """The last word may come back in a longer form, as in "it, it's" and "a, an"."""
        tried, again = ([self._spellings[index] for index in each] for each in (first_try, second_try))
        shorter = self._language.shorter_forms.get(again[-1], again[-1].partition("'")[0])
        return tried[:-1] == again[:-1] and tried[-1] in (again[-1], shorter)

    def _is_stutter(self, first: int, second: int) -> bool:
        """Whether one word that is said twice is no name, expression ("so so") or grammar ("it is is")."""
        word = self._spellings[first]
        if second == first + 1 and word == self._spellings[second] and "-" not in self._words.between[first]:
            is_grammar = self._sentences.runs_on(first) and word in self._language.doubled_by_grammar
            if is_grammar or self._words.zipf[first] < _STUTTERED:
                return False
        return self._sentences.continues(second)

    def _is_fragment(self, index: int, kept_after: list[int]) -> bool:
        words, word = self._words, self._spellings[index]
        has_hyphen = words.between[index].startswith("-") and not words.between[index].startswith("--")
        is_word = words.zipf[index] >= _REAL_WORD
        if (
            self._sentences.is_hesitation(index)
            or self._protected.is_number(index)
            or self._protected.is_spelt_letter(index)
        ):
            return False
        reach = _FRAGMENT_REACH if has_hyphen else 1
        wholes = (key_of(self._spellings[at]) for at in kept_after[:reach])
        is_completed = any(whole.startswith(key_of(word)) and whole != key_of(word) for whole in wholes)
        if is_negation(word, self._language) or is_answer(word, self._language):
            return False
        if self._protected.is_name(index):
            return has_hyphen and is_completed and not is_word and not words.forms[index].isupper()
        if has_hyphen and kept_after and self._spellings[kept_after[0]] in ("and", "or", "to"):
            return is_completed  # As in "pre- and post-war".
        if not is_completed and kept_after and key_of(word + self._spellings[kept_after[0]]) in words.lexicon:
            return False  # As in "il- legal".
        if has_hyphen:
            return is_completed or len(word) <= 2 or (len(word) <= 4 and not is_word)
        return is_completed and not is_word

    def _opens_turn(self, index: int) -> bool:
        return self._words.previous[index] != index - 1 or not index


def _is_foreign_word(word: str, english_frequency: int) -> bool:
    return _other_languages().get(key_of(word), 0) >= english_frequency + _FOREIGN_LEAD


@cache
def _other_languages() -> dict[str, int]:
    return common_words(resource("engines", "multilingual"), _FOREIGN)
