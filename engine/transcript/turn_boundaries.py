"""Cutting a turn in two and joining turns, with their suggestions, times and comments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from engine.transcript.blocks import cut_long_block, join, split_block
from engine.transcript.checks import Revised
from engine.transcript.features import Feature
from engine.transcript.model import Block, Comment, Cue, Position, TimedWord, Turn
from engine.transcript.suggestion import State, Suggestion, sort_one_per_slot
from engine.transcript.timing import time_at
from engine.transcript.view import render

_Anchor = TypeVar("_Anchor", TimedWord, Cue, Comment)


def halves_of_turn(turns: Sequence[Turn], position: Position) -> tuple[Turn, ...]:
    """Splits the turn at `position` and returns both halves, without the whitespace between them.

    If one half would be empty, it returns only the whole turn.
    """
    number, index, offset = position
    turn = turns[number]
    if offset == 0 and index:
        index, offset = index - 1, len(turn.blocks[index - 1].text)
    block = turn.blocks[index]
    # A suggested replacement can't be split between two turns.
    for item in block.suggestions:
        is_replacement = item.replaces_words and item.proposed and item.state is not State.REJECTED
        if is_replacement and item.start < offset < item.end:
            offset = item.end
    low, high = len(block.text[:offset].rstrip()), len(block.text) - len(block.text[offset:].lstrip())
    head, _, tail = split_block(_blank_out_gap(block, low, high), [low, high])
    heads = [item for item in (*turn.blocks[:index], head) if item.text]
    tails = [item for item in (tail, *turn.blocks[index + 1 :]) if item.text]
    if not (_has_remaining_text(heads) and _has_remaining_text(tails)):
        return (turn,)
    time = time_at(turns, Position(number, index, high) if tail.text else Position(number, index + 1, 0))
    ends = heads[-1].words[-1].ends if heads[-1].words else time
    cued = [at for at, item in enumerate(heads) if item.cues]
    if cued:
        *others, cue = heads[cued[-1]].cues
        if time is not None and not (tails[0].cues and tails[0].cues[0].start == 0):
            # Split the cue too. After edits a word's time may lie outside its cue, so clamp the split time to
            # keep both halves from ending before they begin.
            latest = [cue.ends, *(later.begins for item in tails for later in item.cues[:1])]
            middle = max(cue.begins, min([time, *(limit for limit in latest if limit is not None)]))
            tails[0] = replace(tails[0], cues=(Cue(0, middle, cue.ends), *tails[0].cues))
            heads[cued[-1]] = replace(heads[cued[-1]], cues=(*others, replace(cue, ends=middle)))
        elif cue.ends is not None:
            ends = cue.ends
    if ends is not None and turn.begins is not None:
        ends = max(ends, turn.begins)
    if time is not None and turn.ends is not None:
        time = min(time, turn.ends)
    second = replace(turn, blocks=tuple(tails), begins=time, headings=())
    return replace(turn, blocks=tuple(heads), ends=ends), second


def _blank_out_gap(block: Block, low: int, high: int) -> Block:
    """Prepares a block to be split by clearing its whitespace gap, which runs from `low` to `high`.

    Suggestions, word times, cues and comments in the gap are moved out of it, split or dropped.
    """
    removals = [
        item
        for item in block.suggestions
        if item.replaces_words and item.state is not State.REJECTED and item.end > low
    ]
    kept: list[Suggestion] = []
    for item in block.suggestions:
        if item.end < low or item.start > high:
            kept.append(item)
        elif item.original:
            kept += parts_outside(item, low, high)
        elif not item.proposed.isspace() and not any(removal.masks(item) for removal in removals):
            kept.append(item.with_start_and_state(low, item.state))

    def moved_past_gap(item: _Anchor) -> _Anchor:
        """If the item starts inside the gap, moves its start to the first word after the gap."""
        return replace(item, start=high) if low <= item.start < high else item

    comments = (
        moved_past_gap(item)
        if item.end > high or item.start < low
        else replace(item, start=max(low - 1, 0), end=low)
        for item in block.comments
    )
    return Block(
        block.text,
        sort_one_per_slot(kept),
        tuple(moved_past_gap(word) for word in block.words if word.start < low or word.end > high),
        tuple({cue.start: cue for cue in map(moved_past_gap, block.cues)}.values()),
        tuple(comments),
        block.checks,
        block.names,
    )


def parts_outside(item: Suggestion, low: int, high: int) -> Iterator[Suggestion]:
    """Yields the parts of a suggestion before `low` and after `high`, or nothing if it can't be split."""
    for start, end in (item.start, min(item.end, low)), (max(item.start, high), item.end):
        if (start, end) == (item.start, item.end):
            yield item
        elif start < end and item.feature is Feature.EDITS:
            # When a merged edit is split, only its first part proposes the new words.
            original = item.original[start - item.start : end - item.start]
            is_first = start == item.start or item.start >= low
            yield replace(item, start=start, original=original, proposed=item.proposed if is_first else "")
        elif start < end and item.is_removal:
            # A removal may propose a period in place of its words. Only the first part keeps that period.
            original = item.original[start - item.start : end - item.start]
            proposed = item.proposed if start == item.start else ""
            yield replace(item, start=start, original=original, proposed=proposed)
        elif start < end and len(item.proposed) in (0, len(item.original)) and not item.feature.rewords:
            part = slice(start - item.start, end - item.start)
            yield replace(item, start=start, original=item.original[part], proposed=item.proposed[part])


def _has_remaining_text(blocks: Sequence[Block]) -> bool:
    """Whether the blocks still have any text once their accepted removals are applied."""
    return any(_text_with_accepted_suggestions(block).strip() for block in blocks)


def _text_with_accepted_suggestions(block: Block) -> str:
    return render(block, frozenset()).text


def concatenate_turns(turns: Sequence[Turn], joint: str = " ") -> Turn:
    """Joins turns into one that has the first turn's speaker. `joint` separates words that would touch."""
    if len(turns) == 1:
        return turns[0]
    blocks = list(_blocks_with_turn_times_as_cue(turns[0]))
    for turn in turns[1:]:
        last, (first, *rest) = blocks.pop(), _blocks_with_turn_times_as_cue(turn)
        # This turn is merging into the previous one, so drop any revision of its speaker or headings.
        checks = (it for it in first.checks if not it.revision or it.revision.subject is not Revised.TURN)
        first = replace(first, checks=tuple(checks))
        # Add a space if the turns' words would touch, either in the source or after accepted removals.
        seams = (
            (last.text, first.text),
            (_text_with_accepted_suggestions(last), _text_with_accepted_suggestions(first)),
        )
        gap = joint if any(left[-1:].strip() and right[:1].strip() for left, right in seams) else ""
        blocks += (*cut_long_block(join((last, Block(gap), first))), *rest)
    # Joining two speakers' turns is the user's decision, so the speaker then no longer counts as guessed.
    is_guess = all(turn.is_guess and turn.speaker == turns[0].speaker for turn in turns)
    headings = tuple(heading for turn in turns for heading in turn.headings)
    confirmed = tuple(dict.fromkeys(span for turn in turns for span in turn.confirmed))
    begins, ends = turns[0].begins, turns[-1].ends
    return Turn(turns[0].speaker, tuple(blocks), begins, ends, is_guess, headings, confirmed)


def _blocks_with_turn_times_as_cue(turn: Turn) -> tuple[Block, ...]:
    """Returns the turn's blocks, with its start and end time added as a cue so that a join keeps them.

    No cue is added if the first block has word times or already starts with a cue.
    """
    first = turn.blocks[0]
    if turn.begins is None or first.words or (first.cues and first.cues[0].start == 0):
        return turn.blocks
    ends = None if any(block.cues for block in turn.blocks) else turn.ends
    return (replace(first, cues=(Cue(0, turn.begins, ends), *first.cues)), *turn.blocks[1:])
