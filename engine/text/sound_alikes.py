"""Finds phrases that may be a glossary term misheard by ASR, such as "Mettenik" for Metternich.

ASR gets common words right, so the commoner a phrase is, the closer it has to be to the term.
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
"""Consecutive words, each normalised with `key_of`."""

MOST_WORDS = 4
_SHORTEST_TERM = 4
_EVERYDAY_ZIPF = 33
"""The lexicon frequency at or above which a word is common enough for ASR to recognise reliably."""
_MIN_SIMILARITY_IF_RARE = 76
"""The least similarity (0 to 100) to a glossary term for a phrase that contains a rare word."""
_MIN_SIMILARITY_IF_EVERYDAY = 88
"""The least similarity (0 to 100) to a glossary term for a phrase of everyday words."""
_MIN_SIMILARITY_IF_REST_MATCHES = 55
"""The least similarity (0 to 100) for part of a phrase whose other words match the term exactly."""
_PREFILTER_CUTOFF = 55
"""A quick first filter: a phrase's spelling must be at least this similar (0 to 100) to the term's."""
_PRONUNCIATION_RULES = [
    (regex.compile(pattern), plain)
    for pattern, plain in ((r"(?<=[aeiou])r(?![aeiouy])", ""), (r"ch\b|^ch(?=[lr])", "k"), (r"(?<=.)y", "i"))
]
"""Pronunciation rules for names that Metaphone lacks: a silent r, a hard ch, and y as a vowel."""


def find_sound_alikes(
    phrases: Iterable[Phrase], terms: Sequence[str], frequency: Callable[[str], int], report: Report = ignore
) -> dict[Phrase, tuple[str, float]]:
    """Maps each phrase that resembles a glossary term to the closest term and their similarity (0 to 1).

    Phrases that consist only of words from the glossary are skipped.
    """
    listed = {tuple(key_of(term[start:end]) for start, end in find_words(term)): term for term in terms}
    glossary_words = {word for keys in listed for word in keys}
    by_sound = defaultdict[str, dict[Phrase, str]](dict)
    for phrase in phrases:
        if not glossary_words.issuperset(phrase):
            by_sound[_metaphone_code(phrase[0])[:1]][phrase] = _unaccented_letters(phrase)
    best: dict[Phrase, tuple[str, float]] = {}
    for done, (keys, term) in enumerate(listed.items()):
        report(done / len(listed))
        if len(letters := _unaccented_letters(keys)) >= _SHORTEST_TERM:
            near = by_sound[_metaphone_code(keys[0])[:1]]
            for *_, phrase in process.extract(
                letters, near, scorer=fuzz.ratio, score_cutoff=_PREFILTER_CUTOFF, limit=None
            ):
                if (likeness := _similarity_to_term(phrase, keys, frequency)) > best.get(phrase, ("", 0))[1]:
                    best[phrase] = term, likeness
    # Drop a match if it scores no better than the same phrase without its first or last word.
    return {
        phrase: found
        for phrase, found in best.items()
        if all(best.get(part, ("", 0))[1] < found[1] for part in (phrase[1:], phrase[:-1]))
    }


def _similarity_to_term(phrase: Phrase, term: Phrase, frequency: Callable[[str], int]) -> float:
    """Returns the phrase's similarity to the term from 0 to 1, or 0 if it is below the threshold."""
    phrase_rest, term_rest = list(phrase), list(term)
    for end in (0, -1):
        while phrase_rest and term_rest and phrase_rest[end] == term_rest[end]:
            del phrase_rest[end], term_rest[end]
    # Reject a phrase that only adds or omits words, differs much in length, or is the term's plural.
    if (
        not (phrase_rest and term_rest)
        or abs(len(phrase_rest) - len(term_rest)) > 2
        or (len(phrase_rest) == 1 and phrase_rest[0][:-1] == term_rest[0])
    ):
        return 0
    is_rare = any(frequency(word) < _EVERYDAY_ZIPF for word in phrase_rest)
    matched = len(_unaccented_letters(term)) - len(_unaccented_letters(term_rest))
    if matched >= _SHORTEST_TERM and len(phrase_rest) == len(term_rest):
        either_is_rare = is_rare or any(frequency(word) < _EVERYDAY_ZIPF for word in term_rest)
        threshold = (
            _MIN_SIMILARITY_IF_REST_MATCHES
            if either_is_rare and _metaphone_code(phrase_rest[0])[:1] == _metaphone_code(term_rest[0])[:1]
            else _MIN_SIMILARITY_IF_EVERYDAY
        )
    elif len(phrase) == 1 and not is_rare and len(term) == 1:
        return 0
    else:
        threshold = _MIN_SIMILARITY_IF_RARE if is_rare else _MIN_SIMILARITY_IF_EVERYDAY
    return (
        _spelling_and_sound_similarity(phrase, term) / 100
        if _spelling_and_sound_similarity(phrase_rest, term_rest) >= threshold
        else 0
    )


def _spelling_and_sound_similarity(first: Sequence[str], second: Sequence[str]) -> float:
    """Returns the mean of two phrases' similarity in spelling and in pronunciation, from 0 to 100."""
    one, other = _unaccented_letters(first), _unaccented_letters(second)
    return (fuzz.ratio(one, other) + fuzz.ratio(_metaphone_code(one), _metaphone_code(other))) / 2


def _unaccented_letters(words: Sequence[str]) -> str:
    return letters_of(unaccented("".join(words)))


@lru_cache(maxsize=1 << 16)
def _metaphone_code(word: str) -> str:
    """Returns a Metaphone code in which any initial vowel counts as an A."""
    word = unaccented(word)
    for pattern, plain in _PRONUNCIATION_RULES:
        word = pattern.sub(plain, word)
    return regex.sub("^[EIOU]", "A", metaphone(word) or word)
