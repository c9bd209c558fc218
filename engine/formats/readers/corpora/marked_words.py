"""Reads punctuation benchmarks, in which each line has a word and its label, such as "yes<tab>COMMA".

A blank line ends a turn.
"""

import csv
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice

from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript
from engine.storage.decoding import UnreadableError
from engine.transcript.model import Transcript

_MARKS = {"O": "", "COMMA": ",", "PERIOD": ".", "QUESTION": "?"}
_SEPARATORS = {"\t": "a tab", ";": "a semicolon", ",": "a comma", " ": "a space"}
_HEADINGS = {"class", "label", "mark", "punct", "punctuation", "tag"}
_LONGEST_ROW = 1000


def parse(lines: Sequence[str]) -> Transcript | None:
    sample = [line for line in islice(filter(str.strip, lines), 100) if len(line) < _LONGEST_ROW]
    for separator in _SEPARATORS:
        if (column := _find_label_column(sample, separator)) is not None:
            runs = groupby(_words_with_marks(lines, separator, column), lambda word: word is not None)
            turns = (" ".join(filter(None, run)) for filled, run in runs if filled)
            return assemble_transcript(Passage(text, joint=Joint.TURN) for text in turns)
    return None


def _find_label_column(sample: Sequence[str], separator: str) -> int | None:
    """Returns the index of the column in which most lines have a label such as "COMMA", or None."""
    rows = [row for line in sample if len(row := _split_row(line, separator)) > 1]
    marks = [(column, cell) for row in rows for column, cell in enumerate(row) if cell in _MARKS]
    counts = Counter(column for column, _ in marks)
    column = max(counts, key=lambda column: (counts[column], column), default=0)
    # Unless the separator is a tab, require two different labels, because "Jackie O" could be prose.
    sure = separator == "\t" or len({cell for at, cell in marks if at == column}) > 1
    return column if sure and 2 * counts[column] > len(sample) else None


def _words_with_marks(lines: Sequence[str], separator: str, column: int) -> list[str | None]:
    """Returns each word with its punctuation appended, and None for each break between turns."""
    words: list[str | None] = []
    for number, line in enumerate(lines, 1):
        row = _split_row(line, separator)
        mark = row[column] if len(row) > max(column, 1) else ""
        if mark in _MARKS:
            words.append(row[column - 1 if column else 1] + _MARKS[mark])
        elif not any(row):
            words.append(None)
        elif mark.lower() not in _HEADINGS:
            raise UnreadableError(
                f"line {number} should be a word, {_SEPARATORS[separator]} and one of {', '.join(_MARKS)}"
            )
    return words


def _split_row(line: str, separator: str) -> list[str]:
    """Splits a row into cells. A tab-separated row is read with CSV quoting only if it ends with a quote."""
    if separator == " ":
        return line.split()
    quoted = '"' in line and len(line) < _LONGEST_ROW and (separator != "\t" or line.endswith('"'))
    cells = next(csv.reader([line], delimiter=separator)) if quoted else line.split(separator)
    return [cell.strip() for cell in cells]
