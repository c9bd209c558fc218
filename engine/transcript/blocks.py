"""Cutting a turn's text into blocks, and joining them again."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

from engine.text.marks import SENTENCE_END, SENTENCE_ENDS
from engine.transcript.checks import Check, in_reading_order
from engine.transcript.features import Feature
from engine.transcript.model import Block, Comment, Cue, NameDecision, TimedWord, Turn
from engine.transcript.suggestion import State, Suggestion, sort_one_per_slot

BLOCK_LIMIT = 1500
"""The most characters in a newly cut block."""

_HasOffset = TypeVar("_HasOffset", Suggestion, TimedWord, Cue, Comment, NameDecision)
_BREAKS = (re.compile(r"\n+"), re.compile(rf"{SENTENCE_END.pattern}\s+"), re.compile(r"\s+"))


def make_turn(
    text: str,
    speaker: str | None = None,
    begins: float | None = None,
    ends: float | None = None,
    words: Sequence[TimedWord] = (),
    cues: Sequence[Cue] = (),
) -> Turn:
    """Makes a turn, cutting `text` into blocks. The offsets in `words` and `cues` refer to `text`."""
    return Turn(speaker, cut_long_block(Block(text, words=tuple(words), cues=tuple(cues))), begins, ends)


def join(blocks: Iterable[Block]) -> Block:
    """Join blocks into one, shifting their suggestions, times and comments to match."""
    blocks_with_offsets, length = [], 0
    for block in blocks:
        blocks_with_offsets.append((block, length))
        length += len(block.text)
    # If several cues start at one offset, all but the last have no text and are dropped.
    cues = {item.start + by: shifted(item, by) for block, by in blocks_with_offsets for item in block.cues}
    return Block(
        "".join(block.text for block, _ in blocks_with_offsets),
        sort_one_per_slot(_joined_suggestions(blocks_with_offsets)),
        tuple(shifted(item, by) for block, by in blocks_with_offsets for item in block.words),
        tuple(cues.values()),
        tuple(shifted(item, by) for block, by in blocks_with_offsets for item in block.comments),
        tuple(item.shifted(by) for block, by in blocks_with_offsets for item in block.checks),
        tuple(shifted(item, by) for block, by in blocks_with_offsets for item in block.names),
    )


def _joined_suggestions(blocks_with_offsets: Sequence[tuple[Block, int]]) -> list[Suggestion]:
    """Returns the blocks' suggestions, shifted to their offsets in the joined text.

    A replacement that was split between two blocks becomes one suggestion again.
    """
    found: list[Suggestion] = []
    for block, by in blocks_with_offsets:
        for item in block.suggestions:
            if not item.start and item.feature.rewords and not item.proposed:
                kind = item.feature, item.state, by
                heads = (at for at, it in enumerate(found) if (it.feature, it.state, it.end) == kind)
                if (at := next(heads, None)) is not None:
                    found[at] = replace(found[at], original=found[at].original + item.original)
                    continue
            found.append(shifted(item, by))
    return found


def cut_long_block(block: Block) -> tuple[Block, ...]:
    """Cuts a long block into blocks of about `BLOCK_LIMIT` characters at most.

    It prefers to cut at a paragraph break, then at a sentence end, then between words. Breaks that are only
    suggested count too.
    """
    edges = [0]
    while len(block.text) - edges[-1] > BLOCK_LIMIT:
        edges.append(_best_cut_offset(block, edges[-1] + BLOCK_LIMIT // 5, edges[-1] + BLOCK_LIMIT))
    return split_block(block, edges[1:])


def split_block(block: Block, edges: Sequence[int]) -> tuple[Block, ...]:
    """Splits a block at the offsets in `edges`, none of which may lie inside a suggestion.

    A suggested insertion exactly at an edge goes to the earlier piece. A timed word or a comment that crosses
    an edge is shortened to end there. A check on doubtful words that crosses an edge becomes two checks.
    """
    if not edges:
        return (block,)
    starts = [0, *edges]

    def group_by_piece(items: tuple[_HasOffset, ...]) -> list[list[_HasOffset]]:
        pieces: list[list[_HasOffset]] = [[] for _ in starts]
        for item in items:
            inserts = isinstance(item, Suggestion) and not item.original
            index = (bisect_left if inserts else bisect_right)(edges, item.start)
            if isinstance(item, TimedWord | Comment | NameDecision) and index < len(edges):
                item = item if item.end <= edges[index] else replace(item, end=edges[index])
            pieces[index].append(shifted(item, -starts[index]))
        return pieces

    texts = [block.text[start:end] for start, end in pairwise([*starts, len(block.text)])]
    parts = (
        group_by_piece(block.suggestions),
        group_by_piece(block.words),
        group_by_piece(block.cues),
        group_by_piece(block.comments),
    )
    checks: list[list[Check]] = [[] for _ in starts]
    for check in block.checks:
        # A check for missing speech has an empty span, and belongs to the word after it if there is one.
        index = bisect_left(edges, min(max(check.end, check.start + 1), len(block.text)))
        checks[index].append(check.shifted(-starts[index]))
        if check.heard is not None and (first := bisect_right(edges, check.start)) < index:
            # The words before the edge are in doubt too. What ASR heard fits neither part, but a colleague's
            # wording must not be lost, so the first part keeps it.
            end = check.start + len(block.text[check.start : edges[first]].rstrip())
            part = replace(check, end=end, heard=check.heard if check.author else "")
            if part.start < part.end:
                checks[first] = list(in_reading_order((*checks[first], part.shifted(-starts[first]))))
    return tuple(
        Block(text, *map(tuple, lists))
        for text, *lists in zip(texts, *parts, checks, group_by_piece(block.names), strict=True)
    )


def with_word_times(blocks: Sequence[Block], words: Iterable[TimedWord]) -> tuple[Block, ...]:
    """Replace the blocks' word times. The offsets of `words` count from the first block's start."""
    edges = list(accumulate(len(block.text) for block in blocks[:-1]))
    pieces = split_block(Block("", words=tuple(words)), edges)
    return tuple(replace(block, words=piece.words) for block, piece in zip(blocks, pieces, strict=True))


def shifted(item: _HasOffset, by: int) -> _HasOffset:
    """Returns a copy of a suggestion, word time, cue or comment with its offsets increased by `by`."""
    if not by:
        return item
    if isinstance(item, Suggestion):
        return item.with_start_and_state(item.start + by, item.state)
    if isinstance(item, TimedWord):
        return TimedWord(item.start + by, item.end + by, item.begins, item.ends, item.confidence)
    if isinstance(item, Cue):
        return Cue(item.start + by, item.begins, item.ends)
    return replace(item, start=item.start + by, end=item.end + by)


def _best_cut_offset(block: Block, low: int, high: int) -> int:
    """Returns the last paragraph, sentence or word break from `low` to `high`, preferred in that order."""
    first = bisect_left(block.suggestions, low - BLOCK_LIMIT, key=lambda item: item.start)
    last = bisect_right(block.suggestions, high, key=lambda item: item.start)
    near = block.suggestions[first:last]
    forbidden = {offset for item in near for offset in range(item.start + 1, item.end)}
    name_decisions = (item for item in block.names if item.start < high and item.end > low)
    forbidden |= {offset for item in name_decisions for offset in range(item.start + 1, item.end)}
    # Don't cut at the start of a removal that includes the gap before its words. The removal must stay in one
    # block with the marks suggested in that gap, because it hides them.
    forbidden |= {item.start for item in near if item.takes_gap_before}
    unrejected = [item for item in near if item.state is not State.REJECTED]
    paragraphs, sentences, words = (
        {m.end() for m in rule.finditer(block.text, low, high)} for rule in _BREAKS
    )
    words |= {item.end for item in unrejected if item.feature is Feature.SPACES}
    paragraphs |= {item.end for item in unrejected if item.feature is Feature.PARAGRAPHS}
    sentences |= words & {
        item.end + gap for item in unrejected if item.proposed in SENTENCE_ENDS for gap in (0, 1)
    }
    # Cutting inside a user's comment would shorten the comment, so any other gap between words is better.
    in_comments = {
        at for item in block.comments for at in range(max(item.start + 1, low), min(item.end, high + 1))
    }
    for offsets in (
        paragraphs - in_comments,
        sentences - in_comments,
        words - in_comments,
        words,
        set(range(low, high + 1)),
    ):
        if allowed := [offset for offset in offsets - forbidden if low <= offset <= high]:
            return max(allowed)
    return max(forbidden) + 1
