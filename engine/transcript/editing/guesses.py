"""Applying the results of speaker diarization to a transcript's turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from engine.transcript.change import Change, TurnSplice
from engine.transcript.checks import Check, in_reading_order
from engine.transcript.document import Document
from engine.transcript.model import Position, Transcript, Turn
from engine.transcript.places import count_unchanged_end_turns
from engine.transcript.turn_boundaries import concatenate_turns, halves_of_turn


@dataclass(frozen=True, slots=True)
class SpeakerGuess:
    """Diarization's guess of who speaks from `start` to the next guess, or to the turn's end."""

    start: Position
    speaker: str | None
    check: Check | None


def apply_speaker_guesses(turns: Sequence[Turn], guesses: Sequence[SpeakerGuess]) -> tuple[Turn, ...]:
    """Split turns where the guessed speaker changes. Splits made by earlier guesses may be rejoined."""
    by_turn = {
        number: list(grouped_guesses)
        for number, grouped_guesses in groupby(guesses, lambda guess: guess.start.turn)
    }
    new_turns: list[Turn] = []
    for number, turn in enumerate(turns):
        if number not in by_turn:
            new_turns.append(turn)
            continue
        first, *rest = split_at_speaker_changes(_with_speaker_checks(turn, by_turn[number]), by_turn[number])
        earlier = turns[number - 1]
        was_split_by_diarization = (
            number - 1 in by_turn and earlier.is_guess and turn.is_guess and earlier.speaker != turn.speaker
        )
        if was_split_by_diarization and new_turns[-1].speaker == first.speaker:
            first = concatenate_turns((new_turns.pop(), first))
        new_turns += (turn if first == turn else first, *rest)
    return tuple(new_turns)


def adopt_diarized_turns(document: Document, labelled: Transcript, label: str) -> Change:
    """The change that adopts the turns of `labelled`, a diarized copy of the current document."""
    old, new = document.turns, labelled.turns
    head, tail = count_unchanged_end_turns(old, new)
    before, after = tuple(old[head : len(old) - tail]), new[head : len(new) - tail]
    return Change(label, (TurnSplice(head, before, after),) if before != after else ())


def with_speaker_check(turns: Sequence[Turn], place: Position, check: Check) -> tuple[Turn, ...]:
    """Returns the turns with `check` added to the block at `place`.

    It replaces any speaker check that starts at the same offset.
    """
    turn = turns[place.turn]
    blocks = list(turn.blocks)
    block = blocks[place.block]
    kept = (it for it in block.checks if (it.kind, it.start) != (check.kind, check.start))
    blocks[place.block] = replace(block, checks=in_reading_order((*kept, check)))
    return *turns[: place.turn], replace(turn, blocks=tuple(blocks)), *turns[place.turn + 1 :]


def _with_speaker_checks(turn: Turn, guesses: Sequence[SpeakerGuess]) -> Turn:
    """Returns the turn, marked as a guess, with its checks on passages replaced by those of `guesses`."""
    blocks = list(turn.without_speaker_checks(lambda check: not check.is_about_whole_speaker).blocks)
    for index, grouped_guesses in groupby(guesses, lambda guess: guess.start.block):
        checks = (*blocks[index].checks, *(guess.check for guess in grouped_guesses if guess.check))
        blocks[index] = replace(blocks[index], checks=in_reading_order(checks))
    return replace(turn, blocks=tuple(blocks), is_guess=True)


def split_at_speaker_changes(turn: Turn, guesses: Sequence[SpeakerGuess]) -> Iterator[Turn]:
    pieces = []
    # Split from the end, so that the earlier positions stay valid.
    for before, guess in reversed(list(pairwise(guesses))):
        if before.speaker != guess.speaker:
            turn, *tail = halves_of_turn([turn], guess.start._replace(turn=0))
            pieces += [replace(piece, speaker=guess.speaker) for piece in tail]
    yield replace(turn, speaker=guesses[0].speaker)
    yield from reversed(pieces)
