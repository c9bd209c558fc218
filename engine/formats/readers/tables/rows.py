"""Converts a table's rows to turns, once the role of each column is known."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from engine.formats.readers.parts.clock import (
    LOOSE_CLOCK,
    Times,
    number_to_seconds,
    parse_time_span,
    times_from_duration,
)
from engine.formats.readers.parts.header import split_header
from engine.formats.readers.parts.names import speakers_among, split_label
from engine.formats.readers.parts.outcome import Reading, Role, describe_left_out
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript
from engine.formats.readers.parts.timed_words import RawWord, group_into_utterances, merge_by_time
from engine.formats.readers.prose.labels import label_lines
from engine.formats.readers.prose.stamps import standardise_stamps
from engine.formats.readers.tables.columns import TableLayout, parse_numeral

_MAX_WORD_SECONDS = 30.0
"""Numeric times are read as milliseconds if, as seconds, the average word would last longer than this."""


def read_table(layout: TableLayout, kind: str, passages: Sequence[Passage] | None = None) -> Reading:
    """Builds the `Reading` of a file that is one table, from `passages` if given, or else from its rows."""
    lines = [" ".join(filter(None, row)) for row in layout.above]
    title, above = split_header(lines, may_be_speech=False)
    transcript = assemble_transcript(
        [*above, *(rows_to_passages(layout) if passages is None else passages)], title
    )
    dropped = [line for line in lines if line != title and Passage(line, joint=Joint.PARAGRAPH) not in above]
    left_out = *describe_left_out("row", dropped), *describe_left_out("column", layout.skipped)
    return Reading(transcript, kind, left_out, columns=layout.columns)


def rows_to_passages(layout: TableLayout) -> list[Passage]:
    """Converts each row to a turn. If each row holds one timed word, the words are grouped instead."""
    roles = [column.role for column in layout.columns]

    def cells_with_role(role: Role) -> list[str]:
        places = [at for at, other in enumerate(roles) if other is role]
        return [" ".join(row[at] for at in places if at < len(row) and row[at]) for row in layout.rows]

    # A row of merged cells is too short to reach the speech column. Keep all of its text as speech.
    merged = [
        len(row) < len(roles) and not any(roles[at] is Role.SPEECH for at in range(len(row)))
        for row in layout.rows
    ]
    texts = cells_with_role(Role.SPEECH)
    names = [" ".join(cell.removesuffix(":").split()) or None for cell in cells_with_role(Role.SPEAKER)]
    times = _parse_time_cells(
        cells_with_role(Role.START), cells_with_role(Role.END), cells_with_role(Role.DURATION), texts
    )
    found = [
        Passage(" ".join(row), joint=Joint.TURN)
        if is_merged
        else Passage(text.strip(" "), name, *time, joint=Joint.TURN)
        for row, is_merged, text, name, time in zip(layout.rows, merged, texts, names, times, strict=True)
    ]
    if _is_grouped_by_speaker(found):
        found = merge_by_time(found)
    if len(found) > 5 and all(p.ends is not None and " " not in p.text and len(p.text) < 30 for p in found):
        return group_into_utterances(_rows_to_timed_words(found))
    if len(set(names)) == 1 and (stamped := _take_times_and_speakers_from_speech(found)):
        return stamped
    return found if any(names) else _take_speakers_from_labels(found)


def _parse_time_cells(
    starts: list[str], ends: list[str], durations: list[str], texts: list[str]
) -> list[Times]:
    """Returns each row's start and end in seconds.

    A cell may hold a clock time, a range of two clock times, or a number of seconds or milliseconds.
    """
    numbers = [parse_numeral(cell) for cell in (*starts, *ends) if cell and ":" not in cell]
    known = [value for value in numbers if value is not None]
    words = sum(len(text) / 5 + 1 for text in texts)
    unit = 1000 if known and max(known) - min(known) > _MAX_WORD_SECONDS * words else 1

    def parse_time_cell(cell: str) -> Times:
        return (
            parse_time_span(cell, LOOSE_CLOCK)
            if ":" in cell
            else (number_to_seconds(parse_numeral(cell), unit), None)
        )

    found = []
    for start, end, duration in zip(*map(standardise_stamps, (starts, ends, durations)), strict=True):
        begins, until = parse_time_cell(start) if start else (None, None)
        if duration:
            until = times_from_duration(begins, parse_time_cell(duration)[0])[1]
        found.append((begins, parse_time_cell(end)[0] if end else until))
    return found


def _is_grouped_by_speaker(found: list[Passage]) -> bool:
    """Whether the timed rows are grouped by speaker instead of sorted by time, as in ELAN's exports."""
    speakers = [speaker for speaker, _ in groupby(passage.speaker for passage in found)]
    return 1 < len(speakers) == len(set(speakers)) < len(found) and all(p.begins is not None for p in found)


def _rows_to_timed_words(found: list[Passage]) -> list[RawWord]:
    """Converts rows to timed words. Punctuation in a row of its own is joined to the previous word."""
    words: list[RawWord] = []
    for row in found:
        if words and not row.text.strip(".,?!;:…"):
            words[-1].text += row.text
        elif row.text:
            words.append(RawWord(row.text, row.begins, row.ends, row.speaker))
    return words


def _take_times_and_speakers_from_speech(found: list[Passage]) -> list[Passage] | None:
    """Takes times and speakers from the start of the speech, if most rows open like "(0:03) Ana: ..."."""
    if any(passage.begins is not None for passage in found):
        return None
    lines = label_lines(standardise_stamps([passage.text for passage in found]), set())
    if 2 * sum(line.begins is not None and bool(line.text) for line in lines) <= len(lines):
        return None
    return [
        replace(
            passage,
            text=line.text,
            speaker=line.speaker or passage.speaker,
            begins=line.begins,
            ends=line.ends,
        )
        if line.has_speaker_or_time and line.text
        else passage
        for passage, line in zip(found, lines, strict=True)
    ]


def _take_speakers_from_labels(found: list[Passage]) -> list[Passage]:
    """Takes the speakers from labels at the start of the speech, for a table with no column of names."""
    labels = [split_label(passage.text) for passage in found]
    speakers = speakers_among([label for label, _ in labels], timed=False)
    return [
        replace(passage, speaker=label, text=rest) if label in speakers else passage
        for passage, (label, rest) in zip(found, labels, strict=True)
    ]
