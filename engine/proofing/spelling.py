"""Spelling, offline.

The English dictionary is curated but American and short of names. The engine's lexicon has British
spellings, names and jargon, but also every common slip. So a word of the lexicon passes unless it is one slip
away from a far commoner word of the dictionary. In other languages the lexicon only supplies the names.
"""

from collections.abc import Container, Iterator
from functools import cache

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from engine.text.lexicon import Lexicon
from engine.text.records import ENGLISH, conventions_of
from engine.text.words import Kind, find_words, key_of, kind_of, spelling_of
from resources import resource

# In the lexicon's units: ten more is ten times as common.
_FAR_COMMONER, _EVERYDAY, _FAMILIAR_NAME = 15, 40, 31
_SHORTEST, _LONGEST = 3, 30
_PART = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’][\p{L}\p{M}]+)*")
"""Each part of a word with hyphens or slashes is looked up alone."""
_DICTIONARIES = {"en": False, "de": True, "fr": False, "nl": True, "pt": False}
"""For each language that has one, whether it writes compounds as one word.

pyspellchecker has more, but its Spanish lacks one word in five of good text, and its Italian one in twenty.
"""
_ELISION = regex.compile(r"^(?:\w|\w*qu)'")


def has_dictionary(code: str) -> bool:
    return code in _DICTIONARIES


@cache
def _lexicon_of(engine: str) -> Lexicon:
    return Lexicon.load(resource("engines", engine))


class Speller:
    def __init__(self, code: str = ENGLISH.code) -> None:
        self._code, self._dictionary = code, SpellChecker(code, distance=1)
        self._lexicon = _lexicon_of("gru" if code == ENGLISH.code else "multilingual")
        self._verdicts: dict[str, bool] = {}

    def misspelt(self, text: str, known: Container[str] = ()) -> Iterator[tuple[int, int]]:
        """Where the unknown words are. `known` holds more words, as `known_form` gives them.

        Figures, addresses, annotations, acronyms and other scripts are passed over.
        """
        for start, end in find_words(text, self._lexicon):
            word = text[start:end]
            if self._verdicts.get(word) or kind_of(word) is not Kind.WORD or any(map(str.isdigit, word)):
                continue
            for part in _PART.finditer(word):
                if not self._passes(part[0]) and known_form(part[0]) not in known:
                    yield start + part.start(), start + part.end()

    def corrections(self, word: str, limit: int = 5) -> list[str]:
        """The likeliest words of the dictionary, nearest first."""
        counts = self._dictionary.word_frequency.dictionary
        near = process.extract(
            known_form(word), counts.keys(), scorer=OSA.distance, score_cutoff=2, limit=None
        )
        near.sort(key=lambda item: (item[1], key_of(item[0]) != key_of(word), -counts[item[0]]))
        return [other.capitalize() if word[0].isupper() else other for other, _, _ in near[:limit]]

    def _passes(self, word: str) -> bool:
        if word not in self._verdicts:
            self._verdicts[word] = self._judge(word)
        return self._verdicts[word]

    def _judge(self, word: str) -> bool:
        plain, zipf = known_form(word), self._lexicon.zipf
        if not _SHORTEST <= len(plain) <= _LONGEST or word.isupper() or plain in self._dictionary:
            return True
        if self._code != ENGLISH.code:
            stem = _ELISION.sub("", plain)
            is_name = word != word.lower() and stem in zipf
            is_short_form = conventions_of(self._code).is_abbreviation(stem)
            return is_name or is_short_form or self._is_made_of_words(stem.replace("œ", "oe"))
        key = key_of(plain)
        if key not in zipf:
            return False
        rivals = [key_of(other) for other in self._dictionary.known(self._dictionary.edit_distance_1(plain))]
        if key in rivals:
            # It has lost its apostrophe.
            return False
        if zipf[key] >= (_FAMILIAR_NAME if word[0].isupper() else _EVERYDAY):
            return True
        return all(zipf.get(rival, 0) < zipf[key] + _FAR_COMMONER for rival in rivals)

    def _is_made_of_words(self, word: str) -> bool:
        """One word, or two where the language joins them, perhaps with an s between."""
        known = self._dictionary
        cuts = range(_SHORTEST, len(word) - _SHORTEST) if _DICTIONARIES[self._code] else ()
        return (
            len(word) < _SHORTEST
            or word in known
            or any(
                word[at:] in known and (word[:at] in known or word[:at].removesuffix("s") in known)
                for at in cuts
            )
        )


def known_form(word: str) -> str:
    """In lower case, with a straight apostrophe and no possessive ending."""
    return spelling_of(word).removesuffix("'s")


def known_forms(text: str) -> set[str]:
    return {known_form(part) for part in _PART.findall(text)}
