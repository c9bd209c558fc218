"""Finds words that sound like a listed name, and so may be that name misheard or mistyped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from jellyfish import metaphone
from rapidfuzz import fuzz, process

from engine.names.matching import Pseudonym
from engine.names.spellings import folded
from engine.text.usage import WordUse, english_usage

_SPELT_ALIKE, _SOUNDS_ALIKE = 80, 50
"""The least similarity, out of 100, for a match by spelling alone, and for one that also sounds alike."""
_MOST_WORDS, _LONG_NAME = 3, 6
_EVERYDAY_FREQUENCY = 1 / 40_000
"""A single word with at least this relative frequency is never taken for a misheard name."""


class Mishearings:
    def __init__(self, entries: Iterable[Pseudonym]) -> None:
        self._entries = {key: entry for entry in entries if (key := folded(entry.name)).isalpha() and key[2:]}
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for letters in self._entries:
            self._by_sound[_metaphone_code(letters)].append(letters)
        self._long = [letters for letters in self._entries if len(letters) >= _LONG_NAME - 1]
        self._seen: dict[str, tuple[float, str]] = {}

    def find(self, uses: Sequence[WordUse]) -> Iterator[tuple[range, Pseudonym]]:
        """Yields runs of words that resemble a listed name, best match first, without overlaps."""
        usage, found, all_keys = english_usage(), [], [use.key for use in uses]
        for first in range(len(uses) if self._entries else 0):
            for last in range(first + 1, min(first + _MOST_WORDS, len(uses)) + 1):
                keys = all_keys[first:last]
                if last > first + 1 and uses[last - 1].mark:
                    break
                if last == first + 1:
                    is_odd = len(keys[0]) > 2 and usage.rate(keys[0]) < _EVERYDAY_FREQUENCY
                else:
                    is_odd = not usage.common.issuperset(keys) and sum(map(len, keys)) >= _LONG_NAME
                if is_odd and (best := self._closest_listed_name("".join(keys)))[1]:
                    found.append((-best[0], first, last, best[1]))
        taken: set[int] = set()
        for _, first, last, letters in sorted(found):
            if taken.isdisjoint(words := range(first, last)):
                taken.update(words)
                yield words, self._entries[letters]

    def _closest_listed_name(self, letters: str) -> tuple[float, str]:
        if letters not in self._seen:
            sounding = self._by_sound.get(_metaphone_code(letters), [])
            best = process.extractOne(letters, sounding, scorer=fuzz.ratio, score_cutoff=_SOUNDS_ALIKE)
            best = best or process.extractOne(
                letters, self._long, scorer=fuzz.ratio, score_cutoff=_SPELT_ALIKE
            )
            self._seen[letters] = (best[1], best[0]) if best else (0, "")
        return self._seen[letters]


def _metaphone_code(letters: str) -> str:
    """Returns the Metaphone (phonetic) code. An inner Y is read as I, so that "Reyes" matches "rays"."""
    return metaphone(letters[:1] + letters[1:].replace("y", "i"))
