"""Finds words that sound like a listed name, and so may be that name misheard or mistyped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from jellyfish import metaphone
from rapidfuzz import fuzz, process

from engine.names.matching import Pseudonym
from engine.names.spellings import folded
from engine.text.usage import WordUse, english_usage

_MIN_SPELLING_SIMILARITY = 80
"""A word matches a name if their spellings are at least this similar, out of 100."""
_MIN_SIMILARITY_OF_HOMOPHONE = 50
"""This lower similarity is enough if the word and the name also have the same phonetic code."""
_MOST_WORDS, _LONG_NAME = 3, 6
_EVERYDAY_FREQUENCY = 1 / 40_000
"""A single word with at least this relative frequency is never taken for a misheard name."""


class Mishearings:
    def __init__(self, entries: Iterable[Pseudonym]) -> None:
        self._entries = {key: entry for entry in entries if (key := folded(entry.name)).isalpha() and key[2:]}
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for letters in self._entries:
            self._by_sound[_metaphone_code(letters)].append(letters)
        self._long_names = [letters for letters in self._entries if len(letters) >= _LONG_NAME - 1]
        self._closest_cache: dict[str, tuple[float, str]] = {}

    def find(self, uses: Sequence[WordUse]) -> Iterator[tuple[range, Pseudonym]]:
        """Yields runs of words that resemble a listed name, best match first, without overlaps."""
        usage, found, all_keys = english_usage(), [], [use.key for use in uses]
        for first in range(len(uses) if self._entries else 0):
            for last in range(first + 1, min(first + _MOST_WORDS, len(uses)) + 1):
                keys = all_keys[first:last]
                if last > first + 1 and uses[last - 1].mark:
                    break
                if last == first + 1:
                    is_unusual = len(keys[0]) > 2 and usage.rate(keys[0]) < _EVERYDAY_FREQUENCY
                else:
                    is_unusual = not usage.common.issuperset(keys) and sum(map(len, keys)) >= _LONG_NAME
                if is_unusual and (best := self._closest_listed_name("".join(keys)))[1]:
                    found.append((-best[0], first, last, best[1]))
        taken: set[int] = set()
        for _, first, last, letters in sorted(found):
            if taken.isdisjoint(words := range(first, last)):
                taken.update(words)
                yield words, self._entries[letters]

    def _closest_listed_name(self, letters: str) -> tuple[float, str]:
        """Returns (similarity, letters) of the listed name most like `letters`, or (0, "") if none is."""
        if letters not in self._closest_cache:
            sounding = self._by_sound.get(_metaphone_code(letters), [])
            best = process.extractOne(
                letters, sounding, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY_OF_HOMOPHONE
            )
            best = best or process.extractOne(
                letters, self._long_names, scorer=fuzz.ratio, score_cutoff=_MIN_SPELLING_SIMILARITY
            )
            self._closest_cache[letters] = (best[1], best[0]) if best else (0, "")
        return self._closest_cache[letters]


def _metaphone_code(letters: str) -> str:
    """Returns the Metaphone (phonetic) code. An inner Y is read as I, so that "Reyes" matches "rays"."""
    return metaphone(letters[:1] + letters[1:].replace("y", "i"))
