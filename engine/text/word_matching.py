"""Pairs the words of a text with those that a recogniser heard, which may differ or come in another order."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from engine.text.alignment import matching_pairs, matching_runs

_LEAST_SHARED = 0.25
"""With no more than this share of their words in common, the two are not of one recording."""
_FEWEST_LETTERS = 6
"""A shorter run of matching words may be misplaced, so it is paired again with the words around it."""
_ALIKE = 0.5
"""The least similarity of spelling at which two wordings count as the same speech."""
_SLACK = 3
"""Between two matches, either side may have this many words more than twice the other's and be misheard."""
_GROUPS = ((1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (3, 1))
"""How many words of the text may stand for how many heard ones, as "1984" does, or "may be"."""
_SKIP_COST = 0.7
"""The cost of each letter of a word that is left unpaired. A differing letter costs 1."""
_LARGEST_TABLE = 10_000
_OVERLAP_REACH = 60
"""Where people talk at once, a turn's words are sought this many words before and after its place."""


class Pairing(NamedTuple):
    """Words of the text, and the heard words that stand for them."""

    own: range
    heard: range
    is_alike: bool = True


def pair_words(own: Sequence[str], heard: Sequence[str], sentence_starts: Container[int]) -> list[Pairing]:
    """Pairings in the text's order, or none if the two have too little in common.

    `sentence_starts` has the indices of the text's words that open a sentence or a turn.
    """
    matches = _move_matches_into_their_sentences(
        dict(matching_pairs(own, heard)), own, heard, sentence_starts
    )
    # One word alone may match by chance.
    runs = [run for run in _consecutive_matches(matches) if len(run) > 1 or own == heard]
    if sum(map(len, runs)) <= _LEAST_SHARED * min(len(own), len(heard)):
        return []
    sure = (run for run in runs if sum(len(own[index]) for index in run) >= _FEWEST_LETTERS)
    matches = {index: matches[index] for run in sure for index in run}
    edges = [(-1, -1), *matches.items(), (len(own), len(heard))]
    gaps = [(range(a + 1, b), range(c + 1, d)) for (a, c), (b, d) in pairwise(edges) if b > a + 1]
    taken = set(matches.values())
    for mine, theirs in gaps:
        for index, other in _out_of_order(own, heard, mine, theirs, taken):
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
    """Where either side has a word more than once, match the one beside the rest of its sentence."""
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
    """The text's indices, in groups that follow one another on both sides."""
    run: list[int] = []
    for index, other in matches.items():
        if run and matches.get(index - 1) != other - 1:
            yield run
            run = []
        run.append(index)
    yield run


def _out_of_order(
    own: Sequence[str], heard: Sequence[str], mine: range, theirs: range, taken: Container[int]
) -> Iterator[tuple[int, int]]:
    """Matches for unmatched words among the spare ones nearby, as a text can't show two voices at once."""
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
    """Pair the words between two matches by their spelling."""
    if not theirs or len(mine) * len(theirs) > _LARGEST_TABLE:
        return []
    pairings = []
    for own_part, their_part in _closest_word_groups([own[at] for at in mine], [heard[at] for at in theirs]):
        first = range(mine[own_part.start], mine[own_part.stop - 1] + 1)
        second = range(theirs[their_part.start], theirs[their_part.stop - 1] + 1)
        if (len(first), len(second)) == (len(own_part), len(their_part)):
            spellings = "".join(own[at] for at in first), "".join(heard[at] for at in second)
            pairings.append(Pairing(first, second, Levenshtein.normalized_similarity(*spellings) >= _ALIKE))
    if len(mine) > 2 * len(theirs) + _SLACK:
        # Most of these words were not heard at all, so only a likeness at either end is no accident.
        ends = (mine[0], theirs[0]), (mine[-1], theirs[-1])
        return [it for it in pairings if it.is_alike and any(a in it.own and b in it.heard for a, b in ends)]
    return pairings


def _closest_word_groups(own: list[str], heard: list[str]) -> Iterator[tuple[range, range]]:
    """The pairs of groups of words, last first, that leave the fewest letters differing."""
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
