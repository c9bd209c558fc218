"""Checks that propose a name for an unnamed speaker whose voice is known from another recording.

A refused proposal stays in the transcript as a check with no risk, so that the name is not proposed again.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import partial

from engine.text.words import find_words
from engine.transcript.change import BlockSplice, Change, ChangeKind
from engine.transcript.checks import Check, CheckKind, in_reading_order
from engine.transcript.document import Document
from engine.transcript.editing.speakers import rename_speaker
from engine.transcript.model import Position, Transcript, Turn
from engine.transcript.stops import Stop

_RISK = 0.95
"""The risk of a proposal's check: the share of right proposals in `benchmarks.known_voices`, rounded down."""
_SAMPLE_WORDS = 15
"""The most words that a proposal's check covers. They are played as a sample of the voice."""


def proposed_name(stop: Stop | None) -> str | None:
    return stop.check.proposed_name if stop and stop.check else None


def with_name_proposals(
    transcript: Transcript, proposals: Mapping[str, str], known_names: Container[str]
) -> Transcript:
    """Returns the transcript with a check for each of `proposals`, which maps speakers to new names.

    Any other open proposal is withdrawn. A refusal is kept as long as its name is among `known_names`.
    """

    def is_outdated(speaker: str | None, check: Check) -> bool:
        if check.proposed_name is None:
            return False
        if check.risk == 0:
            return check.proposed_name not in known_names
        return check.proposed_name != proposals.get(speaker or "")

    turns = [turn.without_speaker_checks(partial(is_outdated, turn.speaker)) for turn in transcript.turns]
    already_proposed = {
        (it.speaker, check.proposed_name) for it in turns for block in it.blocks for check in block.checks
    }
    for speaker, name in proposals.items():
        if (speaker, name) not in already_proposed:
            _add_proposal(turns, speaker, name)
    return transcript if tuple(turns) == transcript.turns else replace(transcript, turns=tuple(turns))


def _add_proposal(turns: list[Turn], speaker: str, name: str) -> None:
    number, index = _best_sample_block(turns, speaker)
    blocks = list(turns[number].blocks)
    if words := find_words(blocks[index].text)[:_SAMPLE_WORDS]:
        check = Check(words[0][0], words[-1][1], CheckKind.SPEAKER, _RISK, proposed_name=name)
        blocks[index] = replace(blocks[index], checks=in_reading_order((*blocks[index].checks, check)))
        turns[number] = replace(turns[number], blocks=tuple(blocks))


def _best_sample_block(turns: Sequence[Turn], speaker: str) -> tuple[int, int]:
    """Finds the speaker's first block that has no speaker check and is long enough to recognise them by."""
    suitability = {
        (number, index): (
            all(check.kind is not CheckKind.SPEAKER for check in block.checks),
            min(len(block.text.split()), _SAMPLE_WORDS),
        )
        for number, turn in enumerate(turns)
        if turn.speaker == speaker
        for index, block in enumerate(turn.blocks)
    }
    return max(suitability, key=suitability.__getitem__)


def take_proposed_name(document: Document, stop: Stop) -> Change:
    """Gives the proposed name to the speaker, in every turn."""
    assert stop.check and stop.check.proposed_name
    renaming = rename_speaker(document, document.turns[stop.turn].speaker, stop.check.proposed_name)
    change = stop.decision("Name Speaker", renaming.splices)
    if renaming.kind is ChangeKind.OTHER:
        return change
    # Another speaker already has that name, so the two speakers are merged. That may join the stop's turn to
    # another turn and make its position invalid, so the caret goes to the start.
    return replace(change, caret_after=Position(0, 0, 0), kind=ChangeKind.PASSAGE_REASSIGNED)


def refuse_proposed_name(document: Document, stop: Stop) -> Change:
    block = document.block(stop.turn, stop.block)
    checks = tuple(replace(check, risk=0.0) if check == stop.check else check for check in block.checks)
    splice = BlockSplice(stop.turn, stop.block, (block,), (replace(block, checks=checks),))
    return stop.decision("Keep Speaker", (splice,))
