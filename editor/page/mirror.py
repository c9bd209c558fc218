"""Keeps Qt's text in sync with the document, and converts positions between the two.

Each paragraph of a document block is one row (a QTextBlock) in Qt's text. A row also ends at the end of a
block. That break is only visual, and is never copied or exported.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate, pairwise

from PySide6.QtGui import QTextCursor, QTextDocument

from editor.page.layout import RowSpacing
from engine.text.alignment import common_ends
from engine.transcript.change import Change
from engine.transcript.features import Feature
from engine.transcript.model import Block, Position, Turn, ViewPosition
from engine.transcript.places import count_unchanged_end_turns
from engine.transcript.stories import is_removed_murmur, joined_neighbour
from engine.transcript.view import View, is_emptied, render, shown_text

ROW_BREAK = "\u2029"
_NONE, _HEADER, _PARAGRAPH_END, _TURN_END = map(
    int, (RowSpacing.NONE, RowSpacing.HEADER, RowSpacing.PARAGRAPH_END, RowSpacing.TURN_END)
)
# Qt would interpret these characters as a row's end, an embedded object or a byte order mark.
_UNSHOWABLE = re.compile("[\0\r\u2029\ufdd0\ufdd1\ufeff\ufffc\ufffe\ud800-\udfff]")


def utf16_length(text: str, offset: int | None = None) -> int:
    """The length of `text[:offset]` as Qt counts it, in UTF-16 units."""
    part = text[:offset]
    return len(part) if part.isascii() else len(part.encode("utf-16-le")) // 2


def offset_from_utf16(text: str, count: int) -> int:
    """Convert an offset in UTF-16 units to an offset in `text`."""
    if text.isascii():
        return min(count, len(text))
    return len(text.encode("utf-16-le")[: count * 2].decode("utf-16-le", "ignore"))


@dataclass(slots=True)
class ShownBlock:
    """A block together with the rows that represent it in Qt's text."""

    block: Block
    header_flags: int
    """The `RowSpacing` flags for the header and headings above the block's first row."""
    closes_turn: bool
    rows: list[str]
    row_flags: list[int]
    """The `RowSpacing` flags of each row."""
    view: View | None = None


class Mirror:
    """Keeps a QTextDocument equal to the transcript. With `features` None, it shows no suggestions."""

    def __init__(self, page: QTextDocument) -> None:
        self._page = page
        self.turns: list[Turn] = []
        self.features: Set[Feature] | None = None
        self.shown_blocks: list[ShownBlock] = []
        self.is_writing = False
        self.write_count = 0
        self._turn_starts, self._row_starts = [0], [0]

    def load(self, turns: Sequence[Turn], features: Set[Feature] | None) -> None:
        self.turns, self.features = list(turns), features
        self.shown_blocks = list(self._make_shown_blocks(range(len(turns)), {}))
        self._rebuild_start_indices()
        self._write_to_qt_document(0, self._page.toRawText(), self.shown_blocks)

    def apply_change(self, turns: Sequence[Turn], change: Change) -> None:
        """Update Qt's text after `change`, rewriting only the affected blocks. `turns` are the new turns."""
        if swapped := change.swapped_blocks():
            murmurs = [
                at
                for at, _ in swapped
                if _is_accepted_murmur_removal(self.turns[at]) != _is_accepted_murmur_removal(turns[at])
            ]
            self.turns = list(turns)
            for turn, index in swapped:
                at = self._turn_starts[turn] + index
                old = self.shown_blocks[at]
                self._replace_blocks(
                    at,
                    at + 1,
                    [self._make_shown_block(turns[turn].blocks[index], old.header_flags, old.closes_turn)],
                )
            if murmurs:
                self._rewrite_turns(min(murmurs), len(turns) - max(murmurs) - 1, turns)
        else:
            self._rewrite_turns(*count_unchanged_end_turns(self.turns, turns), turns)

    def _rewrite_turns(self, head: int, tail: int, turns: Sequence[Turn]) -> None:
        """Rewrite all the turns except the first `head` and the last `tail`, which have not changed.

        The nearest unchanged turn on each side is rewritten too. Removing a murmur (a short turn such as
        "mm-hm") joins the turns around it, which changes their headers.
        """
        head, tail = _count_turns_safe_to_keep(turns, head), _count_turns_safe_to_keep(turns[::-1], tail)
        first, end = self._turn_starts[head], self._turn_starts[len(self.turns) - tail]
        known = {id(item.block): item for item in self.shown_blocks[first:end]}
        self.turns = list(turns)
        new = list(self._make_shown_blocks(range(head, len(turns) - tail), known))
        self._replace_blocks(first, end, new)
        self._rebuild_start_indices()

    @property
    def text(self) -> str:
        return _join_rows(self.shown_blocks)

    def view(self, turn: int, block: int) -> View:
        item = self.shown_blocks[self._turn_starts[turn] + block]
        if item.view is None:
            if self.features is None:
                item.view = View(item.block.text, ())
            else:
                item.view = render(item.block, self.features, keep_struck=True)
        return item.view

    def row(self, number: int) -> tuple[ViewPosition, str]:
        """Return the position at which a row begins, and the row's text."""
        at = bisect_right(self._row_starts, number) - 1
        turn = bisect_right(self._turn_starts, at) - 1
        rows, index = self.shown_blocks[at].rows, number - self._row_starts[at]
        offset = sum(map(len, rows[:index])) + index
        return ViewPosition(turn, at - self._turn_starts[turn], offset), rows[index]

    def row_of(self, position: ViewPosition) -> tuple[int, int]:
        """Return the number of the row that holds a position, and the UTF-16 offset within that row."""
        turn, block, offset = position
        at = self._turn_starts[turn] + block
        for number, text in enumerate(self.shown_blocks[at].rows, self._row_starts[at]):
            if offset <= len(text):
                return number, utf16_length(text, offset)
            offset -= len(text) + 1
        return self._row_starts[at + 1], 0

    def rows_of(self, turn: int, block: int) -> range:
        at = self._turn_starts[turn] + block
        return range(self._row_starts[at], self._row_starts[at + 1])

    def _is_joined_to_neighbour(self, turn: int, step: int) -> bool:
        """Whether this turn is shown joined to the previous (`step` -1) or the next (1) turn.

        That happens when the user accepts the removal of a murmur, such as "mm-hm", between the two.
        """
        return self.features is not None and joined_neighbour(self.turns, turn, step, frozenset()) is not None

    def row_ranges(self) -> Iterator[tuple[int, int]]:
        """For each block, its first row and the row after its last."""
        return pairwise(self._row_starts)

    def to_qt(self, position: ViewPosition) -> int:
        row, column = self.row_of(position)
        return self._page.findBlockByNumber(row).position() + column

    def from_qt(self, position: int) -> ViewPosition:
        qt_block = self._page.findBlock(position)
        (turn, block, start), text = self.row(qt_block.blockNumber())
        return ViewPosition(turn, block, start + offset_from_utf16(text, position - qt_block.position()))

    def to_source(self, position: ViewPosition) -> Position:
        """Convert a position in the displayed text, which includes suggestions, to one in the source text."""
        turn, block, offset = position
        return Position(turn, block, self.view(turn, block).source_offset(offset))

    def to_view(self, position: Position) -> ViewPosition:
        """Convert a position in the source text to one in the displayed text, which includes suggestions."""
        turn, block, offset = position
        return ViewPosition(turn, block, self.view(turn, block).view_offset(offset))

    def edit_made_by_qt(self) -> tuple[ViewPosition, ViewPosition, str] | None:
        """Return the start, end and new text of an edit that Qt made directly, or None if there is none."""
        old, new = self.text, self._page.toRawText()
        if old == new:
            return None
        head, tail = common_ends(old, new)

        def position_of_offset(offset: int) -> ViewPosition:
            (turn, block, start), _ = self.row(old.count(ROW_BREAK, 0, offset))
            return ViewPosition(turn, block, start + offset - old.rfind(ROW_BREAK, 0, offset) - 1)

        return (
            position_of_offset(head),
            position_of_offset(len(old) - tail),
            new[head : len(new) - tail].replace(ROW_BREAK, "\n"),
        )

    def _make_shown_blocks(self, numbers: range, known: dict[int, ShownBlock]) -> Iterator[ShownBlock]:
        for number in numbers:
            turn = self.turns[number]
            has_header = (
                turn.speaker is not None or turn.begins is not None
            ) and not self._is_joined_to_neighbour(number, -1)
            header_flags = (_HEADER if has_header else _NONE) + len(turn.headings) * RowSpacing.HEADING.value
            for index, block in enumerate(turn.blocks):
                ends = (
                    _NONE if index else header_flags,
                    index == len(turn.blocks) - 1 and not self._is_joined_to_neighbour(number, 1),
                )
                old = known.get(id(block))
                yield (
                    old
                    if old and (old.header_flags, old.closes_turn) == ends
                    else self._make_shown_block(block, *ends)
                )

    def _make_shown_block(self, block: Block, header_flags: int, closes_turn: bool) -> ShownBlock:
        text = block.text if self.features is None else shown_text(block, self.features)
        rows = _UNSHOWABLE.sub("\u2060", text).split("\n")
        row_flags = [_PARAGRAPH_END] * len(rows)
        if closes_turn:
            row_flags[-1] = _TURN_END
        elif text.endswith("\n"):
            del rows[-1], row_flags[-1]
        else:
            row_flags[-1] = _NONE
        if (
            closes_turn
            and header_flags < RowSpacing.HEADING
            and not text.strip()
            and is_emptied(block, frozenset())
        ):
            row_flags = [int(RowSpacing.FOLDED)] * len(rows)
        else:
            row_flags[0] |= header_flags
        return ShownBlock(block, header_flags, closes_turn, rows, row_flags)

    def _replace_blocks(self, first: int, end: int, new: list[ShownBlock]) -> None:
        old, row = self.shown_blocks[first:end], self._row_starts[first]
        self.shown_blocks[first:end] = new
        if len(old) == len(new) == 1 and len(old[0].rows) != len(new[0].rows):
            self._rebuild_start_indices()
        if [(item.rows, item.row_flags) for item in old] != [(item.rows, item.row_flags) for item in new]:
            self._write_to_qt_document(row, _join_rows(old), new)

    def _rebuild_start_indices(self) -> None:
        self._turn_starts = list(accumulate((len(turn.blocks) for turn in self.turns), initial=0))
        self._row_starts = list(accumulate((len(item.rows) for item in self.shown_blocks), initial=0))

    def _write_to_qt_document(self, row: int, old: str, shown: list[ShownBlock]) -> None:
        """Replace the text `old`, which begins at `row`, with the text of `shown_blocks`."""
        new = _join_rows(shown)
        head, tail = common_ends(old, new)
        start = self._page.findBlockByNumber(row).position()
        cursor = QTextCursor(self._page)
        self.is_writing = True
        self.write_count += 1
        cursor.beginEditBlock()
        cursor.setPosition(start + utf16_length(old, head))
        cursor.setPosition(start + utf16_length(old, len(old) - tail), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(new[head : len(new) - tail])
        qt_block, moved = self._page.findBlockByNumber(row), []
        for item in shown:
            for flags in item.row_flags:
                if qt_block.userState() != flags:
                    qt_block.setUserState(flags)
                    moved.append(qt_block)
                qt_block = qt_block.next()
        cursor.endEditBlock()
        if moved:
            # Mark all rows dirty in one call. Separate calls would lay out each row, even those off screen.
            first = moved[0].position()
            self._page.markContentsDirty(first, moved[-1].position() + moved[-1].length() - 1 - first)
        self.is_writing = False


def _is_accepted_murmur_removal(turn: Turn) -> bool:
    return is_removed_murmur(turn, frozenset())


def _count_turns_safe_to_keep(turns: Sequence[Turn], count: int) -> int:
    """Return how many of the first `count` turns, which are unchanged, need no rewriting.

    That excludes any removed murmurs at the end of them, and the turn before those.
    """
    while count and _is_accepted_murmur_removal(turns[count - 1]):
        count -= 1
    return max(count - 1, 0)


def _join_rows(shown: Sequence[ShownBlock]) -> str:
    return ROW_BREAK.join(row for item in shown for row in item.rows)
