"""Removes the line numbers in the margin of a deposition, or of a transcript printed for analysis."""

import re
from collections.abc import Sequence
from itertools import groupby

from engine.formats.readers.parts.names import split_label
from engine.formats.readers.parts.passages import ends_full_sentence

_NUMBER = re.compile(r"(?P<time>\{[\d:.]{4,12}\})?\s*+(?P<number>\d{1,5})(?:[ \t\xa0]|$)")
"""Matches a line number, and the time that the FOLKER transcription tool prints before it."""


def without_line_numbers(lines: Sequence[str]) -> list[str] | None:
    """Blanks out the line numbers, keeping indents, or returns None if the lines are not numbered.

    Every line or every fifth line may be numbered, and the numbers may restart on each page.
    """
    numbers = {at: match for at, line in enumerate(lines) if (match := _NUMBER.match(line))}
    filled = sum(bool(line.strip()) for line in lines)
    for step in (1, 5):
        counted: set[int] = set()
        latest: dict[int, int] = {}
        for at, match in numbers.items():
            before = latest.get(int(match["number"]) - step)
            if before is not None and at - before <= 6 * step:
                counted |= {before, at}
            latest[int(match["number"])] = at
        if len(counted) >= 4 and len(counted) * step >= 0.7 * filled:
            return [
                _blank_out_line_number(numbers[at]) if at in counted else line
                for at, line in enumerate(lines)
            ]
    return None


def is_prose_with_numbered_extracts(lines: Sequence[str]) -> bool:
    """Whether the text is prose, such as a paper, that quotes line-numbered extracts of transcripts."""
    paragraphs = [list(run) for filled, run in groupby(lines, lambda line: bool(line.strip())) if filled]
    extracts, prose = [], []
    for at, paragraph in enumerate(paragraphs):
        numbers = [int(match["number"]) for line in paragraph if (match := _NUMBER.match(line))]
        if len(numbers) > 1 and numbers[1] == numbers[0] + 1:
            extracts.append(at)
        elif ends_full_sentence(paragraph[-1]) or paragraph[-1].endswith(":"):
            prose.append(at)
    if not (extracts and prose and prose[0] < extracts[0]):
        return False
    labelled = sum(split_label(line)[0] is not None for line in lines if not _NUMBER.match(line))
    return 2 * labelled < len(prose) and (prose[-1] > extracts[0] or not without_line_numbers(lines))


def _blank_out_line_number(number: re.Match[str]) -> str:
    return ((number["time"] or "").ljust(number.end()) + number.string[number.end() :]).rstrip()
