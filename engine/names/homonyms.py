"""Whether a listed name that is also a word, such as Will or Rose, is the name in one place."""

import regex

from engine.text.usage import OPENS, english_usage, is_shouted, uses_in

LEAST_CHANCE = 0.25
"""A use that is at least this likely to be the name is replaced. A leak costs more than a wrong stand-in."""
DOUBTFUL = 0.05, 0.9
"""Between these chances the user is asked."""

_NAME_RATE = 1 / 4000
"""The share of a transcript's words that one listed name makes up."""
_POSSESSIVE_SHARE = 0.1
_LOWER_CASE_SHARE = 0.01
"""How often a name lacks its capital in text that has capitals."""
_ARTICLES = frozenset(("<the", "<a", "<an"))
_SUBJECTS = frozenset((">i", ">you", ">he", ">she", ">it", ">we", ">they", ">there", ">this", ">the"))
_UNLIKE_A_PERSON = 0.15
"""The counts overrate "the Bill" and "Will you": they take in names of things, and "Will, you"."""
_LEAST_USES, _MOST_NAME_SHARE = 3, 0.97
_SURROUNDINGS, _NEIGHBOURS = 300, 48
_OPENING_CAPITAL = regex.compile(r"(?m)(?:^|[.?!]\s+)\W*(?:I\b|\p{Lu}\p{Ll})")
_MARK = regex.compile(r"[.,?!](?:\s|$)")


def is_word(form: str) -> bool:
    """Whether English also has this as an ordinary word."""
    counts = english_usage().counts(form.lower())
    return counts.word >= _LEAST_USES and counts.name_share < _MOST_NAME_SHARE


def is_punctuated(text: str, offset: int) -> bool:
    return _MARK.search(text, max(offset - _SURROUNDINGS, 0), offset + _SURROUNDINGS) is not None


def has_capitals(text: str, offset: int) -> bool:
    """Whether sentences near here start with a capital, so that a name would have one too."""
    opening = _OPENING_CAPITAL.search(text, max(offset - _SURROUNDINGS, 0), offset + _SURROUNDINGS)
    return opening is not None and is_punctuated(text, offset)


def name_chance(text: str, start: int, end: int, *, is_possessive: bool = False) -> float:
    """By Bayes' rule, from how common the word is, its capital, and the words or marks on each side."""
    low = max(start - _NEIGHBOURS, 0)
    uses = uses_in(text[low : end + _NEIGHBOURS])
    index = next(
        (at for at, use in enumerate(uses) if (use.start, use.end) == (start - low, end - low)), None
    )
    if index is None:
        # It is part of a longer word, as in CamelCase.
        return 1.0
    use = uses[index]
    if use.is_capitalised and use.mark != OPENS and not is_shouted(uses, index):
        return 1.0
    usage = english_usage()
    punctuated = is_punctuated(text, start)
    odds = _NAME_RATE / usage.rate(use.key) * usage.fit(uses, index, punctuated)
    before, after = usage.neighbours(uses, index, punctuated)
    if before in _ARTICLES or (after in _SUBJECTS and (punctuated or use.mark == OPENS)):
        odds *= _UNLIKE_A_PERSON
    if is_possessive:
        odds *= _POSSESSIVE_SHARE
    if use.form.islower() and has_capitals(text, start):
        odds *= _LOWER_CASE_SHARE
    return odds / (1 + odds)
