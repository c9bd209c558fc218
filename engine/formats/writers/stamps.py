"""Decides where an export puts timestamps within a turn: at each paragraph, or every few minutes."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from engine.clock import clock
from engine.formats.options import ExportOptions, Stamps
from engine.text.marks import ends_sentence
from engine.text.records import ENGLISH
from engine.text.words import TOKEN
from engine.transcript.model import Turn
from engine.transcript.places import position_at_offset
from engine.transcript.timing import has_timestamps_inside_turn, time_at
from engine.transcript.view import View

_PARAGRAPH = re.compile(r"\S[^\S\n]*\n\s*+(?=\S)")
_MAX_STAMP_DELAY = 20.0
"""How many seconds a periodic timestamp may be delayed so that it falls at the start of a sentence."""


@dataclass(frozen=True, slots=True)
class Stamp:
    offset: int
    """The offset, in the turn's rendered text, of the word that the timestamp precedes."""
    seconds: float

    @property
    def text(self) -> str:
        return f"[{clock(self.seconds)}] "


def stamps_within(turns: Sequence[Turn], turn: int, view: View, options: ExportOptions) -> tuple[Stamp, ...]:
    """Returns the timestamps to insert within a turn's text. `view` is the whole turn, rendered."""
    if not options.times or options.stamps is Stamps.TURN or not has_timestamps_inside_turn(turns, turn):
        return ()

    def time_at_offset(offset: int) -> float:
        return (
            time_at(turns, position_at_offset((turn, 0), turns[turn].blocks, view.source_offset(offset)))
            or 0.0
        )

    if isinstance(options.stamps, Stamps):
        offsets = [match.end() for match in _PARAGRAPH.finditer(view.text)]
    else:
        offsets = list(_offsets_at_intervals(view.text, time_at_offset, options.stamps * 60))
    return tuple(Stamp(offset, seconds) for offset in offsets if (seconds := time_at_offset(offset)))


def _offsets_at_intervals(text: str, time: Callable[[int], float], interval: float) -> Iterator[int]:
    """Yields the offset of the next sentence after each multiple of `interval` seconds."""
    words = list(TOKEN.finditer(text))
    starts = [word.start() for word in words]

    def opens_sentence(index: int) -> bool:
        before = words[index - 1]
        is_end = ends_sentence(before[0]) and not ENGLISH.is_abbreviation(before[0].removesuffix("."))
        return is_end or "\n" in text[before.end() : starts[index]]

    index = 0
    while index < len(words):
        next_stamp_time = (time(starts[index]) // interval + 1) * interval
        first = bisect_left(starts, next_stamp_time, index + 1, key=time)
        last = bisect_left(starts, next_stamp_time + min(_MAX_STAMP_DELAY, interval / 2), first, key=time)
        # Use the first sentence start within the allowed delay, or else the first word past the time. If the
        # turn ends within the delay, add nothing: the next turn has its own timestamp.
        index = next(filter(opens_sentence, range(first, last)), first if last < len(words) else last)
        if index < len(words):
            yield starts[index]
