"""Reads Excel workbooks that have a row for each turn, including Stet's own exports."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from engine.clock import padded_clock
from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.office import UNPACKED_LIMIT, OfficePackage
from engine.formats.readers.parts.outcome import Reading, Role, describe_left_out
from engine.formats.readers.parts.passages import Joint, Passage
from engine.formats.readers.parts.xml_tree import attribute_value
from engine.formats.readers.tables import columns, rows
from engine.storage.decoding import UnreadableError

_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_TIME_FORMATS = {"18", "19", "20", "21", "45", "46", "47"}
"""The ids of Excel's built-in number formats that display a time."""
_DAY = 86_400
_MIN_OVERFLOWING_CELL_LENGTH = 16_000


def parse(package: OfficePackage, chosen: Sequence[Role]) -> Reading:
    """Reads the first sheet that is clearly a transcript, or else the first sheet with a column of text."""
    tables = {name: table for name, table in _read_sheets(package) if table}
    layouts = {name: columns.infer_layout(table) for name, table in tables.items()}
    sheets_with_speech = [
        name for name, layout in layouts.items() if any(c.role is Role.SPEECH for c in layout.columns)
    ]
    if not sheets_with_speech:
        raise UnreadableError("no sheet has a column of speech")
    name = next((name for name in sheets_with_speech if layouts[name].is_sure), sheets_with_speech[0])
    layout = columns.infer_layout(tables[name], chosen) if chosen else layouts[name]
    found = rows.read_table(layout, "Excel", list(_rejoin_overflowed_turns(rows.rows_to_passages(layout))))
    properties = package.part("docProps/core.xml")
    title = found.transcript.title or (None if properties is None else properties.findtext("{*}title"))
    is_unclear = layout.skipped and not layout.is_sure
    return replace(
        found,
        transcript=replace(found.transcript, title=title or None),
        left_out=found.left_out
        + describe_left_out("sheet", (other for other in sheets_with_speech if other != name)),
        doubts=("it isn't clear which column holds the speech",) if is_unclear else (),
    )


def _rejoin_overflowed_turns(passages: list[Passage]) -> Iterator[Passage]:
    """Rejoins a turn that was too long for one cell and continues in the next row, which has no time."""
    before = ""
    for row in passages:
        # The export splits a long turn in mid-word only if the cell has no space to split at.
        joint = Joint.PARAGRAPH if before.endswith("\n") else Joint.SPACE if " " in before else Joint.NOTHING
        goes_on = len(before) >= _MIN_OVERFLOWING_CELL_LENGTH and row.begins is None
        yield replace(row, text=row.text.strip(), joint=joint if goes_on else row.joint)
        before = row.text


def _read_sheets(package: OfficePackage) -> Iterator[tuple[str, list[list[str]]]]:
    """Yields each sheet's name and rows, leaving out empty rows and columns."""
    strings = package.first_related_part("sharedStrings")
    shared = {str(at): _string_item_text(item) for at, item in enumerate([] if strings is None else strings)}
    time_styles, names = (
        _time_style_ids(package.first_related_part("styles")),
        package.related_part_names("worksheet"),
    )
    for sheet in package.main.iterfind("{*}sheets/{*}sheet"):
        found = list(
            _read_rows(package.part(names.get(attribute_value(sheet, "id"), "")), shared, time_styles)
        )
        letters = sorted({letter for row in found[:200] for letter in row}, key=lambda x: (len(x), x))
        table = [[row.get(letter, "") for letter in letters[: columns.WIDTH_LIMIT]] for row in found]
        yield sheet.get("name", ""), [row for row in table if any(row)]


def _read_rows(
    sheet: Element | None, shared: dict[str, str], time_styles: set[str]
) -> Iterator[dict[str, str]]:
    """Yields each row as a map from column letter to text, without empty cells.

    Times become clock strings.
    """
    size = 0
    for row in [] if sheet is None else sheet.iterfind("{*}sheetData/{*}row"):
        cells = {}
        for at, cell in enumerate(row):
            kind, value = cell.get("t", "n"), cell.findtext("{*}v") or ""
            if kind in ("s", "inlineStr"):
                value = shared.get(value, "") if kind == "s" else _string_item_text(cell.find("{*}is"))
            elif (
                kind == "n"
                and cell.get("s") in time_styles
                and (time := number_to_seconds(value, 1 / _DAY)) is not None
            ):
                value = padded_clock(time, ".")
            # Limit the total text: many cells can share one string, so a small file can expand enormously.
            if (size := size + len(value)) > UNPACKED_LIMIT:
                raise UnreadableError(f"its cells hold more than the limit of {UNPACKED_LIMIT // 2**20} MB")
            if value.strip():
                cells[cell.get("r", "").rstrip("0123456789") or str(at)] = value
        if cells:
            yield cells


def _string_item_text(item: Element | None) -> str:
    runs = [] if item is None else [*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")]
    text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), "".join(run.text or "" for run in runs))
    return text.replace("\r\n", "\n").replace("\0", "")


def _time_style_ids(styles: Element | None) -> set[str]:
    if styles is None:
        return set()
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    formats = _TIME_FORMATS | {item.get("numFmtId") for item in custom if ":" in item.get("formatCode", "")}
    cells = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(at) for at, style in enumerate(cells) if style.get("numFmtId") in formats}
