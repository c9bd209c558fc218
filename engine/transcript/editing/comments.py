"""Adding, editing and deleting comments."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from engine.text.words import TOKEN
from engine.transcript.blocks import join
from engine.transcript.change import BlockSplice, Change
from engine.transcript.document import Document
from engine.transcript.model import Block, Comment, Position

_WORD_CHARACTER = re.compile(r"\w")


class CommentPiece(NamedTuple):
    """The part of a comment that lies in one block, with the indices of that block and its turn."""

    turn: int
    block: int
    comment: Comment


def whole_comments(blocks: Iterable[tuple[int, int, Block]]) -> list[list[CommentPiece]]:
    """Returns the comments of `blocks` in reading order, each as the list of its pieces.

    Pieces belong to one comment if they have the same text and author, and no word lies between them.
    """
    found: list[list[CommentPiece]] = []
    # The comments that the next piece may continue, each with the offset at which it ends in this block.
    unfinished: dict[tuple[str, str | None], tuple[list[CommentPiece], int]] = {}
    for turn, index, block in blocks:
        for comment in block.comments:
            pieces, end = unfinished.get((comment.text, comment.author), ([], 0))
            if not pieces or comment.start < end or _WORD_CHARACTER.search(block.text, end, comment.start):
                found.append(pieces := [])
            pieces.append(CommentPiece(turn, index, comment))
            unfinished[comment.text, comment.author] = pieces, comment.end
        unfinished = {
            key: (pieces, 0)
            for key, (pieces, end) in unfinished.items()
            if not _WORD_CHARACTER.search(block.text, end)
        }
    return found


def add_comment(document: Document, start: Position, end: Position, text: str) -> Change:
    """Adds a comment on the text from `start` to `end`, or on the word there if nothing is selected.

    A `Comment` cannot span blocks, so a long selection is stored in pieces, which `whole_comments` reunites.
    There is a piece for each pair of blocks in each turn, and each pair is joined into one block.
    """
    places = [
        (turn, index)
        for turn in range(start.turn, end.turn + 1)
        for index in range(start.block if turn == start.turn else 0, len(document.turns[turn].blocks), 2)
        if (turn, index) == start[:2] or (turn, index, 0) < end
    ]
    # Work from the end backwards, because joining two blocks changes the indices of later blocks.
    pieces = (max(start, Position(*place, 0)) for place in reversed(places))
    splices = (
        _splice_adding_comment_piece(document, piece, end, text, expand_to_word=start == end)
        for piece in pieces
    )
    return Change("Add Comment", tuple(splice for splice in splices if splice))


def _splice_adding_comment_piece(
    document: Document, start: Position, end: Position, text: str, *, expand_to_word: bool
) -> BlockSplice | None:
    """Returns a splice that adds the comment from `start` up to `end`, but over two blocks at most.

    Two blocks are joined into one. Returns None if that range contains no text.
    """
    turn, index, low = start
    blocks = document.turns[turn].blocks[index : index + (1 if end <= (turn, index + 1, 0) else 2)]
    block = join(blocks) if blocks[1:] else blocks[0]
    length_after_passage = (
        len(blocks[-1].text) - end.offset if end[:2] == (turn, index + len(blocks) - 1) else 0
    )
    high = len(block.text) - length_after_passage
    if expand_to_word:
        spans = (token.span() for token in TOKEN.finditer(block.text))
        low, high = next((span for span in spans if span[0] <= low <= span[1]), (low, high))
    if low == high:
        return None
    return BlockSplice(
        turn, index, blocks, (_with_comments(block, (*block.comments, Comment(low, high, text))),)
    )


def change_comment(document: Document, pieces: Iterable[CommentPiece], text: str) -> Change:
    """Change the text of the comment that consists of `pieces`. Empty text deletes the comment."""
    splices = []
    for place, in_block in groupby(pieces, lambda piece: (piece.turn, piece.block)):
        block = document.block(*place)
        comments = list(block.comments)
        for piece in in_block:
            comments.remove(piece.comment)
            if text:
                comments.append(replace(piece.comment, text=text))
        splices.append(BlockSplice(*place, (block,), (_with_comments(block, comments),)))
    return Change("Edit Comment" if text else "Delete Comment", tuple(splices))


def span_of_comment(pieces: list[CommentPiece]) -> tuple[Position, Position]:
    first, last = pieces[0], pieces[-1]
    start = Position(first.turn, first.block, first.comment.start)
    return start, Position(last.turn, last.block, last.comment.end)


def _with_comments(block: Block, comments: Iterable[Comment]) -> Block:
    return replace(block, comments=tuple(sorted(comments, key=lambda item: (item.start, item.end))))
