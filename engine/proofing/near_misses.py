"""Finds near misses: phrases that sound like a glossary term but are spelt differently."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.progress import Report, ignore
from engine.text.identification import english_frequency
from engine.text.sound_alikes import MOST_WORDS, find_sound_alikes
from engine.text.words import find_words, key_of


@dataclass(frozen=True, slots=True)
class NearMiss:
    found: str
    term: str
    count: int


def find_near_misses(texts: Iterable[str], terms: Sequence[str], report: Report = ignore) -> list[NearMiss]:
    """Returns the near misses, commonest first. A phrase that differs from a term only in case is not one."""
    counts = _count_phrases(texts) if terms else Counter[str]()
    keys = {phrase: tuple(key_of(phrase).split()) for phrase in counts}
    alike = find_sound_alikes(keys.values(), terms, english_frequency, report)
    found = (NearMiss(phrase, alike[key][0], counts[phrase]) for phrase, key in keys.items() if key in alike)
    return sorted(_drop_partial_phrases(list(found)), key=lambda miss: (-miss.count, miss.found))


def _count_phrases(texts: Iterable[str]) -> Counter[str]:
    """Counts the phrases of up to `MOST_WORDS` words that span no punctuation. A final 's is dropped."""
    phrases: Counter[str] = Counter()
    for text in texts:
        starts: list[int] = []
        reached = 0
        for first, end in find_words(text):
            starts = [*starts[1 - MOST_WORDS :], first] if text[reached:first] == " " else [first]
            reached = end - 2 if text.endswith(("'s", "’s"), first, end) else end
            phrases.update(text[start:reached] for start in starts)
    return phrases


def _drop_partial_phrases(misses: list[NearMiss]) -> list[NearMiss]:
    """Drops a near miss that occurs only inside a longer one, such as "qual" in "qual tricks"."""
    inside: Counter[tuple[str, str]] = Counter()
    for miss in misses:
        for part in {miss.found.partition(" ")[2], miss.found.rpartition(" ")[0]}:
            inside[part, miss.term] += miss.count
    return [miss for miss in misses if miss.count > inside[miss.found, miss.term]]
