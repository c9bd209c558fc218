"""The paragraphs and tables of a .docx file, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.body import Paragraph, Table, flat
from engine.formats.readers.parts.clock import CLOCK
from engine.formats.readers.parts.office import Package
from engine.formats.readers.parts.xml_tree import attribute, local_name, nearest

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
# Deleted text, the properties whose `tab` is a tab stop, and what floats beside the text.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "drawing", "pict", "object", "Fallback", "rt"}
_COMMENT_EDGES = ("commentRangeStart", "commentRangeEnd", "commentReference")
_NUMBER_FIRST = re.compile(r"\A\s*\d+\.(?=\s|$)")
_TIME_LAST = re.compile(rf"(?:^|\s)[\[(]?{CLOCK}(?: ?[-–] ?{CLOCK})?[\])]?$")
ANCHOR = re.compile("\ufffe([^\uffff]*)\uffff")
"""Matches a marker for the edge of a comment, with its id. XML forbids both characters in real text."""


def contents(package: Package, *, anchored: bool = False) -> list[Paragraph | Table]:
    """The body in order. Page headers, footers, footnotes and comments are in other parts, and stay there.

    If `anchored`, paragraphs in the style Speech have an ANCHOR at each edge of a comment. An edge in any
    other paragraph, such as a speaker's, goes to the start of the speech that follows.
    """
    return list(_body(package.main, style_names(package), [] if anchored else None))


def style_names(package: Package) -> dict[str, str]:
    styles = package.linked("styles")
    return {
        attribute(style, "styleId"): attribute(style.find("{*}name"), "val")
        for style in ([] if styles is None else styles.findall("{*}style"))
    }


def split_heading(text: str) -> tuple[str, str]:
    """The name and the times in a paragraph of the style Speaker."""
    name, times = _NUMBER_FIRST.sub("", text).strip(), ""
    if match := _TIME_LAST.search(name):
        name, times = name[: match.start()], match[0]
    return " ".join(name.split()).removesuffix(":"), times


def comments(package: Package) -> dict[str, tuple[str, str]]:
    """The text and author of each comment, by its identifier."""
    part = package.linked("comments")
    found = [] if part is None else part.findall("{*}comment")
    return {
        attribute(comment, "id").strip(): (text, " ".join(attribute(comment, "author").split()))
        for comment in found
        if (text := flat(_body(comment, {}, None)))
    }


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through content controls and other wrappers."""
    return nearest(parent, tags, _UNSEEN)


def _body(parent: Element, names: dict[str, str], waiting: list[str] | None) -> Iterator[Paragraph | Table]:
    """`waiting` collects anchors for the next paragraph of speech. It is None if comments are ignored."""
    carried: list[str] = []
    edges = () if waiting is None else _COMMENT_EDGES
    for element in _within(parent, "p", "tbl"):
        if local_name(element.tag) == "tbl":
            if carried:
                yield _paragraph(carried, "", waiting)
                carried = []
            rows = (row for row in _within(element, "tr") if row.find("{*}trPr/{*}del") is None)
            yield Table([[flat(_body(cell, names, waiting)) for cell in _within(row, "tc")] for row in rows])
            continue
        for run in _within(element, "t", *CHARACTERS, *edges):
            if (tag := local_name(run.tag)) in edges:
                carried.append(f"\ufffe{attribute(run, 'id').strip()}\uffff")
            else:
                carried.append(CHARACTERS.get(tag, run.text or ""))
        mark = element.find("{*}pPr/{*}rPr")
        if mark is None or not any(local_name(change.tag) in ("del", "moveFrom") for change in mark):
            style = attribute(element.find("{*}pPr/{*}pStyle"), "val")
            yield _paragraph(carried, names.get(style, style).lower(), waiting)
            carried = []
    if carried:
        yield _paragraph(carried, "", waiting)


def _paragraph(parts: list[str], style: str, waiting: list[str] | None) -> Paragraph:
    text = "".join(parts)
    if waiting is None:
        return Paragraph(text, style)
    bare = ANCHOR.sub("", text)
    if style != "speech" or not bare.strip():
        waiting += (anchor[0] for anchor in ANCHOR.finditer(text))
        return Paragraph(bare, style)
    text = "".join(waiting) + text
    waiting.clear()
    return Paragraph(text, style)
