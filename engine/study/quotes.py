"""Turns a study's search hits or comments into quotes that can be exported with their sources."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from engine.names.gate import Source
from engine.study.entries import Entry
from engine.study.index import SearchHit
from engine.study.study import Study
from engine.transcript.blocks import join
from engine.transcript.model import Comment


def quotes_of_comments(study: Study, entries: Sequence[Entry]) -> Iterator[Source]:
    """Yields each of the entries' transcripts that has comments."""
    for entry in entries:
        if entry.summary.comments:
            project = entry.load(study)[0]
            yield Source(entry.name, project.transcript, project.features)


def quotes_of_hits(study: Study, hits: Sequence[SearchHit]) -> Iterator[Source]:
    """Yields each transcript that has hits, with every hit marked as an empty comment.

    Comments are used because they stay on their passage when names are replaced with pseudonyms.
    """
    for entry, entry_hits in groupby(hits, lambda hit: hit.entry):
        project = entry.load(study)[0]
        by_turn = {
            turn: tuple(Comment(hit.sentence.start, hit.sentence.end, "") for hit in found)
            for turn, found in groupby(entry_hits, lambda hit: hit.sentence.turn)
        }
        turns = (
            replace(turn, blocks=(replace(join(turn.blocks), comments=by_turn.get(number, ())),))
            for number, turn in enumerate(project.transcript.turns)
        )
        yield Source(entry.name, replace(project.transcript, turns=tuple(turns)), project.features)
