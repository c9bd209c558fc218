"""A version of a transcript as a list of words, and how the words of two versions correspond."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from engine.text.alignment import Stretch, align, matching_pairs
from engine.text.words import TOKEN, letters_of
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.model import Heading, Transcript, Turn
from engine.transcript.view import render

_TIMESTAMP = re.compile(r"\[\d+:\d\d(?::\d\d)?\]")


class Word(NamedTuple):
    """A run of characters between spaces, so a word together with its marks."""

    text: str
    gap: str
    """What precedes it: a line feed if it opens a paragraph, and otherwise a space."""
    speaker: str | None
    turn: int
    start: int = 0
    """Its offset in the text that it was taken from."""
    author: str | None = None
    """Who made a tracked change in the word, or deleted what stood beside it."""
    author_above: str | None = None
    """On a paragraph's first word: who made a tracked change in the label, heading or break before it."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Remark(NamedTuple):
    """A comment on some of a version's words."""

    words: range
    text: str
    author: str | None
    """It is None for a comment that Stet exported as the user's own."""
    margins: tuple[int, int] = (0, 0)
    """How many characters of the first word precede the passage, and how many of the last follow it."""


@dataclass(frozen=True)
class Version:
    words: Sequence[Word]
    remarks: Sequence[Remark] = ()
    headings: Sequence[tuple[int, Heading]] = ()
    """Each heading, with the index of the word that follows it."""
    title: str = ""
    title_author: str | None = None
    """Who made a tracked change in the title."""


def words_in(text: str, speaker: str | None, turn: int) -> Iterator[Word]:
    """The words of a turn or paragraph, without the timestamps that an export puts among them."""
    done = None
    for token in TOKEN.finditer(text):
        if not _TIMESTAMP.fullmatch(token[0]):
            gap = "\n" if done is None or "\n" in text[done : token.start()] else text[token.start() - 1]
            yield Word(token[0], gap, speaker, turn, token.start())
            done = token.end()


def words_of(turns: Sequence[Turn], features: Set[Feature]) -> list[Word]:
    """The words that an export with these features has. Their offsets count in each turn's view."""
    return [
        word
        for number, turn in enumerate(turns)
        for word in words_in(render(join(turn.blocks), features).text, turn.speaker, number)
    ]


def version_of(transcript: Transcript) -> Version:
    """The words, headings and title of a transcript that has no suggestions."""
    words = words_of(transcript.turns, frozenset())
    headings = [
        (bisect_left(words, number, key=lambda word: word.turn), heading)
        for number, turn in enumerate(transcript.turns)
        for heading in turn.headings
    ]
    return Version(words, (), headings, transcript.title or "")


def words_in_range(words: Sequence[Word], indices: range) -> Sequence[Word]:
    return words[indices.start : indices.stop]


def text_of(words: Sequence[Word]) -> str:
    return "".join(word.gap + word.text for word in words)[1:]


def align_versions(first: Sequence[Word], second: Sequence[Word]) -> list[Stretch]:
    """Aligns two versions. It prefers to match words that keep their neighbour, speaker and paragraph."""

    def alignment_keys(words: Sequence[Word]) -> list[object]:
        """Three keys for each word, so that a word that matches in more ways counts for more."""
        following = [*(word.text for word in words[1:]), ""]
        return [
            key
            for word, after in zip(words, following, strict=False)
            for key in (word.text, (word.text, word.gap, word.speaker), (word.text, after))
        ]

    anchors: list[tuple[int, int]] = []
    for key, other_key in matching_pairs(alignment_keys(first), alignment_keys(second)):
        at, other = key // 3, other_key // 3
        if key % 3 and (not anchors or (anchors[-1][0] < at and anchors[-1][1] < other)):
            anchors.append((at, other))
    pairs, start, other_start = list[tuple[int, int]](), 0, 0
    for end, other_end in [*anchors, (len(first), len(second))]:
        if start < end and other_start < other_end:
            texts = [it.text for it in first[start:end]], [it.text for it in second[other_start:other_end]]
            pairs += ((start + at, other_start + other) for at, other in matching_pairs(*texts))
        pairs.append((end, other_end))
        start, other_start = end + 1, other_end + 1
    # Giving each matched pair a key of its own turns the pairs into stretches.
    partners = {other: at for at, other in pairs}
    return align(range(len(first)), [partners.get(other, len(first)) for other in range(len(second))])


def counterparts(first: Sequence[Word], second: Sequence[Word]) -> list[range]:
    """For each word of the first version, the words of the second that it is or that it replaced."""
    return [
        stretch.second[step : step + 1] if stretch.is_same else stretch.second
        for stretch in align_versions(first, second)
        for step in range(len(stretch.first))
    ]


def corresponding_index(stretches: Sequence[Stretch], index: int) -> int:
    """Where a word of the first version lies in the second. Changed words are paired off in order."""
    at = bisect_right(stretches, index, key=lambda stretch: stretch.first.stop)
    if at == len(stretches):
        return stretches[-1].second.stop if stretches else 0
    first, second = stretches[at].first, stretches[at].second
    return min(second.start + index - first.start, second.stop)


def share_of_common_words(first: Sequence[Word], second: Sequence[Word]) -> float:
    """The share of the longer version's words that the other has in the same order, whatever their marks."""
    keys = ([letters_of(word.text) for word in words] for words in (first, second))
    return len(matching_pairs(*keys)) / max(len(first), len(second), 1)
