"""Aligns two word sequences, matching as many words in order as possible."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

_MAX_WORD_PAIRS = 2_000_000_000
"""The largest product of the two sequences' lengths that is aligned in one go.

Alignment needs one bit of memory for each pair of words, so longer input is split first.
"""
_MIN_ANCHOR_WORDS = 8
"""The fewest consecutive matching words at which two long sequences may be split for alignment."""
_WORD_OR_OTHER_CHARACTER = regex.compile(r"(?s)[\w'’-]+|.")
_WORD_WITHOUT_MARKS = regex.compile(r"[\w\p{S}](?:\S*[\w\p{S}%])?")


class AlignedRun(NamedTuple):
    """Corresponding index ranges of two aligned sequences. Where the sequences differ, one may be empty."""

    first: range
    second: range
    is_same: bool


def align(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[AlignedRun]:
    """Returns pairs of index ranges that cover both sequences in order, alternately equal and different."""
    runs, done = list[AlignedRun](), (0, 0)
    for start, other_start, size in [*_find_matching_blocks(first, second), (len(first), len(second), 0)]:
        if (start, other_start) != done:
            runs.append(AlignedRun(range(done[0], start), range(done[1], other_start), False))
        done = start + size, other_start + size
        if size:
            if runs and runs[-1].is_same:
                start, other_start = runs[-1].first.start, runs.pop().second.start
            runs.append(AlignedRun(range(start, done[0]), range(other_start, done[1]), True))
    return runs


def matching_runs(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[AlignedRun]:
    return [run for run in align(first, second) if run.is_same]


def matching_pairs(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Returns (index in `first`, index in `second`) for every word that the alignment matches."""
    return [pair for run in matching_runs(first, second) for pair in zip(run.first, run.second, strict=True)]


def _find_matching_blocks(
    first: Sequence[Hashable], second: Sequence[Hashable]
) -> Iterator[tuple[int, int, int]]:
    """Yields (start in `first`, start in `second`, length) for each run of matching words."""
    anchors = []
    if len(first) * len(second) > _MAX_WORD_PAIRS:
        # Split long input at long matching runs. Levenshtein finds those with little memory, but it misses
        # some matches, so the parts in between are aligned again below.
        runs = Levenshtein.opcodes(first, second, score_hint=64).as_matching_blocks()
        anchors = [(run.a, run.b, run.size) for run in runs if run.size >= _MIN_ANCHOR_WORDS]
    start = other_start = 0
    for end, other_end, size in [*anchors, (len(first), len(second), 0)]:
        if (end - start) * (other_end - other_start) <= _MAX_WORD_PAIRS:
            runs = Indel.opcodes(first[start:end], second[other_start:other_end]).as_matching_blocks()
            yield from ((start + run.a, other_start + run.b, run.size) for run in runs if run.size)
        if size:
            yield end, other_end, size
        start, other_start = end + size, other_end + size


def common_ends(first: Sequence[Hashable], second: Sequence[Hashable]) -> tuple[int, int]:
    """Returns the lengths of the common prefix and, in what follows that, of the common suffix."""
    head = Prefix.similarity(first, second)
    return head, Postfix.similarity(first[head:], second[head:])


def unchanged_ends(old: str, new: str) -> tuple[int, int]:
    """Returns the lengths, in characters, of two texts' common prefix and suffix.

    Neither ends inside a word. For "the boat." and "the old boat." they are 4 and 5.
    """
    first, second = _WORD_OR_OTHER_CHARACTER.findall(old), _WORD_OR_OTHER_CHARACTER.findall(new)
    head, tail = common_ends(first, second)
    return len("".join(first[:head])), len("".join(first[len(first) - tail :]))


def has_same_words(old: str, new: str) -> bool:
    """Whether two texts are equal if case, paragraph breaks and punctuation between words are ignored."""
    return _WORD_WITHOUT_MARKS.findall(old.lower()) == _WORD_WITHOUT_MARKS.findall(new.lower())
