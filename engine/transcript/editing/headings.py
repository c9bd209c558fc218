"""Adding, changing and deleting the headings above turns."""

from collections.abc import Sequence
from dataclasses import replace

from engine.transcript.change import Change, TurnSplice
from engine.transcript.document import Document
from engine.transcript.model import Heading, Position, Turn
from engine.transcript.turn_boundaries import halves_of_turn


def with_heading(turns: Sequence[Turn], position: Position, heading: Heading) -> tuple[Turn, ...]:
    """Returns the turn at `position` with a heading added there. A mid-turn position splits the turn."""
    *before, headed = halves_of_turn(turns, position)
    return (*before, replace(headed, headings=(*headed.headings, heading)))


def add_heading(document: Document, position: Position, heading: Heading) -> Change:
    after = with_heading(document.turns, position, heading)
    splice = TurnSplice(position.turn, (document.turns[position.turn],), after)
    return Change("Add Heading", (splice,), position, Position(position.turn + len(after) - 1, 0, 0))


def change_heading(document: Document, turn: int, index: int, heading: Heading) -> Change:
    """Replaces one of a turn's headings, or deletes it if the new `heading` has no text."""
    old = document.turns[turn]
    headings = list(old.headings)
    headings[index : index + 1] = [heading] if heading.text else []
    new = replace(old, headings=tuple(headings))
    splices = (TurnSplice(turn, (old,), (new,)),) if new != old else ()
    return Change("Edit Heading" if heading.text else "Delete Heading", splices)
