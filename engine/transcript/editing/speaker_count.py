"""Answers a speaker-count check, which plays two voices and asks "Is this one person or two?"."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from engine.transcript.change import Change, ChangeKind
from engine.transcript.checks import VoicePair
from engine.transcript.document import Document
from engine.transcript.editing.guesses import SpeakerGuess, adopt_diarized_turns, split_at_speaker_changes
from engine.transcript.editing.speakers import (
    PLACEHOLDER_NAME,
    rename_speaker,
    speaker_at,
    speaker_names,
    unused_numbered_names,
)
from engine.transcript.model import Position, Turn
from engine.transcript.stops import Stop
from engine.transcript.timing import timed_words, word_spoken_at


def compared_speakers(document: Document, stop: Stop) -> tuple[str | None, str | None]:
    """Returns the current speakers of the check's two voices. Both may be the same speaker."""
    assert stop.check and stop.check.voices
    return speaker_at(document.turns, stop.check.voices.first_sample), document.turns[stop.turn].speaker


def change_speaker_count(document: Document, stop: Stop) -> Change:
    """Merges the speakers of the check's two voices or, if they have one speaker, splits it in two."""
    assert stop.check and stop.check.voices
    voices, (first, second) = stop.check.voices, compared_speakers(document, stop)
    if first == second or first is None or second is None:
        turns = tuple(_turns_with_second_voice_as_new_speaker(document, stop, voices))
        change = adopt_diarized_turns(document, replace(document.transcript, turns=turns), "Split Speaker")
    else:
        # The merged speaker keeps a name that the user gave, rather than a placeholder such as "Speaker 2".
        keeps_second = PLACEHOLDER_NAME.fullmatch(first) and not PLACEHOLDER_NAME.fullmatch(second)
        change = rename_speaker(document, *((first, second) if keeps_second else (second, first)))
    changed = Document(document.transcript)
    changed.apply(change)
    turn, block, _ = word_spoken_at(changed.turns, sum(voices.second_sample) / 2) or (0, 0, None)
    caret = Position(turn, block, 0)
    return Change(change.label, change.splices, stop.position, caret, kind=ChangeKind.PASSAGE_REASSIGNED)


def _turns_with_second_voice_as_new_speaker(
    document: Document, stop: Stop, voices: VoicePair
) -> Iterator[Turn]:
    """Yields the turns with the second voice's words given to a new speaker.

    Words whose speaker the user has set stay with that speaker.
    """
    old, new = document.turns[stop.turn].speaker, next(unused_numbered_names(speaker_names(document)))
    for number, turn in enumerate(document.turns):
        earliest, latest = turn.begins or 0, turn.ends or inf
        guesses, spans = [], [it for it in voices.second_speaks if it[1] >= earliest and it[0] <= latest]
        for index, block in enumerate(turn.blocks if turn.speaker == old else ()):
            previous_end = 0
            for word in timed_words(document.turns, number, index):
                middle = (word.begins + word.ends) / 2
                moves = not turn.is_speaker_confirmed_at(middle) and any(
                    low <= middle <= high for low, high in spans
                )
                # The cut comes after the last space, so that an opening quotation mark stays with its word.
                cut = block.text.rfind(" ", previous_end, word.start) + 1 or word.start
                guesses.append(SpeakerGuess(Position(number, index, cut), new if moves else old, None))
                previous_end = word.end
        kept = turn.without_speaker_checks(lambda check: check == stop.check)
        yield from split_at_speaker_changes(kept, guesses) if guesses else (kept,)
