"""The speakers and their talk times, renaming and reassigning them, and settling speaker checks."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from engine.transcript.change import Change, ChangeKind, SpeakerSplice, Splice, TurnSplice
from engine.transcript.checks import Check, CheckKind, TimeSpan
from engine.transcript.document import Document
from engine.transcript.model import Position, Turn
from engine.transcript.stops import Stop
from engine.transcript.timing import time_span, turn_duration, word_spoken_at
from engine.transcript.turn_boundaries import concatenate_turns, halves_of_turn

PLACEHOLDER_NAME = re.compile(r"Speaker \d+")
"""Matches the placeholder name, such as "Speaker 2", of a speaker who has not been named."""


@dataclass(frozen=True, slots=True)
class TalkTime:
    speaker: str
    turns: int
    words: int
    seconds: float | None
    """The total talk time, or None if none of the speaker's turns has times."""


def speaker_names(document: Document) -> tuple[str, ...]:
    """The speakers' names in order of first appearance, followed by those who have no turn yet."""
    speaking = (turn.speaker for turn in document.turns if turn.speaker is not None)
    return tuple(dict.fromkeys((*speaking, *document.added_speakers)))


def unused_numbered_names(taken: Container[str | None]) -> Iterator[str]:
    """Yields "Speaker 1", "Speaker 2" and so on, leaving out the names that are taken."""
    return (name for name in map("Speaker {}".format, count(1)) if name not in taken)


def speaker_at(turns: Sequence[Turn], span: TimeSpan) -> str | None:
    """The speaker of the word in the middle of a stretch of the recording."""
    found = word_spoken_at(turns, sum(span) / 2)
    return turns[found[0]].speaker if found else None


def talk_times(document: Document) -> list[TalkTime]:
    """How much each speaker says, in order of first appearance."""
    totals = {name: TalkTime(name, 0, 0, None) for name in speaker_names(document)}
    for index, turn in enumerate(document.turns):
        if turn.speaker is not None:
            old, seconds = totals[turn.speaker], turn_duration(document.turns, index)
            seconds = old.seconds if seconds is None else seconds + (old.seconds or 0.0)
            totals[turn.speaker] = TalkTime(
                old.speaker, old.turns + 1, old.words + len(turn.text.split()), seconds
            )
    return list(totals.values())


def add_speaker(document: Document, name: str) -> Change:
    added = document.added_speakers
    return Change(
        "Add Speaker", () if name in speaker_names(document) else (SpeakerSplice(added, (*added, name)),)
    )


def rename_speaker(document: Document, old: str | None, new: str) -> Change:
    """Renames a speaker in every turn. If another speaker is already called `new`, the two are merged."""
    renamed_turns = {
        index: replace(turn.without_speaker_checks(lambda check: bool(check.proposed_name)), speaker=new)
        for index, turn in enumerate(document.turns)
        if turn.speaker == old
    }
    splices = _replace_turns(document, renamed_turns)
    if old != new and new in speaker_names(document):
        splices = _merge_guessed_turns(document, old, new) or splices
    if old != new and old in (added := document.added_speakers):
        renamed = dict.fromkeys(new if name == old else name for name in added)
        splices += (SpeakerSplice(added, tuple(renamed)),)
    if new in speaker_names(document):
        return Change("Merge Speakers", splices, kind=ChangeKind.SPEAKER_CORRECTED)
    return Change("Rename Speaker", splices)


def assign_turn_to_speaker(document: Document, turn: int, speaker: str | None) -> Change:
    return Change(
        "Change Speaker", _set_speakers(document, {turn: speaker}), kind=ChangeKind.SPEAKER_CORRECTED
    )


def assign_phrase_to_speaker(
    document: Document, start: Position, end: Position, speaker: str | None
) -> Change:
    """Give the words between two positions to a speaker, splitting the turns that they lie in."""
    turns = list(document.turns)
    first, last = start.turn, end.turn
    if start >= end:
        return assign_turn_to_speaker(document, first, speaker)
    closing = halves_of_turn(turns, end)
    turns[last : last + 1] = closing
    stop = last + 1 if len(closing) == 2 or _has_words_before(turns[last], end) else last
    begin = first
    if start.block < len(turns[first].blocks):
        opening = halves_of_turn(turns, start)
        turns[first : first + 1] = opening
        stop += len(opening) - 1
        begin += len(opening) == 2 or _has_words_before(turns[first], start)
    turns[begin:stop] = [_with_speaker(turn, speaker) for turn in turns[begin:stop]]
    before = tuple(document.turns[first : last + 1])
    after = tuple(turns[first : last + 1 + len(turns) - len(document.turns)])
    splices = (TurnSplice(first, before, after),) if begin < stop and before != after else ()
    return Change("Change Speaker", splices, start, Position(begin, 0, 0), kind=ChangeKind.SPEAKER_CORRECTED)


def alternate_speakers(document: Document, turn: int, first: str, second: str) -> Change:
    """Label this turn `first`, the next `second`, and so on to the end."""
    speakers = {index: second if (index - turn) % 2 else first for index in range(turn, len(document.turns))}
    return Change("Alternate Speakers", _set_speakers(document, speakers))


def _merge_guessed_turns(document: Document, old: str | None, new: str) -> tuple[Splice, ...]:
    """Returns splices that merge the speaker `old` into `new`, where diarization took one person for two.

    Adjacent turns of the two are joined again, and the speaker checks that the merge answers are dropped. The
    result is empty if diarization assigned none of the turns of `old`.
    """
    if not any(turn.is_guess and turn.speaker == old for turn in document.turns):
        return ()

    def is_answered_by_merge(turn: Turn, check: Check) -> bool:
        """Whether the merge answers this speaker check.

        It answers all of them, except a "one person or two?" check on a different pair of speakers.
        """
        pair = check.voices
        return not pair or {turn.speaker, speaker_at(document.turns, pair.first_sample)} == {old, new}

    merged_turns: list[Turn] = []
    for previous, turn in zip([None, *document.turns], document.turns, strict=False):
        relabelled = turn
        if turn.speaker in (old, new):
            relabelled = replace(
                turn.without_speaker_checks(partial(is_answered_by_merge, turn)), speaker=new
            )
        was_split_by_diarization = (
            previous
            and previous.is_guess
            and turn.is_guess
            and {previous.speaker, turn.speaker} == {old, new}
        )
        merged_turns.append(
            concatenate_turns((merged_turns.pop(), relabelled)) if was_split_by_diarization else relabelled
        )
    return (TurnSplice(0, tuple(document.turns), tuple(merged_turns)),)


def _has_words_before(turn: Turn, position: Position) -> bool:
    return position.block > 0 or bool(turn.blocks[0].text[: position.offset].strip())


def _set_speakers(document: Document, speakers: Mapping[int, str | None]) -> tuple[Splice, ...]:
    return _replace_turns(
        document, {at: _with_speaker(document.turns[at], name) for at, name in speakers.items()}
    )


def _with_speaker(turn: Turn, speaker: str | None) -> Turn:
    """Copy the turn with a speaker that the user has set, which also removes its speaker checks."""
    return replace(turn.without_speaker_checks(), speaker=speaker, is_guess=False, confirmed=())


def _replace_turns(document: Document, turns: Mapping[int, Turn]) -> tuple[Splice, ...]:
    pairs = ((index, document.turns[index], new) for index, new in turns.items())
    return tuple(TurnSplice(index, (old,), (new,)) for index, old, new in pairs if old != new)


def is_speaker_check(stop: Stop | None) -> bool:
    return stop is not None and stop.check is not None and stop.check.kind is CheckKind.SPEAKER


def span_of_check(stop: Stop) -> tuple[Position, Position]:
    assert stop.check
    return Position(stop.turn, stop.block, stop.check.start), Position(stop.turn, stop.block, stop.check.end)


def settle_speaker_check(document: Document, stop: Stop, speaker: str | None) -> Change:
    """Set who spoke a check's passage. A reassigned passage joins that speaker's adjacent turn.

    Only the passage is settled: the words around it stay guesses, with their own checks.
    """
    number, turn = stop.turn, document.turns[stop.turn]
    change = (
        assign_phrase_to_speaker(document, *span_of_check(stop), speaker) if speaker != turn.speaker else None
    )
    if not change:
        kept = _with_passage_confirmed(document, stop)
        return stop.decision("Keep Speaker", (TurnSplice(number, (turn,), (kept,)),))
    (splice,) = change.splices
    assert isinstance(splice, TurnSplice)
    first, end, pieces = number, number + 1, list(splice.after)
    if end < len(document.turns) and pieces[-1].speaker == speaker == document.turns[end].speaker:
        pieces[-1], end = _join_keeping_guess_status(pieces[-1], document.turns[end]), end + 1
    caret = change.caret_after
    if first and pieces[0].speaker == speaker == document.turns[first - 1].speaker:
        first, earlier = first - 1, document.turns[first - 1]
        pieces[0] = _join_keeping_guess_status(earlier, pieces[0])
        caret = Position(first, len(pieces[0].blocks) - 1, len(pieces[0].blocks[-1].text))
    splice = TurnSplice(first, tuple(document.turns[first:end]), tuple(pieces))
    return Change("Correct Speaker", (splice,), stop.position, caret, kind=ChangeKind.PASSAGE_REASSIGNED)


def _with_passage_confirmed(document: Document, stop: Stop) -> Turn:
    """Returns the stop's turn without the stop's check, and with that passage's speaker confirmed."""
    turn = document.turns[stop.turn]
    blocks = list(turn.blocks)
    block = blocks[stop.block]
    blocks[stop.block] = replace(block, checks=tuple(check for check in block.checks if check != stop.check))
    span = time_span(document.turns, *span_of_check(stop))
    confirmed = (*turn.confirmed, span) if span and turn.is_guess else turn.confirmed
    return replace(turn, blocks=tuple(blocks), confirmed=confirmed)


def _join_keeping_guess_status(*turns: Turn) -> Turn:
    """Joins turns of one speaker, and keeps track of which words' speaker is only a guess.

    If any turn is a guess, the joined turn is one too, with the other turns' times marked as confirmed.
    """
    joined = concatenate_turns(turns)
    if not any(turn.is_guess for turn in turns):
        return joined
    spans = (
        time_span([turn], Position(0, 0, 0), Position(0, len(turn.blocks), 0))
        for turn in turns
        if not turn.is_guess
    )
    return replace(joined, is_guess=True, confirmed=(*joined.confirmed, *filter(None, spans)))
