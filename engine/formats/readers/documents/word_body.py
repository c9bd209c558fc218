"""Reads the paragraphs and tables of a .docx file, with its tracked changes all accepted or all rejected."""

import re
from collections.abc import Container, Iterable, Iterator
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.body import Paragraph, Table, join_paragraphs
from engine.formats.readers.parts.clock import CLOCK
from engine.formats.readers.parts.office import OfficePackage
from engine.formats.readers.parts.xml_tree import attribute_value, local_name, nearest_descendants

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
INSERTED, DELETED = ("ins", "moveTo"), ("del", "moveFrom")
NON_TEXT_TAGS = {"pPr", "rPr", "drawing", "pict", "object", "Fallback", "rt"}
"""The tags that are skipped when collecting text: formatting properties, drawings and ruby annotations.

Properties must be skipped because a `tab` element inside them defines a tab stop, not a tab character.
"""
_LEADING_TURN_NUMBER = re.compile(r"\A\s*\d+\.(?=\s|$)")
_TRAILING_TIME = re.compile(rf"(?:^|\s)[\[(]?{CLOCK}(?: ?[-–] ?{CLOCK})?[\])]?$")


def parse_contents(
    package: OfficePackage, *, accepts: bool = True, without: Container[str] = ()
) -> list[Paragraph | Table]:
    """Returns the body's paragraphs and tables, skipping any heading whose text is in `without`.

    Tracked changes are accepted if `accepts` is True, and rejected otherwise.
    """
    return list(
        _paragraphs_and_tables(package.main, style_names(package), DELETED if accepts else INSERTED, without)
    )


def has_tracked_changes(package: OfficePackage) -> bool:
    return any(package.main.find(f".//{{*}}{tag}") is not None for tag in (*INSERTED, *DELETED))


def style_names(package: OfficePackage) -> dict[str, str]:
    styles = package.first_related_part("styles")
    return {
        attribute_value(style, "styleId"): attribute_value(style.find("{*}name"), "val")
        for style in ([] if styles is None else styles.findall("{*}style"))
    }


def styles_in_use(package: OfficePackage) -> set[str]:
    """Returns the lower-case names of the paragraph styles that the document uses."""
    names, keys = (
        style_names(package),
        {attribute_value(use, "val") for use in package.main.iterfind(".//{*}pStyle")},
    )
    return {names.get(key, key).lower() for key in keys}


def split_heading(text: str) -> tuple[str, str]:
    """Splits a speaker heading into its name and its time: "3. Ana [0:04]" gives ("Ana", " [0:04]")."""
    name, times = _LEADING_TURN_NUMBER.sub("", text).strip(), ""
    if match := _TRAILING_TIME.search(name):
        name, times = name[: match.start()], match[0]
    return " ".join(name.split()).removesuffix(":"), times


def comment_texts_by_id(package: OfficePackage) -> dict[str, tuple[str, str]]:
    """Maps each comment's id to its (text, author)."""
    part = package.first_related_part("comments")
    found = [] if part is None else part.findall("{*}comment")
    return {
        attribute_value(comment, "id").strip(): (text, " ".join(attribute_value(comment, "author").split()))
        for comment in found
        if (text := join_paragraphs(_paragraphs_and_tables(comment, {}, DELETED)))
    }


def _paragraphs_and_tables(
    parent: Element, names: dict[str, str], left_out: tuple[str, ...], headings: Container[str] = ()
) -> Iterator[Paragraph | Table]:
    """Yields the paragraphs and tables inside `parent`.

    `left_out` holds the tags of the tracked changes to skip, either `INSERTED` or `DELETED`.
    """
    unseen, text = {*NON_TEXT_TAGS, *left_out}, ""

    def is_left_out(changes: Iterable[Element]) -> bool:
        return any(local_name(change.tag) in left_out for change in changes)

    for element in nearest_descendants(parent, ("p", "tbl"), unseen):
        if local_name(element.tag) == "tbl":
            if text:
                yield Paragraph(text)
                text = ""
            rows = (
                row
                for row in nearest_descendants(element, ("tr",), unseen)
                if not is_left_out(row.iterfind("{*}trPr/*"))
            )
            cells = (nearest_descendants(row, ("tc",), unseen) for row in rows)
            yield Table(
                [
                    [join_paragraphs(_paragraphs_and_tables(cell, names, left_out, headings)) for cell in row]
                    for row in cells
                ]
            )
            continue
        runs = nearest_descendants(element, ("t", "delText", *CHARACTERS), unseen)
        text += "".join(CHARACTERS.get(local_name(run.tag), run.text or "") for run in runs)
        # If a tracked change removes the paragraph mark, the text continues into the next paragraph.
        if not is_left_out(element.iterfind("{*}pPr/{*}rPr/*")):
            key = attribute_value(element.find("{*}pPr/{*}pStyle"), "val")
            style = names.get(key, key).lower()
            if not (style.startswith("heading") and " ".join(text.split()) in headings):
                yield Paragraph(text, style)
            text = ""
    if text:
        yield Paragraph(text)
