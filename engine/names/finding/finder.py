"""Finds names and contact details in a text that are not yet on the list or decided."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.names.finding.contacts import contacts
from engine.names.finding.kinds import HEADS, Kind, kind_of
from engine.names.finding.mishearings import Mishearings
from engine.names.finding.nouns import Nouns
from engine.names.finding.proper import capitalised, is_plain_word, name_words, phrases
from engine.names.homonyms import is_word
from engine.names.matching import Names, Pseudonym
from engine.names.parts import lone_parts, name_parts
from engine.text.records import conventions_of
from engine.text.usage import Use, uses_in


class PossibleName(NamedTuple):
    start: int
    end: int
    kind: Kind
    like: Pseudonym | None = None
    """The listed name that it is a part of, sounds like or stands next to."""


class Settled(NamedTuple):
    """A span of text that the list or a user's decision already covers."""

    start: int
    end: int
    entry: Pseudonym | None
    """The entry that replaces the span, or None if the span is kept."""


class Finder:
    """Finds possible names in the texts of one transcript, using what its other texts show."""

    def __init__(self, listed: Sequence[Pseudonym], speakers: Iterable[str], texts: Iterable[str]) -> None:
        replaced = [entry for entry in listed if not entry.is_kept and not entry.is_term]
        self._whole = {part: entry for entry in replaced for part in _forms(entry.name)}
        parts = {*self._whole, *(part for speaker in speakers for part in (speaker, *name_parts(speaker)))}
        self._parts = Names([Pseudonym(part, str(number)) for number, part in enumerate(sorted(parts))])
        self._mishearings = Mishearings(Pseudonym(part, "") for part in self._whole)
        self._uses = {text: uses_in(text) for text in texts}
        self._known = {uses[index].key for uses in self._uses.values() for index in capitalised(uses)}
        self._nouns: dict[str, Nouns] = {}

    def find(
        self, text: str, settled: Sequence[Settled], is_cased: Callable[[int], bool], language: str
    ) -> Iterator[PossibleName]:
        """Yields the possible names outside `settled`. `is_cased` tells if the text has capitals near an
        offset."""
        uses = self._uses.get(text) or uses_in(text)
        ends = [use.end for use in uses]

        def within(start: int, end: int) -> range:
            first = last = bisect_right(ends, start)
            while last < len(uses) and uses[last].start < end:
                last += 1
            return range(first, last)

        # A word counts as covered if at most an affix of it is left. An address must be covered entirely.
        covered: dict[int, Pseudonym | None] = {}
        whole: set[int] = set()
        for stretch in settled:
            for index in within(stretch.start, stretch.end):
                left = text[uses[index].start : max(stretch.start, 0)] + text[stretch.end : uses[index].end]
                if left in ("", "s", "S"):
                    whole.add(index)
                if index in whole or (stretch.entry and left == left.lower()):
                    covered[index] = stretch.entry
        replaced = {index: entry for index, entry in covered.items() if entry}
        in_contacts: set[int] = set()
        for start, end, kind in contacts(text):
            in_contacts.update(words := within(start, end))
            if not whole.issuperset(words):
                yield PossibleName(start, end, kind)

        likes: dict[int, Pseudonym | None] = {}
        for words, part in self._mishearings.find(uses):
            first = uses[words.start]
            is_mere_word = len(words) == 1 and not first.is_capitalised and is_word(first.key)
            are_plain = all(is_plain_word(uses[index], language) for index in words)
            if not ((are_plain or is_mere_word) and is_cased(first.start)):
                likes |= dict.fromkeys(words, self._whole[part.name])
        parts: set[int] = set()
        for item in self._parts.mentions(text):
            words = within(item.start, item.end)
            if item.stand_in is not None:
                likes |= dict.fromkeys(words, self._whole.get(item.name))
                parts.update(words)
            elif len(words) == 1 and not item.form:
                likes.pop(words[0], None)
        found = self._name_words(text, uses, {*likes, *replaced}, is_cased, language)
        found -= {*in_contacts, *replaced}
        for words in phrases(text, uses, found, parts):
            if not all(index in covered for index in words):
                beside = (replaced.get(index) for index in _touching(uses, words))
                like = next(filter(None, (*map(likes.get, words), *beside)), None)
                kind = kind_of(
                    uses[words.start : words.stop], uses[words.start - 1].key if words.start else ""
                )
                yield PossibleName(uses[words.start].start, uses[words[-1]].end, kind, like)

    def _name_words(
        self, text: str, uses: Sequence[Use], sure: set[int], is_cased: Callable[[int], bool], language: str
    ) -> set[int]:
        if conventions_of(language).capital_nouns:
            if language not in self._nouns:
                self._nouns[language] = Nouns(language, self._uses.values())
            return sure | self._nouns[language].name_words(text, uses, is_cased)
        sure = sure.union(capitalised(uses))
        found = name_words(text, uses, sure, self._known, is_cased)
        uncertain = (index for index in found - sure if is_cased(uses[index].start))
        return found - {index for index in uncertain if is_plain_word(uses[index], language)}


def _forms(name: str) -> list[str]:
    """The name, and the parts of it that may stand alone. An address has none."""
    parts = () if any(contacts(name)) else lone_parts(name)
    return [*(part for part in parts if part.lower() not in HEADS), name]


def _touching(uses: Sequence[Use], words: range) -> Iterator[int]:
    """Yields the indices of the neighbouring words that no mark separates from these."""
    if not uses[words.start].mark:
        yield words.start - 1
    if words.stop < len(uses) and not uses[words.stop].mark:
        yield words.stop
