"""The hits of a search, or the comments of all transcripts, as quotes with their sources."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from engine.formats.options import ExportOptions, Quote
from engine.formats.projects.project import Project
from engine.formats.writers.quotes import commented_quotes
from engine.formats.writing import prepared, write_output
from engine.names.finding.survey import undecided_in_export
from engine.names.matching import Names, Pseudonym
from engine.study.entries import Entry
from engine.study.index import Hit
from engine.study.study import Study
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Comment, Transcript


def quotes_of_comments(study: Study, entries: Sequence[Entry], options: ExportOptions) -> Iterator[Quote]:
    for entry in entries:
        if entry.summary.comments:
            yield from _quotes(entry, entry.load(study)[0], options)


def quotes_of_hits(study: Study, hits: Sequence[Hit], options: ExportOptions) -> Iterator[Quote]:
    """Each hit is made a comment, since those keep their place when names are replaced."""
    for entry, own in groupby(hits, lambda hit: hit.entry):
        project = entry.load(study)[0]
        by_turn = {
            turn: tuple(Comment(hit.sentence.start, hit.sentence.end, "") for hit in found)
            for turn, found in groupby(own, lambda hit: hit.sentence.turn)
        }
        turns = (
            replace(turn, blocks=(replace(join(turn.blocks), comments=by_turn.get(number, ())),))
            for number, turn in enumerate(project.transcript.turns)
        )
        yield from _quotes(
            entry, replace(project, transcript=replace(project.transcript, turns=tuple(turns))), options
        )


def undecided_in(quotes: Sequence[Quote], options: ExportOptions) -> str | None:
    """What to say of the names that pseudonymised quotes still show."""
    said = (
        make_turn(text, quote.speaker or None)
        for quote in quotes
        for text in (quote.words, quote.comment)
        if text
    )
    kept = (Pseudonym(it.stand_in, it.stand_in) for it in options.pseudonyms)
    known = replace(options, pseudonyms=(*options.pseudonyms, *dict.fromkeys(kept)))
    return undecided_in_export(Transcript(tuple(said)), known, "")


def write_quotes(quotes: Sequence[Quote], path: Path, options: ExportOptions) -> None:
    nothing = Transcript(())
    write_output(Project(nothing, nothing), path, replace(options, quotes=True, gathered=tuple(quotes)))


def _quotes(entry: Entry, project: Project, options: ExportOptions) -> Iterator[Quote]:
    options, file = (
        replace(options, features=project.features),
        Names(options.pseudonyms).in_file_name(entry.name),
    )
    return (
        replace(quote, file=file)
        for quote in commented_quotes(prepared(project.transcript, options), options)
    )
