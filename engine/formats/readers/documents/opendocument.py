"""Reads LibreOffice documents and spreadsheets: .odt and .ods, and their flat XML forms."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.body import Document, Paragraph, Table, join_paragraphs
from engine.formats.readers.parts.office import Archive
from engine.formats.readers.parts.xml_tree import attribute_value, local_name, nearest_descendants
from engine.storage.decoding import UnreadableError

_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_SKIPPED_PART_NAMES = {"note": "the footnotes", "annotation": "the comments", "text-box": "the text boxes"}
_SKIPPED_TAGS = {
    *_SKIPPED_PART_NAMES,
    "tracked-changes",
    "frame",
    "custom-shape",
    "ruby-text",
    "table-of-content",
}
_SPACES = re.compile(r"[ \t\r\n]+")
_MOST_REPEATS = 16
"""The limit on a repeat count for spaces or cells, so that a small file can't expand enormously."""


def read_content_xml(archive: Archive) -> Element | None:
    """Returns the root of content.xml, or None if the archive is not an OpenDocument file."""
    manifest = archive.part("META-INF/manifest.xml")
    if manifest is not None and manifest.find(".//{*}encryption-data") is not None:
        raise UnreadableError("it has a password; save it without one")
    return archive.part("content.xml")


def parse_contents(root: Element) -> Document | None:
    body = root.find("{*}body") if "opendocument" in root.tag else None
    if body is None:
        return None
    styles = root.iterfind("{*}automatic-styles/{*}style")
    parents = {
        attribute_value(style, "name"): attribute_value(style, "parent-style-name") for style in styles
    }
    left_out = tuple(
        name for tag, name in _SKIPPED_PART_NAMES.items() if body.find(f".//{{*}}{tag}") is not None
    )
    return Document("OpenDocument", list(_paragraphs_and_tables(body, parents)), left_out)


def _paragraphs_and_tables(parent: Element, parents: dict[str, str]) -> Iterator[Paragraph | Table]:
    for element in nearest_descendants(parent, ("p", "h", "table"), _SKIPPED_TAGS):
        if local_name(element.tag) == "table":
            yield Table(
                [_cell_texts(row) for row in nearest_descendants(element, ("table-row",), _SKIPPED_TAGS)]
            )
        else:
            style = attribute_value(element, "style-name")
            name = (parents.get(style) or style).replace("_20_", " ").lower()
            yield Paragraph("".join(_text_runs(element)), name)


def _cell_texts(row: Element) -> list[str]:
    cells: list[str] = []
    for cell in row:
        text = join_paragraphs(_paragraphs_and_tables(cell, {}))
        cells += [text] * (_repeat_count(cell, "number-columns-repeated") if len(text) < 100 else 1)
    return cells


def _text_runs(element: Element) -> Iterator[str]:
    yield _SPACES.sub(" ", element.text or "")
    for child in element:
        tag = local_name(child.tag)
        if tag in _CHARACTERS or tag == "s":
            yield _CHARACTERS.get(tag, " " * _repeat_count(child, "c"))
        elif tag not in _SKIPPED_TAGS:
            yield from _text_runs(child)
        yield _SPACES.sub(" ", child.tail or "")


def _repeat_count(element: Element, name: str) -> int:
    count = attribute_value(element, name)[:9]
    return min(int(count), _MOST_REPEATS) if count.isdecimal() else 1
