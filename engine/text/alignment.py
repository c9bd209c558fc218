"""Aligns two word sequences, matching as many words in order as possible."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_LARGEST_TABLE = 2_000_000_000
"""The most pairs of words to align at once. Each takes a bit of memory, so longer input is split first."""
_ANCHOR = 8
"""The length of a run of matching words at which long input may safely be split."""


class Stretch(NamedTuple):
    """Corresponding ranges of the two sequences. Where the sequences differ, one range may be empty."""

    first: range
    second: range
    is_same: bool


def align(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[Stretch]:
    """Returns stretches that cover both sequences in order, alternately matching and differing."""
    stretches, done = list[Stretch](), (0, 0)
    for start, other_start, size in [*_find_matching_blocks(first, second), (len(first), len(second), 0)]:
        if (start, other_start) != done:
            stretches.append(Stretch(range(done[0], start), range(done[1], other_start), False))
        done = start + size, other_start + size
        if size:
            if stretches and stretches[-1].is_same:
                start, other_start = stretches[-1].first.start, stretches.pop().second.start
            stretches.append(Stretch(range(start, done[0]), range(other_start, done[1]), True))
    return stretches


def matching_runs(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[Stretch]:
    return [stretch for stretch in align(first, second) if stretch.is_same]


def matching_pairs(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The index in each sequence of every word that both have."""
    return [pair for run in matching_runs(first, second) for pair in zip(run.first, run.second, strict=True)]


def _find_matching_blocks(
    first: Sequence[Hashable], second: Sequence[Hashable]
) -> Iterator[tuple[int, int, int]]:
    """Yields (start in `first`, start in `second`, length) for each run of matching words."""
    anchors = []
    if len(first) * len(second) > _LARGEST_TABLE:
        # Levenshtein needs little memory but misses some matches, so it is used only to find anchors.
        runs = Levenshtein.opcodes(first, second, score_hint=64).as_matching_blocks()
        anchors = [(run.a, run.b, run.size) for run in runs if run.size >= _ANCHOR]
    start = other_start = 0
    for end, other_end, size in [*anchors, (len(first), len(second), 0)]:
        if (end - start) * (other_end - other_start) <= _LARGEST_TABLE:
            runs = Indel.opcodes(first[start:end], second[other_start:other_end]).as_matching_blocks()
            yield from ((start + run.a, other_start + run.b, run.size) for run in runs if run.size)
        if size:
            yield end, other_end, size
        start, other_start = end + size, other_end + size
