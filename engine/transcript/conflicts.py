"""The checks that a merge makes where two people changed the same words."""

from dataclasses import replace

from engine.transcript.change import Change
from engine.transcript.document import Document
from engine.transcript.features import Feature
from engine.transcript.model import Block, Comment, Transcript
from engine.transcript.review import decide_each
from engine.transcript.stops import Stop, stops_in
from engine.transcript.suggestion import State


def rival_edits(document: Document, stop: Stop) -> list[Stop]:
    """Returns the pending edits, from an earlier merge, that overlap the stop's conflict check.

    The list is empty if the stop is not a conflict.
    """
    check = stop.check
    if not (check and check.author and check.heard):
        return []
    stops = stops_in(document.block(stop.turn, stop.block), document.features, stop.turn, stop.block)
    edits = (it for it in stops if it.suggestion.feature is Feature.EDITS)
    return [it for it in edits if it.suggestion.start < check.end and check.start < it.suggestion.end]


def keep_original_words(document: Document, stop: Stop) -> Change:
    """Settles a conflict between two colleagues by rejecting the edits of both."""
    rejections = decide_each(document, [stop, *rival_edits(document, stop)], State.REJECTED)
    return stop.decision("Keep Original", rejections.splices)


def with_conflicts_as_comments(transcript: Transcript) -> Transcript:
    """Returns the transcript with a comment at each conflict, quoting the colleague's wording.

    This is for an export to Word, which can't show two wordings of one passage.
    """

    def with_comments(block: Block) -> Block:
        added = [
            Comment(check.start, check.end, f"Changed this to “{check.heard}”", check.author)
            for check in block.checks
            if check.author and check.heard
        ]
        comments = sorted((*block.comments, *added), key=lambda item: (item.start, item.end))
        return replace(block, comments=tuple(comments)) if added else block

    turns = (replace(turn, blocks=tuple(map(with_comments, turn.blocks))) for turn in transcript.turns)
    return replace(transcript, turns=tuple(turns))
