"""Splitting, joining, adding and retiming turns."""

from collections.abc import Sequence, Set
from dataclasses import replace

from engine.text.marks import ends_sentence
from engine.transcript.anchors import carry_anchors
from engine.transcript.blocks import join, with_word_times
from engine.transcript.change import Change, TurnSplice
from engine.transcript.document import Document
from engine.transcript.features import Feature
from engine.transcript.model import Position, Transcript, Turn
from engine.transcript.places import position_at_offset
from engine.transcript.turn_boundaries import concatenate_turns, halves_of_turn
from engine.transcript.view import render


def split_turn(document: Document, position: Position) -> Change:
    """Splits a turn in two at `position`. At the turn's start or end, the change is empty."""
    turn = position.turn
    halves = halves_of_turn(document.turns, position)
    splices = (TurnSplice(turn, (document.turns[turn],), halves),) if len(halves) == 2 else ()
    return Change("Split Turn", splices, position, Position(turn + 1, 0, 0))


def join_turns(document: Document, turn: int) -> Change:
    """Joins the turn at index `turn` with the turn after it."""
    pair = tuple(document.turns[turn : turn + 2]) if turn >= 0 else ()
    if len(pair) < 2:
        return Change("Join Turns", ())
    whole = concatenate_turns(pair)
    seam = position_at_offset((turn, 0), whole.blocks, len(whole.text) - len(pair[1].text))
    return Change("Join Turns", (TurnSplice(turn, pair, (whole,)),), Position(turn + 1, 0, 0), seam)


def auto_merge(document: Document) -> Change:
    """Joins a speaker's consecutive turns, and sentences interrupted by a subtitle cue's end or a "yeah".

    Turns in different languages are not joined, because Restore handles each turn in one language. Nor are
    turns with a heading between them.
    """
    groups: list[list[Turn]] = []
    for number, turn in enumerate(document.turns):
        language = document.conventions(number)
        if turn.headings:
            groups.append([turn])
            continue
        if groups and groups[-1][0].speaker == turn.speaker:
            may_join = turn.speaker is not None or _ends_mid_sentence(groups[-1][-1], document.features)
            if may_join and language is document.conventions(number - 1):
                groups[-1].append(turn)
                continue
        elif (
            len(groups) > 1
            and not groups[-1][0].headings
            and groups[-2][0].speaker == turn.speaker
            and language.is_backchannel(" ".join(other.text for other in groups[-1]))
            and _ends_mid_sentence(groups[-2][-1], document.features)
        ):
            groups[-2].append(turn)
            continue
        groups.append([turn])
    if len(groups) == len(document.turns):
        return Change("Merge Turns", ())
    merged = tuple(concatenate_turns(group) for group in groups)
    return Change("Merge Turns", (TurnSplice(0, tuple(document.turns), merged),))


def append_turns(document: Document, turns: Sequence[Turn], group: object = None) -> Change:
    """Add turns at the end. In an empty transcript they replace its one empty turn."""
    empty = len(document.turns) == 1 and not document.turns[0].text
    before = tuple(document.turns) if empty else ()
    splice = TurnSplice(len(document.turns) - len(before), before, tuple(turns))
    return Change("Transcribe", (splice,) if turns else (), group=group)


def copy_word_times(document: Document, timed: Transcript) -> Change:
    """Copies the word times from `timed`, an aligned copy of this transcript, and changes nothing else.

    Words that were edited since the copy was made get the times of the words that they replaced. Raises
    ValueError if the number of turns has changed.
    """
    turns = []
    for turn, source in zip(document.turns, timed.turns, strict=True):
        whole = join(replace(block, suggestions=()) for block in source.blocks)
        if whole.text != turn.text:
            whole = carry_anchors(whole, turn.text)
        blocks = with_word_times(turn.blocks, whole.words)
        turns.append(replace(turn, blocks=blocks, begins=source.begins, ends=source.ends))
    return Change("Match Text to Recording", (TurnSplice(0, tuple(document.turns), tuple(turns)),))


def _ends_mid_sentence(turn: Turn, features: Set[Feature]) -> bool:
    return not ends_sentence(render(turn.blocks[-1], features).text)
