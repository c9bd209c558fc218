"""Adding, editing and deleting comments."""

from collections.abc import Iterable
from dataclasses import replace

from engine.text.words import TOKEN
from engine.transcript.blocks import join
from engine.transcript.change import BlockSplice, Change
from engine.transcript.document import Document
from engine.transcript.model import Block, Comment, Position


def add_comment(document: Document, start: Position, end: Position, text: str) -> Change:
    """Add a comment to the text from `start` to `end` or, if that is empty, to the word there.

    A comment lies in one block, so a passage's first two blocks become one. What lies beyond them, or in
    another turn, is left out.
    """
    turn, index, low = start
    blocks = document.turns[turn].blocks[index : index + (1 if end <= (turn, index + 1, 0) else 2)]
    block = join(blocks) if blocks[1:] else blocks[0]
    beyond = len(blocks[-1].text) - end.offset if end[:2] == (turn, index + len(blocks) - 1) else 0
    high = len(block.text) - beyond
    if low == high:
        spans = (token.span() for token in TOKEN.finditer(block.text))
        low, high = next((span for span in spans if span[0] <= low <= span[1]), (low, high))
    if low == high:
        return Change("Add Comment", ())
    after = _with_comments(block, (*block.comments, Comment(low, high, text)))
    return Change("Add Comment", (BlockSplice(turn, index, blocks, (after,)),))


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
