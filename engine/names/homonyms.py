"""Estimates from context whether a word is a listed name or an ordinary word, as with "Bill" and "bill"."""

from functools import cache

import regex

from engine.names.grammar import follows_title, grammar_of, language_near, word_before
from engine.names.spellings import Affix, folded
from engine.names.vocabulary import dictionary_of, has_noun_case_ending, ordinary_word_rate, word_counts
from engine.text.records import BUNDLED_LANGUAGE_CODES, ENGLISH, conventions_of
from engine.text.usage import SENTENCE_START, WordUse, english_usage, is_in_all_caps_run, word_uses_in

REPLACE_THRESHOLD = 0.25
"""A word is replaced if its probability of being the name is at least this.

The threshold is low, because leaking a name is worse than replacing an ordinary word.
"""
ASK_RANGE = 0.05, 0.9
"""The user is asked about a word if its probability of being the name is within this range."""
LIKELY, UNLIKELY = 0.6, 0.2
"""Two probabilities within `ASK_RANGE`, assigned to words that the user should be asked about.

Until the user answers, a `LIKELY` word is replaced and an `UNLIKELY` one is not.
"""

_NAME_RATE = 1 / 4000
"""The prior probability that any one word of a transcript is a given listed name."""
_POSSESSIVE_SHARE = 0.1
_LOWER_CASE_SHARE = 0.01
"""How often a name is written in lower case in text that otherwise uses capitals."""
_ARTICLES = frozenset(("<the", "<a", "<an"))
_SUBJECTS = frozenset((">i", ">you", ">he", ">she", ">it", ">we", ">they", ">there", ">this", ">the"))
_NON_PERSON_PENALTY = 0.15
"""Multiplies the odds of a name in contexts like "the Bill" and "Will you", which the corpora overrate."""
_MIN_WORD_USES, _MAX_NAME_SHARE = 3, 0.97
_EVEN_SHARE = 0.5
_MOSTLY_A_NAME = 0.8
"""A first name or surname is replaced without asking only if over this share of its corpus uses are names."""
_FAMOUS_THING_USES = 100
"""A name that follows "the" more than this many times in the corpora is taken for a well-known thing."""
_AFTER_TITLE_ODDS = 20
_PART_SHARE = 1 / 3
"""How often a person is referred to by any one part of their name, such as the surname alone."""
_SEPARATE_NAME_USES, _SEPARATE_NAME_SHARE = 5, 1 / 4
"""Thresholds for treating an inflected form, such as "Williams" for "William", as a separate name.

The corpora must have the form as a name at least `_SEPARATE_NAME_USES` times, and at least
`_SEPARATE_NAME_SHARE` times as often as the base name.
"""
_EVERYDAY_FREQUENCY = 1 / 50_000
_SHORTEST_STEM, _SHORTEST_FOREIGN_STEM = 3, 4
_SURROUNDINGS, _NEIGHBOURS = 300, 48
_OPENING_CAPITAL = regex.compile(r"(?m)(?:^|[.?!]\s+)\W*(?:I\b|\p{Lu} ?\p{Ll})")
_CAPITALISED_NEXT = regex.compile(r" (\p{Lu}\p{Ll}+)")
_ARABIC = regex.compile(r"\p{Arabic}")
_MARK = regex.compile(r"[.,?!](?:\s|$)")


def is_also_ordinary_word(form: str, language: str = ENGLISH.code) -> bool:
    """Whether the word is also an ordinary word in the language, as "Bill" and "Rose" are in English."""
    counts = word_counts(form, language)
    return counts.word >= _MIN_WORD_USES and counts.name_share < _MAX_NAME_SHARE


def is_punctuated(text: str, offset: int) -> bool:
    """Whether the text near `offset` has any full stops, commas, question or exclamation marks."""
    return _MARK.search(text, max(offset - _SURROUNDINGS, 0), offset + _SURROUNDINGS) is not None


def has_capitals_nearby(text: str, offset: int) -> bool:
    """Whether the sentences near `offset` start with capitals, so that a name would have one too."""
    opening = _OPENING_CAPITAL.search(text, max(offset - _SURROUNDINGS, 0), offset + _SURROUNDINGS)
    return opening is not None and is_punctuated(text, offset)


def language_of_word(text: str, start: int, end: int) -> str:
    """Returns the language of the text around a word, or English if the word is an English loanword."""
    language, word = language_near(text, start), text[start:end]
    is_english = (
        language != ENGLISH.code
        and word.islower()
        and is_also_ordinary_word(word)
        and not is_also_ordinary_word(word, language)
    )
    return ENGLISH.code if is_english else language


def name_probability(text: str, start: int, end: int, language: str, *, is_inflected: bool = False) -> float:
    """Returns the probability that `text[start:end]` is the listed one-word name that it matches."""
    if not is_also_ordinary_word(text[start:end], language):
        return 1.0
    return _name_probability_by_bayes(text, start, end, language, _POSSESSIVE_SHARE if is_inflected else 1.0)


def name_part_probability(
    text: str, start: int, end: int, language: str, *, is_inflected: bool = False
) -> float:
    """Returns the probability that `text[start:end]` is the first name or surname of a listed person."""
    word = text[start:end]
    if word[0].isupper() and follows_title(text, start):
        return 1.0
    if not is_also_ordinary_word(word, language):
        return _rare_part_probability(text, start, end, language, is_inflected=is_inflected)
    has_noun_capitals = conventions_of(language).capital_nouns
    if word[0].isupper() and not has_noun_capitals and _CAPITALISED_NEXT.match(text, end):
        # The word starts a longer name, such as "Rose Street", which `NameFinder` reports separately. But
        # one that is named after the person gives them away, as "the President Stone Lecture" does.
        follows_office = word_before(text, start) in conventions_of(language).titles_in_full
        return LIKELY if follows_office or word_counts(word, language).name_share > _MOSTLY_A_NAME else 0.0
    share = _PART_SHARE * (_POSSESSIVE_SHARE if is_inflected else 1.0)
    probability = _name_probability_by_bayes(text, start, end, language, share)
    name_share = word_counts(word, language).name_share
    if word.islower():
        has_evidence = name_share >= _EVEN_SHARE or probability >= ASK_RANGE[1] or follows_title(text, start)
        has_determiner = _follows_determiner(text, start, language)
        is_like_word = has_capitals_nearby(text, start) or has_determiner or not has_evidence
    else:
        is_like_word = has_noun_capitals and _follows_determiner(text, start, language)
    if is_like_word:
        return min(probability, UNLIKELY)
    return probability if name_share > _MOSTLY_A_NAME else min(probability, LIKELY)


def _rare_part_probability(text: str, start: int, end: int, language: str, *, is_inflected: bool) -> float:
    """Like `name_part_probability`, for a word such as "potter" that the corpora seldom have as a word.

    The spelling dictionary is consulted instead.
    """
    word, has_determiner = text[start:end], _follows_determiner(text, start, language)
    if conventions_of(language).capital_nouns:
        return UNLIKELY if has_determiner and has_noun_case_ending(word, language) else 1.0
    if word.islower() and has_capitals_nearby(text, start):
        is_like_word = has_determiner or word_counts(word, language).name_share < _MAX_NAME_SHARE
    else:
        is_like_word = word.islower() and has_determiner and not is_inflected
    if is_like_word and word in dictionary_of(language):
        return UNLIKELY
    following, grammar = _CAPITALISED_NEXT.match(text, end), grammar_of(language)
    if following and folded(following[1]) in grammar.places | grammar.organisations:
        return LIKELY
    return _probability_allowing_for_fame(word)


def _follows_determiner(text: str, start: int, language: str) -> bool:
    """Whether the word at `start` follows an article or another determiner."""
    before, grammar = word_before(text, start), grammar_of(language)
    return before in grammar.articles or before in grammar.determiners


def place_or_organisation_probability(word: str, language: str) -> float:
    """Returns the probability that one word of a listed place's or organisation's name refers to it."""
    return 0.0 if is_also_ordinary_word(word, language) else _probability_allowing_for_fame(word)


def _probability_allowing_for_fame(word: str) -> float:
    """Returns a word's probability of meaning a listed name, lowered if the word is famous in its own right.

    "Leeds" may just mean the city, and "American" seldom means American Express.
    """
    counts = english_usage().counts(word.lower())
    if counts.is_often_a_person:
        return 1.0
    if counts.thing > _FAMOUS_THING_USES:
        return UNLIKELY
    return LIKELY if counts.is_place else 1.0


def inflected_name_probability(
    word: str, name: str, affix: Affix | None, language: str, *, is_titled: bool = False
) -> float:
    """Returns the probability that a word is an inflection or respelling of the name, ignoring context."""
    if affix is None:
        # In Arabic, a different final letter is often just a spelling variant. But it can also make an
        # everyday word: it is all that separates the name Ali from the word for "on".
        differs = word[-1] != name[-1] and _ARABIC.match(word)
        return UNLIKELY if differs and _is_everyday_word(word, "ar") else 1.0
    if affix.language not in BUNDLED_LANGUAGE_CODES:
        return _other_script_probability(word, name, affix) if len(name) >= _SHORTEST_STEM else 0.0
    counts = word_counts(word, language)
    if affix.language != language and affix.written != "s":
        is_unknown = not any(counts) and word.lower() not in dictionary_of(language)
        if not is_unknown or len(name) < _SHORTEST_FOREIGN_STEM:
            return 0.0
    if affix.is_derivation:
        if is_also_ordinary_word(word, language) or len(name) < _SHORTEST_STEM:
            return 0.0
        if word.islower():
            return (
                UNLIKELY
                if is_also_ordinary_word(name, language) or word in dictionary_of(language)
                else LIKELY
            )
        return (
            UNLIKELY
            if has_noun_case_ending(word, language) and has_noun_case_ending(name, language)
            else LIKELY
        )
    if word.islower() and is_also_ordinary_word(name, language) and not is_also_ordinary_word(word, language):
        return UNLIKELY
    is_separate_name = counts.name >= max(
        _SEPARATE_NAME_USES, word_counts(name, language).name * _SEPARATE_NAME_SHARE
    )
    if is_separate_name and not is_also_ordinary_word(word, language):
        return UNLIKELY if is_titled else LIKELY
    return 1.0


def _other_script_probability(word: str, name: str, affix: Affix) -> float:
    """Like `inflected_name_probability`, for a language without corpus counts, such as Arabic."""
    if word[0].isupper():
        return 1.0
    if _is_everyday_word(word, affix.language):
        return UNLIKELY
    dictionary = dictionary_of(affix.language)
    if not dictionary:
        # Without a dictionary, be unsure about a one-letter affix, which easily makes a different word.
        return LIKELY if len(affix.written) == 1 else 1.0
    return LIKELY if dictionary.get(word, 0) > dictionary.get(name.lower(), 0) * _SEPARATE_NAME_SHARE else 1.0


def _is_everyday_word(word: str, language: str) -> bool:
    return dictionary_of(language).get(word, 0) > _EVERYDAY_FREQUENCY * _dictionary_size(language)


@cache
def _dictionary_size(language: str) -> int:
    return sum(dictionary_of(language).values())


def _name_probability_by_bayes(text: str, start: int, end: int, language: str, share: float) -> float:
    """Returns the probability of a name by Bayes' rule, from the word's frequency, case and neighbours.

    `share` is the fraction of the name's mentions that take this form.
    """
    low = max(start - _NEIGHBOURS, 0)
    uses = word_uses_in(text[low : end + _NEIGHBOURS])
    index = next((at for at, use in enumerate(uses) if use.start <= start - low < use.end), None)
    if index is None or (uses[index].end != end - low) or not _starts_word(text, start):
        # The match is only part of a word, as in CamelCase, so there is no context to judge by.
        return 1.0
    use = uses[index]._replace(form=text[start:end])
    if use.is_capitalised and use.mark != SENTENCE_START and not is_in_all_caps_run(uses, index):
        has_noun_capitals = conventions_of(language).capital_nouns
        return _name_probability_among_nouns(text, start, end, language) if has_noun_capitals else 1.0
    is_lower = use.form.islower() and has_capitals_nearby(text, start)
    odds = _NAME_RATE * share * (_LOWER_CASE_SHARE if is_lower else 1.0)
    if language == ENGLISH.code:
        ratio = _context_likelihood_ratio(uses, index, is_punctuated(text, start))
        odds *= ratio / english_usage().rate(use.form.lower())
        return odds / (1 + odds)
    if follows_title(text, start):
        odds *= _AFTER_TITLE_ODDS
    elif _follows_determiner(text, start, language):
        odds *= _NON_PERSON_PENALTY
    odds /= ordinary_word_rate(use.form, language)
    # Cap the result, because the counts for other languages lack context and have little everyday speech.
    return min(odds / (1 + odds), UNLIKELY if is_lower else LIKELY)


def _starts_word(text: str, start: int) -> bool:
    return not text[max(start - 1, 0) : start].isalpha()


def _context_likelihood_ratio(uses: list[WordUse], index: int, punctuated: bool) -> float:
    """Returns how much likelier the neighbouring words are if this word is a name than if it is not."""
    usage = english_usage()
    before, after = usage.neighbours(uses, index, punctuated)
    is_unlike = before in _ARTICLES or (
        after in _SUBJECTS and (punctuated or uses[index].mark == SENTENCE_START)
    )
    return usage.name_likelihood_ratio(uses, index, punctuated) * (_NON_PERSON_PENALTY if is_unlike else 1.0)


def _name_probability_among_nouns(text: str, start: int, end: int, language: str) -> float:
    """Returns the probability of a name for a capitalised word, in a language that capitalises all nouns."""
    if not word_counts(text[start:end], language).noun or follows_title(text, start):
        return 1.0
    return UNLIKELY if word_before(text, start) in grammar_of(language).determiners else LIKELY
