"""Reading a list of pseudonyms, as people type one or save it from a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import StetError
from engine.names.matching import Pseudonym
from engine.storage.atomic import save_text
from engine.storage.lists import Fault, Line, Listed, ListFile, ListKind

_SEPARATORS = ("\t", "=", ";", ",", ":")
_ARROW = re.compile(r"=>|-+>|→")
_NAME = re.compile(r"(?i)(?:(?:real|original|full|true|participant)[ _])?names?|real|original|from|find")
_STAND_IN = re.compile(r"(?i)pseudonyms?|stand.?ins?|alias(?:es)?|replace(?:ment)?|code|to")
_MOST_TITLE_LINES = 4
_NEEDS_QUOTES = re.compile(r'^#|[="]')


@dataclass(frozen=True)
class _Columns:
    """What a row of headings says of the rows below it."""

    separator: str
    name: int
    stand_in: int
    width: int

    def fits(self, line: str) -> bool:
        return self.separator in line and (self.separator in "=\t" or " = " not in line)

    def entry(self, line: str) -> Pseudonym | None:
        cells = _cells(line, self.separator)
        if len(cells) <= max(self.name, self.stand_in) or any(cells[self.width :]):
            return None
        return _entry(cells[self.name], cells[self.stand_in])


def line_of(entry: Pseudonym) -> str:
    """As it would be typed, with quotation marks around an address or whatever else needs them."""
    cells = (entry.name, entry.stand_in)
    return " = ".join(
        '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells
    )


def _pseudonyms(lines: Sequence[Line]) -> Iterator[tuple[int, Pseudonym | Fault]]:
    for number, entry in _entries(lines):
        yield number, entry or Fault("should be a name and its stand-in, such as: Ana Reyes, P1")


def _entries(lines: Sequence[Line]) -> Iterator[tuple[int, Pseudonym | None]]:
    lines = [(number, _ARROW.sub("=", line)) for number, line in lines]
    for index, (_, heading) in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        if columns := _columns(heading):
            yield from ((number, entry) for number, line in lines[:index] if (entry := _pair(line)))
            # Lines that were typed in below a table need not follow its separator.
            for number, line in lines[index + 1 :]:
                yield number, columns.entry(line) if columns.fits(line) else _pair(line)
            return
    yield from ((number, _pair(line)) for number, line in lines)


def _columns(line: str) -> _Columns | None:
    for separator in _SEPARATORS:
        cells = _cells(line, separator)
        names = [index for index, cell in enumerate(cells) if _NAME.fullmatch(cell)]
        others = [index for index, cell in enumerate(cells) if cell and index not in names]
        stand_ins = [index for index in others if _STAND_IN.fullmatch(cells[index])] or others
        if len(names) == len(stand_ins) == 1:
            return _Columns(separator, names[0], stand_ins[0], len(cells))
    return None


def _pair(line: str) -> Pseudonym | None:
    rows = (list(filter(None, _cells(line, separator))) for separator in _SEPARATORS)
    return next((_entry(*cells) for cells in rows if len(cells) == 2), None)


def _entry(name: str, stand_in: str) -> Pseudonym | None:
    return Pseudonym(name, stand_in) if stand_in and any(map(str.isalnum, name)) else None


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [" ".join(cell.split()) for cell in row]


def _clash(first: Pseudonym, second: Pseudonym) -> Fault | None:
    return None if first.stand_in == second.stand_in else Fault(f"gives {second.name} a second stand-in")


PSEUDONYMS = ListKind[Pseudonym](
    "pseudonyms",
    _pseudonyms,
    line_of,
    key=lambda entry: entry.name.casefold(),
    clash=_clash,
    # If one person kept a name and another replaced it, it is replaced.
    gives_way=lambda entry: entry.is_kept,
    comment="#",
    warning=". This file has REAL NAMES: keep it to the study's own people.",
)


def read_named_pseudonyms(path: Path) -> Listed[Pseudonym]:
    """A list that the user has named, which must list something. Callers must show the result's notices."""
    listed = ListFile(PSEUDONYMS, path, named_by_user=True).read()
    if not listed.entries:
        raise StetError(f"{path}: lists no pseudonyms")
    return listed


# The older calls, until their last callers have moved.

HEADING = PSEUDONYMS.heading
save_list = save_text


def read_pseudonyms(path: Path, *, needed: bool = True) -> tuple[Pseudonym, ...]:
    return (read_named_pseudonyms(path) if needed else ListFile(PSEUDONYMS, path).read()).entries


def parse_pseudonyms(text: str, *, may_be_empty: bool = False) -> tuple[Pseudonym, ...]:
    return PSEUDONYMS.parse(text)


def with_entry(text: str, name: str, stand_in: str | None) -> str:
    entry = Pseudonym(name, stand_in or "")
    return PSEUDONYMS.edited(text, remove=[entry]) if stand_in is None else PSEUDONYMS.edited(text, [entry])
