"""Builds quotes: passages of a transcript together with their speaker, time and file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.clock import clock
from engine.errors import StetError
from engine.formats.options import ExportOptions, Quote
from engine.formats.writers.turns import RenderedTurn, one_line, rendered_turns, strip_control_characters
from engine.transcript.model import Comment, Position, Transcript, Turn
from engine.transcript.places import position_at_offset
from engine.transcript.timing import time_span

FIELDS = ("words", "speaker", "time", "end", "file", "title")
DEFAULT_FORM = "“{words}” ({speaker}, {file}, {time})"
"""The default citation template. Each name in braces is one of `FIELDS`."""

_FIELD = re.compile(r"\{(\w*)\}")
_SEPARATOR = r"[ \t,;:|·/@–—-]"


def commented_quotes(transcript: Transcript, options: ExportOptions) -> list[Quote]:
    """Returns a quote for each commented passage, with its text as it would be exported."""
    quotes = list(options.gathered) or [
        _make_quote(transcript.turns, turn, comment)
        for turn in rendered_turns(transcript, options.features)
        for comment in turn.block.comments
    ]
    if not quotes:
        raise StetError("it has no comments, so there are no quotes to export")
    return quotes


def with_ends_marked(transcript: Transcript, start: Position, end: Position) -> Transcript:
    """Returns the transcript with its comments replaced by two empty ones, at `start` and at `end`.

    Comments keep their place when names are pseudonymised, so `marked_quotes` can find the passage
    afterwards.
    """

    def mark_ends_in_turn(number: int, turn: Turn) -> Turn:
        blocks = []
        for index, block in enumerate(turn.blocks):
            ends = (Comment(at.offset, at.offset, "") for at in (start, end) if at[:2] == (number, index))
            marks = tuple(ends)
            blocks.append(replace(block, comments=marks) if marks or block.comments else block)
        return replace(turn, blocks=tuple(blocks))

    return replace(transcript, turns=tuple(mark_ends_in_turn(*item) for item in enumerate(transcript.turns)))


def marked_quotes(transcript: Transcript, options: ExportOptions) -> Iterator[Quote]:
    """Yields a quote from each turn of the passage that `with_ends_marked` has marked."""
    turns = transcript.turns
    numbers = [number for number, turn in enumerate(turns) if any(block.comments for block in turn.blocks)]
    for number in range(numbers[0], numbers[-1] + 1):
        turn = RenderedTurn.of(turns, number, options.features)
        start = min(mark.start for mark in turn.block.comments) if number == numbers[0] else 0
        end = max(mark.end for mark in turn.block.comments) if number == numbers[-1] else len(turn.block.text)
        if (quote := _make_quote(turns, turn, Comment(start, end, ""))).words:
            yield quote


def check_citation_template(form: str) -> None:
    named = _FIELD.findall(form)
    if unknown := [name for name in named if name not in FIELDS]:
        raise StetError(f"There is no {{{unknown[0]}}}; use {', '.join(f'{{{name}}}' for name in FIELDS)}")
    if "words" not in named:
        raise StetError("The form needs {words}")


def format_citation(quote: Quote, form: str, file: str, title: str) -> str:
    """Fills in a citation template. An empty field is dropped with its separator and any empty brackets."""
    time, end = ("" if seconds is None else clock(seconds) for seconds in (quote.begins, quote.ends))
    values = dict(zip(FIELDS, (quote.words, quote.speaker, time, end, file, title), strict=True))
    for name in (name for name, value in values.items() if not value):
        field = rf"\{{{name}\}}"
        form = re.sub(rf"(?m)(?:^|(?<=[(\[])){field}{_SEPARATOR}*|{field}{_SEPARATOR}+(?=\{{)", "", form)
        form = re.sub(rf"(?:{_SEPARATOR}+at)?{_SEPARATOR}*{field}", "", form)
        form = re.sub(r" *(?:\(\)|\[\])", "", form)
    return _FIELD.sub(lambda field: values.get(field[1], field[0]), form.strip())


def _make_quote(turns: Sequence[Turn], turn: RenderedTurn, comment: Comment) -> Quote:
    view, place = turn.view, (turn.number - 1, 0)
    words = strip_control_characters(
        view.text[view.view_offset(comment.start) : view.view_offset(comment.end)]
    )
    ends = (
        position_at_offset(place, turn.original.blocks, offset) for offset in (comment.start, comment.end)
    )
    begins, finishes = time_span(turns, *ends) or (None, None)
    return Quote(
        words.strip().rstrip(",;"),
        one_line(turn.speaker),
        begins,
        finishes,
        strip_control_characters(comment.text),
    )
