"""Finds and replaces names in a Word template's header and footer, which may come from another interview."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from docx.document import Document
from docx.oxml.ns import qn

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.writers.word_template import (
    PLACEHOLDER,
    blank_document,
    edit_text_nodes,
    header_footer_texts,
    headers_and_footers,
    text_of_nodes,
)
from engine.names.contents import is_typed_by_person, without_stet_headings
from engine.names.matching import NameMatcher, join_adjacent_mentions

_DESCRIPTIONS = ("descr", "alt", "title", "tooltip", "string")
"""The XML attributes that hold a picture's description, a link's tooltip or a watermark's text."""


def template_texts(path: Path) -> tuple[str, ...]:
    """Returns the texts that an export would copy from a template's headers and footers.

    An unreadable template gives (). The export itself reports that error.
    """
    try:
        status = path.stat()
        return _read_template_texts(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except (OSError, StetError):
        return ()


@lru_cache(maxsize=1)
def _read_template_texts(path: Path, stamp: tuple[int, ...]) -> tuple[str, ...]:
    """Reads the texts. `stamp` is unused, except to invalidate the cache when the file changes."""
    texts: list[str] = []

    def collect_texts(template: Document) -> None:
        texts.extend(map(_text_with_placeholders_masked, header_footer_texts(template)))
        for part in headers_and_footers(template):
            texts.extend(it.get(key, "") for it in part.element.iter("{*}*") for key in _DESCRIPTIONS)
            texts.extend(unquote(link.target_ref) for link in part.rels.values() if link.is_external)

    options = ExportOptions(template=path, adapt_template=collect_texts)
    blank_document(options, defaultdict(str), datetime.now(UTC))
    return tuple(text for text in dict.fromkeys(texts) if text.strip())


def _text_with_placeholders_masked(nodes: list[Any]) -> str:
    """Returns a paragraph's text, with the placeholders and Stet's own headings masked."""
    return PLACEHOLDER.sub(lambda found: "*" * len(found[0]), without_stet_headings(text_of_nodes(nodes)))


def replace_names(template: Document, names: NameMatcher, on_text: Callable[[str], None]) -> None:
    """Replaces names in the template's text, links, picture descriptions and watermarks.

    `on_text` is called with each text before its names are replaced.
    """

    def report_and_replace(text: str) -> str:
        on_text(text)
        return names.replace_in_title(text)

    for nodes in header_footer_texts(template):
        on_text(text := _text_with_placeholders_masked(nodes))
        mentions = join_adjacent_mentions(text, names.title_mentions(text))
        edit_text_nodes(
            nodes, [(it.start, it.end, it.pseudonym) for it in mentions if it.pseudonym is not None]
        )
    for part in headers_and_footers(template):
        # Remove tracked deletions, whose words are hidden but still in the file.
        for deletion in list(part.element.iter(qn("w:del"))):
            deletion.getparent().remove(deletion)
        for element in part.element.iter("{*}*"):
            for key, value in element.items():
                if is_typed_by_person(element.tag, key):
                    element.set(key, report_and_replace(value))
            if element.tag == qn("w:instrText") and "HYPERLINK" in (element.text or ""):
                element.text = report_and_replace(element.text)
        for link in part.rels.values():
            if link.is_external and (new := report_and_replace(old := unquote(link.target_ref))) != old:
                link._target = quote(new, safe=":/?#@&=+,;")
