"""Reading a list of pseudonyms, as people type one or save it from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.errors import StetError
from engine.formats.readers.parts.decoding import LIST_ENCODINGS, UnreadableError, decode, split_lines
from engine.names.matching import Pseudonym
from engine.storage.atomic import atomic_save, blaming, cannot_read, cannot_save

SIZE_LIMIT = 1_000_000
VERSION = 1
"""A list with no heading is of the first."""
HEADING = (
    f"# Stet pseudonyms, version {VERSION}. This file has REAL NAMES: keep it to the study's own people.\n"
)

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


def read_pseudonyms(path: Path, *, needed: bool = True) -> tuple[Pseudonym, ...]:
    """A list that is not `needed` may be empty or missing."""
    if not needed and not path.exists():
        return ()
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise cannot_read(path, error) from error
    if len(data) > SIZE_LIMIT:
        raise StetError(f"{path}: a list of pseudonyms can be 1 MB at most")
    try:
        text = decode(data, LIST_ENCODINGS)
    except UnreadableError as error:
        raise StetError(f"{path}: not a text file; save the list of pseudonyms as CSV in UTF-8") from error
    with blaming(path):
        return parse_pseudonyms(text, may_be_empty=not needed)


def save_list(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_save(path, error) from error
    with atomic_save(path) as file:
        file.write(text.encode(errors="replace"))


def parse_pseudonyms(text: str, *, may_be_empty: bool = False) -> tuple[Pseudonym, ...]:
    """A name and its stand-in on each line, or in the columns that a row of headings names.

    Blank lines, `#` comments and a title above the headings are passed over. Any other line that isn't such a
    pair is an error, since to skip it would leave a real name in the export.
    """
    if (heading := re.match(r"# Stet pseudonyms, version (\d{1,9})", text)) and int(heading[1]) > VERSION:
        raise StetError(f"a newer Stet wrote this list (version {heading[1]}); update Stet")
    found: dict[str, Pseudonym] = {}
    for number, entry in _entries(text):
        if entry is None:
            raise StetError(f"line {number} should be a name and its stand-in, such as: Ana Reyes, P1")
        if found.setdefault(entry.name.casefold(), entry).stand_in != entry.stand_in:
            raise StetError(f"line {number} gives {entry.name} a second stand-in")
    if not found and not may_be_empty:
        raise StetError("lists no pseudonyms")
    return tuple(found.values())


def line_of(entry: Pseudonym) -> str:
    """As it would be typed, with quotation marks around an address or whatever else needs them."""
    cells = (entry.name, entry.stand_in)
    return " = ".join(
        '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell for cell in cells
    )


def with_entry(text: str, name: str, stand_in: str | None) -> str:
    """The list with this stand-in for a name, or with None, without the name. Other lines stay as typed."""
    parsed = list(_entries(text))
    gone = {number for number, entry in parsed if entry and entry.name.casefold() == name.casefold()}
    added = [] if stand_in is None else [Pseudonym(name, stand_in)]
    wanted = [*(entry for number, entry in parsed if number not in gone), *added]
    lines = [line for number, line in enumerate(split_lines(text.rstrip()), 1) if number not in gone]
    result = "".join(f"{line}\n" for line in (*lines, *map(line_of, added))).lstrip("\n")
    if [entry for _, entry in _entries(result)] != wanted:
        raise StetError(
            f"“{line_of(Pseudonym(name, stand_in or ''))}” would be misread; add it with Edit List"
        )
    return result


def _entries(text: str) -> Iterator[tuple[int, Pseudonym | None]]:
    lines = [
        (number, _ARROW.sub("=", line))
        for number, line in enumerate(split_lines(text), 1)
        if line.strip(' \t\xa0,;"') and not line.lstrip().startswith(("#", "sep="))
    ]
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
