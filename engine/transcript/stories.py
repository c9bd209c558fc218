"""Joins a speaker's turns where only a listener's removed murmurs ("mm-hm") lie between them.

Such a run of turns is called a story. The editor and the exports show it as one turn. The document keeps the
separate turns, so that rejecting a removal has nothing to split again.
"""

from collections.abc import Sequence, Set
from dataclasses import replace

from engine.transcript.features import Feature
from engine.transcript.model import Transcript, Turn
from engine.transcript.suggestion import Suggestion
from engine.transcript.turn_boundaries import concatenate_turns
from engine.transcript.view import is_emptied, suggestions_in_effect


def _is_murmur_removal(item: Suggestion) -> bool:
    return item.feature is Feature.BACKCHANNELS and item.cause is None


def is_removed_murmur(turn: Turn, features: Set[Feature]) -> bool:
    """Whether the turn is only a murmur whose removal is accepted, or is pending with its feature on."""
    block = turn.blocks[0]
    return (
        any(map(_is_murmur_removal, block.suggestions[:2]))
        and len(turn.blocks) == 1
        and not (turn.headings or block.comments)
        and any(_is_murmur_removal(item) for _, item in suggestions_in_effect(block, features))
        and is_emptied(block, features)
    )


def joined_neighbour(turns: Sequence[Turn], number: int, step: int, features: Set[Feature]) -> int | None:
    """Returns the turn that this one is joined to across removed murmurs, if any.

    `step` is 1 to look for the turn that continues this one, and -1 for the turn that this one continues.
    """
    other = number + step
    while 0 <= other < len(turns) and is_removed_murmur(turns[other], features):
        other += step
    if not 0 <= other < len(turns) or other == number + step or is_removed_murmur(turns[number], features):
        return None
    is_one_story = turns[other].speaker == turns[number].speaker and not turns[max(number, other)].headings
    return other if is_one_story else None


def joined_turn_ranges(turns: Sequence[Turn], features: Set[Feature]) -> list[range]:
    """Divides the turns into the runs that are shown as one turn each. Most runs have a single turn."""
    found, first = [], 0
    while first < len(turns):
        last = first
        while later := joined_neighbour(turns, last, 1, features):
            last = later
        found.append(range(first, first := last + 1))
    return found


def with_stories_joined(transcript: Transcript, features: Set[Feature]) -> Transcript:
    turns, joined = transcript.turns, []
    for story in joined_turn_ranges(turns, features):
        joined.append(_join_story(turns[story.start : story.stop], features))
    return replace(transcript, turns=tuple(joined))


def _join_story(story: Sequence[Turn], features: Set[Feature]) -> Turn:
    """Joins a story's turns into one turn.

    The murmurs stay in the joined text, hidden by their removals, so that any check on them is kept.
    """
    parts: list[Turn] = []
    for turn in story:
        if not parts or not is_removed_murmur(turn, features):
            parts.append(turn)
        else:
            untimed = replace(turn.blocks[0], words=(), cues=())
            parts[-1] = replace(parts[-1], blocks=(*parts[-1].blocks, untimed))
    return concatenate_turns(parts)
