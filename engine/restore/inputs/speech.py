"""Joins the part of a transcript that Restore reads into one text, and maps offsets back to blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from engine.text.layout import Line, unspoken_parts
from engine.transcript.checks import Check
from engine.transcript.features import Feature
from engine.transcript.model import Block, Position, Transcript
from engine.transcript.suggestion import State, Suggestion

CONTEXT = 600
"""How many characters of context are read on each side when only a selection is restored."""
_LINE = re.compile(r"[^\n]*\S[^\n]*")

Unspoken = Mapping[int, Sequence[tuple[int, int]]]
"""Maps a turn's index to the spans of its text that are not speech, such as headings and list items."""


@dataclass(frozen=True, slots=True)
class PlacedBlock:
    """A block with its indices in the transcript and its offset in `Speech.text`."""

    turn: int
    index: int
    block: Block
    start: int
    """The block's offset in `Speech.text`."""

    @property
    def end(self) -> int:
        return self.start + len(self.block.text)


@dataclass(frozen=True, slots=True)
class PlacedTurn:
    """The span of a turn in `Speech.text`.

    A turn that contains a list or heading has one span per spoken part.
    """

    speaker: str | None
    start: int
    end: int


class Speech:
    """The source text of the turns, joined by line feeds.

    Restore may change only `text[start:end]`. The `unspoken` spans, such as headings, stay in `text` but
    belong to none of the `turns`, and get no suggestions.
    """

    def __init__(
        self,
        transcript: Transcript,
        within: tuple[Position, Position] | None = None,
        unspoken: Unspoken | None = None,
    ) -> None:
        unspoken = unspoken or {}
        everything = [
            (number, index, block)
            for number, turn in enumerate(transcript.turns)
            for index, block in enumerate(turn.blocks)
        ]
        low, high = 0, len(everything)
        if within is not None:
            low = _furthest_context_block(
                everything, bisect_left(everything, within[0][:2], key=lambda item: item[:2]), -1
            )
            high = (
                _furthest_context_block(
                    everything, bisect_left(everything, within[1][:2], key=lambda item: item[:2]), 1
                )
                + 1
            )

        self.blocks: list[PlacedBlock] = []
        self.turns: list[PlacedTurn] = []
        self._unspoken: list[tuple[int, int]] = []
        texts, offset = [], 0
        for number, blocks in groupby(everything[low:high], key=lambda item: item[0]):
            start, first = offset, len(self.blocks)
            turn = transcript.turns[number]
            for _, index, block in blocks:
                self.blocks.append(PlacedBlock(number, index, block, offset))
                texts.append(block.text)
                offset += len(block.text)
            shift = start - sum(len(block.text) for block in turn.blocks[: self.blocks[first].index])
            parts = [
                (max(shift + at, start), min(shift + end, offset)) for at, end in unspoken.get(number, ())
            ]
            parts = [(at, end) for at, end in parts if at < end]
            self._unspoken += parts
            self.turns += _spoken_pieces_around(parts, PlacedTurn(turn.speaker, start, offset))
            texts.append("\n")
            offset += 1
        self.text = "".join(texts[:-1])
        self.transcript = transcript
        self.marks_by, self.language = transcript.marks_by, transcript.language
        self.opens = not self.blocks or self.blocks[0].index == 0
        """Whether `text` starts at the beginning of a turn."""
        self.closes = high == len(everything)
        """Whether `text` reaches the end of the transcript."""
        self.start, self.end = (
            (0, len(self.text)) if within is None else map(self._offset_of_position, within)
        )
        self._starts = [placed.start for placed in self.blocks]
        self.kept_suggestions = [
            item.with_start_and_state(placed.start + item.start, item.state)
            for placed in self.blocks
            for item in placed.block.suggestions
            if self.is_kept_by_restore(placed, item)
        ]
        """The suggestions that Restore must keep: decided ones, edits from Word, and any out of range."""

    def is_in_restore_range(self, start: int, end: int) -> bool:
        """Whether a span lies in the range being restored. An insertion at its very start does not."""
        return self.start <= start and self.start < end <= self.end

    def is_spoken(self, start: int, end: int) -> bool:
        """Whether a span avoids all headings, lists and other text that is not speech.

        An insertion directly after such text counts as part of it.
        """
        number = bisect_left(self._unspoken, max(end, start + 1), key=lambda part: part[0]) - 1
        if number < 0:
            return True
        return start >= self._unspoken[number][1] + (start == end)

    def may_suggest(self, item: Suggestion, shift: int = 0) -> bool:
        """Whether the suggestion lies in the range being restored, once `shift` is added to its offsets."""
        return self.is_in_restore_range(
            shift + item.start, shift + max(item.end, item.start + item.is_opener)
        )

    def is_kept_by_restore(self, placed: PlacedBlock, item: Suggestion) -> bool:
        is_settled = item.state is not State.PENDING or item.feature is Feature.EDITS
        return is_settled or not self.may_suggest(item, placed.start)

    def distribute_to_blocks(
        self, suggestions: Iterable[Suggestion], by_block: dict[int, list[Suggestion]]
    ) -> None:
        """Appends each suggestion to its block's list in `by_block`, with offsets relative to that block.

        A suggestion that spans several blocks is split between them.
        """
        for item in suggestions:
            number = bisect_right(self._starts, item.start - (not item.original and not item.is_opener)) - 1
            if self.blocks[number].end < item.start:
                number += 1
            while item.end > (placed := self.blocks[number]).end:
                size = placed.end - item.start
                # When a replacement is split between blocks, the first block gets all the new words.
                share = len(item.proposed) if item.replaces_words and size else size
                head = replace(item, original=item.original[:size], proposed=item.proposed[:share])
                if size:
                    by_block.setdefault(number, []).append(
                        head.with_start_and_state(item.start - placed.start, item.state)
                    )
                item = replace(
                    item, start=placed.end, original=item.original[size:], proposed=item.proposed[share:]
                )
                number += 1
            by_block.setdefault(number, []).append(
                item.with_start_and_state(item.start - placed.start, item.state)
            )

    def distribute_checks(self, checks: Iterable[Check], by_block: dict[int, list[Check]]) -> None:
        """Appends each check to its block's list in `by_block`, with offsets relative to that block."""
        for check in checks:
            # A check for missing speech has an empty span, and belongs to the word after it.
            placed = self.blocks[number := bisect_left(self._starts, max(check.end, check.start + 1)) - 1]
            by_block.setdefault(number, []).append(check.shifted(-placed.start))

    def _offset_of_position(self, position: Position) -> int:
        number = bisect_left(self.blocks, position[:2], key=lambda placed: (placed.turn, placed.index))
        return self.blocks[number].start + position[2]


def find_unspoken_parts(transcript: Transcript) -> Unspoken:
    """Finds the parts of each turn that are not speech, such as headings and list items."""
    lines, places = [], []
    for number, turn in enumerate(transcript.turns):
        timed, shift = list[int](), 0
        for block in turn.blocks:
            timed += sorted(shift + anchor.start for anchor in block.words or block.cues)
            shift += len(block.text)
        for count, line in enumerate(_LINE.finditer(turn.text)):
            is_timed = bisect_left(timed, line.start()) < bisect_left(timed, line.end())
            has_speaker = not count and (bool(turn.speaker) or turn.begins is not None)
            lines.append(Line(line[0], has_speaker, is_timed, opens_turn=not count))
            places.append((number, line.start()))
    found: dict[int, list[tuple[int, int]]] = {}
    for index, start, end in unspoken_parts(lines):
        number, offset = places[index]
        found.setdefault(number, []).append((offset + start, offset + end))
    return found


def _spoken_pieces_around(parts: Sequence[tuple[int, int]], turn: PlacedTurn) -> Iterator[PlacedTurn]:
    """Yields the pieces of `turn` that remain when the spans in `parts` are cut out."""
    start = turn.start
    for end, following in parts:
        # Leave out the line feed or space before the part, like the line feed between two turns.
        if start < end - 1:
            yield PlacedTurn(turn.speaker, start, end - 1)
        start = following
    if start < turn.end or not parts:
        yield PlacedTurn(turn.speaker, start, turn.end)


def _furthest_context_block(blocks: Sequence[tuple[int, int, Block]], number: int, direction: int) -> int:
    """Returns the index of the block `CONTEXT` characters before (-1) or after (1) block `number`."""
    read = 0
    while read < CONTEXT and 0 <= number + direction < len(blocks):
        number += direction
        read += len(blocks[number][2].text)
    return number
