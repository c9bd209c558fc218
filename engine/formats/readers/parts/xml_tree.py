"""Parsing untrusted XML safely."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import cast
from xml.etree.ElementTree import Element

from engine.storage.decoding import UnreadableError

DEPTH_LIMIT = 256
"""The deepest allowed nesting of elements. This is libxml2's limit, and other formats use it too."""

_START = re.compile(
    r"\s*+<(?:\?xml|!DOCTYPE\s|nite:root|ANNOTATION_DOCUMENT|(?:tt:)?tt\s|(?:Trans|TEI)[\s>]|timedtext)"
)


def load_xml(text: str) -> Element | None:
    """Parses XML text, or returns None if the text doesn't start like XML."""
    return parse_xml(text.lstrip().encode(errors="replace"), "utf-8") if _START.match(text) else None


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """Parses XML and returns the root element, without expanding entities or using the network."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise UnreadableError(
                f"its XML is nested deeper than the limit of {DEPTH_LIMIT} levels"
            ) from error
        if "too long" in error.msg or "huge text" in error.msg or "Buffer size limit" in error.msg:
            raise UnreadableError("its XML has a run of text longer than the limit of 10 MB") from error
        if "amplification" in error.msg or "entity reference loop" in error.msg:
            raise UnreadableError("its XML declares entities, which Stet doesn't expand") from error
        raise UnreadableError(f"its XML is cut off or damaged at line {error.lineno}") from error
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise UnreadableError("its XML declares entities, which Stet doesn't expand")
    return cast(Element, root)


def nearest_descendants(
    parent: Iterable[Element], tags: Container[str], skipped: Container[str]
) -> Iterator[Element]:
    """Yields the outermost descendants with a tag in `tags`, without looking inside `skipped` tags."""
    for child in parent:
        tag = local_name(child.tag)
        if tag in tags:
            yield child
        elif tag not in skipped:
            yield from nearest_descendants(child, tags, skipped)


def attribute_value(element: Element | None, name: str) -> str:
    """Returns the attribute with this name in any namespace, or "" if it or the element is missing."""
    pairs = [] if element is None else element.items()
    return next((value for key, value in pairs if local_name(key) == name), "")


def local_name(name: object) -> str:
    """Strips the namespace from a tag or attribute name: "{http://...}body" gives "body"."""
    return str(name).rpartition("}")[2]
