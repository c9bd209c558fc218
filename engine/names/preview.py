"""Builds the preview of a pseudonymised export, which the window shows beside the real transcript."""

from collections.abc import Set
from dataclasses import replace

from engine.names.matching import Names
from engine.names.replacing import pseudonymise
from engine.transcript.blocks import join, split
from engine.transcript.features import Feature
from engine.transcript.model import Block, Comment, Transcript, Turn
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import is_emptied, render

_REMOVED = Block("um", (Suggestion(Feature.DISFLUENCIES, 0, "um", "", 1.0, State.ACCEPTED),))
"""A placeholder block for a turn that the export leaves out. The window hides it."""


def as_exported(transcript: Transcript, names: Names, features: Set[Feature]) -> Transcript:
    """Returns the transcript as exported, block for block, with each block's `names` marking its
    stand-ins."""
    # An empty comment shows where each block's start ends up.
    edge = (Comment(0, 0, ""),)
    turns = (
        replace(turn, blocks=tuple(replace(block, comments=edge) for block in turn.blocks))
        for turn in transcript.turns
    )
    result = pseudonymise(replace(transcript, turns=tuple(turns)), names, features)
    return replace(result, turns=tuple(_applied(turn, features) for turn in result.turns))


def _applied(turn: Turn, features: Set[Feature]) -> Turn:
    whole = join(turn.blocks)
    if is_emptied(whole, features):
        return replace(turn, blocks=(_REMOVED,) * len(whole.comments))
    view = render(whole, features)
    place = view.place
    shown = Block(
        view.text,
        words=tuple(replace(word, start=place(word.start), end=place(word.end)) for word in whole.words),
        cues=tuple(replace(cue, start=place(cue.start)) for cue in whole.cues),
        names=tuple(
            replace(item, start=place(item.start), end=place(item.end - 1) + 1)
            for item in whole.names
            if place(item.start) < place(item.end)
        ),
    )
    return replace(turn, blocks=split(shown, [place(comment.start) for comment in whole.comments[1:]]))
