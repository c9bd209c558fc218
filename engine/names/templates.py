"""Replacing the names in a Word template's header and footer, which an earlier export may have filled in."""

from collections.abc import Callable
from urllib.parse import quote, unquote

from docx.document import Document
from docx.oxml.ns import qn

from engine.formats.writers.word_template import (
    PLACEHOLDER,
    header_footer_texts,
    headers_and_footers,
    rewrite,
    text_of,
)
from engine.names.contents import is_typed, without_stet_headings
from engine.names.matching import Names, joined


def replace_names(template: Document, names: Names, on_text: Callable[[str], None]) -> None:
    """Replaces names in the text, links, descriptions and watermarks. `on_text` gets each original text."""

    def replaced(text: str) -> str:
        on_text(text)
        return names.in_title(text)

    for nodes in header_footer_texts(template):
        text = PLACEHOLDER.sub(lambda found: "*" * len(found[0]), without_stet_headings(text_of(nodes)))
        on_text(text)
        mentions = joined(text, names.title_mentions(text))
        rewrite(nodes, [(it.start, it.end, it.stand_in) for it in mentions if it.stand_in is not None])
    for part in headers_and_footers(template):
        # A tracked deletion is not shown, but its words are still in the file.
        for deletion in list(part.element.iter(qn("w:del"))):
            deletion.getparent().remove(deletion)
        for element in part.element.iter("{*}*"):
            for key, value in element.items():
                if is_typed(element.tag, key):
                    element.set(key, replaced(value))
            if element.tag == qn("w:instrText") and "HYPERLINK" in (element.text or ""):
                element.text = replaced(element.text)
        for link in part.rels.values():
            if link.is_external and (new := replaced(old := unquote(link.target_ref))) != old:
                link._target = quote(new, safe=":/?#@&=+,;")
