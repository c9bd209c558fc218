"""Finds the stops of a review. A stop is a pending suggestion or check that the user decides as a unit."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import Final

from engine.transcript.change import Change, ChangeKind, Splice
from engine.transcript.checks import Check
from engine.transcript.document import Document
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Block, Place, Position
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.tally import are_in_same_word
from engine.transcript.view import suggestions_in_effect

ANY = float("inf")
"""A confidence threshold that lets every suggestion through."""


@dataclass(slots=True, unsafe_hash=True)
class Stop:
    turn: Final[int]
    block: Final[int]
    indices: Final[tuple[int, ...]]
    """The indices of the stop's suggestions in the block.

    There is usually one. A word whose case changes in several places, such as "McDonald", has several.
    """
    suggestion: Final[Suggestion]
    """The stop's first suggestion, as it is shown with the features that are switched on."""
    check: Final[Check | None] = None
    """The check at this stop, if any. A check on text that has no suggestion has empty `indices`."""

    @property
    def position(self) -> Position:
        return Position(self.turn, self.block, self.suggestion.start)

    def decision(self, label: str, splices: tuple[Splice, ...]) -> Change:
        """Return the change that records a decision on this stop. Undoing it moves the caret back here."""
        return Change(label, splices, self.position, self.position, kind=ChangeKind.DECISION)


def stops_in(block: Block, features: Set[Feature], turn: int, index: int) -> list[Stop]:
    """Returns the stops for the pending suggestions of `block`, which is block `index` of `turn`."""
    stops: list[Stop] = []
    # The index in `stops` of the latest case change. Further case changes in the same word join that stop.
    latest_case_stop: int | None = None
    for number, item in suggestions_in_effect(block, features):
        if item.state is not State.PENDING or item.cause is not None:
            continue
        if item.feature.slot is Slot.LETTERS:
            if latest_case_stop is not None and are_in_same_word(
                block, block.suggestions[stops[latest_case_stop].indices[-1]], item
            ):
                stops[latest_case_stop] = replace(
                    stops[latest_case_stop], indices=(*stops[latest_case_stop].indices, number)
                )
                continue
            latest_case_stop = len(stops)
        stops.append(Stop(turn, index, (number,), item))
    return stops


def next_suggestion_stop(
    document: Document, start: Stop | Position, *, back: bool = False, below: float = ANY, commas: bool = True
) -> Stop | None:
    """Return the next (or previous) stop with a confidence under `below`, wrapping around at the end.

    `start` may be a stop that has just been decided. If `start` is a position, a stop at that very position
    counts as the next.
    """
    if not document.tally.stops(document.features):
        return None
    if isinstance(start, Stop):
        turn, index, order = start.turn, start.block, start.suggestion.order
    else:
        turn, index, order = start.turn, start.block, (start.offset, -1, 0)
    for number, place in enumerate(blocks_from(document, turn, index, -1 if back else 1)):
        block = document.block(*place)
        if not any(item.state is State.PENDING and item.confidence < below for item in block.suggestions):
            continue
        stops = stops_in(block, document.features, *place)
        for stop in reversed(stops) if back else stops:
            is_past_start = stop.suggestion.order < order if back else stop.suggestion.order > order
            wanted = stop.suggestion.confidence < below and (commas or not _is_comma(stop.suggestion))
            if (number or is_past_start) and wanted:
                return stop
    return None


def _is_comma(suggestion: Suggestion) -> bool:
    return suggestion.original + suggestion.proposed == ","


def blocks_from(document: Document, turn: int, index: int, direction: int) -> Iterator[Place]:
    """Yield every block's place, starting at the given block, wrapping around, and ending on it again."""
    turns, start = document.turns, (turn, index)
    yield start
    while True:
        index += direction
        if not 0 <= index < len(turns[turn].blocks):
            turn = (turn + direction) % len(turns)
            index = 0 if direction > 0 else len(turns[turn].blocks) - 1
        yield turn, index
        if (turn, index) == start:
            return
