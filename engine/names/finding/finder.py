"""Finds the names and contact details in a text that are not yet on the pseudonym list."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.names.finding.contacts import find_contact_details
from engine.names.finding.kinds import KIND_BY_HEAD_WORD, NameKind, guess_name_kind
from engine.names.finding.mishearings import Mishearings
from engine.names.finding.nouns import NameOrNounClassifier
from engine.names.finding.proper import (
    group_into_names,
    indices_capitalised_mid_sentence,
    is_ordinary_non_english_word,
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
    related_entry: Pseudonym | None = None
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
        self._entry_by_part = {part: entry for entry in replaced for part in _name_and_its_parts(entry.name)}
        parts = {
            *self._entry_by_part,
            *(part for speaker in speakers for part in (speaker, *name_parts(speaker))),
        }
        self._part_matcher = NameMatcher(
            [Pseudonym(part, str(number)) for number, part in enumerate(sorted(parts))]
        )
        self._mishearings = Mishearings(Pseudonym(part, "") for part in self._entry_by_part)
        self._uses_by_text = {text: word_uses_in(text) for text in texts}
        self._known_name_keys = {
            uses[index].key
            for uses in self._uses_by_text.values()
            for index in indices_capitalised_mid_sentence(uses)
        }
        self._noun_classifiers: dict[str, NameOrNounClassifier] = {}

    def find(
        self, text: str, settled: Sequence[SettledSpan], is_cased: Callable[[int], bool], language: str
    ) -> Iterator[PossibleName]:
        """Yields the possible names that lie outside the `settled` spans.

        `is_cased(offset)` says whether the text near that offset uses capitals.
        """
        uses = self._uses_by_text.get(text) or word_uses_in(text)
        ends = [use.end for use in uses]

        def word_indices_in_span(start: int, end: int) -> range:
            first = last = bisect_right(ends, start)
            while last < len(uses) and uses[last].start < end:
                last += 1
            return range(first, last)

        # Find the words that the settled spans cover. A word is in `fully_covered` if at most a plural "s"
        # lies outside the span. `covered` also has the replaced words that have a lower-case affix outside.
        covered: dict[int, Pseudonym | None] = {}
        fully_covered: set[int] = set()
        for span in settled:
            for index in word_indices_in_span(span.start, span.end):
                uncovered = text[uses[index].start : max(span.start, 0)] + text[span.end : uses[index].end]
                if uncovered in ("", "s", "S"):
                    fully_covered.add(index)
                if index in fully_covered or (span.entry and uncovered == uncovered.lower()):
                    covered[index] = span.entry
        replaced = {index: entry for index, entry in covered.items() if entry}
        in_contacts: set[int] = set()
        for start, end, kind in find_contact_details(text):
            in_contacts.update(words := word_indices_in_span(start, end))
            if not fully_covered.issuperset(words):
                yield PossibleName(start, end, kind)

        similar_entries: dict[int, Pseudonym | None] = {}
        for words, part in self._mishearings.find(uses):
            first = uses[words.start]
            is_mere_word = len(words) == 1 and not first.is_capitalised and is_also_ordinary_word(first.key)
            are_plain = all(is_ordinary_non_english_word(uses[index], language) for index in words)
            if not ((are_plain or is_mere_word) and is_cased(first.start)):
                similar_entries |= dict.fromkeys(words, self._entry_by_part[part.name])
        parts: set[int] = set()
        for item in self._part_matcher.mentions(text):
            words = word_indices_in_span(item.start, item.end)
            if item.pseudonym is not None:
                similar_entries |= dict.fromkeys(words, self._entry_by_part.get(item.name))
                parts.update(words)
            elif len(words) == 1 and not item.form:
                similar_entries.pop(words[0], None)
        found = self._possible_name_indices(text, uses, {*similar_entries, *replaced}, is_cased, language)
        found -= {*in_contacts, *replaced}
        for words in group_into_names(text, uses, found, parts):
            if not all(index in covered for index in words):
                beside = (replaced.get(index) for index in _adjacent_word_indices(uses, words))
                related_entry = next(filter(None, (*map(similar_entries.get, words), *beside)), None)
                kind = guess_name_kind(
                    uses[words.start : words.stop], uses[words.start - 1].key if words.start else ""
                )
                yield PossibleName(uses[words.start].start, uses[words[-1]].end, kind, related_entry)

    def _possible_name_indices(
        self,
        text: str,
        uses: Sequence[WordUse],
        certain: set[int],
        is_cased: Callable[[int], bool],
        language: str,
    ) -> set[int]:
        """Returns the indices in `uses` of the words that may be names, including all those in `certain`."""
        if conventions_of(language).capital_nouns:
            if language not in self._noun_classifiers:
                self._noun_classifiers[language] = NameOrNounClassifier(language, self._uses_by_text.values())
            return certain | self._noun_classifiers[language].name_word_indices(text, uses, is_cased)
        certain = certain.union(indices_capitalised_mid_sentence(uses))
        found = possible_name_indices(text, uses, certain, self._known_name_keys, is_cased)
        uncertain = (index for index in found - certain if is_cased(uses[index].start))
        return found - {index for index in uncertain if is_ordinary_non_english_word(uses[index], language)}


def _name_and_its_parts(name: str) -> list[str]:
    """Returns the name and the parts of it that may be used alone. An address is not split."""
    parts = () if any(find_contact_details(name)) else parts_used_alone(name)
    return [*(part for part in parts if part.lower() not in KIND_BY_HEAD_WORD), name]


def _adjacent_word_indices(uses: Sequence[WordUse], words: range) -> Iterator[int]:
    """Yields the indices of the words just before and after `words`, unless punctuation intervenes."""
    if not uses[words.start].mark:
        yield words.start - 1
    if words.stop < len(uses) and not uses[words.stop].mark:
        yield words.stop
