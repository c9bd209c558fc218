"""Recording the user's decision to keep or replace a single occurrence of a name in exports."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from engine.transcript.change import BlockSplice, Change
from engine.transcript.document import Document
from engine.transcript.model import NameDecision


class TurnSpan(NamedTuple):
    """A span of a turn's source text. Its offsets count from the start of the turn."""

    turn: int
    start: int
    end: int


def decide_name(document: Document, spans: Iterable[TurnSpan], pseudonym: str | None) -> Change:
    """Set the pseudonym for the name at each of these spans. With None, exports keep the name."""
    label = "Keep Name" if pseudonym is None else "Replace Name"
    return Change(label, tuple(_name_decision_splices(document, spans, pseudonym, adds_decision=True)))


def undecide_name(document: Document, spans: Iterable[TurnSpan]) -> Change:
    """Removes the user's decisions at these spans, so that the pseudonym list applies there again."""
    return Change("Undecide Name", tuple(_name_decision_splices(document, spans, None, adds_decision=False)))


def _name_decision_splices(
    document: Document, spans: Iterable[TurnSpan], pseudonym: str | None, *, adds_decision: bool
) -> Iterator[BlockSplice]:
    """Yields splices that clear the decisions at `spans` and, with `adds_decision`, record `pseudonym`."""
    by_turn: dict[int, list[TurnSpan]] = {}
    for span in spans:
        by_turn.setdefault(span.turn, []).append(span)
    for turn, turn_spans in by_turn.items():
        block_start = 0
        for index, block in enumerate(document.turns[turn].blocks):
            names = list(block.names)
            for span in turn_spans:
                start, end = max(span.start - block_start, 0), min(span.end - block_start, len(block.text))
                if start < end:
                    names = [item for item in names if item.end <= start or end <= item.start]
                    if adds_decision:
                        names.append(NameDecision(start, end, block.text[start:end], pseudonym))
            if (decided := tuple(sorted(names, key=lambda item: item.start))) != block.names:
                yield BlockSplice(turn, index, (block,), (replace(block, names=decided),))
            block_start += len(block.text)
