"""Dropping the suggestions and times that don't fit a block's text, so that a damaged project still opens."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from engine.transcript.model import Block, Cue, TimedWord
from engine.transcript.suggestion import State, Suggestion

_Time = TypeVar("_Time", TimedWord, Cue)


def drop_what_does_not_fit(block: Block) -> Block:
    """Returns the block without the suggestions, times and checks that don't match its text.

    A comment with invalid offsets is attached to the whole block instead, because the user wrote it.
    """
    length = len(block.text)
    return Block(
        block.text,
        tuple(_valid_suggestions(block)),
        tuple(_drop_out_of_order(word for word in block.words if 0 <= word.start <= word.end <= length)),
        tuple(_drop_out_of_order(cue for cue in block.cues if 0 <= cue.start <= length)),
        tuple(
            item if 0 <= item.start <= item.end <= length else replace(item, start=0, end=length)
            for item in block.comments
        ),
        tuple(item for item in block.checks if item.fits(length)),
        tuple(item for item in block.names if 0 <= item.start < item.end <= length),
    )


def _valid_suggestions(block: Block) -> Iterator[Suggestion]:
    """Yields the suggestions that match the block's text and don't overlap an earlier one.

    Overlapping is allowed for rejected suggestions, and for those inside a word removal or replacement.
    """
    text, rejected = block.text, State.REJECTED
    previous_change_end = 0
    for item in sorted(block.suggestions, key=lambda item: item.order):
        if item.start < 0 or not text.startswith(item.original, item.start) or not 0 <= item.confidence <= 1:
            continue
        if item.state is not rejected:
            if item.start < previous_change_end:
                continue
            if not item.replaces_words:
                previous_change_end = item.end
        yield item


def _drop_out_of_order(times: Iterable[_Time]) -> Iterator[_Time]:
    previous_start = 0
    for item in times:
        if item.start >= previous_start:
            previous_start = item.start
            yield item
