"""Converts positions in the text to times in the recording, and back. Offsets refer to source text."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice

from engine.text.words import TOKEN
from engine.transcript.model import Cue, Place, Position, TimedWord, Turn

PACE = 15.0
"""Characters per second in ordinary speech, used to estimate times in a turn or cue with no end time."""
_MAX_OVERLAPPING_TURNS = 4
"""How many recent turns to search for the word being spoken, since speakers can overlap."""


def timed_words(turns: Sequence[Turn], turn: int, index: int) -> Sequence[TimedWord]:
    """Returns a block's word times. If it has none, they are estimated from its cues' or turn's times."""
    block = turns[turn].blocks[index]
    if block.words:
        return block.words
    words = []
    for start, end, begins, pace in _cue_spans(turns, turn, index):
        for match in TOKEN.finditer(block.text, max(start, 0), end):
            times = begins + (match.start() - start) * pace, begins + (match.end() - start) * pace
            words.append(TimedWord(*match.span(), *times))
    return words


def time_at(turns: Sequence[Turn], position: Position) -> float | None:
    """Returns the start time of the word at or before a position, or None if the turn has no times."""
    turn, index, offset = position
    block = turns[turn].blocks[index]
    if block.words:
        return block.words[max(bisect_right(block.words, offset, key=lambda word: word.start) - 1, 0)].begins
    spans = _cue_spans(turns, turn, index)
    if not spans:
        return None
    start, _, begins, pace = spans[max(bisect_right(spans, offset, key=lambda item: item[0]) - 1, 0)]
    word = max(block.text.rfind(" ", 0, offset), block.text.rfind("\n", 0, offset)) + 1
    return begins + max(word - start, 0) * pace


def time_span(turns: Sequence[Turn], start: Position, end: Position) -> tuple[float, float] | None:
    """Returns a passage's start and end time in seconds, or None if none of its words has a time."""
    places = [
        (turn, index)
        for turn in range(start.turn, end.turn + 1)
        for index in range(len(turns[turn].blocks))
        if start[:2] <= (turn, index) <= end[:2]
    ]

    def timed_words_in_passage(place: Place) -> list[TimedWord]:
        words = timed_words(turns, *place)
        return [word for word in words if start < (*place, word.end) and (*place, word.start) < end]

    first, last = (
        next(filter(None, map(timed_words_in_passage, order)), []) for order in (places, reversed(places))
    )
    return (first[0].begins, max(last[-1].ends, first[0].ends)) if first else None


def has_timestamps_inside_turn(turns: Sequence[Turn], turn: int) -> bool:
    """Whether times within the turn come from real timestamps, and not just from an assumed speaking rate."""
    is_bounded = turns[turn].begins is not None and _end_time(turns, turn) is not None
    return is_bounded or any(block.words or block.cues[1:] for block in turns[turn].blocks)


def word_spoken_at(turns: Sequence[Turn], seconds: float) -> tuple[int, int, TimedWord] | None:
    """Returns the turn index, block index and word being spoken at a time, or in a pause the last word."""
    latest = bisect_right(range(len(turns)), seconds, key=lambda turn: _latest_begin_time(turns, turn)) - 1
    found = []
    timed = (turn for turn in range(latest, -1, -1) if _begin_time(turns[turn]) is not None)
    for turn in islice(timed, _MAX_OVERLAPPING_TURNS):
        blocks = range(len(turns[turn].blocks))
        begun = bisect_right(blocks, seconds, key=lambda at: time_at(turns, Position(turn, at, 0)) or 0.0)
        index = max(begun - 1, 0)
        words = timed_words(turns, turn, index)
        if number := bisect_right(words, seconds, key=lambda word: word.begins):
            found.append((turn, index, words[number - 1]))
    return max(found, key=lambda item: min(item[2].ends, seconds), default=None)


def turn_duration(turns: Sequence[Turn], turn: int) -> float | None:
    """Returns a turn's length in seconds. A turn with no end time lasts until the next one begins."""
    begins, ends = turns[turn].begins, _end_time(turns, turn)
    if begins is None:
        return None
    return len(turns[turn].text) / PACE if ends is None else max(ends - begins, 0.0)


def _latest_begin_time(turns: Sequence[Turn], turn: int) -> float:
    """Returns the turn's start time or, if it has none, that of the nearest earlier turn with a time."""
    for earlier in range(turn, -1, -1):
        if (begins := _begin_time(turns[earlier])) is not None:
            return begins
    return 0.0


def _begin_time(turn: Turn) -> float | None:
    anchors: Sequence[TimedWord | Cue] = turn.blocks[0].words or turn.blocks[0].cues
    return anchors[0].begins if anchors else turn.begins


def _end_time(turns: Sequence[Turn], turn: int) -> float | None:
    if turns[turn].ends is not None or turn + 1 == len(turns):
        return turns[turn].ends
    return turns[turn + 1].begins


def _cue_spans(turns: Sequence[Turn], turn: int, index: int) -> list[tuple[int, int, float, float]]:
    """Returns (start offset, end offset, start time, seconds per character) for each cue in a block."""
    blocks, begins = turns[turn].blocks, turns[turn].begins
    cues = list(blocks[index].cues)
    if not cues or cues[0].start > 0:
        offset = 0
        for block in reversed(blocks[:index]):
            offset -= len(block.text)
            if block.cues:
                cues.insert(0, Cue(offset + block.cues[-1].start, block.cues[-1].begins, block.cues[-1].ends))
                break
        else:
            if begins is not None:
                cues.insert(0, Cue(offset, begins, None))
    offset = len(blocks[index].text)
    closing = _end_time(turns, turn)
    for block in blocks[index + 1 :]:
        if block.cues:
            offset, closing = offset + block.cues[0].start, block.cues[0].begins
            break
        offset += len(block.text)
    spans = []
    edges = [*((cue.start, cue.begins) for cue in cues), (offset, closing)]
    for cue, (end, next_begins) in zip(cues, edges[1:], strict=True):
        ends = cue.ends if cue.ends is not None else next_begins
        pace = 1 / PACE if ends is None else max(ends - cue.begins, 0.0) / max(end - cue.start, 1)
        spans.append((cue.start, end, cue.begins, pace))
    return spans
