"""Detecting that the user corrected a misheard word, by comparing a block before and after typing."""

from dataclasses import dataclass

from rapidfuzz import fuzz

from engine.text.alignment import common_ends
from engine.text.identification import english_frequency
from engine.text.language import Language
from engine.text.marks import ends_sentence
from engine.text.records import ENGLISH
from engine.text.words import find_words, key_of, letters_of
from engine.transcript.features import DEFAULT_FEATURES
from engine.transcript.model import Block
from engine.transcript.view import render

_MAX_WORDS, _MIN_LETTERS = 3, 3
_MIN_SIMILARITY = 40
"""The least similarity (0 to 100) of the old and new words in a correction. Less means a rewording."""
_COMMON_WORD_FREQUENCY = 45
"""The `english_frequency` from which a word counts as common.

A common word that was wrong in one place is probably right elsewhere.
"""


@dataclass(frozen=True)
class Correction:
    wrong: str
    right: str
    is_term: bool
    """Whether the new words look like a name or a technical term."""
    may_recur: bool
    """Whether the old words are likely to be wrong elsewhere too."""


def correction_between(before: Block, after: Block, language: Language) -> Correction | None:
    """Returns the correction that turned `before` into `after`, or None if the edit is not a correction.

    A correction replaces a few words with a few similar ones.
    """
    old, new = (render(block, DEFAULT_FEATURES).text for block in (before, after))
    spans = find_words(old), find_words(new)
    keys = [key_of(old[start:end]) for start, end in spans[0]], [key_of(new[a:b]) for a, b in spans[1]]
    same, rest = common_ends(*keys)
    removed, added = (found[same : len(found) - rest] for found in spans)
    if not (0 < len(removed) <= _MAX_WORDS and 0 < len(added) <= _MAX_WORDS):
        return None
    wrong, right = old[removed[0][0] : removed[-1][1]], new[added[0][0] : added[-1][1]]
    if wrong[-2:] in ("'s", "’s") and right[-2:] in ("'s", "’s"):
        wrong, right = wrong[:-2], right[:-2]
    letters = letters_of(wrong), letters_of(right)
    if (
        min(map(len, letters)) < _MIN_LETTERS
        or fuzz.ratio(*letters) < _MIN_SIMILARITY
        or "\n" in wrong + right
    ):
        return None
    text_before = new[: added[0][0]]
    is_name = right[0].isupper() and bool(text_before.strip()) and not ends_sentence(text_before)
    if language is not ENGLISH:
        return Correction(wrong, right, is_name, is_name)
    frequency = english_frequency(key_of(right.split()[-1]))
    is_term = not frequency or (is_name and frequency < _COMMON_WORD_FREQUENCY)
    old_words_are_unusual = len(removed) > 1 or english_frequency(key_of(wrong)) < _COMMON_WORD_FREQUENCY
    return Correction(wrong, right, is_term, is_term or old_words_are_unusual)
