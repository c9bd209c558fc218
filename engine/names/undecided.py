"""Finds the names in an export that the user has not yet decided to keep or replace."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from engine.formats.options import ExportOptions
from engine.names.finding.survey import (
    Candidate,
    Occurrence,
    find_candidates_in_heading,
    find_name_candidates,
    undecided_note,
)
from engine.names.matching import Pseudonym
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.model import Position, Transcript


def undecided_names_warning(
    transcript: Transcript, listed: Sequence[Pseudonym], options: ExportOptions, file_stem: str
) -> str | None:
    """Returns a warning that lists an export's undecided names, or None if there are none."""
    inside = find_names_in_transcript(transcript, listed, options.features, only_quotes=options.quotes)
    return undecided_note((*inside, *find_candidates_in_heading(transcript, listed, options, file_stem)))


def undecided_in_quotes(
    sources: Iterable[tuple[str, Transcript, Set[Feature]]],
    listed: Sequence[Pseudonym],
    options: ExportOptions,
    file_stem: str,
) -> str | None:
    """Like `undecided_names_warning`, for a table of quotes from several transcripts."""
    found = find_candidates_in_heading(Transcript(()), listed, options, file_stem)
    for name, transcript, features in sources:
        found += find_names_in_transcript(transcript, listed, features, only_quotes=True)
        found += find_candidates_in_heading(replace(transcript, title=None), listed, ExportOptions(), name)
    return undecided_note(found)


def undecided_in_citation(
    transcript: Transcript,
    features: Set[Feature],
    passage: tuple[Position, Position],
    listed: Sequence[Pseudonym],
    form: str,
    file: str,
) -> str | None:
    """Like `undecided_names_warning`, for one copied passage and the fields of its citation `form`."""
    start, end = passage
    turns = [
        replace(turn, blocks=tuple(replace(block, comments=()) for block in turn.blocks), headings=())
        for turn in transcript.turns[start.turn : end.turn + 1]
    ]
    first, last = (
        sum(len(block.text) for block in transcript.turns[at.turn].blocks[: at.block]) + at.offset
        for at in passage
    )
    passages = {
        number: [(first if number == 0 else 0, last if turn is turns[-1] else len(turn.text))]
        for number, turn in enumerate(turns)
    }
    part = replace(transcript, turns=tuple(turns), title=transcript.title if "{title}" in form else None)
    speakers = [turn.speaker or "" for turn in turns if "{speaker}" in form]
    inside = _keep_only_quoted_uses(find_names_in_transcript(part, listed, features), passages, speakers)
    return undecided_note(
        (
            *inside,
            *find_candidates_in_heading(part, listed, ExportOptions(), file if "{file}" in form else ""),
        )
    )


def find_names_in_transcript(
    transcript: Transcript, listed: Sequence[Pseudonym], features: Set[Feature], *, only_quotes: bool = False
) -> list[Candidate]:
    """Finds the possible names in the speech, the speakers' labels and the comments. This is slow."""
    found = find_name_candidates(replace(transcript, title=None), listed, features)
    if not only_quotes:
        return found
    comments = (join(turn.blocks).comments for turn in transcript.turns)
    passages = {
        number: [(it.start, it.end) for it in in_turn] for number, in_turn in enumerate(comments) if in_turn
    }
    return list(
        _keep_only_quoted_uses(
            found, passages, [transcript.turns[number].speaker or "" for number in passages]
        )
    )


def _keep_only_quoted_uses(
    found: Iterable[Candidate], passages: Mapping[int, Sequence[tuple[int, int]]], speakers: Sequence[str]
) -> Iterator[Candidate]:
    """Keeps only the occurrences inside quotes. `passages` maps each turn's number to its quoted spans."""

    def is_in_quotes(use: Occurrence) -> bool:
        if use.place == "speaker":
            return any(use.text in speaker for speaker in speakers)
        return not use.spans or any(
            low < end and start < high
            for turn, start, end in use.spans
            for low, high in passages.get(turn, ())
        )

    for candidate in found:
        if uses := list(filter(is_in_quotes, candidate.occurrences)):
            yield replace(candidate, occurrences=uses)
