"""Phrases that may be a glossary's term, as a recogniser mishears a name: "Mettenik" for Metternich.

A recogniser gets common words right, so the commoner a phrase is, the nearer it has to be to the term.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import regex
from jellyfish import metaphone
from rapidfuzz import fuzz, process

from engine.progress import Report, ignore
from engine.text.words import find_words, key_of, letters_of, unaccented

Phrase = tuple[str, ...]
"""Some words in a row, as their keys."""

MOST_WORDS = 4
_SHORTEST_TERM = 4
_EVERYDAY = 33
"""The frequency in the lexicon from which a word is one that a recogniser knows well."""
_FOR_RARE, _FOR_EVERYDAY, _BESIDE_A_MATCH = 76, 88, 55
"""The least likeness, out of 100: with a rare word, without one, and beside the term's other words."""
_ROUGHLY = 55
"""The likeness of the letters alone under which a phrase is not looked at."""
_SOUNDS = [
    (regex.compile(pattern), plain)
    for pattern, plain in ((r"(?<=[aeiou])r(?![aeiouy])", ""), (r"ch\b|^ch(?=[lr])", "k"), (r"(?<=.)y", "i"))
]
"""What Metaphone lacks for names: an r that many don't say, the hard ch, and a y that is a vowel."""


def sound_alikes(
    phrases: Iterable[Phrase], terms: Sequence[str], frequency: Callable[[str], int], report: Report = ignore
) -> dict[Phrase, tuple[str, float]]:
    """For each phrase that is like a term and is none itself: the likest term, and how like, from 0 to 1."""
    listed = {tuple(key_of(term[start:end]) for start, end in find_words(term)): term for term in terms}
    own_words = {word for keys in listed for word in keys}
    by_sound = defaultdict[str, dict[Phrase, str]](dict)
    for phrase in phrases:
        if not own_words.issuperset(phrase):
            by_sound[_sound(phrase[0])[:1]][phrase] = _letters(phrase)
    best: dict[Phrase, tuple[str, float]] = {}
    for done, (keys, term) in enumerate(listed.items()):
        report(done / len(listed))
        if len(letters := _letters(keys)) >= _SHORTEST_TERM:
            near = by_sound[_sound(keys[0])[:1]]
            for *_, phrase in process.extract(
                letters, near, scorer=fuzz.ratio, score_cutoff=_ROUGHLY, limit=None
            ):
                if (likeness := _likeness(phrase, keys, frequency)) > best.get(phrase, ("", 0))[1]:
                    best[phrase] = term, likeness
    # A miss with a stray word at either end is less like the term than the miss alone.
    return {
        phrase: found
        for phrase, found in best.items()
        if all(best.get(part, ("", 0))[1] < found[1] for part in (phrase[1:], phrase[:-1]))
    }


def _likeness(phrase: Phrase, term: Phrase, frequency: Callable[[str], int]) -> float:
    """0 if it is too unlike."""
    said, meant = list(phrase), list(term)
    for end in (0, -1):
        while said and meant and said[end] == meant[end]:
            del said[end], meant[end]
    # The term with an ending, such as a plural's, is no mishearing. Nor is a part of the term.
    if (
        not (said and meant)
        or abs(len(said) - len(meant)) > 2
        or (len(said) == 1 and said[0][:-1] == meant[0])
    ):
        return 0
    is_rare = any(frequency(word) < _EVERYDAY for word in said)
    matched = len(_letters(term)) - len(_letters(meant))
    if matched >= _SHORTEST_TERM and len(said) == len(meant):
        is_odd = is_rare or any(frequency(word) < _EVERYDAY for word in meant)
        least = _BESIDE_A_MATCH if is_odd and _sound(said[0])[:1] == _sound(meant[0])[:1] else _FOR_EVERYDAY
    elif len(phrase) == 1 and not is_rare and len(term) == 1:
        return 0
    else:
        least = _FOR_RARE if is_rare else _FOR_EVERYDAY
    return _alike(phrase, term) / 100 if _alike(said, meant) >= least else 0


def _alike(first: Sequence[str], second: Sequence[str]) -> float:
    """The mean of how alike the two are spelt, and how alike they sound."""
    one, other = _letters(first), _letters(second)
    return (fuzz.ratio(one, other) + fuzz.ratio(_sound(one), _sound(other))) / 2


def _letters(words: Sequence[str]) -> str:
    return letters_of(unaccented("".join(words)))


@lru_cache(maxsize=1 << 16)
def _sound(word: str) -> str:
    """Any vowel at the start counts as an A."""
    word = unaccented(word)
    for pattern, plain in _SOUNDS:
        word = pattern.sub(plain, word)
    return regex.sub("^[EIOU]", "A", metaphone(word) or word)
