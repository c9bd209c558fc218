"""Finds the proper names in a text, whether or not the text has capitals."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from engine.names.finding.kinds import KIND_BY_HEAD_WORD
from engine.names.grammar import all_languages_grammar
from engine.names.homonyms import is_also_ordinary_word, is_punctuated
from engine.names.parts import OFTEN_A_NAME, is_role
from engine.names.vocabulary import LANGUAGES_WITH_COUNTS, dictionary_of, word_counts
from engine.text.records import ENGLISH
from engine.text.usage import (
    NO_NAMES,
    SENTENCE_START,
    WordUse,
    english_usage,
    is_in_all_caps_run,
    word_uses_in,
)

_REPORT_ODDS = 0.5
"""A word is reported if its odds of being a name are at least this."""
_BESIDE_NAME_FACTOR = 4
"""Multiplies the name odds of a word that stands next to a name."""
_LEAST_PRIOR_BESIDE = 0.03
_LOWER_CASE_FACTOR = 0.03
"""Multiplies the name odds of a lower-case word, in text that otherwise uses capitals."""
_OPENING_FACTOR = 3
"""Multiplies the name odds of a capitalised word at the start of a sentence."""
_KNOWN_FACTOR = 10
"""Multiplies the name odds of a word that is a name elsewhere in the transcript."""
_CONTEXT_EXPONENT = 0.6
"""Dampens the context's likelihood ratio, because the words before and after are not independent."""
_SMOOTHING = {True: (0.2, 1.0), False: (0.5, 0.3)}
"""The pseudo-counts added to a word's (name, ordinary word) counts.

The key says whether the word is in the dictionary.
"""
_MIN_PRIOR_ODDS = 0.002
"""A word with prior name odds below this is a name only if it is capitalised in mid-sentence."""
_DICTIONARY_FACTOR = 0.3
"""Lowers the name odds of a dictionary word, since titles like "Board of Trade" inflate its name count."""
_PAIR_RATIO, _PAIR_USES = 2, 20
"""Two adjacent words are a name if the corpora capitalise them `_PAIR_RATIO` times as often as not.

If both are common words, `_PAIR_USES` more capitalised uses are required.
"""
_RARE_NAME_SHARE = 0.02
_WORDS_JOINING_NAMES = frozenset(
    (" of ", " of the ", " & ", " de ", " van ", " von ", " da ", " del ", " bin ", " upon ")
)


def indices_capitalised_mid_sentence(uses: Sequence[WordUse]) -> Iterator[int]:
    """Yields the indices of the words that have a capital inside a sentence."""
    for index, use in enumerate(uses):
        if use.is_capitalised and use.mark != SENTENCE_START and not is_in_all_caps_run(uses, index):
            yield index


def possible_name_indices(
    text: str,
    uses: Sequence[WordUse],
    certain: Iterable[int],
    known: Container[str],
    is_cased: Callable[[int], bool],
) -> set[int]:
    """Returns the indices in `uses` of the words that may be names, or parts of one.

    The indices in `certain` are always included. `known` has the words that are names elsewhere in the
    transcript. `is_cased(offset)` says whether the text near that offset uses capitals.
    """
    usage, found, odds = english_usage(), set(certain), dict[int, float]()
    for index, use in enumerate(uses):
        prior = _prior_odds_of_name(use.key)
        if index in found or prior < _MIN_PRIOR_ODDS or text.startswith("- ", use.end):
            continue
        prior *= usage.name_likelihood_ratio(uses, index, is_punctuated(text, use.start)) ** _CONTEXT_EXPONENT
        if is_cased(use.start):
            prior *= _OPENING_FACTOR if use.is_capitalised else _LOWER_CASE_FACTOR
        if use.key in known and use.is_capitalised:
            prior *= _KNOWN_FACTOR
        odds[index] = prior
    found.update(index for index, value in odds.items() if value >= _REPORT_ODDS)
    seeds = set(found)
    for index in range(1, len(uses)):
        before, use = uses[index - 1], uses[index]
        if use.mark:
            continue
        pair = usage.counts(f"{before.key} {use.key}")
        margin = _PAIR_USES if usage.common.issuperset((before.key, use.key)) else 0
        is_pair = pair.name > _PAIR_RATIO * pair.word + margin
        for one, other in ((index - 1, index), (index, index - 1)):
            is_head = one == index and use.key in KIND_BY_HEAD_WORD and other in found
            belongs = (is_pair or is_head) and (uses[one].is_capitalised or not is_cased(use.start))
            if belongs or (other in seeds and _may_extend_name(uses[one], odds.get(one, 0))):
                found.add(one)
    return found


def is_ordinary_non_english_word(use: WordUse, language: str) -> bool:
    """Whether a word is an ordinary word of `language`, and not a name. Always False for English.

    The word must come from a text that uses capitals.
    """
    word = re.split("['’]", use.form)[-1]
    if (
        language not in LANGUAGES_WITH_COUNTS
        or not is_also_ordinary_word(word, language)
        or use.key in all_languages_grammar().particles
    ):
        return False
    return word.islower() or word_counts(word, language).name_share < _RARE_NAME_SHARE


def group_into_names(
    text: str, uses: Sequence[WordUse], words: Iterable[int], parts: Container[int]
) -> Iterator[range]:
    """Groups the words into whole names without titles, such as "Ana Reyes" or "Bank of Spain".

    The indices in `parts` belong to a known name, so those words count however ordinary they look.
    """
    found: list[range] = []
    for index in sorted(words):
        last = uses[found[-1][-1]] if found else None
        between = text[last.end : uses[index].start] if last else ""
        is_next = bool(found) and found[-1].stop == index and not uses[index].mark and not between[3:]
        # A dot before an everyday word ends a sentence, even after a single letter, as in "N-O-O-R. We".
        is_next &= not ("." in between and uses[index].key[1:] and _is_everyday_word(uses[index].key))
        if is_next or between in _WORDS_JOINING_NAMES:
            found[-1] = range(found[-1].start, index + 1)
        elif not (ENGLISH.is_title(uses[index].key) and uses[index].key not in ("st", "mt")):
            found.append(range(index, index + 1))
    return (item for item in found if any(index in parts or _could_identify(uses, index) for index in item))


def names_in_file_name(words: str) -> Iterator[tuple[int, int]]:
    """Yields the spans of likely names in a file name: capitalised ones like "Rose", and non-ASCII words."""
    for use in word_uses_in(words):
        counts = english_usage().counts(use.key)
        is_personal = use.form.istitle() and counts.is_often_a_person and counts.name_share > OFTEN_A_NAME
        is_unknown = not use.key.isascii() and len(use.key) > 1
        if (is_personal or is_unknown) and use.key not in KIND_BY_HEAD_WORD and not is_role(use.form):
            yield use.start, use.end


def _may_extend_name(use: WordUse, odds: float) -> bool:
    """Whether a word next to a name is likely enough to be part of it. `odds` are the word's name odds."""
    return odds * _BESIDE_NAME_FACTOR >= _REPORT_ODDS and _prior_odds_of_name(use.key) >= _LEAST_PRIOR_BESIDE


def _could_identify(uses: Sequence[WordUse], index: int) -> bool:
    """Whether a word could identify someone. "Hill" in "Mrs Hill" could, but "School" or "So" could not."""
    use = uses[index]
    is_titled = index > 0 and use.is_capitalised and ENGLISH.is_title(uses[index - 1].key)
    if use.mark != SENTENCE_START and (is_titled or use.form == "Will"):
        return not is_role(use.form)
    is_everyday = _is_everyday_word(use.key)
    is_day = use.key.removesuffix("s") in NO_NAMES
    return not (
        is_everyday
        or is_day
        or use.key in KIND_BY_HEAD_WORD
        or is_role(use.form)
        or ENGLISH.is_filler(use.key)
    )


def _is_everyday_word(key: str) -> bool:
    return key in english_usage().common and _prior_odds_of_name(key) < _MIN_PRIOR_ODDS


@lru_cache(maxsize=1 << 16)
def _prior_odds_of_name(key: str) -> float:
    if len(key) < 2 or key in NO_NAMES or not key.isascii() or ENGLISH.is_backchannel(key):
        return 0.0
    counts, (name, word) = english_usage().counts(key), _SMOOTHING[key in _english_dictionary()]
    odds = (counts.name + name) / (counts.word + word)
    return (
        odds * _DICTIONARY_FACTOR if key in _english_dictionary() and not counts.is_often_a_person else odds
    )


@cache
def _english_dictionary() -> frozenset[str]:
    return frozenset(word.replace("'", "") for word in dictionary_of(ENGLISH.code))
