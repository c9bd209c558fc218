"""Which words of a text are proper names, with capitals to go by or without."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from engine.names.finding.kinds import HEADS
from engine.names.grammar import any_grammar
from engine.names.homonyms import is_punctuated, is_word
from engine.names.parts import OFTEN_A_NAME, is_role
from engine.names.vocabulary import COUNTED, counts_of, dictionary_of
from engine.text.records import ENGLISH
from engine.text.usage import NO_NAMES, OPENS, Use, english_usage, is_shouted, uses_in

_LEAST_ODDS = 0.5
"""At these odds of being a name, a word is listed."""
_BESIDE_NAME = 4
"""A word next to a name is this many times likelier to be one."""
_LEAST_PRIOR_BESIDE = 0.03
_LOWER_CASE = 0.03
"""A word without its capital, in text that has capitals, is this many times as likely."""
_OPENING = 3
"""Likewise for a word that opens a sentence."""
_KNOWN = 10
"""For a word that is a name elsewhere in the transcript."""
_TRUST_IN_NEIGHBOURS = 0.6
"""The power to which their evidence is raised, since the two sides are not independent."""
_UNSEEN = {True: (0.2, 1.0), False: (0.5, 0.3)}
"""The uses as a name and as a word that are added to any word's, by whether the dictionary has it."""
_HOPELESS = 0.002
"""Below these odds from its counts alone, only a capital makes a word a name."""
_DICTIONARY_WORD = 0.3
"""Such a word owes most of its capitals to longer names, like "Board of Trade"."""
_PAIR, _PAIR_USES = 2, 20
"""Two words are a name if they mostly have capitals: this many times as often, and more for common words."""
_RARELY = 0.02
_LINKS = frozenset((" of ", " of the ", " & ", " de ", " van ", " von ", " da ", " del ", " bin ", " upon "))


def capitalised(uses: Sequence[Use]) -> Iterator[int]:
    """The words that have a capital inside a sentence."""
    for index, use in enumerate(uses):
        if use.is_capitalised and use.mark != OPENS and not is_shouted(uses, index):
            yield index


def name_words(
    text: str,
    uses: Sequence[Use],
    sure: Iterable[int],
    known: Container[str],
    is_cased: Callable[[int], bool],
) -> set[int]:
    """The places in `uses` of the words that may be names, or parts of one.

    Those in `sure` are. `known` has the keys of the transcript's other names, and `is_cased` says whether the
    writer used capitals near an offset.
    """
    usage, found, odds = english_usage(), set(sure), dict[int, float]()
    for index, use in enumerate(uses):
        if index in found or (prior := _prior_odds(use.key)) < _HOPELESS or text.startswith("- ", use.end):
            continue
        prior *= usage.fit(uses, index, is_punctuated(text, use.start)) ** _TRUST_IN_NEIGHBOURS
        if is_cased(use.start):
            prior *= _OPENING if use.is_capitalised else _LOWER_CASE
        if use.key in known and use.is_capitalised:
            prior *= _KNOWN
        odds[index] = prior
    found.update(index for index, value in odds.items() if value >= _LEAST_ODDS)
    seeds = set(found)
    for index in range(1, len(uses)):
        before, use = uses[index - 1], uses[index]
        if use.mark:
            continue
        pair = usage.counts(f"{before.key} {use.key}")
        is_pair = pair.name > _PAIR * pair.word + _PAIR_USES * usage.common.issuperset((before.key, use.key))
        for one, other in ((index - 1, index), (index, index - 1)):
            is_head = one == index and use.key in HEADS and other in found
            belongs = (is_pair or is_head) and (uses[one].is_capitalised or not is_cased(use.start))
            if belongs or (other in seeds and _may_join(uses[one], odds.get(one, 0))):
                found.add(one)
    return found


def is_plain_word(use: Use, language: str) -> bool:
    """Whether the counts of another language than English show that it is no name, in text with capitals."""
    word = re.split("['’]", use.form)[-1]
    if language not in COUNTED or not is_word(word, language) or use.key in any_grammar().particles:
        return False
    return word.islower() or counts_of(word, language).name_share < _RARELY


def phrases(text: str, uses: Sequence[Use], words: Iterable[int], parts: Container[int]) -> Iterator[range]:
    """The words as whole names, without titles: "Ana Reyes", "Bank of Spain".

    Those in `parts` belong to a known name, so they count however ordinary they look.
    """
    found: list[range] = []
    for index in sorted(words):
        last = uses[found[-1][-1]] if found else None
        between = text[last.end : uses[index].start] if last else ""
        is_next = bool(found) and found[-1].stop == index and not uses[index].mark and not between[3:]
        # The dot after a single letter may end a sentence, as in "N-O-O-R. We".
        is_next &= not ("." in between and uses[index].key[1:] and _is_everyday(uses[index].key))
        if is_next or between in _LINKS:
            found[-1] = range(found[-1].start, index + 1)
        elif not (ENGLISH.is_title(uses[index].key) and uses[index].key not in ("st", "mt")):
            found.append(range(index, index + 1))
    return (item for item in found if any(index in parts or _says_something(uses, index) for index in item))


def label_names(words: str) -> Iterator[tuple[int, int]]:
    """What a file's name shows besides English usage: "Rose" by its capital, and other scripts."""
    for use in uses_in(words):
        counts = english_usage().counts(use.key)
        is_personal = use.form.istitle() and counts.is_personal and counts.name_share > OFTEN_A_NAME
        is_unknown = not use.key.isascii() and len(use.key) > 1
        if (is_personal or is_unknown) and use.key not in HEADS and not is_role(use.form):
            yield use.start, use.end


def _may_join(use: Use, odds: float) -> bool:
    return odds * _BESIDE_NAME >= _LEAST_ODDS and _prior_odds(use.key) >= _LEAST_PRIOR_BESIDE


def _says_something(uses: Sequence[Use], index: int) -> bool:
    """Not so of "School", "Chair", or a stray capital on "So", but so of "Mrs Hill" and "ask Will"."""
    use = uses[index]
    is_titled = index > 0 and use.is_capitalised and ENGLISH.is_title(uses[index - 1].key)
    if use.mark != OPENS and (is_titled or use.form == "Will"):
        return not is_role(use.form)
    is_everyday = _is_everyday(use.key)
    is_day = use.key.removesuffix("s") in NO_NAMES
    return not (is_everyday or is_day or use.key in HEADS or is_role(use.form) or ENGLISH.is_filler(use.key))


def _is_everyday(key: str) -> bool:
    return key in english_usage().common and _prior_odds(key) < _HOPELESS


@lru_cache(maxsize=1 << 16)
def _prior_odds(key: str) -> float:
    if len(key) < 2 or key in NO_NAMES or not key.isascii() or ENGLISH.is_backchannel(key):
        return 0.0
    counts, (name, word) = english_usage().counts(key), _UNSEEN[key in _dictionary()]
    odds = (counts.name + name) / (counts.word + word)
    return odds * _DICTIONARY_WORD if key in _dictionary() and not counts.is_personal else odds


@cache
def _dictionary() -> frozenset[str]:
    return frozenset(word.replace("'", "") for word in dictionary_of(ENGLISH.code))
