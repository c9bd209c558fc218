"""Reads HTML: saved web pages, podcast transcripts, noScribe and oTranscribe files, and SAMI captions."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import cast
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.body import Document, Paragraph, Table, join_paragraphs
from engine.formats.readers.parts.clock import CLOCK, format_stamp, number_to_seconds, parse_time_span
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.xml_tree import DEPTH_LIMIT, nearest_descendants
from engine.storage.decoding import UnreadableError

_START = re.compile(
    r"(?is)\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.{0,2000}?-->\s*+)*+<(?:!doctype html|(?:html|sami|head|body|meta"
    r"|title|style|link|main|article|section|div|p|h[1-6]|cite|time|table|dl|[ou]l|pre|blockquote)[\s>/]"
    r"|(b|strong|span|a|font)[\s>].{0,300}?</\1>.{0,5000}?<(?:br|p)\b)"
)
_BLOCKS = set(
    "address article blockquote body caption center dd details div dl dt figure footer form h1 h2 h3 h4 h5"
    " h6 header hr li main ol p pre section summary table td th tr ul".split()
)
_SKIPPED_TAGS = set(
    "head script style template noscript svg iframe audio video button select textarea rt del".split()
)
_MENUS_AND_MARGINS = (
    "//nav | //aside | //*[@role='navigation' or @role='contentinfo'] | //*[self::header or self::footer]"
    "[not(ancestor::article | ancestor::main | ancestor::section | ancestor::li | ancestor::blockquote)]"
    " | //div[@title='header' or @title='footer' or @id='footer' or @id='sidebar' or @id='menu']"
)
_NOSCRIBE_ANCHOR = re.compile(r"ts_(\d{1,10})_(\d{1,10})(?:_.*)?")
_SYNC = re.compile(r"""(?i)<sync\s+start\s*=\s*["']?(\d{1,10})[^<>]{0,80}>""")
"""Matches the <SYNC> tags of SAMI captions.

They are replaced before parsing, because they are seldom closed and would exceed the nesting limit.
"""
_SHOWN_STAMP = re.compile(r" ?\[\d\d:\d\d:\d\d\]")
_TIME = re.compile(rf"[\[(]?{CLOCK}[\])]?")
_BRACKETED_STAMP = re.compile(r"[\[(] (\[[\d:.]{12}\]) [\])]")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_PADDING = re.compile(r" *\n *|(?<= ) +")


def parse_contents(text: str) -> Document | None:
    if not _START.match(text):
        return None
    root = parse_html(_SYNC.sub(lambda tag: f"<p>{format_stamp(int(tag[1]) / 1000)}</p>", text))
    menus = [element for element in root.xpath(_MENUS_AND_MARGINS) if _text_length(element)]  # type: ignore[attr-defined]
    body = _main_content_element(root, _text_length(root))
    left_out = ("the page's menus and margins",) if menus or body is not root else ()
    for element in menus:
        element.set("hidden", "")
    return Document("HTML", paragraphs_and_tables(body), left_out)


def parse_html(text: str) -> Element:
    """Parses HTML without running scripts or fetching anything."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    # When lxml hits a size or depth limit, it returns a truncated tree without raising, so check its log.
    for error in parser.error_log.filter_from_errors():
        is_fatal = error.level == etree.ErrorLevels.FATAL
        if is_fatal and "depth" in error.message:
            raise UnreadableError(f"its HTML is nested deeper than the limit of {DEPTH_LIMIT} levels")
        # The older libxml2 in lxml's Windows wheel stops at a huge text too, but doesn't call that fatal.
        if is_fatal or "huge text" in error.message:
            raise UnreadableError("its HTML has a run of text longer than the limit of 10 MB")
    return cast(Element, etree.Element("html") if root is None else root)


def paragraphs_and_tables(element: Element) -> list[Paragraph | Table]:
    found: list[Paragraph | Table] = []
    style = ""
    for is_text, run in groupby(_text_runs_and_blocks(element), lambda piece: isinstance(piece, str)):
        if is_text:
            text = _PADDING.sub(lambda gap: gap[0].strip(" "), "".join(map(str, run)))
            text = _BRACKETED_STAMP.sub(r"\1", text)
            found.append(Paragraph(text.replace("\xa0", " ").strip(), style))
            continue
        for piece in run:
            if isinstance(piece, Paragraph) and not piece.text:
                style = piece.style
            elif not isinstance(piece, str):
                found.append(piece)
    return found


def _main_content_element(root: Element, length: int) -> Element:
    """Returns the page's <article> or <main> element if that holds most of the text, and otherwise `root`."""
    for path in (".//article", ".//main"):
        part = max(root.findall(path)[:20], key=_text_length, default=None)
        if part is not None and length < 2 * _text_length(part) < 2 * length:
            return part
    return root


def _text_length(element: Element) -> int:
    direct_length = len((element.text or "").strip()) + sum(
        len((child.tail or "").strip()) for child in element
    )
    return direct_length + sum(_text_length(child) for child in element if child.tag not in _SKIPPED_TAGS)


def _text_runs_and_blocks(element: Element) -> Iterator[str | Paragraph | Table]:
    """Yields an element's content in order, as strings, tables and paragraphs.

    An empty `Paragraph` marks each boundary of an HTML block, and carries the style of the text that follows.
    """
    yield _SPACES.sub(" ", element.text or "")
    for child in element:
        tag = child.tag
        if tag in _SKIPPED_TAGS or child.get("hidden") is not None:
            pass
        elif tag == "br":
            yield "\n"
        elif tag == "pre":
            yield Paragraph("".join(child.itertext()).replace("\r\n", "\n").replace("\r", "\n"))
        elif tag == "table" and (table := _parse_table(child)):
            yield table
        elif tag in _BLOCKS:
            yield Paragraph("", f"heading {tag[1]}" if tag[1:].isdecimal() else "")
            yield from _text_runs_and_blocks(child)
            yield Paragraph("")
        elif (timed := _text_with_timestamp(child)) is not None:
            yield timed
        else:
            yield from _text_runs_and_blocks(child)
        yield _SPACES.sub(" ", child.tail or "")


def _parse_table(table: Element) -> Table | None:
    """Converts an HTML table.

    Returns None if it is a single row or holds other tables, as page layouts do.
    """
    rows = [
        list(nearest_descendants(row, ("td", "th"), ())) for row in nearest_descendants(table, ("tr",), ())
    ]
    if len(rows) < 2 or table.find(".//table") is not None:
        return None
    return Table([[join_paragraphs(paragraphs_and_tables(cell)) for cell in row] for row in rows])


def _text_with_timestamp(element: Element) -> str | None:
    """Returns an element's text with its time as a bracketed timestamp, or None if it carries no time."""
    if anchor := _NOSCRIBE_ANCHOR.fullmatch(element.get("name") or element.get("href") or ""):
        text = _SHOWN_STAMP.sub("", _SPACES.sub(" ", "".join(element.itertext())))
        return (
            f" {format_stamp(int(anchor[1]) / 1000, int(anchor[2]) / 1000)} {text}" if text.strip() else text
        )
    given = element.get("data-timestamp")
    if element.tag not in ("time", "a", "span") or len(element) > 1:
        return None
    shown = "".join(element.itertext()).strip()
    if _TIME.fullmatch(shown) and (given is not None or element.tag != "span" or element.get("class")):
        time = number_to_seconds(given)
        return f" {format_stamp((parse_time_span(f'{given} {shown}')[0] or 0) if time is None else time)} "
    return None


def otranscribe_contents(root: JsonNode) -> Document | None:
    """Reads oTranscribe's .otr files: JSON that holds the editor's HTML, with a span for each timestamp."""
    page = root["text"].value
    if not isinstance(page, str) or "segments" in root or "result" in root:
        return None
    if not ("media" in root or "media-time" in root or "data-timestamp" in page or "</p>" in page):
        return None
    return Document("oTranscribe", paragraphs_and_tables(parse_html(f"<body>{root['text'].text}")))
