"""Helpers for comparing the punctuation of two transcripts of the same speech."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.text.alignment import matching_runs
from engine.text.gaps import gap_after
from engine.text.language import Language
from engine.text.marks import Mark
from engine.text.words import find_words, key_of


class MarkedWord(NamedTuple):
    form: str
    mark: Mark
    end: int
    """The offset in the text at which the word ends."""


def marked_words(text: str, language: Language) -> list[MarkedWord]:
    """Returns the words of one turn, each with the class of the punctuation mark after it."""
    words = []
    for (start, end), (following, beyond) in pairwise([*find_words(text), (len(text), len(text))]):
        gap = gap_after(text[start:end], text[end:following], language)
        words.append(MarkedWord(text[start:end], gap.mark_before(text[following:beyond]), end))
    return words


def match_gaps(first: Sequence[str], second: Sequence[str]) -> dict[int, int]:
    """Aligns two word lists, and maps indices in `first` to indices in `second`.

    A word is included only if the next word matches too, so that the marks between the two can be compared.
    """
    runs = matching_runs([key_of(word) for word in first], [key_of(word) for word in second])
    return {index: other for run in runs for index, other in zip(run.first[:-1], run.second, strict=False)}
