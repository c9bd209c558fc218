"""Finding positions in a transcript, and following a position through a change."""

from collections.abc import Sequence

from engine.transcript.model import Block, Place, Position, Turn


def count_unchanged_end_turns(old: Sequence[Turn], new: Sequence[Turn]) -> tuple[int, int]:
    """Count the turns at the start, and then at the end, that are the same objects in both lists."""
    most = min(len(old), len(new))
    head = next((index for index in range(most) if old[index] is not new[index]), most)
    tail = next(
        (index for index in range(most - head) if old[-1 - index] is not new[-1 - index]), most - head
    )
    return head, tail


def relocate_position(old: Sequence[Turn], new: Sequence[Turn], position: Position) -> Position:
    """Maps a position in the turns `old` to the same place in the turns `new`.

    The result is exact if the same text was only divided differently into turns and blocks, else approximate.
    """
    turn, block, offset = position
    first, last = turn, turn + 1
    if len(old) != len(new):
        first, tail = count_unchanged_end_turns(old, new)
        last = len(new) - tail
        if turn < first:
            return position
        if turn >= len(old) - tail:
            return Position(turn + len(new) - len(old), block, offset)
    elif old[turn] is new[turn]:
        return position
    distance = sum(len(item.text) + 1 for item in old[first:turn])
    distance += sum(len(item.text) for item in old[turn].blocks[:block]) + offset
    for number in range(first, last):
        length = len(new[number].text)
        if distance <= length:
            return position_at_offset((number, 0), new[number].blocks, distance)
        distance -= length + 1
    return end_of_turn(new, max(last - 1, 0))


def position_at_offset(first: Place, blocks: Sequence[Block], offset: int) -> Position:
    """Converts an offset in the joined text of `blocks` to a position. `first` is the first block's place."""
    turn, index = first
    for block in blocks[:-1]:
        if offset < len(block.text):
            break
        index, offset = index + 1, offset - len(block.text)
    return Position(turn, index, offset)


def end_of_turn(turns: Sequence[Turn], turn: int) -> Position:
    blocks = turns[turn].blocks
    return Position(turn, len(blocks) - 1, len(blocks[-1].text))
