"""Parses the user's glossary, with a term on each line, and replacements, such as `gonna = going to`."""

import re
from collections.abc import Iterator, Sequence

from engine.storage.lists import InvalidLine, Line, ListKind
from engine.text.words import find_words

LONGEST_TERM = 200

LONGEST_LINE = 200
MOST_LINES = 20_000
_REPLACEMENT_SEPARATOR = re.compile(r"=>|=|->|→|\t")
"""Matches the separator in a replacement: "=", an arrow, or a tab between pasted spreadsheet columns."""

Replacement = tuple[str, str]
"""The spoken phrase and the text that replaces it, such as ("gonna", "going to")."""


def _parse_glossary_lines(lines: Sequence[Line]) -> Iterator[tuple[int, str | InvalidLine]]:
    """Yields the term on each line, without any quotation marks, bullets and commas around it."""
    for number, line in lines:
        term = re.sub(r"^[-*•] ", "", " ".join(line.split())).strip(',;"“” ')
        if len(term) > LONGEST_TERM:
            yield number, InvalidLine(f"is over {LONGEST_TERM} characters long; put one term on each line")
        elif any(map(str.isalnum, term)):
            yield number, term


GLOSSARY = ListKind[str]("glossary", _parse_glossary_lines, line_of=str, key=str)


def _parse_replacement_lines(lines: Sequence[Line]) -> Iterator[tuple[int, Replacement | InvalidLine]]:
    return ((number, _parse_replacement_line(line)) for number, line in lines)


def _parse_replacement_line(line: str) -> Replacement | InvalidLine:
    if len(line) > LONGEST_LINE:
        return InvalidLine(f"is over {LONGEST_LINE} characters long")
    sides = (
        " ".join(side.split()).strip('"“”')
        for side in _REPLACEMENT_SEPARATOR.split(re.sub(r"^\s*[-*•] ", "", line))
    )
    match [side.strip() for side in sides if side.strip()]:
        case [said, written] if find_words(said):
            return said, written
    return InvalidLine("should have words on both sides of one =, as in gonna = going to")


def _conflicting_replacement_error(first: Replacement, second: Replacement) -> InvalidLine | None:
    return None if first[1] == second[1] else InvalidLine(f"gives “{second[0]}” a second replacement")


REPLACEMENTS = ListKind[Replacement](
    "replacements",
    _parse_replacement_lines,
    line_of=" = ".join,
    key=lambda entry: entry[0].casefold().replace("’", "'"),
    clash=_conflicting_replacement_error,
    most_lines=MOST_LINES,
)
