"""Choosing a few seconds of one speaker, to play when the user is asked for their name."""

from collections.abc import Iterator, Sequence

from engine.transcript.checks import CheckKind
from engine.transcript.model import Turn
from engine.transcript.timing import timed_words

_SECONDS = 6.0
_LONGEST_PAUSE = 1.0
_GUARD = 0.3
"""Seconds to keep from the turns on either side, whose times are not exact."""


def voice_sample(turns: Sequence[Turn], speaker: str) -> tuple[float, float] | None:
    """The times of the speaker's first long stretch with no speaker check, or else of their longest."""
    best = None
    for number, turn in enumerate(turns):
        for begins, ends, is_clean in _unbroken_stretches(turns, number) if turn.speaker == speaker else ():
            if is_clean and ends - begins >= _SECONDS:
                return begins, ends
            best = max(best or (False, 0.0, begins, ends), (is_clean, ends - begins, begins, ends))
    return best and best[2:]


def _unbroken_stretches(turns: Sequence[Turn], number: int) -> Iterator[tuple[float, float, bool]]:
    """For each word, the stretch that runs up to its end with no pause, and whether it is surely theirs."""
    after = max((turn.ends or 0 for turn in turns[:number][-2:]), default=-_GUARD) + _GUARD
    before = next((turn.begins for turn in turns[number + 1 : number + 2]), None) or float("inf")
    begins, reached, was_clean = 0.0, -float("inf"), False
    for index, block in enumerate(turns[number].blocks):
        checks = [check for check in block.checks if check.kind is CheckKind.SPEAKER]
        for word in timed_words(turns, number, index):
            is_clean = after <= word.begins and word.ends <= before - _GUARD
            is_clean &= not any(check.start <= word.start < check.end for check in checks)
            if is_clean != was_clean or word.begins - reached > _LONGEST_PAUSE:
                begins = word.begins
            reached, was_clean = word.ends, is_clean
            yield max(begins, reached - 2 * _SECONDS), reached, is_clean
