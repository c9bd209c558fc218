"""Reads tables in text files: CSV, TSV and Markdown tables."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from engine.formats.readers.parts.clock import number_to_seconds, parse_time_span, timecodes_to_clocks
from engine.formats.readers.parts.outcome import Column, Reading, Role
from engine.formats.readers.parts.passages import Passage
from engine.formats.readers.parts.timed_words import passage_from_segment, speaker_name
from engine.formats.readers.tables import columns, rows
from engine.formats.readers.tables.columns import role_for_heading
from engine.storage.decoding import UnreadableError

_SEPARATORS = "\t|;,"
_SAMPLE_LINES = 40
_MARKDOWN_RULE = re.compile(r"[-:| ]*+(?<=[-:| ]{5})")
_OPEN_QUOTATION = re.compile(r'\t"[^"\t]*+"[^"\t]')
_THOUSANDS = re.compile(r"\d{1,3}(?:[,.\s]\d{3})*")
_MIN_WORD_SECONDS = 0.03
"""Numeric times are read as seconds if, as milliseconds, the average word would be shorter than this."""


def parse(lines: Sequence[str], chosen: Sequence[Role] = ()) -> Reading | None:
    sample = _first_filled_lines(lines)
    fitting = (
        separator
        for separator, layout in _layouts_by_separator(sample)
        if chosen or _is_table(sample, separator, layout)
    )
    if (separator := next(fitting, None)) is None:
        return None
    table = _parse_rows(lines, separator)
    layout = columns.infer_layout(table, chosen)
    names = [column.name.lower() for column in layout.columns]
    is_asr_output = not chosen and {"start", "end", "text"} <= set(names)
    return rows.read_table(
        layout, "a table", list(_asr_rows_to_cues(names, layout.rows)) if is_asr_output else None
    )


def likely_columns(lines: Sequence[str]) -> tuple[Column, ...]:
    """Returns the columns that the lines would have as a table, so that the user can assign their roles."""
    return next((layout.columns for _, layout in _layouts_by_separator(_first_filled_lines(lines))), ())


def _first_filled_lines(lines: Sequence[str]) -> list[str]:
    return [line[:3000] for line in islice(filter(str.strip, lines), _SAMPLE_LINES)]


def _layouts_by_separator(sample: list[str]) -> Iterator[tuple[str, columns.TableLayout]]:
    """Yields each separator that plausibly splits the lines into a table, with the resulting layout.

    A separator is plausible if it gives known headings, or gives most rows the same number of cells.
    """
    for separator in _SEPARATORS:
        if not any(separator in line for line in sample):
            continue
        table = [row for row in _parse_rows(sample, separator) if any(row)]
        widths = Counter(len(row) for row in table if len(row) > 1)
        is_even = any(count > 1 and count >= 0.8 * (len(table) - 2) for count in widths.values())
        if is_even or any(row[1:] and columns.are_headings(row) for row in table[:10]):
            yield separator, columns.infer_layout(table)


def _is_table(sample: list[str], separator: str, layout: columns.TableLayout) -> bool:
    """Whether the lines are really a table, since prose and scripts have commas and tabs too."""
    roles = [column.role for column in layout.columns]
    if not layout.is_sure or not {Role.START, Role.SPEAKER} & set(roles):
        return False
    headings = [role_for_heading(column.name) for column in layout.columns]
    first = next(line for line in sample if line.count(separator) >= len(roles) - 1)
    if Role.SPEECH in headings and 2 * headings.count(None) < len(roles):
        # Known headings are not enough, since an ordinary sentence can list "time, name, text".
        return ", " not in first or any(len(row) >= len(roles) for row in layout.rows[:1])
    is_spaced = separator in ",;" and first.partition(separator)[2].startswith(" ")
    if is_spaced and not {Role.START, Role.SPEAKER} <= set(roles):
        return False
    even = sum(len(row) == len(roles) for row in layout.rows) >= len(layout.rows) - 2 * (len(layout.rows) > 9)
    # Leave two-column lines such as "Ana<tab>Hello" to `prose.script`, which drops less of the text.
    return even and (len(roles) > 2 or separator != "\t" or len(layout.rows) < len(sample))


def _asr_rows_to_cues(names: list[str], table: Sequence[columns.Row]) -> Iterator[Passage]:
    """Yields the rows of a speech recogniser's start/end/text table as cues."""
    places = names.index("start"), names.index("end")
    if short := next((row for row in table if len(row) <= max(places)), None):
        raise UnreadableError(f"its table is cut off or damaged at the row {' '.join(short)[:40]!r}")
    if names[-1] == "text":
        table = [[*row[: len(names) - 1], " ".join(row[len(names) - 1 :])] for row in table]
    records = [dict(zip(names, row, strict=False)) for row in table]
    words = sum(len(record.get("text", "")) / 5 for record in records)
    times = _times_in_seconds([row[at] for row in table for at in places], words)
    for record, begins, ends in zip(records, times[::2], times[1::2], strict=True):
        speaker = speaker_name(record.get("speaker", "").strip("?"))
        yield passage_from_segment(record.get("text", ""), (), speaker, begins, ends)


def _times_in_seconds(cells: list[str], words: float) -> list[float | None]:
    """Converts time cells, which alternate start and end, to seconds.

    Whisper writes milliseconds and other tools write seconds. The unit is milliseconds unless that would make
    the speech impossibly fast for this number of `words`.
    """
    if any(":" in cell for cell in cells):
        return [parse_time_span(cell)[0] for cell in timecodes_to_clocks(cells)]
    grouped = all(map(_THOUSANDS.fullmatch, cells))
    numerals = [re.sub(r"\D", "", cell) if grouped else cell.replace(",", ".") for cell in cells]
    counts = [number_to_seconds(numeral, 1000) for numeral in numerals]
    if wrong := next(
        (cell for cell, count in zip(cells, counts, strict=True) if cell and count is None), None
    ):
        raise UnreadableError(f"its table has {wrong[:40]!r} in the place of a time")
    spoken = sum(ends - (begins or 0) for begins, ends in zip(counts[::2], counts[1::2], strict=True) if ends)
    return (
        counts
        if spoken >= words * _MIN_WORD_SECONDS
        else [number_to_seconds(numeral) for numeral in numerals]
    )


def _parse_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    top = [line.strip() for line in islice(filter(str.strip, lines), 6)]
    lines = [line for line in lines if not line.startswith("sep=")]
    if separator == "|":
        kept = (line.strip().removeprefix("|").removesuffix("|") for line in lines)
        return [
            [cell.strip() for cell in line.split("|")] for line in kept if not _MARKDOWN_RULE.fullmatch(line)
        ]
    # Whisper's TSV and hand-typed tables don't use CSV quoting, so their quotation marks are part of the
    # speech.
    if separator == "\t" and ("start\tend\ttext" in top or any(map(_OPEN_QUOTATION.search, lines))):
        return [[cell.strip() for cell in line.split("\t")] for line in lines]
    # Older versions of whisper.cpp escape a quotation mark with a backslash, instead of doubling it.
    is_cpp = any(line.startswith("start,end,") for line in top) and any('\\"' in line for line in lines)
    try:
        ended = (f"{line}\n" for line in lines)
        table = csv.reader(
            ended, delimiter=separator, skipinitialspace=True, escapechar="\\" if is_cpp else None
        )
        return [[cell.strip() for cell in row] for row in table]
    except csv.Error as error:
        raise UnreadableError("its table has an endless cell; a quotation mark may be unclosed") from error
