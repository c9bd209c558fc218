"""Choosing a few seconds of one speaker, to play when the user is asked for their name."""

from collections.abc import Iterator, Sequence

from engine.transcript.checks import CheckKind
from engine.transcript.model import Turn
from engine.transcript.timing import timed_words

_SAMPLE_SECONDS = 6.0
_LONGEST_PAUSE = 1.0
_MARGIN_SECONDS = 0.3
"""The distance that a sample keeps from the neighbouring turns, since their times are not exact."""


def voice_sample(turns: Sequence[Turn], speaker: str) -> tuple[float, float] | None:
    """Returns the start and end time of a few seconds of the speaker's speech, or None if it is untimed.

    It is the first long enough stretch that is certainly this speaker. Failing that, it is the longest
    certain stretch, or else the longest of all.
    """
    best = None
    for number, turn in enumerate(turns):
        for begins, ends, is_certain in _unbroken_stretches(turns, number) if turn.speaker == speaker else ():
            if is_certain and ends - begins >= _SAMPLE_SECONDS:
                return begins, ends
            best = max(best or (False, 0.0, begins, ends), (is_certain, ends - begins, begins, ends))
    return best and best[2:]


def _unbroken_stretches(turns: Sequence[Turn], number: int) -> Iterator[tuple[float, float, bool]]:
    """Yields `(begins, ends, is_certain)` for the pause-free stretch that ends at each word of a turn.

    A stretch is certainly the turn's speaker if it has no speaker check and is clear of the adjacent turns.
    """
    after = max((turn.ends or 0 for turn in turns[:number][-2:]), default=-_MARGIN_SECONDS) + _MARGIN_SECONDS
    before = next((turn.begins for turn in turns[number + 1 : number + 2]), None) or float("inf")
    begins, latest_end, was_certain = 0.0, -float("inf"), False
    for index, block in enumerate(turns[number].blocks):
        checks = [check for check in block.checks if check.kind is CheckKind.SPEAKER]
        for word in timed_words(turns, number, index):
            is_certain = after <= word.begins and word.ends <= before - _MARGIN_SECONDS
            is_certain &= not any(check.start <= word.start < check.end for check in checks)
            if is_certain != was_certain or word.begins - latest_end > _LONGEST_PAUSE:
                begins = word.begins
            latest_end, was_certain = word.ends, is_certain
            yield max(begins, latest_end - 2 * _SAMPLE_SECONDS), latest_end, is_certain
