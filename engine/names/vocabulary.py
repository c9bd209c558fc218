"""Corpus counts of how often each word is used as an ordinary word and as a name, for each language.

The English counts come from `engine.text.usage`, and the others from resources/names.
"""

import lzma
from functools import cache
from pathlib import Path
from typing import NamedTuple

from engine.names.grammar import grammar_of
from engine.names.spellings import folded
from engine.text.language import lower_nfc
from engine.text.usage import WORDS, english_usage
from resources import resource

LANGUAGES_WITH_COUNTS = ("de", "es", "fr", "it", "nl", "pt")
"""The languages, other than English, that have corpus counts."""


class Counts(NamedTuple):
    """How often a word occurs in mid-sentence: in lower case, as a capitalised noun, and as a name."""

    lower: int = 0
    noun: int = 0
    """The number of uses as a capitalised common noun, as in German."""
    name: int = 0

    @property
    def word(self) -> int:
        """The number of uses as an ordinary word, and not as a name."""
        return self.lower + self.noun

    @property
    def name_share(self) -> float:
        return self.name / max(self.name + self.word, 1)


def counts_file(language: str) -> Path:
    """Returns the path of a language's table of word `Counts`. Its row `WORDS` has the corpus's total."""
    return resource("names", f"{language}.tsv.xz")


def word_counts(word: str, language: str) -> Counts:
    if language not in LANGUAGES_WITH_COUNTS:
        counts = english_usage().counts(word.lower())
        return Counts(counts.word, 0, counts.name)
    return Counts(*map(int, _load_count_rows(language).get(folded(word), "").split()))


def ordinary_word_rate(word: str, language: str) -> float:
    """Returns the word's relative frequency as an ordinary word."""
    return word_counts(word, language).word / int(_load_count_rows(language)[WORDS])


def has_noun_case_ending(word: str, language: str) -> bool:
    """Whether the dictionary has both the word and a case form of it, which suggests a common noun."""
    dictionary, stem = dictionary_of(language), lower_nfc(word)
    forms = (stem + ending for ending in grammar_of(language).case_endings)
    return stem in dictionary and any(form in dictionary for form in forms)


@cache
def dictionary_of(language: str) -> dict[str, int]:
    """Maps the spelling dictionary's words to their counts. All are in lower case, including names."""
    # The spellchecker package is slow to import, and few exports need it.
    from spellchecker import SpellChecker

    if language not in SpellChecker.languages():
        return {}
    return dict(SpellChecker(language).word_frequency.dictionary)


@cache
def _load_count_rows(language: str) -> dict[str, str]:
    lines = lzma.decompress(counts_file(language).read_bytes()).decode().split("\n")
    return dict(line.split("\t") for line in lines)
