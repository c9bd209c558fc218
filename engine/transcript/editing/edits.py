"""Typing, deleting and pasting in the text as it is shown."""

from dataclasses import dataclass, replace

from engine.text.marks import SENTENCE_ENDS
from engine.transcript import review
from engine.transcript.anchors import Edit, carry_anchors
from engine.transcript.blocks import BLOCK_LIMIT, cut_long_block, join
from engine.transcript.change import BlockSplice, Change, ChangeKind, Splice, TurnSplice
from engine.transcript.document import Document
from engine.transcript.draft import Draft
from engine.transcript.editing.rewriting import rewrite_block
from engine.transcript.editing.turns import join_turns
from engine.transcript.model import Block, Turn, ViewPosition
from engine.transcript.places import position_at_offset
from engine.transcript.stops import Stop
from engine.transcript.suggestion import CHOICES, State

RECUT_LIMIT = BLOCK_LIMIT * 4 // 3
"""The length at which an edited block is cut into smaller ones.

It is well above `BLOCK_LIMIT`, so that a newly cut block is not cut again by the next keystroke.
"""


@dataclass(slots=True)
class _TypingRun:
    """Consecutive keystrokes at one place, which are undone together."""

    origin: Block
    """The block as it was before the first keystroke. Its word times are reused for retyped words."""
    deleting: bool
    latest: Block | None = None
    """The block after the latest keystroke, or None if that keystroke cut it into several blocks."""
    closed: bool = False
    """Whether the run has ended, as it does after a paste, a line feed or a sentence's end mark."""


def edit(
    document: Document, start: ViewPosition, end: ViewPosition, text: str, *, recut: bool = True
) -> Change:
    """Replace the shown text from `start` to `end` with `text`, joining any turns in between."""
    if start == end and not text:
        return Change("Typing", ())
    if special := _join_turns_if_break_deleted(document, start, end, text) or _choose_mark_if_typed_over(
        document, start, end, text
    ):
        return special
    first, last = start[:2], end[:2]
    draft = Draft(document)
    if first == last:
        head = rewrite_block(draft, first, [Edit(start.offset, end.offset, text)])
        edited = head.block
    else:
        head = rewrite_block(
            draft, first, [Edit(start.offset, len(document.view(*first).text), text)], partial=True
        )
        edited = join((head.block, rewrite_block(draft, last, [Edit(0, end.offset, "")], partial=True).block))
    run = _continue_or_start_typing_run(document, start, end, text)
    block = replace(
        carry_anchors(run.origin, edited.text), suggestions=edited.suggestions, checks=edited.checks
    )
    blocks = cut_long_block(block) if recut and len(block.text) > RECUT_LIMIT else (block,)
    run.latest = blocks[0] if len(blocks) == 1 else None
    run.closed = len(text) > 2 or text == "\n" or text in SENTENCE_ENDS
    splices = [splice for splice in draft.splices() if (splice.turn, splice.index) > last]
    return Change(
        "Typing" if text else "Delete",
        (*splices, _edit_splice(draft, start, end, blocks, keeps_first_block_text=head.caret > 0)),
        document.source_position(end if not text else start),
        position_at_offset(first, blocks, head.caret),
        run,
        ChangeKind.TYPING,
    )


def text_between(document: Document, start: ViewPosition, end: ViewPosition) -> str:
    """Returns the shown text between two positions. Turns are separated by a line feed."""
    turns = []
    for turn in range(start.turn, end.turn + 1):
        places = [(turn, index) for index in range(len(document.turns[turn].blocks))]
        turns.append(
            "".join(
                document.view(*place).text[
                    start.offset if place == start[:2] else 0 : end.offset if place == end[:2] else None
                ]
                for place in places
                if start[:2] <= place <= end[:2]
            )
        )
    return "\n".join(turns)


def _join_turns_if_break_deleted(
    document: Document, start: ViewPosition, end: ViewPosition, text: str
) -> Change | None:
    """If the edit deletes only the break between two turns, returns a Join Turns change, else None.

    Join Turns puts a space between the two turns' words, which plain deletion would run together.
    """
    turn = start.turn
    if text or end != ViewPosition(turn + 1, 0, 0) or start.block != len(document.turns[turn].blocks) - 1:
        return None
    if start.offset == len(document.view(*start[:2]).text) > 0 and document.block(turn + 1, 0).text:
        return join_turns(document, turn)
    return None


def _choose_mark_if_typed_over(
    document: Document, start: ViewPosition, end: ViewPosition, text: str
) -> Change | None:
    """If the edit types a mark over a suggested mark, returns a change that chooses it, else None.

    Choosing a mark also updates the next word's capital, which plain typing would not.
    """
    if start[:2] != end[:2] or text not in CHOICES:
        return None
    view, suggestions = document.view(*start[:2]), document.block(*start[:2]).suggestions
    for span in view.spans if start != end else ():
        item = span.suggestion
        if (span.start, span.end) == (start.offset, end.offset) and item.is_mark and not item.original:
            return review.choose(document, Stop(*start[:2], (span.index,), item), text)
    if start != end or any(span.start <= start.offset <= span.end for span in view.spans):
        return None
    offset = view.source_offset(start.offset)
    for index, item in enumerate(suggestions):
        if item.start == offset and item.is_mark and not item.original and item.state is State.REJECTED:
            return review.choose(document, Stop(*start[:2], (index,), item), text)
    return None


def _continue_or_start_typing_run(
    document: Document, start: ViewPosition, end: ViewPosition, text: str
) -> _TypingRun:
    last = document.next_undo
    earlier = last.group if last is not None and document.next_redo is None else None
    if (
        start[:2] == end[:2]
        and isinstance(earlier, _TypingRun)
        and earlier.latest is document.block(*start[:2])
    ):
        adjacent = last is not None and last.caret_after in (
            document.source_position(start),
            document.source_position(end),
        )
        single = end.offset - start.offset <= 2 and len(text) <= 2
        if adjacent and single and not earlier.closed and earlier.deleting == (not text):
            return earlier
        return _TypingRun(earlier.origin if adjacent else earlier.latest, not text)
    blocks = [block for turn in document.turns[start.turn : end.turn + 1] for block in turn.blocks]
    spanned = blocks[start.block : len(blocks) - len(document.turns[end.turn].blocks) + end.block + 1]
    if len(spanned) > 8 and len(text) < BLOCK_LIMIT:
        # Many blocks are being replaced with little text. Joining them all is slow, so keep the word times of
        # only the first and last blocks.
        spanned = [spanned[0], *spanned[-2:]]
    return _TypingRun(spanned[0] if len(spanned) == 1 else join(spanned), not text)


def _edit_splice(
    draft: Draft,
    start: ViewPosition,
    end: ViewPosition,
    blocks: tuple[Block, ...],
    *,
    keeps_first_block_text: bool,
) -> Splice:
    """Returns the splice that replaces the edited blocks with `blocks`.

    It must be applied after the draft's splices, which change capitals in later blocks.
    """
    *earlier, last = draft.document.turns[start.turn : end.turn + 1]
    first = draft.document.turns[start.turn]
    if start.turn == end.turn:
        return BlockSplice(start.turn, start.block, first.blocks[start.block : end.block + 1], blocks)
    rest = tuple(draft.block((end.turn, index)) for index in range(end.block + 1, len(last.blocks)))
    last = replace(last, blocks=last.blocks[: end.block + 1] + rest)
    blocks = first.blocks[: start.block] + blocks + rest
    # If the first turn was deleted entirely, the remaining words keep the last turn's speaker.
    owner = (
        first if keeps_first_block_text or start.block or not any(block.text for block in blocks) else last
    )
    ends = last.ends if last.ends is not None else first.ends
    headings = owner.headings or first.headings
    turn = Turn(owner.speaker, blocks, owner.begins, ends, owner.is_guess, headings, owner.confirmed)
    return TurnSplice(start.turn, (*earlier, last), (turn,))
