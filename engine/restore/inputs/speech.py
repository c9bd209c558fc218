"""The part of a transcript that one run reads, as a single text, and the way back into its blocks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from engine.transcript.checks import Check
from engine.transcript.model import Block, Position, Transcript
from engine.transcript.suggestion import State, Suggestion

CONTEXT = 600
"""How many characters are read on each side of a stretch that is restored alone."""


@dataclass(frozen=True, slots=True)
class PlacedBlock:
    turn: int
    index: int
    block: Block
    start: int
    """In the speech's text."""

    @property
    def end(self) -> int:
        return self.start + len(self.block.text)


@dataclass(frozen=True, slots=True)
class PlacedTurn:
    speaker: str | None
    start: int
    end: int


class Speech:
    """The turns' own text, with a line feed between two turns. Only `start` to `end` may change."""

    def __init__(self, transcript: Transcript, within: tuple[Position, Position] | None = None) -> None:
        everything = [
            (number, index, block)
            for number, turn in enumerate(transcript.turns)
            for index, block in enumerate(turn.blocks)
        ]
        low, high = 0, len(everything)
        if within is not None:
            low = _reach(everything, bisect_left(everything, within[0][:2], key=lambda item: item[:2]), -1)
            high = (
                _reach(everything, bisect_left(everything, within[1][:2], key=lambda item: item[:2]), 1) + 1
            )

        self.blocks: list[PlacedBlock] = []
        self.turns: list[PlacedTurn] = []
        texts, offset = [], 0
        for number, blocks in groupby(everything[low:high], key=lambda item: item[0]):
            start = offset
            for _, index, block in blocks:
                self.blocks.append(PlacedBlock(number, index, block, offset))
                texts.append(block.text)
                offset += len(block.text)
            self.turns.append(PlacedTurn(transcript.turns[number].speaker, start, offset))
            texts.append("\n")
            offset += 1
        self.text = "".join(texts[:-1])
        self.marks_by, self.language = transcript.marks_by, transcript.language
        self.opens = not self.blocks or self.blocks[0].index == 0
        """Whether the text begins where a turn does."""
        self.closes = high == len(everything)
        """Whether it ends where the transcript does."""
        self.start, self.end = (0, len(self.text)) if within is None else map(self._offset, within)
        self._starts = [placed.start for placed in self.blocks]
        self.standing = [
            item.at(placed.start + item.start, item.state)
            for placed in self.blocks
            for item in placed.block.suggestions
            if self.stands(placed, item)
        ]
        """The suggestions that this run has to respect: those decided, and those out of its reach."""

    def reaches(self, start: int, end: int) -> bool:
        """Whether a suggestion may lie here. As in selecting words, a mark at the start is left out."""
        return self.start <= start and self.start < end <= self.end

    def may_suggest(self, item: Suggestion, shift: int = 0) -> bool:
        return self.reaches(shift + item.start, shift + max(item.end, item.start + item.is_opener))

    def stands(self, placed: PlacedBlock, item: Suggestion) -> bool:
        return item.state is not State.PENDING or not self.may_suggest(item, placed.start)

    def distribute(self, suggestions: Iterable[Suggestion], by_block: dict[int, list[Suggestion]]) -> None:
        """Add each suggestion to the list of its block, by that block's offsets. One may span two blocks."""
        for item in suggestions:
            number = bisect_right(self._starts, item.start - (not item.original and not item.is_opener)) - 1
            if self.blocks[number].end < item.start:
                number += 1
            while item.end > (placed := self.blocks[number]).end:
                size = placed.end - item.start
                # New words stay together, in the first block.
                share = len(item.proposed) if item.replaces_words and size else size
                head = replace(item, original=item.original[:size], proposed=item.proposed[:share])
                if size:
                    by_block.setdefault(number, []).append(head.at(item.start - placed.start, item.state))
                item = replace(
                    item, start=placed.end, original=item.original[size:], proposed=item.proposed[share:]
                )
                number += 1
            by_block.setdefault(number, []).append(item.at(item.start - placed.start, item.state))

    def distribute_checks(self, checks: Iterable[Check], by_block: dict[int, list[Check]]) -> None:
        """Add each check to the list of its block, by that block's offsets."""
        for check in checks:
            placed = self.blocks[number := bisect_left(self._starts, check.end) - 1]
            by_block.setdefault(number, []).append(check.shifted(-placed.start))

    def _offset(self, position: Position) -> int:
        number = bisect_left(self.blocks, position[:2], key=lambda placed: (placed.turn, placed.index))
        return self.blocks[number].start + position[2]


def _reach(blocks: Sequence[tuple[int, int, Block]], number: int, direction: int) -> int:
    read = 0
    while read < CONTEXT and 0 <= number + direction < len(blocks):
        number += direction
        read += len(blocks[number][2].text)
    return number
