"""Writes Word files: running text with speakers' names, a table of turns for NVivo, or a table of quotes.

The body is built as raw XML, since python-docx can't write tracked changes and gets slower as a document
grows.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from io import BytesIO
from itertools import chain
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from engine.clock import clock, padded_clock
from engine.errors import StetError
from engine.formats.options import Details, ExportOptions, Layout, Quote
from engine.formats.readers.parts.office import UNPACKED_LIMIT
from engine.formats.writers.quotes import commented_quotes
from engine.formats.writers.turns import RenderedTurn, one_line, stamped_turns
from engine.formats.writers.word_speech import (
    SpeechWriter,
    compact_layout_xml,
    paragraph_xml,
    run_xml,
    section_headings_xml,
)
from engine.formats.writers.word_styles import add_missing_styles
from engine.formats.writers.word_template import blank_document, text_width
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript

_BODY_LIMIT = UNPACKED_LIMIT * 9 // 10
"""The most bytes of XML in the body. Any more, and the file would be too large for Stet to reopen."""
_STYLE_ID = re.compile(r'(?<=<w:[pr]Style w:val=)"(\w+)"')
_WIDTHS = {"Turn": 720, "Timespan": 1950, "Time": 1000, "Speaker": 1750, "Comment": 2300, "File": 1500}
"""Column widths in twentieths of a point. The column of speech takes the remaining width."""
_BORDER_ATTRIBUTES = 'w:val="single" w:sz="4" w:space="0" w:color="C9CFD8"'
_TABLE_PROPERTIES = (
    f"<w:tblBorders><w:top {_BORDER_ATTRIBUTES}/><w:bottom {_BORDER_ATTRIBUTES}/>"
    f"<w:insideH {_BORDER_ATTRIBUTES}/></w:tblBorders>"
    '<w:tblLayout w:type="fixed"/><w:tblCellMar><w:top w:w="80" w:type="dxa"/>'
    '<w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>'
)
_ROW_PROPERTIES = "trPr"
"""A special key in a row's dictionary of cells, which holds the XML of the row's properties."""
_NO_LINE_NUMBER = "<w:suppressLineNumbers/>"
_SHADED = '<w:shd w:val="clear" w:color="auto" w:fill="EEF1F5"/>'
# In a table cell, a name has no space above it and is not kept with the next row.
_SPEAKER_CELL_PROPERTIES = '<w:keepNext w:val="0"/><w:spacing w:before="0" w:line="276" w:lineRule="auto"/>'


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    now = datetime.now(UTC).replace(microsecond=0)
    details = _detail_texts(transcript, options.details or Details())
    title = one_line(transcript.title or options.name or "Transcript")
    document = blank_document(options, {"title": title, **details}, now)
    style_ids, width = add_missing_styles(document), text_width(document)
    turns = [] if options.quotes else stamped_turns(transcript, options)
    writer = SpeechWriter(document, options, now, languages_of(transcript), turns)
    if options.quotes:
        parts = _table_of_quotes(commented_quotes(transcript, options), options, width)
    elif options.layout is Layout.TABLE:
        parts = _table_of_turns(turns, writer, options, width)
    elif options.layout is Layout.COMPACT:
        parts = compact_layout_xml(turns, writer, options)
    else:
        parts = _running_text_xml(turns, writer, options)
    block = _details_block_xml(details) if options.details else ""
    body = chain([paragraph_xml("Title", run_xml(title), _NO_LINE_NUMBER), block], parts)
    return _save_with_body(document, (_with_style_ids(xml, style_ids) for xml in body))


def _with_style_ids(xml: str, style_ids: Mapping[str, str]) -> str:
    """Replaces Stet's style ids in the XML with the template's ids for the same styles."""
    return _STYLE_ID.sub(lambda ours: quoteattr(style_ids.get(ours[1], ours[1])), xml)


def _save_with_body(document: Document, body: Iterable[str]) -> bytes:
    """Returns the bytes of the Word file, with `body` as the XML of its content.

    The XML is written straight into the archive, because parsing it would need 15 times its size in memory.
    """
    root = parse_xml(f"<w:document {nsdecls('w', 'r')}><w:body/></w:document>")
    root.body.append(document.element.body.sectPr)
    document.part._element = root
    blank, result = BytesIO(), BytesIO()
    document.save(blank)
    with ZipFile(blank) as old, ZipFile(result, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            with new.open(name, "w") as part:
                if name == document.part.partname.membername:
                    head, opening, section = old.read(name).partition(b"<w:body>")
                    part.writelines(chain([head, opening], _encode_within_limit(body), [section]))
                else:
                    part.write(old.read(name))
    return result.getvalue()


def _encode_within_limit(body: Iterable[str]) -> Iterator[bytes]:
    size = 0
    for encoded in map(str.encode, body):
        size += len(encoded)
        if size > _BODY_LIMIT:
            raise StetError(
                f"it is too long for Word, at over {_BODY_LIMIT // 2**20} MB; export it as plain text"
            )
        yield encoded


def _detail_texts(transcript: Transcript, details: Details) -> dict[str, str]:
    speakers = dict.fromkeys([*(turn.speaker for turn in transcript.turns), *transcript.speakers])
    named = [name for name in speakers if name]
    listed = ("; " if any("," in name for name in named) else ", ").join(named)
    details = replace(details, participants=details.participants or listed)
    return {field: one_line(text) for field, text in asdict(details).items()}


def _details_block_xml(details: Mapping[str, str]) -> str:
    lines = [
        run_xml(f"{name.capitalize()}:\t", "DetailsLabel") + run_xml(text)
        for name, text in details.items()
        if text
    ]
    last = _NO_LINE_NUMBER + '<w:spacing w:after="280"/>'
    return "".join(
        paragraph_xml("Details", line, last if number == len(lines) else _NO_LINE_NUMBER)
        for number, line in enumerate(lines, 1)
    )


def _running_text_xml(
    turns: Sequence[RenderedTurn], writer: SpeechWriter, options: ExportOptions
) -> Iterator[str]:
    previous_has_heading = False
    for turn in turns:
        number = f"{turn.number}." if options.turn_numbers else ""
        parts = run_xml(number, "TurnNumber"), run_xml(turn.speaker), run_xml(turn.stamp(options), "Time")
        heading = run_xml("  ").join(filter(None, parts))
        yield section_headings_xml(turn)
        # After a turn with a heading, write even an empty one. Otherwise the turns would look like one.
        if heading or previous_has_heading:
            yield paragraph_xml(
                "Speaker", writer.label_xml(turn, heading), writer.deleted_paragraph_mark_xml(turn.number)
            )
        previous_has_heading = bool(heading)
        yield from writer.paragraphs(turn)


def _table_of_turns(
    turns: Sequence[RenderedTurn], writer: SpeechWriter, options: ExportOptions, width: int
) -> Iterator[str]:
    """Yields the XML of a table with a row for each turn, and a new row at each timestamp within one."""
    wanted = {"Turn": options.turn_numbers, "Timespan": options.times, "Speaker": True, "Content": True}
    rows = (
        {
            "Turn": paragraph_xml("TableText", run_xml(str(turn.number), "TurnNumber")),
            "Timespan": paragraph_xml("TableText", run_xml(_format_timespan(begins, ends), "Time")),
            "Speaker": paragraph_xml("Speaker", run_xml(turn.speaker), _SPEAKER_CELL_PROPERTIES),
            "Content": content if row else section_headings_xml(turn) + content,
            _ROW_PROPERTIES: writer.deleted_row_xml(turn),
        }
        for turn in turns
        for row, ((_, begins, ends), content) in enumerate(
            zip(turn.segments(), writer.paragraphs(turn, split_at_stamps=True), strict=True)
        )
    )
    return _table_xml(wanted, rows, width)


def _table_of_quotes(quotes: Sequence[Quote], options: ExportOptions, width: int) -> Iterator[str]:
    def paragraphs_xml(style: str, text: str) -> str:
        return "".join(paragraph_xml(style, run_xml(line)) for line in text.split("\n"))

    timed = options.times and any(quote.begins is not None for quote in quotes)
    wanted = {
        "File": any(quote.file for quote in quotes),
        "Time": timed,
        "Speaker": any(quote.speaker for quote in quotes),
        "Quote": True,
        "Comment": any(quote.comment or not quote.file for quote in quotes),
    }
    rows = (
        {
            "Time": paragraph_xml(
                "TableText", "" if quote.begins is None else run_xml(clock(quote.begins), "Time")
            ),
            "File": paragraphs_xml("TableText", one_line(quote.file)),
            "Speaker": paragraph_xml("Speaker", run_xml(quote.speaker), _SPEAKER_CELL_PROPERTIES),
            "Quote": paragraphs_xml("Speech", quote.words),
            "Comment": paragraphs_xml("TableText", quote.comment),
        }
        for quote in quotes
    )
    return _table_xml(wanted, rows, width)


def _table_xml(wanted: Mapping[str, bool], rows: Iterable[Mapping[str, str]], width: int) -> Iterator[str]:
    """Yields a table's XML. `wanted` says which columns to show; each row maps headings to paragraphs."""
    columns = [heading for heading in wanted if wanted[heading]]
    rest = max(width - sum(_WIDTHS.get(heading, 0) for heading in columns), width // 3)
    widths = {heading: _WIDTHS.get(heading, rest) for heading in columns}

    def row_cells_xml(contents: Mapping[str, str], shading: str = "") -> str:
        return "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{shading}</w:tcPr>{contents[heading]}</w:tc>'
            for heading, width in widths.items()
        )

    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths.values())
    headings = row_cells_xml(
        {heading: paragraph_xml("TableHeading", run_xml(heading)) for heading in widths}, _SHADED
    )
    yield f'<w:tbl><w:tblPr><w:tblW w:w="{width}" w:type="dxa"/>{_TABLE_PROPERTIES}</w:tblPr>'
    yield f"<w:tblGrid>{grid}</w:tblGrid>"
    yield f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{headings}</w:tr>"
    for row in rows:
        yield f"<w:tr>{row.get(_ROW_PROPERTIES, '')}{row_cells_xml(row)}</w:tr>"
    # Word requires a paragraph after a table.
    yield "</w:tbl><w:p/>"


def _format_timespan(begins: float | None, ends: float | None) -> str:
    if begins is None:
        return ""
    if ends is None:
        return padded_clock(begins)
    # A span lasts at least a second, or a short turn would show the same start and end.
    return f"{padded_clock(begins)}-{padded_clock(max(ends, begins + 1))}"
