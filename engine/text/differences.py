"""Finds the part of a text that a rewording really changes."""

import regex
from rapidfuzz.distance import Postfix, Prefix

_WORD_OR_SIGN = regex.compile(r"(?s)[\w'’-]+|.")
_WORD_WITHOUT_MARKS = regex.compile(r"[\w\p{S}](?:\S*[\w\p{S}%])?")


def has_same_words(old: str, new: str) -> bool:
    """Whether two texts differ only in capitals, paragraph breaks and the marks between their words."""
    return _WORD_WITHOUT_MARKS.findall(old.lower()) == _WORD_WITHOUT_MARKS.findall(new.lower())


def unchanged_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters of whole words, marks and spaces two texts share at their start and at their end.

    For "the boat." and "the old boat." that is 4 and 5.
    """
    first, second = _WORD_OR_SIGN.findall(old), _WORD_OR_SIGN.findall(new)
    head = Prefix.similarity(first, second)
    tail = Postfix.similarity(first[head:], second[head:])
    return len("".join(first[:head])), len("".join(first[len(first) - tail :]))
