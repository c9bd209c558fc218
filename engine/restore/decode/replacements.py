"""Putting other words in the place of some: the user's own replacements, and figures for numbers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from engine.restore.decode import numbers
from engine.restore.decode.marks import SURE, Marks
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.language import Language
from engine.text.words import Kind, find_words, spelling_of, turned
from engine.transcript.features import Feature
from engine.transcript.suggestion import State, Suggestion

_SURE_END = 0.8
"""A suggested period that is less likely than this gives way to a replacement that runs across it."""
_LONGEST_NUMBER = 30
"""In words. A longer run is someone counting."""


@dataclass(frozen=True, slots=True)
class _Listed:
    """One of the user's replacements."""

    spellings: tuple[str, ...]
    gaps: tuple[str, ...]
    """The marks before, between and after the words, such as the apostrophe of "'cause"."""
    has_capital: bool
    written: str

    @classmethod
    def of(cls, said: str, written: str, language: Language) -> "_Listed":
        spans = language.parted(said, find_words(said))
        edges = [0, *(edge for span in spans for edge in span), len(said)]
        gaps = (_marks(said[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
        spellings = (spelling_of(said[start:end]) for start, end in spans)
        return cls(tuple(spellings), tuple(gaps), _has_capital(said), written)


class Replacements:
    def __init__(self, words: WordTable, marks: Marks, request: Request) -> None:
        self._words, self._marks = words, marks
        self._figures = Feature.NUMBERS in request.features
        self._listed: defaultdict[str, list[_Listed]] = defaultdict(list)
        """By their first word, the longest first."""
        pairs = request.replacements if Feature.WORDS in request.features else ()
        for item in sorted(
            (_Listed.of(*pair, words.language) for pair in pairs), key=lambda item: -len(item.gaps)
        ):
            if item.spellings:
                self._listed[item.spellings[0]].append(item)
        is_wanted = self._figures or self._listed
        self._spellings = [words.spellings[row] for row in words.evidence.spelling.tolist() if is_wanted]
        self._taken = {
            offset
            for item in words.speech.standing
            if item.feature.rewords and item.state is not State.REJECTED
            for offset in range(item.start, item.end)
        }
        self._next_word = 0
        """The word after the last that was replaced or was part of a number."""

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        for first, spelling in enumerate(self._spellings[at], at.start):
            if first < self._next_word:
                continue
            listed = filter(None, (self._own(first, item) for item in self._listed.get(spelling, ())))
            if own := next(listed, None):
                found = [own]
            elif self._figures and (spelling == "a" or numbers.is_number(spelling)):
                found = self._numbers(first)
            else:
                continue
            for item in found:
                if item.original != item.proposed and self._taken.isdisjoint(range(item.start, item.end)):
                    yield item

    def _own(self, first: int, listed: _Listed) -> Suggestion | None:
        words, text, stop = self._words, self._words.speech.text, first + len(listed.spellings)
        if tuple(self._spellings[first:stop]) != listed.spellings:
            return None
        opening, *inner, closing = listed.gaps
        start, end = max(words.starts[first] - len(opening), 0), words.ends[stop - 1] + len(closing)
        if (
            _marks(text[start : words.starts[first]]) != opening
            or _marks(text[words.ends[stop - 1] : end]) != closing
            or not all(self._joins(index, gap) for index, gap in enumerate(inner, first))
        ):
            return None
        self._next_word, original, written = stop, text[start:end], listed.written
        if _has_capital(original) and not listed.has_capital and written[1:] == written[1:].lower():
            written = turned(written[0], True) + written[1:]
        return Suggestion(
            Feature.WORDS, start, original, written, SURE, before_name=listed.written[0].isupper()
        )

    def _numbers(self, first: int) -> list[Suggestion]:
        """The run of number words from here is one number, or two with "and" between, or stays as it is."""
        said, last = self._spellings, first
        if said[first] == "a" and said[first + 1 : first + 2] not in (["hundred"], ["thousand"]):
            return []
        while (
            last - first < _LONGEST_NUMBER
            and self._joins(last)
            and numbers.goes_on(said[last], said[last + 1 : last + 2 + self._joins(last + 1)])
        ):
            last += 1
        self._next_word = last + 1
        ands = (index for index in range(first, last) if said[index] == "and")
        for parts in ([(first, last)], *([(first, at - 1), (at + 1, last)] for at in ands)):
            if len(found := [item for part in parts if (item := self._number(*part))]) == len(parts):
                return found
        return []

    def _number(self, first: int, last: int) -> Suggestion | None:
        words, opens = self._words, not self._joins(first - 1)
        # A capital inside a sentence shows a name, such as "Ocean's Eleven".
        inner = range(first + opens, last + 1)
        if (
            any(words.forms[at].istitle() for at in inner)
            or (words.kinds[first : last + 1] != Kind.WORD).any()
        ):
            return None
        figures = numbers.in_figures(
            self._spellings[first : last + 1], "" if opens else self._spellings[first - 1]
        )
        start, end = words.starts[first], words.ends[last]
        return (
            Suggestion(Feature.NUMBERS, start, words.speech.text[start:end], figures, SURE)
            if figures
            else None
        )

    def _joins(self, index: int, marks: str = "") -> bool:
        """Whether the next word follows in the same sentence, with only these marks between."""
        words = self._words
        if index < 0 or words.ends_turn[index] or "\n" in words.between[index]:
            return False
        ends = self._marks.ends(index) and self._marks.ending[index] > _SURE_END
        return _marks(words.between[index]) == marks and (bool(marks) or not ends)


def _marks(gap: str) -> str:
    return gap.strip().replace("’", "'").replace("‘", "'")


def _has_capital(text: str) -> bool:
    return next(filter(str.isalpha, text), "").isupper()
