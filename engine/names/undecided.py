"""Which names in an export nobody has decided on."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace

from engine.formats.options import ExportOptions
from engine.names.finding.survey import Candidate, Occurrence, survey, survey_heading, undecided_note
from engine.names.matching import Pseudonym
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.model import Transcript


def undecided_in(
    transcript: Transcript, listed: Sequence[Pseudonym], options: ExportOptions, file_stem: str
) -> str | None:
    """What to say of an export, without its last period. None if everything is decided."""
    inside = names_inside(transcript, listed, options.features, only_quotes=options.quotes)
    return undecided_note((*inside, *names_around(transcript, listed, options, file_stem)))


def undecided_in_quotes(
    sources: Iterable[tuple[str, Transcript, Set[Feature]]],
    listed: Sequence[Pseudonym],
    options: ExportOptions,
    file_stem: str,
) -> str | None:
    """For one table from several transcripts, each under the name that the table gives it."""
    found = names_around(Transcript(()), listed, options, file_stem)
    for name, transcript, features in sources:
        found += names_inside(transcript, listed, features, only_quotes=True)
        found += names_around(replace(transcript, title=None), listed, ExportOptions(), name)
    return undecided_note(found)


def names_inside(
    transcript: Transcript, listed: Sequence[Pseudonym], features: Set[Feature], *, only_quotes: bool = False
) -> list[Candidate]:
    """In the speech, the speakers and the comments. This is the slow part."""
    transcript = replace(transcript, title=None)
    return (
        list(_quoted(transcript, listed, features)) if only_quotes else survey(transcript, listed, features)
    )


def names_around(
    transcript: Transcript, listed: Sequence[Pseudonym], options: ExportOptions, file_stem: str
) -> list[Candidate]:
    """In the title, Word's details and the file's name."""
    heading = replace(options, title=options.title or transcript.title, pseudonyms=tuple(listed))
    return survey_heading(transcript, heading, file_stem)


def _quoted(
    transcript: Transcript, listed: Sequence[Pseudonym], features: Set[Feature]
) -> Iterator[Candidate]:
    turns = tuple(turn for turn in transcript.turns if any(block.comments for block in turn.blocks))
    comments = [join(turn.blocks).comments for turn in turns]

    def is_shown(use: Occurrence) -> bool:
        return not use.stretches or any(
            comment.start < end and start < comment.end
            for turn, start, end in use.stretches
            for comment in comments[turn]
        )

    for candidate in survey(replace(transcript, turns=turns, speakers=()), listed, features):
        if uses := list(filter(is_shown, candidate.occurrences)):
            yield replace(candidate, occurrences=uses)
