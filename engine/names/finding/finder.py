"""Finds the names and contact details in a text that are not yet on the pseudonym list."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.names.finding.contacts import find_contact_details
from engine.names.finding.kinds import HEADS, NameKind, guess_name_kind
from engine.names.finding.mishearings import Mishearings
from engine.names.finding.nouns import NameOrNounClassifier
from engine.names.finding.proper import (
    capitalised_mid_sentence,
    group_into_names,
    is_plain_word,
    possible_name_indices,
)
from engine.names.homonyms import is_also_ordinary_word
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.parts import name_parts, parts_used_alone
from engine.text.records import conventions_of
from engine.text.usage import WordUse, word_uses_in


class PossibleName(NamedTuple):
    start: int
    end: int
    kind: NameKind
    like: Pseudonym | None = None
    """A listed name that this span is a part of, sounds like or stands next to."""


class SettledSpan(NamedTuple):
    """A span of text that the pseudonym list, or a decision by the user, already deals with."""

    start: int
    end: int
    entry: Pseudonym | None
    """The list entry that replaces the span, or None if the span is kept."""


class NameFinder:
    """Finds possible names in each text of a transcript, using evidence from the whole transcript."""

    def __init__(self, listed: Sequence[Pseudonym], speakers: Iterable[str], texts: Iterable[str]) -> None:
        replaced = [entry for entry in listed if not entry.is_kept and not entry.is_term]
        self._whole = {part: entry for entry in replaced for part in _name_and_its_parts(entry.name)}
        parts = {*self._whole, *(part for speaker in speakers for part in (speaker, *name_parts(speaker)))}
        self._parts = NameMatcher([Pseudonym(part, str(number)) for number, part in enumerate(sorted(parts))])
        self._mishearings = Mishearings(Pseudonym(part, "") for part in self._whole)
        self._uses = {text: word_uses_in(text) for text in texts}
        self._known = {
            uses[index].key for uses in self._uses.values() for index in capitalised_mid_sentence(uses)
        }
        self._nouns: dict[str, NameOrNounClassifier] = {}

    def find(
        self, text: str, settled: Sequence[SettledSpan], is_cased: Callable[[int], bool], language: str
    ) -> Iterator[PossibleName]:
        """Yields the possible names that lie outside the `settled` spans.

        `is_cased(offset)` says whether the text near that offset uses capitals.
        """
        uses = self._uses.get(text) or word_uses_in(text)
        ends = [use.end for use in uses]

        def word_indices_in_span(start: int, end: int) -> range:
            first = last = bisect_right(ends, start)
            while last < len(uses) and uses[last].start < end:
                last += 1
            return range(first, last)

        # Find the words that the settled spans cover. `whole` has those covered entirely, apart from a plural
        # "s". `covered` also has replaced words with a lower-case affix left over.
        covered: dict[int, Pseudonym | None] = {}
        whole: set[int] = set()
        for span in settled:
            for index in word_indices_in_span(span.start, span.end):
                left = text[uses[index].start : max(span.start, 0)] + text[span.end : uses[index].end]
                if left in ("", "s", "S"):
                    whole.add(index)
                if index in whole or (span.entry and left == left.lower()):
                    covered[index] = span.entry
        replaced = {index: entry for index, entry in covered.items() if entry}
        in_contacts: set[int] = set()
        for start, end, kind in find_contact_details(text):
            in_contacts.update(words := word_indices_in_span(start, end))
            if not whole.issuperset(words):
                yield PossibleName(start, end, kind)

        likes: dict[int, Pseudonym | None] = {}
        for words, part in self._mishearings.find(uses):
            first = uses[words.start]
            is_mere_word = len(words) == 1 and not first.is_capitalised and is_also_ordinary_word(first.key)
            are_plain = all(is_plain_word(uses[index], language) for index in words)
            if not ((are_plain or is_mere_word) and is_cased(first.start)):
                likes |= dict.fromkeys(words, self._whole[part.name])
        parts: set[int] = set()
        for item in self._parts.mentions(text):
            words = word_indices_in_span(item.start, item.end)
            if item.pseudonym is not None:
                likes |= dict.fromkeys(words, self._whole.get(item.name))
                parts.update(words)
            elif len(words) == 1 and not item.form:
                likes.pop(words[0], None)
        found = self._possible_name_indices(text, uses, {*likes, *replaced}, is_cased, language)
        found -= {*in_contacts, *replaced}
        for words in group_into_names(text, uses, found, parts):
            if not all(index in covered for index in words):
                beside = (replaced.get(index) for index in _adjacent_word_indices(uses, words))
                like = next(filter(None, (*map(likes.get, words), *beside)), None)
                kind = guess_name_kind(
                    uses[words.start : words.stop], uses[words.start - 1].key if words.start else ""
                )
                yield PossibleName(uses[words.start].start, uses[words[-1]].end, kind, like)

    def _possible_name_indices(
        self,
        text: str,
        uses: Sequence[WordUse],
        sure: set[int],
        is_cased: Callable[[int], bool],
        language: str,
    ) -> set[int]:
        if conventions_of(language).capital_nouns:
            if language not in self._nouns:
                self._nouns[language] = NameOrNounClassifier(language, self._uses.values())
            return sure | self._nouns[language].name_words(text, uses, is_cased)
        sure = sure.union(capitalised_mid_sentence(uses))
        found = possible_name_indices(text, uses, sure, self._known, is_cased)
        uncertain = (index for index in found - sure if is_cased(uses[index].start))
        return found - {index for index in uncertain if is_plain_word(uses[index], language)}


def _name_and_its_parts(name: str) -> list[str]:
    """Returns the name and the parts of it that may be used alone. An address is not split."""
    parts = () if any(find_contact_details(name)) else parts_used_alone(name)
    return [*(part for part in parts if part.lower() not in HEADS), name]


def _adjacent_word_indices(uses: Sequence[WordUse], words: range) -> Iterator[int]:
    """Yields the indices of the words just before and after `words`, unless punctuation intervenes."""
    if not uses[words.start].mark:
        yield words.start - 1
    if words.stop < len(uses) and not uses[words.stop].mark:
        yield words.stop
