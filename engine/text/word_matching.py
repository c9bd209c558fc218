"""Pairs a transcript's words with recognised words, allowing for mishearings and changes of order."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from engine.text.alignment import matching_pairs, matching_runs

_LEAST_SHARED = 0.25
"""If no more than this share of the words match, the text and the recording don't belong together."""
_FEWEST_LETTERS = 6
"""The fewest letters in a trusted run of matching words.

A shorter run may have matched in the wrong place, so its words are paired again by spelling.
"""
_MIN_SIMILARITY = 0.5
"""The least similarity of spelling (0 to 1) at which two wordings count as the same speech."""
_SLACK = 3
"""Between two matches, the text may have twice as many words as were heard, plus this many.

With more, most of its words count as unheard rather than misheard.
"""
_GROUPS = ((1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (3, 1))
"""The sizes (text words, heard words) that a pairing may have. "1984" is one written word, three heard."""
_SKIP_COST = 0.7
"""The cost of each letter of a word that is left unpaired. A differing letter costs 1."""
_LARGEST_TABLE = 10_000
_OVERLAP_REACH = 60
"""How many recognised words before and after its expected place are searched for overlapping speech."""


class Pairing(NamedTuple):
    """The index range of some words in the text (`own`), and that of the matching recognised words."""

    own: range
    heard: range
    is_alike: bool = True


def pair_words(own: Sequence[str], heard: Sequence[str], sentence_starts: Container[int]) -> list[Pairing]:
    """Pairs the text's words (`own`) with the recognised words (`heard`), in the text's order.

    Returns an empty list if they have too little in common. `sentence_starts` holds the indices of the text's
    words that start a sentence or a turn.
    """
    matches = _move_matches_into_their_sentences(
        dict(matching_pairs(own, heard)), own, heard, sentence_starts
    )
    # Ignore isolated matches, because a single word may match by chance.
    runs = [run for run in _consecutive_matches(matches) if len(run) > 1 or own == heard]
    if sum(map(len, runs)) <= _LEAST_SHARED * min(len(own), len(heard)):
        return []
    sure = (run for run in runs if sum(len(own[index]) for index in run) >= _FEWEST_LETTERS)
    matches = {index: matches[index] for run in sure for index in run}
    edges = [(-1, -1), *matches.items(), (len(own), len(heard))]
    gaps = [(range(a + 1, b), range(c + 1, d)) for (a, c), (b, d) in pairwise(edges) if b > a + 1]
    taken = set(matches.values())
    for mine, theirs in gaps:
        for index, other in _match_overlapping_speech(own, heard, mine, theirs, taken):
            matches[index] = other
            taken.add(other)
    pairings = [Pairing(range(index, index + 1), range(other, other + 1)) for index, other in matches.items()]
    for mine, theirs in gaps:
        rest = [index for index in mine if index not in matches], [at for at in theirs if at not in taken]
        pairings += _pair_by_spelling(own, heard, *rest)
    return sorted(pairings, key=lambda pairing: pairing.own.start)


def _move_matches_into_their_sentences(
    matches: dict[int, int], own: Sequence[str], heard: Sequence[str], sentence_starts: Container[int]
) -> dict[int, int]:
    """Corrects the matches of repeated words, by choosing the occurrence next to the rest of the sentence."""
    owners = {other: index for index, other in matches.items()}
    for step in (1, -1):
        for index in range(len(own))[::-step]:
            neighbour = index + step
            if neighbour in matches and max(index, neighbour) not in sentence_starts:
                beside = matches[neighbour] - step
                if 0 <= beside < len(heard) and heard[beside] == own[index]:
                    owners.pop(matches.get(index, -1), None)
                    matches.pop(owners.get(beside, -1), None)
                    matches[index], owners[beside] = beside, index
    return dict(sorted(matches.items()))


def _consecutive_matches(matches: dict[int, int]) -> Iterator[list[int]]:
    """Yields the text indices of each run of matches that is consecutive in both word sequences."""
    run: list[int] = []
    for index, other in matches.items():
        if run and matches.get(index - 1) != other - 1:
            yield run
            run = []
        run.append(index)
    yield run


def _match_overlapping_speech(
    own: Sequence[str], heard: Sequence[str], mine: range, theirs: range, taken: Container[int]
) -> Iterator[tuple[int, int]]:
    """Yields (text index, heard index) for words in `mine` that were heard nearby, but out of order.

    This happens when two people talk at once, because the text must put one turn after the other.
    """
    if len(mine) < 2:
        return
    near = range(max(theirs.start - _OVERLAP_REACH, 0), min(theirs.stop + _OVERLAP_REACH, len(heard)))
    spare = [at if at in taken or at in theirs else heard[at] for at in near]
    for run in matching_runs(own[mine.start : mine.stop], spare):
        if len(run.first) >= min(len(mine), 3):
            yield from ((mine[a], near[b]) for a, b in zip(run.first, run.second, strict=True))


def _pair_by_spelling(
    own: Sequence[str], heard: Sequence[str], mine: list[int], theirs: list[int]
) -> list[Pairing]:
    """Pairs the leftover text words (`mine`) with the leftover heard words (`theirs`) by similar spelling."""
    if not theirs or len(mine) * len(theirs) > _LARGEST_TABLE:
        return []
    pairings = []
    for own_part, their_part in _closest_word_groups([own[at] for at in mine], [heard[at] for at in theirs]):
        first = range(mine[own_part.start], mine[own_part.stop - 1] + 1)
        second = range(theirs[their_part.start], theirs[their_part.stop - 1] + 1)
        if (len(first), len(second)) == (len(own_part), len(their_part)):
            spellings = "".join(own[at] for at in first), "".join(heard[at] for at in second)
            pairings.append(
                Pairing(first, second, Levenshtein.normalized_similarity(*spellings) >= _MIN_SIMILARITY)
            )
    if len(mine) > 2 * len(theirs) + _SLACK:
        # Most of these words were not heard at all. Trust only similar spellings next to an exact match.
        ends = (mine[0], theirs[0]), (mine[-1], theirs[-1])
        return [it for it in pairings if it.is_alike and any(a in it.own and b in it.heard for a, b in ends)]
    return pairings


def _closest_word_groups(own: list[str], heard: list[str]) -> Iterator[tuple[range, range]]:
    """Yields the (text range, heard range) pairs with the least total edit distance, from last to first."""
    best = {(0, 0): (0.0, 0, 0)}
    for end in range(len(own) + 1):
        for other_end in range(not end, len(heard) + 1):
            choices = []
            for size, other_size in (*_GROUPS, (1, 0), (0, 1)):
                if before := best.get((end - size, other_end - other_size)):
                    mine, theirs = (
                        "".join(own[end - size : end]),
                        "".join(heard[other_end - other_size : other_end]),
                    )
                    cost = Levenshtein.distance(mine, theirs) * (1 if size and other_size else _SKIP_COST)
                    choices.append((before[0] + cost, size, other_size))
            best[end, other_end] = min(choices, key=lambda choice: choice[0])
    end, other_end = len(own), len(heard)
    while end or other_end:
        _, size, other_size = best[end, other_end]
        if size and other_size:
            yield range(end - size, end), range(other_end - other_size, other_end)
        end, other_end = end - size, other_end - other_size
