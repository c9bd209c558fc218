"""Offline spell checking.

The English dictionary is curated, but it is American and has few names. The restoration engine's lexicon has
British spellings, names and jargon, but also every common typo. So a word in the lexicon is accepted unless
it is one edit away from a far commoner dictionary word. In other languages, the lexicon supplies only names.
"""

from collections.abc import Container, Iterator
from functools import cache

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from engine.text.lexicon import Lexicon
from engine.text.records import ENGLISH, conventions_of
from engine.text.words import WordKind, find_words, key_of, kind_of, spelling_of
from resources import resource

# These three are on the lexicon's logarithmic frequency scale, where 10 more means ten times as common.
_TYPO_FREQUENCY_GAP, _COMMON_WORD_FREQUENCY, _COMMON_NAME_FREQUENCY = 15, 40, 31
_MIN_WORD_LENGTH, _MAX_WORD_LENGTH = 3, 30
_WORD_PART = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’][\p{L}\p{M}]+)*")
"""Matches one part of a word. A word with hyphens or slashes is looked up part by part."""
_JOINS_COMPOUNDS = {"en": False, "de": True, "fr": False, "nl": True, "pt": False}
"""The languages that can be spell checked, each mapped to whether it writes compounds as one word.

pyspellchecker has more, but they are too incomplete: its Spanish rejects one word in five of correct text,
and its Italian one in twenty.
"""
_ELISION = regex.compile(r"^(?:\w|\w*qu)'")


def has_dictionary(code: str) -> bool:
    return code in _JOINS_COMPOUNDS


@cache
def _load_lexicon(engine: str) -> Lexicon:
    return Lexicon.load(resource("engines", engine))


class Speller:
    def __init__(self, code: str = ENGLISH.code) -> None:
        self._code, self._dictionary = code, SpellChecker(code, distance=1)
        self._lexicon = _load_lexicon("gru" if code == ENGLISH.code else "multilingual")
        self._correct_by_word: dict[str, bool] = {}

    def find_misspelt(self, text: str, known: Container[str] = ()) -> Iterator[tuple[int, int]]:
        """Yields the start and end offset of each misspelt word.

        `known` holds further words to accept, each in its `lookup_form`. Numbers, addresses, annotations,
        acronyms and words in other scripts are skipped.
        """
        for start, end in find_words(text, self._lexicon):
            word = text[start:end]
            if (
                self._correct_by_word.get(word)
                or kind_of(word) is not WordKind.WORD
                or any(map(str.isdigit, word))
            ):
                continue
            for part in _WORD_PART.finditer(word):
                if not self._is_correct(part[0]) and lookup_form(part[0]) not in known:
                    yield start + part.start(), start + part.end()

    def corrections(self, word: str, limit: int = 5) -> list[str]:
        """Returns up to `limit` dictionary words to replace a misspelt word, closest first."""
        counts = self._dictionary.word_frequency.dictionary
        near = process.extract(
            lookup_form(word), counts.keys(), scorer=OSA.distance, score_cutoff=2, limit=None
        )
        near.sort(key=lambda item: (item[1], key_of(item[0]) != key_of(word), -counts[item[0]]))
        return [other.capitalize() if word[0].isupper() else other for other, _, _ in near[:limit]]

    def _is_correct(self, word: str) -> bool:
        if word not in self._correct_by_word:
            self._correct_by_word[word] = self._check_spelling_uncached(word)
        return self._correct_by_word[word]

    def _check_spelling_uncached(self, word: str) -> bool:
        """Whether the word is spelt correctly. `_is_correct` caches the result."""
        plain, zipf = lookup_form(word), self._lexicon.zipf
        if (
            not _MIN_WORD_LENGTH <= len(plain) <= _MAX_WORD_LENGTH
            or word.isupper()
            or plain in self._dictionary
        ):
            return True
        if self._code != ENGLISH.code:
            stem = _ELISION.sub("", plain)
            is_name = word != word.lower() and stem in zipf
            is_short_form = conventions_of(self._code).is_abbreviation(stem)
            return is_name or is_short_form or self._is_word_or_compound(stem.replace("œ", "oe"))
        key = key_of(plain)
        if key not in zipf:
            return False
        words_one_edit_away = [
            key_of(other) for other in self._dictionary.known(self._dictionary.edit_distance_1(plain))
        ]
        if key in words_one_edit_away:
            # The word is a dictionary word with its apostrophe missing, such as "dont".
            return False
        if zipf[key] >= (_COMMON_NAME_FREQUENCY if word[0].isupper() else _COMMON_WORD_FREQUENCY):
            return True
        return all(zipf.get(rival, 0) < zipf[key] + _TYPO_FREQUENCY_GAP for rival in words_one_edit_away)

    def _is_word_or_compound(self, word: str) -> bool:
        """Whether the word is in the dictionary, or is two dictionary words joined with an optional "s"."""
        known = self._dictionary
        cuts = range(_MIN_WORD_LENGTH, len(word) - _MIN_WORD_LENGTH) if _JOINS_COMPOUNDS[self._code] else ()
        return (
            len(word) < _MIN_WORD_LENGTH
            or word in known
            or any(
                word[at:] in known and (word[:at] in known or word[:at].removesuffix("s") in known)
                for at in cuts
            )
        )


def lookup_form(word: str) -> str:
    """Normalises a word for lookup: lower case, a straight apostrophe and no possessive ending."""
    return spelling_of(word).removesuffix("'s")


def lookup_forms(text: str) -> set[str]:
    return {lookup_form(part) for part in _WORD_PART.findall(text)}
