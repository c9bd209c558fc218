"""Represents a version of a transcript as a list of words, and aligns the words of two versions."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from engine.text.alignment import AlignedRun, align, matching_pairs
from engine.text.words import TOKEN, letters_of
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.model import Heading, Transcript, Turn
from engine.transcript.view import render

_TIMESTAMP = re.compile(r"\[\d+:\d\d(?::\d\d)?\]")


class Word(NamedTuple):
    """A word with its punctuation: a run of characters between spaces."""

    text: str
    gap: str
    """The separator before the word: a line feed at a paragraph's start, and otherwise a space."""
    speaker: str | None
    turn: int
    start: int = 0
    """The word's offset in the text of its turn or paragraph."""
    author: str | None = None
    """The author of a tracked change in the word, or of a tracked deletion next to it."""
    author_above: str | None = None
    """For a paragraph's first word: who made a tracked change in the label or heading above it."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Remark(NamedTuple):
    """A comment on some of a version's words."""

    words: range
    text: str
    author: str | None
    """The comment's author, or None if it is the user's own comment from the export."""
    margins: tuple[int, int] = (0, 0)
    """The number of uncommented characters at the start of the first word and the end of the last."""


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
    """Returns the words as exported with these features. Offsets refer to each turn's exported text."""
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


def align_versions(first: Sequence[Word], second: Sequence[Word]) -> list[AlignedRun]:
    """Aligns two versions. It prefers to match words that keep their neighbour, speaker and paragraph."""

    def alignment_keys(words: Sequence[Word]) -> list[object]:
        """Gives each word three keys, so that a word which matches in more ways has more weight."""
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
    # Give both words of each pair the same unique key, so that `align` groups the pairs into spans.
    partners = {other: at for at, other in pairs}
    return align(range(len(first)), [partners.get(other, len(first)) for other in range(len(second))])


def counterparts(first: Sequence[Word], second: Sequence[Word]) -> list[range]:
    """Returns, for each word in `first`, the range of the matching or replacing words in `second`."""
    return [
        run.second[step : step + 1] if run.is_same else run.second
        for run in align_versions(first, second)
        for step in range(len(run.first))
    ]


def corresponding_index(runs: Sequence[AlignedRun], index: int) -> int:
    """Maps a word's index in the first version to the second. Changed words are paired in order."""
    at = bisect_right(runs, index, key=lambda run: run.first.stop)
    if at == len(runs):
        return runs[-1].second.stop if runs else 0
    first, second = runs[at].first, runs[at].second
    return min(second.start + index - first.start, second.stop)


class Overlap:
    """How many words a returned version has in common with a known one, ignoring punctuation."""

    def __init__(self, known: Sequence[Word], returned: Sequence[Word]) -> None:
        self._known, self._returned = known, returned
        keys = ([letters_of(word.text) for word in words] for words in (known, returned))
        self._common = [returned[index] for _, index in matching_pairs(*keys)]

    @property
    def share(self) -> float:
        """The share of the longer version's words that the other has too."""
        return len(self._common) / max(len(self._known), len(self._returned), 1)

    @property
    def lowest_share_of_a_main_speaker(self) -> float:
        """The share of a speaker's returned words that are known, for the speaker with the lowest share.

        This tells two interviews apart that share their questions. Only speakers with several turns, and a
        quarter of all turns, are counted: a reviewer may well retype everything that a minor speaker says.
        """
        common = Counter(word.speaker for word in self._common)
        said = Counter(word.speaker for word in self._returned)
        turns = Counter(speaker for speaker, _ in {(word.speaker, word.turn) for word in self._returned})
        main_speakers = [speaker for speaker, count in turns.items() if count >= max(2, turns.total() / 4)]
        return min((common[speaker] / said[speaker] for speaker in main_speakers), default=1.0)
