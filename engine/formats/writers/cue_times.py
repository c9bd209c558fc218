"""Puts subtitle times in ascending order, since players sort cues by their start."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise

from engine.formats.writers.turns import RenderedTurn

MIN_CUE_SECONDS = 0.5
"""The least time, in seconds, that a cue must be shown to be readable."""

_ORDER_TOLERANCE = 1.0
"""Seconds by which an ASR system's first turns may be out of order without counting as a clock reset."""

Times = tuple[float, float]
"""When a cue begins and ends."""


def make_times_playable(times: Sequence[Times], speakers: Sequence[Set[str]]) -> list[Times]:
    """Rounds the times to milliseconds, and ensures that starts increase and durations are positive.

    `speakers` holds each cue's speakers. A cue ends no later than the start of its speaker's next cue.
    """
    shortest = round(MIN_CUE_SECONDS * 1000)
    starts: list[int] = []
    ends: list[int] = []
    latest: dict[str, int] = {}  # The index of each speaker's last cue.
    for index, ((begins, finishes), names) in enumerate(
        zip(_force_ascending_starts(times), speakers, strict=True)
    ):
        previous_cues = [latest[name] for name in names if name in latest]
        # Delay the cue until its speakers' previous cues have been shown long enough to read. It must also
        # start at least a millisecond after the previous cue.
        readable_at = (min(ends[at], starts[at] + shortest) for at in previous_cues)
        start, end = (
            max(round(begins * 1000), starts[-1] + 1 if starts else 0, *readable_at),
            round(finishes * 1000),
        )
        for at in previous_cues:
            ends[at] = min(ends[at], start)
        starts.append(start)
        ends.append(end if end > start else start + shortest)
        latest |= dict.fromkeys(names, index)
    return [(start / 1000, end / 1000) for start, end in zip(starts, ends, strict=True)]


def _force_ascending_starts(times: Sequence[Times]) -> Iterator[Times]:
    """Yields the times, adjusted so that no cue begins before the previous one.

    As many as possible stay as they are, so that one wrong time moves one cue and not all that follow.
    """
    for before, after in pairwise(
        [-1, *_longest_ascending_subsequence([begins for begins, _ in times]), len(times)]
    ):
        limit = times[after][0] if after < len(times) else math.inf
        yield from _fit_out_of_order_cues(
            times[before + 1 : after], times[before] if before >= 0 else (0.0, 0.0), limit
        )
        yield from times[after : after + 1]


def _fit_out_of_order_cues(strays: Sequence[Times], before: Times, limit: float) -> Iterator[Times]:
    """Moves out-of-order cues between the cue `before` and the time `limit`, into a silence if possible."""
    if not strays:
        return
    earliest = max(before) if max(before) < limit else (before[0] + limit) / 2
    step = min(MIN_CUE_SECONDS, (limit - earliest) / len(strays))
    for index, (begins, ends) in enumerate(strays):
        moved = min(max(begins, earliest), limit - step * (len(strays) - index))
        yield moved, moved + max(ends - begins, step)
        earliest = moved + step


def _longest_ascending_subsequence(values: Sequence[float]) -> list[int]:
    """The indexes of a longest non-decreasing subsequence, by patience sorting."""
    # `tails[n]` is the index of the lowest value that ends a subsequence of length n + 1.
    tails: list[int] = []
    previous: list[int] = []
    for index, value in enumerate(values):
        length = bisect_right(tails, value, key=values.__getitem__)
        previous.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    found = tails[-1:]
    while found and previous[found[-1]] >= 0:
        found.append(previous[found[-1]])
    return found[::-1]


def shift_past_clock_restarts(turns: Sequence[RenderedTurn]) -> Iterator[RenderedTurn]:
    """Yields the turns, delayed after each restart of the clock so that times keep increasing.

    The clock restarts in a file that holds several recordings, such as some CTM files.
    """
    delay = latest = 0.0
    for before, turn in zip([None, *turns], turns, strict=False):
        if before and _clock_restarts(before, turn):
            delay = latest
        latest = max(latest, delay + (turn.ends or 0))
        yield _shift_turn_times(turn, delay) if delay else turn


def _clock_restarts(before: RenderedTurn, turn: RenderedTurn) -> bool:
    """Whether the time has dropped below half of the previous turn's, so a new recording has begun."""
    if not (before.block.words and turn.block.words) or turn.block.cues:
        return False
    reached = before.begins if before.speaker or turn.speaker else before.ends
    return 2 * (turn.begins or 0) + _ORDER_TOLERANCE < (reached or 0)


def _shift_turn_times(turn: RenderedTurn, delay: float) -> RenderedTurn:
    def add_delay(time: float | None) -> float | None:
        return None if time is None else time + delay

    original, block = turn.original, turn.block
    words = tuple(replace(word, begins=word.begins + delay, ends=word.ends + delay) for word in block.words)
    cues = tuple(replace(cue, begins=cue.begins + delay, ends=add_delay(cue.ends)) for cue in block.cues)
    original = replace(original, begins=add_delay(original.begins), ends=add_delay(original.ends))
    return replace(turn, original=original, block=replace(block, words=words, cues=cues))
