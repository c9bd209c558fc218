"""Keeps a block's anchors on their words when its text is edited.

Anchors are the data attached to offsets in the text: word times, subtitle cues, comments and pseudonym
decisions.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from engine.text.alignment import AlignedRun, align, common_ends
from engine.text.words import TOKEN, letters_of
from engine.transcript.blocks import shifted
from engine.transcript.model import TYPED, Block, Comment, Cue, NameDecision, TimedWord

_Passage = TypeVar("_Passage", Comment, NameDecision)


class Edit(NamedTuple):
    """An edit replaces the characters from `start` to `end` with `text`."""

    start: int
    end: int
    text: str


def carry_anchors(old: Block, text: str) -> Block:
    """Returns a block of `text` with the word times, cues and comments of `old` moved to the same words.

    The block has no suggestions. New words share the time of the words that they replace, so a retyped
    sentence stays in sync with the recording.
    """
    if not (old.words or old.cues or old.comments or old.names):
        return Block(text)
    start, kept_at_end = common_ends(old.text, text)
    end = len(old.text) - kept_at_end
    move = _offset_mapper(old.text, text, start, end)

    def move_start(offset: int) -> int:
        """Maps a passage's start offset. Text typed just before the passage stays outside it."""
        return offset + len(text) - len(old.text) if offset == start == end else move(offset)

    words = _carry_word_times(old, text, start, end)
    comments, names = (
        _move_passages(old.comments, move_start, move),
        _move_passages(old.names, move_start, move),
    )
    return Block(text, (), words, _carry_cues(old, move), comments, names=names)


def carry_anchors_through_edits(
    old: Block, text: str, edits: Sequence[Edit], confidence: float | None = None
) -> Block:
    """Returns a block of `text` with the word times, cues and comments of `old` moved to the same words.

    Unlike `carry_anchors`, it is given the `edits` that turned `old.text` into `text`, so anchors between the
    edits are only shifted. Each edited word gets `confidence` as its confidence.
    """
    if not (old.words or old.cues or old.comments or old.names):
        return Block(text)
    starts = [edit.start for edit in edits]
    growths = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]

    def map_offset(offset: int) -> int:
        count = bisect_left(starts, offset)
        if not count or offset >= edits[count - 1].end:
            return offset + growths[count]
        start, end, new = edits[count - 1]
        return (
            start
            + growths[count - 1]
            + _offset_mapper(old.text[start:end], new, 0, end - start)(offset - start)
        )

    def moved_word(word: TimedWord) -> TimedWord:
        start, end = map_offset(word.start), map_offset(word.end)
        is_same = text[start:end] == old.text[word.start : word.end]
        return TimedWord(start, end, word.begins, word.ends, word.confidence if is_same else confidence)

    moved = map(moved_word, old.words)
    words = tuple(word for word in moved if text[word.start : word.end].strip())
    comments, names = (
        _move_passages(old.comments, map_offset, map_offset),
        _move_passages(old.names, map_offset, map_offset),
    )
    return Block(text, (), words, _carry_cues(old, map_offset), comments, names=names)


def spread_times_over_words(spans: Sequence[tuple[int, int]], begins: float, ends: float) -> list[TimedWord]:
    """Divide a span of time among words, in proportion to their positions in the text."""
    if not spans:
        return []
    first = spans[0][0]
    pace = max(ends - begins, 0.0) / (spans[-1][1] - first)
    return [
        TimedWord(start, end, begins + (start - first) * pace, begins + (end - first) * pace)
        for start, end in spans
    ]


def _offset_mapper(old: str, new: str, start: int, end: int) -> Callable[[int], int]:
    """Returns a function that maps an offset in `old` to the matching offset in `new`.

    The two texts must differ only within `old[start:end]`.
    """
    growth = len(new) - len(old)

    @cache
    def align_tokens() -> tuple[list[re.Match[str]], list[re.Match[str]], list[AlignedRun]]:
        before, after = list(TOKEN.finditer(old, start, end)), list(TOKEN.finditer(new, start, end + growth))
        keys = [letters_of(match[0]) for match in before], [letters_of(match[0]) for match in after]
        return before, after, align(*keys)

    def map_offset(offset: int) -> int:
        if offset <= start:
            return offset
        if offset >= end:
            return offset + growth
        before, after, runs = align_tokens()
        index = bisect_right(before, offset, key=lambda match: match.end())
        at_end = index > 0 and before[index - 1].end() == offset
        word = index - at_end
        for run in runs:
            if word in run.first:
                # An offset in a deleted word moves to the start of the next word.
                step = min(word - run.first.start, len(run.second))
                target, is_kept = run.second.start + step, step < len(run.second)
                if target < len(after):
                    return after[target].end() if at_end and is_kept else after[target].start()
        return end + growth

    return map_offset


def _carry_cues(old: Block, move: Callable[[int], int]) -> tuple[Cue, ...]:
    # If several cues end up at one offset, all but the last have lost their text and are dropped.
    return tuple({(offset := move(cue.start)): replace(cue, start=offset) for cue in old.cues}.values())


def _move_passages(
    passages: Sequence[_Passage], move_start: Callable[[int], int], move_end: Callable[[int], int]
) -> tuple[_Passage, ...]:
    """Maps the offsets of comments or name decisions to the new text, dropping any that become empty."""
    moved = (replace(item, start=move_start(item.start), end=move_end(item.end)) for item in passages)
    return tuple(item for item in moved if item.start < item.end)


def _carry_word_times(old: Block, text: str, start: int, end: int) -> tuple[TimedWord, ...]:
    """Returns the word times of `old` for the new `text`. Only `old.text[start:end]` was changed."""
    if not old.words or old.text == text:
        return old.words
    growth = len(text) - len(old.text)
    first = bisect_left(old.words, start, key=lambda word: word.end)
    last = bisect_right(old.words, end, key=lambda word: word.start)
    touched = old.words[first:last]
    if touched:
        start, end = min(start, touched[0].start), max(end, touched[-1].end)
    spans = [match.span() for match in TOKEN.finditer(text, start, end + growth)]
    keys = (
        [letters_of(old.text[word.start : word.end]) for word in touched],
        [letters_of(text[a:b]) for a, b in spans],
    )
    words = list(old.words[:first])
    for run in align(*keys):
        replaced, typed = [touched[at] for at in run.first], [spans[at] for at in run.second]
        if run.is_same:
            pairs = zip(replaced, typed, strict=True)
            words += (TimedWord(*span, word.begins, word.ends, word.confidence) for word, span in pairs)
            continue
        if replaced:
            begins, ends = replaced[0].begins, replaced[-1].ends
        else:
            following = first + run.first.start
            begins = old.words[following - 1].ends if following else old.words[0].begins
            ends = old.words[following].begins if following < len(old.words) else begins
        words += (replace(word, confidence=TYPED) for word in spread_times_over_words(typed, begins, ends))
    return (*words, *(shifted(word, growth) for word in old.words[last:]))
