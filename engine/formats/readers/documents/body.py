"""A common model of Word, RTF, OpenDocument, HTML and PDF files: a sequence of paragraphs and tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.formats.readers.parts.header import split_header
from engine.formats.readers.parts.outcome import Reading, Role, describe_left_out
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript
from engine.formats.readers.tables import columns, rows

_LONGEST_FIELD = 120


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    """The paragraph's text, with a line feed for each line break."""
    style: str = ""
    """The style's name in lower case, using Word's names, such as "title" or "heading 1"."""


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[str]]
    """The cells of each row. A line feed separates the paragraphs within a cell."""


@dataclass(frozen=True)
class Document:
    kind: str
    items: Sequence[Paragraph | Table]
    left_out: tuple[str, ...] = ()


def texts_of_item(item: Paragraph | Table) -> list[str]:
    """Returns a paragraph's text as a one-item list, or the texts of all of a table's cells."""
    return [item.text] if isinstance(item, Paragraph) else [cell for row in item.rows for cell in row]


def join_paragraphs(items: Iterable[Paragraph | Table]) -> str:
    """Joins the contents of a cell or a comment into one string, with a line for each paragraph."""
    texts = (text for item in items for text in texts_of_item(item))
    return "\n".join(text.strip(" \t\n") for text in texts if text.strip())


def split_title(items: Sequence[Paragraph | Table]) -> tuple[str | None, list[Paragraph | Table]]:
    """Returns the document's title, if any, and the other non-empty items.

    The first paragraph is the title if it has the Title style or is the only top-level heading.
    """
    filled = [item for item in items if isinstance(item, Table) or item.text.strip()]
    headings = [item for item in filled if isinstance(item, Paragraph) and item.style == "heading 1"]
    first = filled[0] if filled else None
    if isinstance(first, Paragraph) and (first.style == "title" or (headings == [first] and filled[1:])):
        return " ".join(first.text.split()), filled[1:]
    return None, filled


def heading_texts(items: Sequence[Paragraph | Table]) -> set[str]:
    return {item.text for item in items if isinstance(item, Paragraph) and item.style.startswith("heading")}


def to_plain_lines(items: Sequence[Paragraph | Table]) -> Iterator[str]:
    """Yields the lines of each paragraph or cell, followed by a blank line.

    In a two-column form, each row becomes one line, such as "Date: 3 May".
    """
    for item in items:
        texts = texts_of_item(item)
        if isinstance(item, Table) and len(items) > 1 and all(map(_is_form_field, item.rows)):
            texts = [f"{name.removesuffix(':')}: {value}" for name, value in item.rows]
        for text in texts:
            yield from text.split("\n")
            yield ""


def read_tables(document: Document, chosen: Sequence[Role]) -> Reading | None:
    """Reads a document whose speech is mostly in tables with a row for each turn. Returns None otherwise."""
    title, items = split_title(document.items)
    tables = {
        at: item for at, item in enumerate(items) if isinstance(item, Table) and any(texts_of_item(item))
    }
    main = main_table(items)
    layouts = {
        at: columns.infer_layout(
            table.rows, chosen if main and len(table.rows[-1]) == len(main.rows[-1]) else ()
        )
        for at, table in tables.items()
    }
    found = {at: rows.rows_to_passages(layout) for at, layout in layouts.items() if layout.is_sure}
    outside = sum(len(item.text) for item in items if isinstance(item, Paragraph))
    if not found or (not chosen and sum(len(p.text) for each in found.values() for p in each) <= outside):
        return None
    first = min(found)
    heading, passages = split_header(list(to_plain_lines(items[:first])), titled=title is not None)
    for at, item in enumerate(items[first:], first):
        passages += (
            found[at] if at in found else (Passage(text, joint=Joint.TURN) for text in texts_of_item(item))
        )
    largest = max((layouts[at] for at in found), key=lambda layout: len(layout.rows))
    skipped = describe_left_out("column", (name for at in found for name in layouts[at].skipped))
    reading = Reading(
        assemble_transcript(passages, title or heading), f"a table in {document.kind}", is_text=True
    )
    return replace(reading, left_out=(*document.left_out, *skipped), columns=largest.columns)


def main_table(items: Sequence[Paragraph | Table]) -> Table | None:
    """Returns the table with the most text, ignoring tables that have only one column."""
    tables = (item for item in items if isinstance(item, Table) and any(row[1:] for row in item.rows))
    return max(tables, key=lambda table: sum(map(len, texts_of_item(table))), default=None)


def _is_form_field(row: Sequence[str]) -> bool:
    """Whether a table row is a short name and value, such as "Date" and "3 May"."""
    return len(row) == 2 and all(0 < len(cell) <= _LONGEST_FIELD and "\n" not in cell for cell in row)
