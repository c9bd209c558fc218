"""Recognises English contractions that have lost their apostrophe."""

from collections.abc import Iterable

import regex

from engine.text.usage import english_usage

_MISSING_APOSTROPHE = regex.compile(
    r"""
      (?: do | does | did | is | are | was | were | has | have | had | could | would | should | might | must
        | need | dare | ought | sha | ai ) nt
    | (?: i | you | we | they | who | could | would | should | might | must | that | there | what ) ve
    | (?: you | they | it | that | there | this | what | who | how ) ll
    | (?: you | they | he | it | that | there | what | who | how | where | why ) d
    | (?: you | they | there | what | how ) re
    | (?: he | she | that | there | here | what | where | when | who | how ) s
    | (?: some | any | every | no ) (?: one | body | thing ) s
    | im | oclock | yall | maam
    """,
    regex.VERBOSE,
)
_CONTRACTIONS_ONLY_BEFORE_VERB = frozenset("id wed shed ill well hell shell lets".split())
"""Words that can be a contraction only if a verb follows, as in "ill go" (I'll go)."""
_NEGATIVE_CONTRACTIONS = frozenset(("wont", "cant"))
ALSO_WORDS = _CONTRACTIONS_ONLY_BEFORE_VERB | _NEGATIVE_CONTRACTIONS | {"were", "its"}
"""Ordinary words that may also be contractions without their apostrophe, such as "well" and "its"."""

_DETERMINERS = frozenset("a an the my your his its our their".split())
_RARELY_FOLLOWED_BY_VERB = _DETERMINERS | {"her", "is", "was", "are", "were", "am"}
_SUBJECTS = frozenset("i he she we they".split())
_PREPOSITIONS = frozenset("of in on at to for from with by into".split())
_OFTEN_FOLLOWED_BY_VERB = (
    "i we they ill well youll id wed youd will would could can should dont didnt ive weve".split()
)
_ADVERB = regex.compile(r"\w{3,}(?<!p)ly")
_MIN_USES_TO_JUDGE = 50
_MIN_VERB_SHARE = 0.015
"""A word may be a verb if at least this share of its uses in the corpus follow a pronoun or modal."""


def lacks_apostrophe(word: str) -> bool:
    """Whether the word can only be a contraction that lost its apostrophe, such as "dont".

    It is False for "wed", "wont", "id", "its" and plurals, which are also correct without an apostrophe.
    """
    return _MISSING_APOSTROPHE.fullmatch(word.lower()) is not None


def fits_as_contraction(before: str, word: str, following: Iterable[str]) -> bool:
    """Whether grammar allows an ambiguous word such as "well" to be a contraction ("we'll") here.

    All words are in lower case without apostrophes. `before` is the previous word, or "" after punctuation.
    `following` holds the next words, without fillers.
    """
    # Skip repetitions of the word, as in "well well go".
    later = (other for other in following if other != word)
    after = next(later, "")
    # Skip an adverb: only a verb after it distinguishes "we'd secretly left" from "they wed secretly".
    if word == "wed" and _ADVERB.fullmatch(after):
        after = next(later, "")
    if word in _NEGATIVE_CONTRACTIONS:
        return before not in _RARELY_FOLLOWED_BY_VERB or _may_be_a_verb(after)
    if before in _DETERMINERS and before != word:
        return False
    if word == "its":
        return before not in _PREPOSITIONS and after not in ("own", "wont")
    if word == "were":
        return before not in _SUBJECTS
    if before in _SUBJECTS and not word.startswith(before):
        return False
    if word == "wed" and after == "last":  # "wed last year" is far more common than "we'd last".
        return False
    return _may_be_a_verb(after) or (word == "lets" and not after)


def _may_be_a_verb(key: str) -> bool:
    """Whether the word may be a verb, judging by its ending and by the words before it in the corpus."""
    if key in ("not", "better") or key.endswith("ed"):
        return True
    usage = english_usage()
    counts = usage.counts(key)
    is_too_rare_to_tell = (
        bool(key) and counts.name <= counts.word < _MIN_USES_TO_JUDGE and not key[0].isdigit()
    )
    return is_too_rare_to_tell or usage.share_of_uses_after(key, _OFTEN_FOLLOWED_BY_VERB) >= _MIN_VERB_SHARE
