"""Pairs a transcript's words with recognised words, allowing for mishearings and changes of order."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from engine.text.alignment import matching_pairs, matching_runs

_MIN_MATCHING_SHARE = 0.25
"""If no more than this share of the words match, the text and the recording don't belong together."""
_MIN_TRUSTED_RUN_LETTERS = 6
"""The fewest letters in a trusted run of matching words.

A shorter run may have matched in the wrong place, so its words are paired again by spelling.
"""
_MIN_SIMILARITY = 0.5
"""The least similarity of spelling (0 to 1) at which two wordings count as the same speech."""
_EXTRA_TEXT_WORDS_ALLOWED = 3
"""Between two matches, the text may have twice as many words as ASR recognised, plus this many.

If it has more, ASR is assumed to have missed most of those words, not to have misheard them.
"""
_PAIRING_SIZES = ((1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (3, 1))
"""The sizes (text words, heard words) that a pairing may have. "1984" is one written word, three heard."""
_SKIP_COST = 0.7
"""The cost of each letter of a word that is left unpaired. A differing letter costs 1."""
_MAX_PAIRS_TO_COMPARE = 10_000
_OVERLAP_REACH = 60
"""How many recognised words before and after its expected place are searched for overlapping speech."""


class Pairing(NamedTuple):
    """Pairs an index range of the text's words (`text_range`) with one of the recognised words (`heard`)."""

    text_range: range
    heard: range
    is_alike: bool = True
    """Whether the two ranges are spelt similarly enough to count as the same speech."""


def pair_words(
    text_words: Sequence[str], heard: Sequence[str], sentence_starts: Container[int]
) -> list[Pairing]:
    """Pairs the text's words with the recognised words (`heard`), in the text's order.

    Returns an empty list if they have too little in common. `sentence_starts` holds the indices of the text's
    words that start a sentence or a turn.
    """
    matches = _move_matches_into_their_sentences(
        dict(matching_pairs(text_words, heard)), text_words, heard, sentence_starts
    )
    # Ignore isolated matches, because a single word may match by chance.
    runs = [run for run in _consecutive_matches(matches) if len(run) > 1 or text_words == heard]
    if sum(map(len, runs)) <= _MIN_MATCHING_SHARE * min(len(text_words), len(heard)):
        return []
    trusted_runs = (
        run for run in runs if sum(len(text_words[index]) for index in run) >= _MIN_TRUSTED_RUN_LETTERS
    )
    matches = {index: matches[index] for run in trusted_runs for index in run}
    edges = [(-1, -1), *matches.items(), (len(text_words), len(heard))]
    gaps = [(range(a + 1, b), range(c + 1, d)) for (a, c), (b, d) in pairwise(edges) if b > a + 1]
    taken = set(matches.values())
    for text_gap, heard_gap in gaps:
        for index, other in _match_overlapping_speech(text_words, heard, text_gap, heard_gap, taken):
            matches[index] = other
            taken.add(other)
    pairings = [Pairing(range(index, index + 1), range(other, other + 1)) for index, other in matches.items()]
    for text_gap, heard_gap in gaps:
        rest = (
            [index for index in text_gap if index not in matches],
            [at for at in heard_gap if at not in taken],
        )
        pairings += _pair_by_spelling(text_words, heard, *rest)
    return sorted(pairings, key=lambda pairing: pairing.text_range.start)


def _move_matches_into_their_sentences(
    matches: dict[int, int], text_words: Sequence[str], heard: Sequence[str], sentence_starts: Container[int]
) -> dict[int, int]:
    """Corrects the matches of repeated words, by choosing the occurrence next to the rest of the sentence."""
    text_index_by_heard = {other: index for index, other in matches.items()}
    for step in (1, -1):
        for index in range(len(text_words))[::-step]:
            neighbour = index + step
            if neighbour in matches and max(index, neighbour) not in sentence_starts:
                beside = matches[neighbour] - step
                if 0 <= beside < len(heard) and heard[beside] == text_words[index]:
                    text_index_by_heard.pop(matches.get(index, -1), None)
                    matches.pop(text_index_by_heard.get(beside, -1), None)
                    matches[index], text_index_by_heard[beside] = beside, index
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
    text_words: Sequence[str], heard: Sequence[str], text_gap: range, heard_gap: range, taken: Container[int]
) -> Iterator[tuple[int, int]]:
    """Yields (text index, heard index) for words in `text_gap` that were heard nearby, but out of order.

    This happens when two people talk at once, because the text must put one turn after the other.
    """
    if len(text_gap) < 2:
        return
    near = range(max(heard_gap.start - _OVERLAP_REACH, 0), min(heard_gap.stop + _OVERLAP_REACH, len(heard)))
    spare = [at if at in taken or at in heard_gap else heard[at] for at in near]
    for run in matching_runs(text_words[text_gap.start : text_gap.stop], spare):
        if len(run.first) >= min(len(text_gap), 3):
            yield from ((text_gap[a], near[b]) for a, b in zip(run.first, run.second, strict=True))


def _pair_by_spelling(
    text_words: Sequence[str], heard: Sequence[str], text_indices: list[int], heard_indices: list[int]
) -> list[Pairing]:
    """Pairs the text words and heard words at the given indices, which are still unmatched, by spelling."""
    if not heard_indices or len(text_indices) * len(heard_indices) > _MAX_PAIRS_TO_COMPARE:
        return []
    pairings = []
    for text_part, heard_part in _closest_word_groups(
        [text_words[at] for at in text_indices], [heard[at] for at in heard_indices]
    ):
        first = range(text_indices[text_part.start], text_indices[text_part.stop - 1] + 1)
        second = range(heard_indices[heard_part.start], heard_indices[heard_part.stop - 1] + 1)
        if (len(first), len(second)) == (len(text_part), len(heard_part)):
            spellings = "".join(text_words[at] for at in first), "".join(heard[at] for at in second)
            pairings.append(
                Pairing(first, second, Levenshtein.normalized_similarity(*spellings) >= _MIN_SIMILARITY)
            )
    if len(text_indices) > 2 * len(heard_indices) + _EXTRA_TEXT_WORDS_ALLOWED:
        # Most of these words were not heard at all. Trust only similar spellings next to an exact match.
        ends = (text_indices[0], heard_indices[0]), (text_indices[-1], heard_indices[-1])
        return [
            it
            for it in pairings
            if it.is_alike and any(a in it.text_range and b in it.heard for a, b in ends)
        ]
    return pairings


def _closest_word_groups(text_words: list[str], heard: list[str]) -> Iterator[tuple[range, range]]:
    """Yields the (text range, heard range) pairs with the least total edit distance, from last to first."""
    best = {(0, 0): (0.0, 0, 0)}
    for end in range(len(text_words) + 1):
        for other_end in range(not end, len(heard) + 1):
            choices = []
            for size, other_size in (*_PAIRING_SIZES, (1, 0), (0, 1)):
                if before := best.get((end - size, other_end - other_size)):
                    text_letters, heard_letters = (
                        "".join(text_words[end - size : end]),
                        "".join(heard[other_end - other_size : other_end]),
                    )
                    cost = Levenshtein.distance(text_letters, heard_letters) * (
                        1 if size and other_size else _SKIP_COST
                    )
                    choices.append((before[0] + cost, size, other_size))
            best[end, other_end] = min(choices, key=lambda choice: choice[0])
    end, other_end = len(text_words), len(heard)
    while end or other_end:
        _, size, other_size = best[end, other_end]
        if size and other_size:
            yield range(end - size, end), range(other_end - other_size, other_end)
        end, other_end = end - size, other_end - other_size
