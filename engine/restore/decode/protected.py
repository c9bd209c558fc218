"""The words that are never removed without asking the user, whatever a tagger says."""

from collections.abc import Iterable
from functools import lru_cache

from text_to_num import alpha2digit

from engine.arrays import Flags
from engine.restore.inputs.word_table import WordTable
from engine.text.language import Language
from engine.text.records import BUNDLED_LANGUAGE_CODES, ENGLISH
from engine.text.words import Case, WordKind, has_lower_case, spelling_of

_ALWAYS_NAME_CASES = (Case.UPPER, Case.MIXED)
_NEARBY_WORDS = 20
"""How many words on each side are searched for lower case, to tell an acronym from an all-caps passage."""


class ProtectedWords:
    """The set of protected words: figures, numbers, spelt letters, negations, acronyms, names and answers."""

    def __init__(
        self, words: WordTable, spellings: list[str], has_fixed_case: Flags, glossary: Iterable[str]
    ) -> None:
        """`has_fixed_case` flags the words that the tagger or glossary would capitalise mid-sentence."""
        self._words, self._spellings, self._has_fixed_case = words, spellings, has_fixed_case
        self._in_glossary = {spelling_of(word) for term in glossary for word in term.split()}

    def __contains__(self, index: int) -> bool:
        word, language = self._spellings[index], self._words.language
        return (
            self.is_number(index)
            or self.is_name(index)
            or self.is_spelt_letter(index)
            or is_negation(word, language)
            or (is_answer(word, language) and not language.is_filler(word))
        )

    def is_number(self, index: int) -> bool:
        word, words = self._spellings[index], self._words
        return words.kinds.item(index) != WordKind.WORD or is_number_word(word, words.language)

    def is_name(self, index: int) -> bool:
        """Whether the word is a name or an acronym. A capital at a sentence's start doesn't count."""
        words, word, case = self._words, self._spellings[index], self._words.evidence.case.item(index)
        language = words.language
        if language.always_capital.match(word):
            return False
        if self._has_fixed_case[index] and word in self._in_glossary:
            return True
        if case in _ALWAYS_NAME_CASES or self._is_all_caps_among_lower_case(index):
            return True
        if word in language.openers and len(word) > 1:
            return False
        if case == Case.TITLE and not self._may_open_sentence(index):
            return True
        if language.is_filler(word):
            # A capitalised filler with no comma after it may begin a name, as in "Um Kulthum sang".
            return case == Case.TITLE and self._leads_into_name(index)
        return bool(self._has_fixed_case[index]) and not language.capital_nouns

    def is_spelt_letter(self, index: int) -> bool:
        """Whether the word is a letter being spelt out. "A" and "I" count only next to other letters."""
        if len(self._spellings[index]) > 1:
            return False
        words, first, last = self._words, index, index
        while first and not words.ends_turn[first - 1] and len(self._spellings[first - 1]) == 1:
            first -= 1
        while not words.ends_turn[last] and len(self._spellings[last + 1]) == 1:
            last += 1
        return any(self._is_letter_and_not_word(at) for at in range(first, last + 1))

    def _is_all_caps_among_lower_case(self, index: int) -> bool:
        """Whether the word is in all caps with lower case nearby, so that it may be an acronym."""
        words = self._words
        return bool(words.in_all_caps[index]) and any(
            map(has_lower_case, words.forms[max(index - _NEARBY_WORDS, 0) : index + _NEARBY_WORDS])
        )

    def _is_letter_and_not_word(self, index: int) -> bool:
        words, letter = self._words, self._spellings[index]
        if (
            index
            and words.between[index - 1] == " "
            and self._spellings[index - 1] in words.language.before_letters
        ):
            return True
        if words.language.always_capital.match(letter):
            return False
        if words.forms[index].isupper() and not (words.in_all_caps[index] or self._may_open_sentence(index)):
            return True
        is_broken_off = words.between[index].startswith(("-", "'", "’"))
        return not (is_broken_off or letter in words.language.one_letter_words)

    def _may_open_sentence(self, index: int) -> bool:
        words, before = self._words, index - 1
        if before < 0 or words.ends_turn[before] or "\n" in words.between[before]:
            return True
        return words.gaps[before].needs_capital or words.gaps[before].is_ellipsis

    def _leads_into_name(self, index: int) -> bool:
        words = self._words
        if words.ends_turn[index] or words.between[index] != " ":
            return False
        return words.evidence.case.item(index + 1) != Case.LOWER and self.is_name(index + 1)


def is_negation(word: str, language: Language) -> bool:
    return any(each.negations.fullmatch(word) for each in (language, ENGLISH))


@lru_cache(maxsize=1 << 16)
def is_answer(word: str, language: Language) -> bool:
    """Whether the word can be an answer by itself, as "yes", "no" or "mhm" can."""
    return any(word in each.answers or each.is_backchannel(word) for each in (language, ENGLISH))


@lru_cache(maxsize=1 << 16)
def is_number_word(word: str, language: Language) -> bool:
    if any(map(str.isdigit, word)) or not language.number_words.isdisjoint(word.split("-")):
        return True
    return language.code in BUNDLED_LANGUAGE_CODES and alpha2digit(word, language.code, 0) != word
