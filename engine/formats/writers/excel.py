"""Writes Excel files with a row for each turn or quote. Times are numbers, and text is never a formula."""

from collections.abc import Iterator
from enum import Enum
from io import BytesIO

from xlsxwriter import Workbook

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.writers.quotes import commented_quotes
from engine.formats.writers.turns import one_line, stamped_turns, strip_control_characters
from engine.transcript.model import Transcript

_SECONDS_A_DAY = 86_400
_CELL_LIMIT = 32_767
"""Excel's limit on the length of a cell, in UTF-16 code units."""
_ROW_LIMIT = 1_048_576
_LINE_HEIGHT, _TALLEST_ROW = 15, 409
"""The height of a line of text and Excel's maximum row height, in points."""


class _Column(Enum):
    """The columns in their order, each with its heading and its width in characters."""

    TURN = "Turn", 7
    START = "Start", 10
    END = "End", 10
    SPEAKER = "Speaker", 22
    SPEECH = "Speech", 100
    QUOTE = "Quote", 70
    COMMENT = "Comment", 40
    FILE = "File", 24

    def __init__(self, heading: str, width: int) -> None:
        self.heading, self.width = heading, width


_Row = dict[_Column, str | float | None]


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    rows = list(_quote_rows(transcript, options) if options.quotes else _turn_rows(transcript, options))
    filled = {column for row in rows for column, value in row.items() if value not in (None, "")}
    timed = options.times and _Column.START in filled
    wanted = {
        _Column.TURN: options.turn_numbers and not options.quotes,
        _Column.START: timed,
        _Column.END: timed,
        _Column.SPEECH: not options.quotes,
    }
    columns = [column for column in _Column if wanted.get(column, column in filled)]
    # Check Excel's limits here, because XlsxWriter silently drops whatever exceeds them.
    if len(rows) >= _ROW_LIMIT or any(
        len(str(value)) > _CELL_LIMIT for row in rows for value in row.values()
    ):
        raise StetError("it has too many turns for Excel, or too long a name; export it as plain text")

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": one_line(transcript.title or "")})
        sheet = book.add_worksheet("Quotes" if options.quotes else "Transcript")
        # The text format "@" keeps a cell that starts with = from becoming a formula when someone edits it.
        words = book.add_format({"valign": "top", "text_wrap": True, "num_format": "@"})
        time = book.add_format({"valign": "top", "align": "left", "num_format": "[h]:mm:ss"})
        count = book.add_format({"valign": "top", "align": "left"})
        headings = [column.heading for column in columns]
        sheet.write_row(0, 0, headings, book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF1F5"}))
        for index, column in enumerate(columns):
            sheet.set_column(index, index, column.width)

        def write_text(row: int, column: int, text: str) -> None:
            # write_string would treat text inside <r>...</r> as raw XML. Writing it as rich text escapes it.
            if text.startswith("<r>") and text.endswith("</r>"):
                sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], words)
            else:
                sheet.write_string(row, column, text, words)

        for number, row in enumerate(rows, 1):
            sheet.set_row(number, _estimate_row_height(row))
            for index, column in enumerate(columns):
                if isinstance(value := row.get(column), str):
                    write_text(number, index, value)
                elif column is _Column.TURN:
                    sheet.write_number(number, index, value, count)
                elif value is not None:
                    sheet.write_number(number, index, value / _SECONDS_A_DAY, time)

        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
    return content.getvalue()


def _turn_rows(transcript: Transcript, options: ExportOptions) -> Iterator[_Row]:
    for turn in stamped_turns(transcript, options):
        for text, begins, ends in turn.segments():
            times: _Row = {_Column.START: begins, _Column.END: ends}
            for part in _split_to_fit_cells(strip_control_characters(text.strip() if turn.stamps else text)):
                yield {
                    _Column.TURN: turn.number,
                    **times,
                    _Column.SPEAKER: turn.speaker,
                    _Column.SPEECH: part,
                }
                times = {}


def _quote_rows(transcript: Transcript, options: ExportOptions) -> Iterator[_Row]:
    for quote in commented_quotes(transcript, options):
        source: _Row = {
            _Column.START: quote.begins,
            _Column.END: quote.ends,
            _Column.SPEAKER: quote.speaker,
            _Column.FILE: quote.file or options.name,
        }
        yield {**source, _Column.QUOTE: quote.words, _Column.COMMENT: quote.comment}


def _estimate_row_height(row: _Row) -> int:
    """Estimates a row's height in points, because LibreOffice doesn't fit rows to wrapped text by itself."""
    lines = max(
        sum(len(paragraph) // column.width + 1 for paragraph in text.split("\n"))
        for column, text in row.items()
        if isinstance(text, str)
    )
    return min(lines * _LINE_HEIGHT, _TALLEST_ROW)


def _split_to_fit_cells(text: str) -> Iterator[str]:
    """Splits text that is too long for one cell into parts, between words."""
    limit = _CELL_LIMIT if max(text, default="") <= "\uffff" else _CELL_LIMIT // 2
    start = 0
    while len(text) - start > limit:
        end = max(text.rfind(gap, start, start + limit) for gap in " \n") + 1 or start + limit
        yield text[start:end]
        start = end
    yield text[start:]
