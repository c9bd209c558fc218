"""Fitting words to a CTC model's output, when either side may have stretches that the other lacks.

Runs of words that the model recognised exactly as written cut the problem into short pieces, so that time
and memory grow with the length and not with its square. Each piece is then solved exactly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from engine.arrays import Floats
from engine.progress import Report, ignore
from engine.text.alignment import matching_pairs

LETTERS = "_ ABCDEFGHIJKLMNOPQRSTUVWXYZ'"
"""The columns of the emissions: CTC's blank, the gap between words, and the letters."""

# Costs, in the units of log odds.
_WRONG_LETTER = 7.0
"""The most that one frame can count against a letter. The model is too sure of its mistakes."""
_FORCED = 30.0
"""The same limit for `force`. It is higher, so that faint letters still steer where the words go."""
_EXTRA_LETTER = 2.0
"""A frame of speech that the text lacks."""
_BLANK_COST = 0.15
"""A blank frame in a word or just after one, so that no word stretches across a pause."""
_BREAK = 3.0
"""Starting a pause or a run of speech that the text lacks. It keeps unclear words near their neighbours."""
_SKIP, _SKIPPED_LETTER = 20.0, 1.5
"""Leaving out a run of words, and each letter in it."""
_SYMBOLS = LETTERS + "…"
"""The letters, and a last symbol for a break between words."""

_PIECE = 400
"""The fewest frames between two cuts."""
_MAX_CELLS = 60_000_000
_EDGE_FRAMES, _EDGE_LETTERS = 5000, 2500


@dataclass(frozen=True, slots=True)
class Fit:
    first: int
    last: int
    """The frames of the word's first and last letters."""
    matched: int
    """How many of its letters the model recognised there."""


def fit(
    words: Sequence[str], emissions: Floats, report: Report = ignore, offset: int = 0
) -> list[Fit | None]:
    """Where each word, spelt in `LETTERS`, was spoken, or None. Frames count from `offset`."""
    cuts = [(0, 0), *_cuts(words, emissions), (len(words), len(emissions))]
    fits: list[Fit | None] = []
    for (first, start), (after, end) in pairwise(cuts):
        report(start / len(emissions))
        fits += _piece(words[first:after], emissions[start:end], offset + start)
    return fits


def force(words: Sequence[str], emissions: Floats, offset: int) -> list[Fit | None]:
    """As `fit`, for a few words known to be in this short stretch, which begins at frame `offset`."""
    return _viterbi(words, emissions, offset, skip=1e6, wrong=_FORCED)


def greedy_words(emissions: Floats) -> list[tuple[str, int, int]]:
    """The words that the model would write by itself, each with its first and last frames."""
    best = emissions.argmax(axis=1)
    frames = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0)).tolist()
    groups = (list(group) for is_gap, group in groupby(frames, lambda frame: best[frame] == 1) if not is_gap)
    return [("".join(LETTERS[best[frame]] for frame in group), group[0], group[-1]) for group in groups]


def _cuts(words: Sequence[str], emissions: Floats) -> Iterator[tuple[int, int]]:
    """Where to cut, as a word and the frame before it: amid four words that text and model agree on."""
    found = greedy_words(emissions)
    ours, theirs = list(pairwise(words)), list(pairwise(word for word, _, _ in found))
    # Pairs of words seldom match by chance.
    matches = matching_pairs(ours, theirs)
    last = -_PIECE
    for (word, place), after in zip(matches, matches[2:], strict=False):
        if after == (word + 2, place + 2):
            frame = (found[place + 1][2] + found[place + 2][1] + 1) // 2
            if frame - last >= _PIECE:
                last = frame
                yield word + 2, frame


def _piece(words: Sequence[str], emissions: Floats, offset: int) -> list[Fit | None]:
    if not words or not len(emissions):
        return [None] * len(words)
    lengths = np.array([len(word) for word in words])
    if 2 * lengths.sum() * len(emissions) <= _MAX_CELLS:
        return _viterbi(words, emissions, offset, _SKIP, _WRONG_LETTER)
    # So long a stretch with nothing in common: at most its two ends belong together.
    frames = min(_EDGE_FRAMES, len(emissions) // 2)
    head = min(int(np.searchsorted(lengths.cumsum(), _EDGE_LETTERS)), len(words) // 2)
    tail = len(words) - min(int(np.searchsorted(lengths[::-1].cumsum(), _EDGE_LETTERS)), len(words) - head)
    return [
        *_piece(words[:head], emissions[:frames], offset),
        *[None] * (tail - head),
        *_piece(words[tail:], emissions[len(emissions) - frames :], offset + len(emissions) - frames),
    ]


def _viterbi(
    words: Sequence[str], emissions: Floats, offset: int, skip: float, wrong: float
) -> list[Fit | None]:
    # The states: each word's letters with blanks between them, and around each word a space and a break.
    spelt = "".join(f" …{'_'.join(word)}" for word in words) + " …"
    symbols = np.array([_SYMBOLS.index(symbol) for symbol in spelt])
    is_break = symbols == len(LETTERS)
    is_letter, gaps = (symbols > 1) & ~is_break, np.flatnonzero(is_break)
    scores = np.maximum(emissions, -wrong)
    quiet = scores[:, :2].max(axis=1)
    scores[:, 0] = scores[:, 1] = quiet - _BLANK_COST
    scores = np.column_stack((scores, np.maximum(quiet, -_EXTRA_LETTER)))
    entries = -_BREAK * is_break[1:]
    leaps = np.where(is_letter[2:] & (symbols[2:] != symbols[:-2]), 0, -np.inf)
    passed = np.cumsum([0, *map(len, words)]) * _SKIPPED_LETTER
    order = np.arange(len(gaps), dtype=np.int32)

    # How far back each state's best predecessor lies; for a break reached by a skip, the one it came from.
    steps = np.zeros((len(scores), len(symbols)), np.uint8)
    sources = np.empty((len(scores), len(gaps)), np.int32)
    best = np.full(len(symbols), -np.inf)
    best[1] = 0
    for frame, row in enumerate(scores):
        here = best[gaps] + passed
        highest = np.maximum.accumulate(here)
        skipping = highest - skip > here
        sources[frame] = np.where(skipping, np.maximum.accumulate(np.where(here == highest, order, 0)), order)
        best[gaps] = np.maximum(here, highest - skip) - passed
        one, two = best[:-1] + entries, best[:-2] + leaps
        steps[frame, 1:] = one > best[1:]
        np.maximum(best[1:], one, out=best[1:])
        steps[frame, 2:][two > best[2:]] = 2
        np.maximum(best[2:], two, out=best[2:])
        best += row[symbols]

    endings = best[gaps] + passed - skip * (order < len(words))
    last = len(symbols) - 3 + int(best[-3:-1].argmax())
    state = int(gaps[endings.argmax()]) if endings.max() >= best[last] + passed[-1] else last
    owners = np.cumsum(is_break) - 1
    letters: dict[int, list[tuple[int, int]]] = {}
    for frame in reversed(range(len(scores))):
        if is_letter[state]:
            letters.setdefault(int(owners[state]), []).append((frame, state))
        state -= int(steps[frame, state])
        if is_break[state]:
            state = int(gaps[sources[frame, owners[state]]])

    def placed(path: list[tuple[int, int]]) -> Fit:
        matched = {state for frame, state in path if scores[frame, symbols[state]] > -1}
        return Fit(offset + path[-1][0], offset + path[0][0], len(matched))

    return [placed(letters[index]) if index in letters else None for index in range(len(words))]
