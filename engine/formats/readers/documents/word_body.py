"""The paragraphs and tables of a .docx file, as they read with every tracked change accepted, or rejected."""

import re
from collections.abc import Container, Iterable, Iterator
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.body import Paragraph, Table, flat
from engine.formats.readers.parts.clock import CLOCK
from engine.formats.readers.parts.office import Package
from engine.formats.readers.parts.xml_tree import attribute, local_name, nearest

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
INSERTED, DELETED = ("ins", "moveTo"), ("del", "moveFrom")
BESIDE_THE_TEXT = {"pPr", "rPr", "drawing", "pict", "object", "Fallback", "rt"}
"""The properties, whose `tab` is a tab stop, and what floats beside the text."""
_NUMBER_FIRST = re.compile(r"\A\s*\d+\.(?=\s|$)")
_TIME_LAST = re.compile(rf"(?:^|\s)[\[(]?{CLOCK}(?: ?[-–] ?{CLOCK})?[\])]?$")


def contents(
    package: Package, *, accepts: bool = True, without: Container[str] = ()
) -> list[Paragraph | Table]:
    """The body in order, without these headings. Headers, footnotes and comments are in other parts."""
    return list(_body(package.main, style_names(package), DELETED if accepts else INSERTED, without))


def has_tracked_changes(package: Package) -> bool:
    return any(package.main.find(f".//{{*}}{tag}") is not None for tag in (*INSERTED, *DELETED))


def style_names(package: Package) -> dict[str, str]:
    styles = package.linked("styles")
    return {
        attribute(style, "styleId"): attribute(style.find("{*}name"), "val")
        for style in ([] if styles is None else styles.findall("{*}style"))
    }


def styles_in_use(package: Package) -> set[str]:
    """The names of the paragraphs' styles, in lower case."""
    names, keys = (
        style_names(package),
        {attribute(use, "val") for use in package.main.iterfind(".//{*}pStyle")},
    )
    return {names.get(key, key).lower() for key in keys}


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
        if (text := flat(_body(comment, {}, DELETED)))
    }


def _body(
    parent: Element, names: dict[str, str], left_out: tuple[str, ...], headings: Container[str] = ()
) -> Iterator[Paragraph | Table]:
    """`left_out` has the tags of the tracked changes whose content is not read."""
    unseen, text = {*BESIDE_THE_TEXT, *left_out}, ""

    def is_left_out(changes: Iterable[Element]) -> bool:
        return any(local_name(change.tag) in left_out for change in changes)

    for element in nearest(parent, ("p", "tbl"), unseen):
        if local_name(element.tag) == "tbl":
            if text:
                yield Paragraph(text)
                text = ""
            rows = (
                row for row in nearest(element, ("tr",), unseen) if not is_left_out(row.iterfind("{*}trPr/*"))
            )
            cells = (nearest(row, ("tc",), unseen) for row in rows)
            yield Table([[flat(_body(cell, names, left_out, headings)) for cell in row] for row in cells])
            continue
        runs = nearest(element, ("t", "delText", *CHARACTERS), unseen)
        text += "".join(CHARACTERS.get(local_name(run.tag), run.text or "") for run in runs)
        # A paragraph whose end is left out runs on into the next.
        if not is_left_out(element.iterfind("{*}pPr/{*}rPr/*")):
            key = attribute(element.find("{*}pPr/{*}pStyle"), "val")
            style = names.get(key, key).lower()
            if not (style.startswith("heading") and " ".join(text.split()) in headings):
                yield Paragraph(text, style)
            text = ""
    if text:
        yield Paragraph(text)
