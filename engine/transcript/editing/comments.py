"""Adding, editing and deleting comments."""

from collections.abc import Iterable
from dataclasses import replace

from engine.text.words import TOKEN
from engine.transcript.blocks import join
from engine.transcript.change import BlockSplice, Change
from engine.transcript.document import Document
from engine.transcript.model import Block, Comment, Position


def add_comment(document: Document, start: Position, end: Position, text: str) -> Change:
    """Adds a comment on the text from `start` to `end`, or on the word there if nothing is selected.

    A comment cannot span blocks. A long selection therefore gets several copies of the comment: one for each
    pair of blocks in each turn, and each pair is joined into one block.
    """
    places = [
        (turn, index)
        for turn in range(start.turn, end.turn + 1)
        for index in range(start.block if turn == start.turn else 0, len(document.turns[turn].blocks), 2)
        if (turn, index) == start[:2] or (turn, index, 0) < end
    ]
    # Work from the end backwards, because joining two blocks changes the indices of later blocks.
    pieces = (max(start, Position(*place, 0)) for place in reversed(places))
    splices = (_comment_piece(document, piece, end, text, on_word=start == end) for piece in pieces)
    return Change("Add Comment", tuple(splice for splice in splices if splice))


def _comment_piece(
    document: Document, start: Position, end: Position, text: str, *, on_word: bool
) -> BlockSplice | None:
    """Returns a splice that adds the comment to the first two blocks of the passage, or None if empty."""
    turn, index, low = start
    blocks = document.turns[turn].blocks[index : index + (1 if end <= (turn, index + 1, 0) else 2)]
    block = join(blocks) if blocks[1:] else blocks[0]
    beyond = len(blocks[-1].text) - end.offset if end[:2] == (turn, index + len(blocks) - 1) else 0
    high = len(block.text) - beyond
    if on_word:
        spans = (token.span() for token in TOKEN.finditer(block.text))
        low, high = next((span for span in spans if span[0] <= low <= span[1]), (low, high))
    if low == high:
        return None
    return BlockSplice(
        turn, index, blocks, (_with_comments(block, (*block.comments, Comment(low, high, text))),)
    )


def change_comment(document: Document, turn: int, index: int, comment: Comment, text: str) -> Change:
    """Change the text of one of a block's comments. Empty text deletes the comment."""
    block = document.block(turn, index)
    comments = list(block.comments)
    comments.remove(comment)
    after = _with_comments(block, (*comments, replace(comment, text=text)) if text else comments)
    return Change(
        "Edit Comment" if text else "Delete Comment", (BlockSplice(turn, index, (block,), (after,)),)
    )


def comments_at(document: Document, position: Position) -> list[Comment]:
    turn, index, offset = position
    return [item for item in document.block(turn, index).comments if item.start <= offset <= item.end]


def _with_comments(block: Block, comments: Iterable[Comment]) -> Block:
    return replace(block, comments=tuple(sorted(comments, key=lambda item: (item.start, item.end))))
