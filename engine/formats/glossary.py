"""The user's names and terms: a list with one on each line."""

import re
from collections.abc import Iterator, Sequence

from engine.storage.lists import Fault, Line, ListKind

LONGEST_TERM = 200


def _terms(lines: Sequence[Line]) -> Iterator[tuple[int, str | Fault]]:
    """Yields the term on each line, without any quotation marks, bullets and commas around it."""
    for number, line in lines:
        term = re.sub(r"^[-*•] ", "", " ".join(line.split())).strip(',;"“” ')
        if len(term) > LONGEST_TERM:
            yield number, Fault(f"is over {LONGEST_TERM} characters long; put one term on each line")
        elif any(map(str.isalnum, term)):
            yield number, term


GLOSSARY = ListKind[str]("glossary", _terms, line_of=str, key=str)
