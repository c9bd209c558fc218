"""Reads the pseudonym list, typed or saved from a spreadsheet, and writes the re-identification key."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import StetError
from engine.names.headings import Columns, columns_from_heading_row, may_be_headings, nickname_columns
from engine.names.matching import Pseudonym
from engine.names.mentions import speaker_runs
from engine.storage.atomic import atomic_save
from engine.storage.lists import InvalidLine, Line, ListContents, ListFile, ListKind
from engine.transcript.model import Transcript

_SEPARATORS = ("\t", "=", ";", ",", ":")
_ARROW = re.compile(r"=>|-+>|→")
_MOST_TITLE_LINES, _MOST_LINES_IN_A_CELL = 4, 50
_UNCLOSED_QUOTED_CELL = re.compile(r'(?:^|[,;\t])"(?:[^"]|"")*$')
_END_OF_QUOTED_CELL = re.compile(r'(?:[^"]|"")*"(?:[,;\t]|$)')
_NEEDS_QUOTES = re.compile(r'^#|[="]|[,;]$')
_CODE = re.compile(r"(?i)(?!speaker|spk)[^\W\d]{0,15}[ _#-]?\d{1,4}[a-z]?|\[.*\]")
"""Matches a code such as "P1", "Participant 12" or "[town]".

"Speaker 1" doesn't match, because a user may list it as a name to replace.
"""

_NO_VALUE = re.compile(
    r"(?i)n[/.]?a\.?|none|no|nil|same|unknown|keine?r?|geen|aucun|ninguno|nessuno|nenhuma?"
)

_NOT_A_PAIR = InvalidLine("should be a name and its pseudonym, such as: Ana Reyes, P1")
_UNCLEAR_HEADINGS = InvalidLine(
    "looks like headings, which don't say where the real names are; head the columns Real name and Pseudonym,"
    " or write an entry as Ana Reyes = P1"
)
_SWAPPED_COLUMNS = InvalidLine(
    "seems to have the pseudonym where the real name should be; head the columns Real name and Pseudonym,"
    " or write an entry as Ana Reyes = P1"
)


@dataclass(frozen=True)
class _TableLayout:
    """The layout of a table in the pseudonym list, as given by the table's heading row."""

    separator: str
    columns: Columns
    width: int
    nicknames: tuple[int, ...]

    def is_table_row(self, line: str) -> bool:
        """Whether the line is a row of this table, and not a `name = pseudonym` entry typed below it."""
        return self.separator in line and (self.separator in "=\t" or " = " not in line)

    def entries(self, line: str) -> list[Pseudonym | InvalidLine]:
        """Returns a row's entries: one for each nickname, and then the entry for the main name."""
        cells = _split_cells(line, self.separator) + [""] * self.width
        if any(cells[self.width :]):
            return [_NOT_A_PAIR]
        name = " ".join(cells[index] for index in self.columns.name).strip()
        entry = _validated_pseudonym(name, cells[self.columns.pseudonym])
        if isinstance(entry, InvalidLine) or entry.is_kept:
            return [entry]
        filled = (cells[index] for index in self.nicknames if not _NO_VALUE.fullmatch(cells[index]))
        others = (it.strip() for cell in filled for it in re.split(r"[,;/]| or ", cell))
        nicknames = (it for it in others if any(map(str.isalpha, it)) and it not in (name, entry.pseudonym))
        return [*(Pseudonym(it, entry.pseudonym) for it in nicknames), entry]


def format_pseudonym_line(entry: Pseudonym) -> str:
    """Formats an entry as `name = pseudonym`, with quotation marks around a part that needs them."""
    name, pseudonym = (
        _quote_csv_cell(it) if _NEEDS_QUOTES.search(it) else it for it in (entry.name, entry.pseudonym)
    )
    return f"{name} = {pseudonym}"


def _quote_csv_cell(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _parse_pseudonyms(lines: Sequence[Line]) -> Iterator[tuple[int, Pseudonym | InvalidLine]]:
    """Parses a name and its pseudonym from each line, using the table's heading row if there is one."""
    lines = [(number, _ARROW.sub("=", line)) for number, line in _join_multiline_rows(lines)]
    parsed = list(_parse_entries(lines))
    entries, faults = dict(parsed), dict[int, InvalidLine]()
    # Check for swapped columns. If most rows have a code such as "P1" in the place of the real name, report
    # them as invalid.
    rows = {
        number: entry
        for number, line in lines
        if "=" not in line and isinstance(entry := entries.get(number), Pseudonym)
    }
    backwards = [
        number
        for number, it in rows.items()
        if _is_participant_code(it.name) and not _is_participant_code(it.pseudonym)
    ]
    if backwards and 2 * len(backwards) >= len(rows):
        faults |= dict.fromkeys(backwards, _SWAPPED_COLUMNS)
    return iter(dict.fromkeys((number, faults.get(number, entry)) for number, entry in parsed))


def _join_multiline_rows(lines: Sequence[Line]) -> Iterator[Line]:
    """Joins the lines of a spreadsheet row that has a line break inside a cell."""
    start = 0
    while start < len(lines):
        number, line = lines[start]
        end = start
        if _UNCLOSED_QUOTED_CELL.search(line) and line.count('"') % 2:
            near = range(start + 1, min(start + _MOST_LINES_IN_A_CELL, len(lines)))
            last = next((index for index in near if lines[index][1].count('"') % 2), start)
            end = last if _END_OF_QUOTED_CELL.match(lines[last][1]) else start
        yield number, " ".join(text for _, text in lines[start : end + 1])
        start = end + 1


def _parse_entries(lines: Sequence[Line]) -> Iterator[tuple[int, Pseudonym | InvalidLine]]:
    """Yields (line number, entry or error) for each entry, skipping titles and heading rows."""
    start, table = _find_heading_row(lines)
    for index, (number, line) in enumerate(lines):
        if index < start:
            # Above the heading row, a line that is not an entry is taken for a title and skipped.
            if isinstance(entry := _parse_pseudonym_line(line), Pseudonym):
                yield number, entry
        elif table and index == start:
            continue
        elif (later := _table_from_heading_row(line)) and later.columns.is_sure and "=" not in line:
            table = later
        elif table and table.is_table_row(line):
            yield from ((number, entry) for entry in table.entries(line))
        elif not table and index <= _MOST_TITLE_LINES and _looks_like_headings(line, lines[index + 1 :]):
            yield number, _UNCLEAR_HEADINGS
        else:
            yield number, _parse_pseudonym_line(line)


def _find_heading_row(lines: Sequence[Line]) -> tuple[int, _TableLayout | None]:
    """Returns the index and layout of the heading row near the top of the list, or (0, None).

    A row that might be data is taken for headings only if no entry comes before it.
    """
    top = [line for _, line in lines[: _MOST_TITLE_LINES + 1]]
    tables = [(index, table) for index, line in enumerate(top) if (table := _table_from_heading_row(line))]
    for index, table in sorted(tables, key=lambda found: not found[1].columns.is_sure):
        is_first_row = not any(isinstance(_parse_pseudonym_line(line), Pseudonym) for line in top[:index])
        if is_first_row if table.separator == "=" else (table.columns.is_sure or is_first_row):
            return index, table
    return 0, None


def _table_from_heading_row(line: str) -> _TableLayout | None:
    for separator in _SEPARATORS:
        if separator in line and (
            columns := columns_from_heading_row(cells := _split_cells(line, separator))
        ):
            # With "=" or ":", both headings must be recognised, because "Ana = NAME" is an entry and
            # "Pseudonyms: pilot" is a title.
            is_table = columns.is_sure or not (separator == ":" or "=" in line)
            return (
                _TableLayout(separator, columns, len(cells), nickname_columns(cells, columns))
                if is_table
                else None
            )
    return None


def _looks_like_headings(line: str, below: Sequence[Line]) -> bool:
    """Whether a line mentions names or pseudonyms, and rows with the same separator follow it."""
    separators = [it for it in _SEPARATORS if "=" not in line and may_be_headings(_split_cells(line, it))]
    return any(separator in row and "=" not in row for separator in separators for _, row in below)


def _parse_pseudonym_line(line: str) -> Pseudonym | InvalidLine:
    # Ignore trailing separators and empty cells, with which spreadsheets pad short rows.
    rows = (list(filter(None, _split_cells(line.rstrip(",; "), separator))) for separator in _SEPARATORS)
    return next((_validated_pseudonym(*cells) for cells in rows if len(cells) == 2), _NOT_A_PAIR)


def _validated_pseudonym(name: str, pseudonym: str) -> Pseudonym | InvalidLine:
    return Pseudonym(name, pseudonym) if pseudonym and any(map(str.isalnum, name)) else _NOT_A_PAIR


def _is_participant_code(cell: str) -> bool:
    return bool(_CODE.fullmatch(cell))


def _split_cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [" ".join(cell.split()) for cell in row]


def _conflicting_pseudonym_error(first: Pseudonym, second: Pseudonym) -> InvalidLine | None:
    return (
        None
        if first.pseudonym == second.pseudonym
        else InvalidLine(f"gives {second.name} a second pseudonym")
    )


PSEUDONYMS = ListKind[Pseudonym](
    "pseudonyms",
    _parse_pseudonyms,
    format_pseudonym_line,
    key=lambda entry: entry.name.casefold(),
    clash=_conflicting_pseudonym_error,
    # If one copy of the list keeps a name and another replaces it, the replacement wins.
    is_overridable=lambda entry: entry.is_kept,
    comment="#",
    warning=". This file has REAL NAMES: keep it to the study's own people.",
)


def set_pseudonym(file: ListFile[Pseudonym], name: str, pseudonym: str | None) -> None:
    """Sets a name's pseudonym in the list file, or removes the name if `pseudonym` is None."""
    text, entry = file.text(), Pseudonym(name, pseudonym or name)
    listed = PSEUDONYMS.parse(text)
    others = [it for it in listed if it.name.casefold() != name.casefold()]
    same_person: list[Pseudonym] = []
    # Removing a table row also removes the nicknames in it, so add those back as separate lines.
    if set(PSEUDONYMS.parse(PSEUDONYMS.edited(text, remove=[entry]))) != set(others):
        old = {it.pseudonym for it in listed if it not in others}
        same_person = [it for it in others if it.pseudonym in old]
    file.change(add=[*same_person, entry] if pseudonym else same_person, remove=[*same_person, entry])


def read_named_pseudonyms(path: Path) -> ListContents[Pseudonym]:
    """Reads a pseudonym list from a path that the user gave, and raises if the list is empty.

    Callers must show the result's `notices` to the user.
    """
    listed = ListFile(PSEUDONYMS, path, named_by_user=True).read()
    if not listed.entries:
        raise StetError(f"{path}: lists no pseudonyms")
    return listed


def names_replaced_individually(transcript: Transcript) -> list[Pseudonym]:
    """Returns the names that the user replaced at individual places, without adding them to the list."""
    return [
        Pseudonym(" ".join(run.whole.text[item.start : item.end].split()), item.pseudonym)
        for run in speaker_runs(transcript)
        for item in run.decided_mentions()
        if item.pseudonym
    ]


def write_key_csv(path: Path, entries: Iterable[Pseudonym]) -> None:
    """Writes the re-identification key: a CSV file that lists the real names behind each pseudonym."""
    names: dict[str, dict[str, None]] = {}
    for entry in entries:
        if not entry.is_kept:
            names.setdefault(entry.pseudonym, {})[entry.name] = None
    if not names:
        raise StetError(f"{path}: no name has a pseudonym, so there is no key to save")
    table = io.StringIO()
    rows = (
        (_escape_formula(pseudonym), _escape_formula(name))
        for pseudonym in names
        for name in names[pseudonym]
    )
    csv.writer(table).writerows((("Stand-in", "Real name"), *rows))
    with atomic_save(path) as file:
        file.write(table.getvalue().encode("utf-8-sig", "replace"))


def _escape_formula(cell: str) -> str:
    """Prefixes an apostrophe if a spreadsheet would read the cell as a formula, as with "+44 113"."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
