"""Reviewing what someone changed in Word apart from the words: speakers, headings, turns and the title.

A changed speaker, heading or title is shown at once, with a check whose `Revision` holds the old value.
A pending split or join alters no text, so that rejecting is exact: the first half of a split turn keeps the
space at its end, and two joined turns stay apart. Accepting, or an export, completes the split or join.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from engine.transcript.blocks import cut_long_block, join, split_block
from engine.transcript.change import Change, ChangeKind, Splice, TitleSplice, TurnSplice
from engine.transcript.checks import Check, CheckKind, Revised, Revision, in_reading_order
from engine.transcript.document import Document
from engine.transcript.model import Heading, Position, Transcript, Turn
from engine.transcript.places import count_unchanged_end_turns, position_at_offset
from engine.transcript.stops import Stop
from engine.transcript.suggestion import State, sort_one_per_slot
from engine.transcript.turn_boundaries import concatenate_turns, halves_of_turn, parts_outside

MERGE_RISK = 0.5
"""The risk of every check that a merge makes, since nothing says whether the other person is right."""


def with_revision(turn: Turn, revision: Revision, author: str) -> Turn:
    """Adds a check for the revision on the turn's first word."""
    first, *rest = turn.blocks
    end = len(first.text.split(" ", 1)[0].split("\n", 1)[0])
    check = Check(0, end, CheckKind.REVISION, MERGE_RISK, author=author, revision=revision)
    return replace(turn, blocks=(replace(first, checks=in_reading_order((check, *first.checks))), *rest))


def revise_turn(old: Turn, author: str, *, joint: str = "", **fields: Any) -> Turn:
    """Sets `fields` of a turn, and records the change as a revision or adds it to the turn's revision."""
    new, revision = replace(old, **fields), _empty_revision(old)
    for check, earlier in _revisions_in(old):
        if earlier.subject is Revised.TURN:
            revision, new = earlier, _without_check(new, check)
            author = ", ".join(dict.fromkeys((*(check.author or author).split(", "), *author.split(", "))))
    headings = _as_pairs(new.headings)
    revision = replace(revision, new=new.speaker, new_headings=headings, joint=joint or revision.joint)
    return with_revision(new, revision, author)


def _empty_revision(turn: Turn) -> Revision:
    """Returns a revision whose old and new values are both the turn's current speaker and headings."""
    headings = _as_pairs(turn.headings)
    return Revision(Revised.TURN, turn.speaker, turn.speaker, headings, headings, turn.is_guess)


def split_turn_as_revision(turn: Turn, offset: int, author: str) -> tuple[Turn, ...]:
    """Splits a turn before the word at `offset`, as a revision that the user can accept or reject.

    The whitespace between the halves is kept. At either end of the turn, nothing is split.
    """
    halves = halves_of_turn([turn], position_at_offset((0, 0), turn.blocks, offset))
    if len(halves) == 1:
        return halves
    whole = join(turn.blocks)
    parts = (
        part
        for item in whole.suggestions
        for part in (parts_outside(item, offset, offset) if item.start < offset < item.end else [item])
    )
    blocks = split_block(replace(whole, suggestions=sort_one_per_slot(parts)), [offset])
    cues = [join(half.blocks).cues for half in halves]
    first, second = (
        replace(half, blocks=cut_long_block(replace(block, cues=half_cues)))
        for half, block, half_cues in zip(halves, blocks, cues, strict=True)
    )
    revision = replace(
        _empty_revision(second), is_split=True, splits_cue=sum(map(len, cues)) > len(whole.cues)
    )
    return first, with_revision(second, revision, author)


def is_revision(stop: Stop) -> bool:
    return stop.check is not None and stop.check.revision is not None


def decide_revision(document: Document, stop: Stop, state: State) -> Change:
    old = document.transcript
    new = _decide_chosen_revisions(old, state, lambda turn, check: (turn, check) == (stop.turn, stop.check))
    caret = Position(stop.turn, 0, 0)
    if len(new.turns) < len(old.turns):
        number = _previous_turn_with_text(old.turns[: stop.turn]) or 0
        caret = position_at_offset((number, 0), new.turns[number].blocks, len(old.turns[number].text))
    label = "Accept" if state is State.ACCEPTED else "Reject"
    return Change(label, splices_between(old, new), stop.position, caret, kind=ChangeKind.DECISION)


def with_revisions_decided(
    document: Document, change: Change, state: State, within: tuple[Position, Position] | None = None
) -> Change:
    """Returns `change`, extended to accept or reject the revisions too: all, or those `within` a range."""
    if not any(check.revision for _, _, block in document.blocks() for check in block.checks):
        return change
    copy = Document(document.transcript)
    copy.apply(change)
    old = copy.transcript
    new = _decide_chosen_revisions(
        old, state, lambda turn, _: within is None or within[0] <= (turn, 0, 0) <= within[1]
    )
    return replace(change, splices=change.splices + splices_between(old, new))


def complete_splits_and_joins(transcript: Transcript) -> Transcript:
    """Returns the transcript with every pending split and join carried out, as an export needs it."""
    turns: list[Turn] = []
    for turn in transcript.turns:
        turns.append(turn)
        for _, revision in _revisions_in(turn):
            _decide_turn_boundary(turns, revision, State.ACCEPTED)
    return replace(transcript, turns=tuple(turns))


def splices_between(old: Transcript, new: Transcript) -> tuple[Splice, ...]:
    """The splices that give a document the turns and title of `new`."""
    head, tail = count_unchanged_end_turns(old.turns, new.turns)
    before, after = old.turns[head : len(old.turns) - tail], new.turns[head : len(new.turns) - tail]
    splices: tuple[Splice, ...] = (TurnSplice(head, before, after),) if before != after else ()
    return splices if old.title == new.title else (*splices, TitleSplice(old.title, new.title))


def _decide_chosen_revisions(
    transcript: Transcript, state: State, is_chosen: Callable[[int, Check], bool]
) -> Transcript:
    turns: list[Turn] = []
    decided: list[Revision] = []
    for number, turn in enumerate(transcript.turns):
        chosen = [(check, revision) for check, revision in _revisions_in(turn) if is_chosen(number, check)]
        for check, revision in chosen:
            turn = _accept_or_reject_turn_revision(_without_check(turn, check), revision, state)
        turns.append(turn)
        for _, revision in chosen:
            _decide_turn_boundary(turns, revision, state)
            decided.append(revision)
    title = transcript.title
    for revision in decided if state is State.REJECTED else ():
        if revision.subject is Revised.TITLE and title == revision.new:
            title = revision.old
        elif revision.subject is Revised.NAME:
            turns = [replace(it, speaker=revision.old) if it.speaker == revision.new else it for it in turns]
    return replace(transcript, turns=tuple(turns), title=title)


def _accept_or_reject_turn_revision(turn: Turn, revision: Revision, state: State) -> Turn:
    """Returns the turn with the revision of its speaker and headings accepted or rejected.

    Rejecting restores the old values, except any that the user has changed since the merge.
    """
    if revision.subject is not Revised.TURN:
        return turn
    if state is State.ACCEPTED:
        return turn.without_speaker_checks() if revision.old != revision.new else turn
    if turn.speaker == revision.new != revision.old:
        turn = replace(turn, speaker=revision.old, is_guess=revision.was_guess)
    if _as_pairs(turn.headings) == revision.new_headings:
        turn = replace(turn, headings=tuple(Heading.of(*pair) for pair in revision.old_headings))
    return turn


def _decide_turn_boundary(turns: list[Turn], revision: Revision, state: State) -> None:
    """Completes or undoes the split or join at the start of the last of `turns`, in place."""
    if not (revision.is_split or revision.joint) or (at := _previous_turn_with_text(turns[:-1])) is None:
        return
    first, second = turns[at], turns[-1]
    can_join = first.speaker == second.speaker and not second.headings
    if revision.joint:
        if state is State.ACCEPTED and can_join:
            turns[at] = concatenate_turns((first, turns.pop()), revision.joint)
        return
    if state is State.REJECTED and can_join:
        turns[at] = _rejoin_halves(first, turns.pop(), revision.splits_cue)
        return
    whole = _rejoin_halves(first, second, rejoins_cue=False)
    halves = halves_of_turn([whole], position_at_offset((0, 0), whole.blocks, len(first.text)))
    if len(halves) == 2:
        turns[at] = replace(first, blocks=halves[0].blocks)
        turns[-1] = replace(second, blocks=halves[1].blocks)


def _rejoin_halves(first: Turn, second: Turn, rejoins_cue: bool) -> Turn:
    whole = join((*first.blocks, *second.blocks))
    cues = list(whole.cues)
    at = next((at for at, cue in enumerate(cues) if cue.start == len(first.text)), 0)
    if rejoins_cue and at:
        cues[at - 1 : at + 1] = [replace(cues[at - 1], ends=cues[at].ends)]
    return replace(first, blocks=cut_long_block(replace(whole, cues=tuple(cues))), ends=second.ends)


def _previous_turn_with_text(turns: Sequence[Turn]) -> int | None:
    """Returns the index of the last turn that has source text. A turn that was added in Word has none."""
    return next((at for at in reversed(range(len(turns))) if turns[at].text), None)


def _revisions_in(turn: Turn) -> Iterator[tuple[Check, Revision]]:
    return ((check, check.revision) for block in turn.blocks for check in block.checks if check.revision)


def _without_check(turn: Turn, check: Check) -> Turn:
    blocks = (replace(it, checks=tuple(other for other in it.checks if other != check)) for it in turn.blocks)
    return replace(turn, blocks=tuple(blocks))


def _as_pairs(headings: Sequence[Heading]) -> tuple[tuple[str, int], ...]:
    return tuple((heading.text, heading.level) for heading in headings)
