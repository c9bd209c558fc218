"""Creates the empty Word document for an export: Stet's default, or a template with its text removed."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import PartFactory
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.package import Package
from docx.parts.document import DocumentPart
from docx.shared import Inches, Mm, Twips

from engine.errors import StetError
from engine.formats.options import ExportOptions, Paper
from engine.formats.readers.parts.office import UNPACKED_LIMIT
from engine.formats.writers.word_styles import add_default_styles
from engine.storage.atomic import read_error

_PAPERS = {Paper.A4: (Mm(210), Mm(297)), Paper.LETTER: (Inches(8.5), Inches(11))}
_KEPT_PARTS = ("/styles", "/settings", "/theme", "/fontTable", "/webSettings", "/header", "/footer")
"""The endings of the relationship types that are kept. Other parts belong to the template's old text."""
_DROPPED_SETTINGS = (
    *("attachedTemplate", "docVars", "documentProtection", "endnotePr", "footnotePr", "mailMerge"),
    *("proofState", "trackRevisions", "writeProtection"),
)
_AFTER_LINE_NUMBERS = (
    *("pgNumType", "cols", "formProt", "vAlign", "noEndnote", "titlePg", "textDirection", "bidi"),
    *("rtlGutter", "docGrid"),
)
"""The elements that must come after `w:lnNumType` in a section. Word rejects any other order."""
PLACEHOLDER = re.compile(r"\{(title|date|place|participants)\}", re.IGNORECASE)
_PROPERTY_LIMIT = 255
_FOOTER_LIMIT = 80

# Register the .dotx content type, so that python-docx opens templates like documents.
PartFactory.part_type_for[CONTENT_TYPE.WML_DOCUMENT_MAIN.replace("document.main", "template.main")] = (
    DocumentPart
)


def blank_document(options: ExportOptions, fields: Mapping[str, str], now: datetime) -> Document:
    """Returns the document to export into. `fields` has the title and details for template placeholders."""
    document = open_template(options.template) if options.template else _default_document()
    section = document.sections[0]
    if options.paper or not (options.template and section.page_width and section.page_height):
        size = _PAPERS[options.paper or Paper.A4]
        is_wide = section.orientation is WD_ORIENTATION.LANDSCAPE
        section.page_width, section.page_height = size[::-1] if is_wide else size
    if options.template:
        old_titles = _clear_old_title(document)
        if options.adapt_template:
            options.adapt_template(document)
        _fill_placeholders(document, fields)
        for node in old_titles:
            node.text = _shorten_for_footer(fields["title"])
    else:
        _add_footer(document, fields["title"])
    if options.line_numbers and section._sectPr.find(qn("w:lnNumType")) is None:
        numbering = parse_xml(f'<w:lnNumType {nsdecls("w")} w:countBy="1" w:restart="continuous"/>')
        section._sectPr.insert_element_before(numbering, *(f"w:{tag}" for tag in _AFTER_LINE_NUMBERS))

    properties = document.core_properties
    properties._element.clear()
    properties.title = fields["title"][:_PROPERTY_LIMIT]
    properties.created = properties.modified = now
    return document


def text_width(document: Document) -> int:
    """Returns the width between the page's margins, in twentieths of a point."""
    section = document.sections[0]
    edges = (section.left_margin, section.right_margin, section.gutter)
    return round(((section.page_width or 0) - sum(edge or 0 for edge in edges)) / Twips(1))


def open_template(path: Path) -> Document:
    """Opens a .docx or .dotx, keeping only its styles, header, footer and last section's page set-up."""
    try:
        with path.open("rb") as file:
            with zipfile.ZipFile(file) as package:
                if sum(entry.file_size for entry in package.infolist()) > UNPACKED_LIMIT:
                    raise StetError(f"{path}: a template may unpack to {UNPACKED_LIMIT // 2**20} MB at most")
            part = Package.open(file).main_document_part
        part._content_type = CONTENT_TYPE.WML_DOCUMENT_MAIN
        document: Document = part.document
        _remove_all_content(document)
        text_width(document)
    except OSError as error:
        raise read_error(path, error) from error
    except StetError:
        raise
    except Exception as error:  # python-docx raises many unrelated error types for a bad file.
        raise StetError(f"{path}: is no Word template; save it in Word as .docx or .dotx") from error
    return document


def _default_document() -> Document:
    document = docx.Document()
    _remove_all_content(document, keep_numbering=False)
    add_default_styles(document)
    # With a version below 15, Word opens the file in Compatibility Mode.
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")
    section = document.sections[0]
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(25)
    return document


def _remove_all_content(document: Document, *, keep_numbering: bool = True) -> None:
    """Removes the document's text, and all that could reveal it: comments, notes, pictures and thumbnail."""
    body = document.element.body
    last = body.get_or_add_sectPr()
    # A section inherits headers and footers from earlier ones, so collect the last of each kind.
    references: dict[tuple[str, str], Any] = {
        (item.tag, item.get(qn("w:type"))): item
        for item in body.xpath(".//w:sectPr/w:headerReference | .//w:sectPr/w:footerReference")
    }
    for item in last.xpath("w:headerReference | w:footerReference | w:printerSettings | w:sectPrChange"):
        last.remove(item)
    last[:0] = [deepcopy(item) for item in references.values()]
    body[:] = [last]

    used = set(last.xpath(".//@r:id"))
    kept = (*_KEPT_PARTS, "/numbering") if keep_numbering else _KEPT_PARTS
    for key, link in list(document.part.rels.items()):
        if not link.reltype.endswith(kept) or (
            link.reltype.endswith(("/header", "/footer")) and key not in used
        ):
            del document.part.rels[key]
    links = document.part.package.rels
    for key, link in list(links.items()):
        if link.reltype not in (RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.CORE_PROPERTIES):
            del links[key]
    settings = document.settings.element
    for setting in [item for item in settings if item.tag in {qn(f"w:{tag}") for tag in _DROPPED_SETTINGS}]:
        settings.remove(setting)
    document.part._settings_part.rels.clear()


def _add_footer(document: Document, title: str) -> None:
    stops = document.styles["Footer"].paragraph_format.tab_stops
    stops.clear_all()
    stops.add_tab_stop(Twips(text_width(document)), WD_TAB_ALIGNMENT.RIGHT)
    footer = document.sections[0].footer.paragraphs[0]
    footer.add_run(_shorten_for_footer(title) + "\tPage ")
    footer._p.append(parse_xml(_field_xml("PAGE")))
    footer.add_run(" of ")
    footer._p.append(parse_xml(_field_xml("NUMPAGES")))


def _clear_old_title(document: Document) -> list[Any]:
    """Clears the old title from the footer of a Stet export that is reused as a template.

    Returns the text nodes that held it.
    """
    old_title = _shorten_for_footer(document.core_properties.title) if "Speech" in document.styles else ""
    nodes = [nodes[0] for nodes in header_footer_texts(document) if old_title and nodes[0].text == old_title]
    for node in nodes:
        node.text = ""
    return nodes


def _fill_placeholders(document: Document, fields: Mapping[str, str]) -> None:
    for nodes in header_footer_texts(document):
        found = PLACEHOLDER.finditer(text_of_nodes(nodes))
        edit_text_nodes(nodes, [(*match.span(), fields[match[1].lower()]) for match in found])


def headers_and_footers(document: Document) -> list[Any]:
    kinds = RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER
    return [link.target_part for link in document.part.rels.values() if link.reltype in kinds]


def header_footer_texts(document: Document) -> Iterator[list[Any]]:
    """Yields the text, tab and break nodes of each paragraph in the headers and footers."""
    for part in headers_and_footers(document):
        paragraphs: dict[Any, list[Any]] = {}
        for node in part.element.iter(qn("w:t"), qn("a:t"), qn("w:tab"), qn("w:br")):
            if node.getparent().tag != qn("w:tabs"):
                paragraphs.setdefault(next(node.iterancestors(qn("w:p")), None), []).append(node)
        yield from paragraphs.values()


def text_of_nodes(nodes: Sequence[Any]) -> str:
    return "".join(map(_node_text, nodes))


def edit_text_nodes(nodes: Sequence[Any], edits: Iterable[tuple[int, int, str]]) -> None:
    """Applies (start, end, text) edits to the nodes' joined text. An edit may span several nodes."""
    letters = list(text_of_nodes(nodes))
    for start, end, text in edits:
        letters[start:end] = [text, *[""] * (end - start - 1)]
    done = 0
    for node in nodes:
        node_letters = letters[done : (done := done + len(_node_text(node)))]
        if node.tag.endswith("}t"):
            node.text = "".join(node_letters)
        if node.tag == qn("w:t"):
            node.set(qn("xml:space"), "preserve")


def _node_text(node: Any) -> str:
    return (node.text or "") if node.tag.endswith("}t") else "\t"


def _shorten_for_footer(title: str) -> str:
    return title if len(title) <= _FOOTER_LIMIT else title[:_FOOTER_LIMIT] + "…"


def _field_xml(code: str) -> str:
    return f'<w:fldSimple {nsdecls("w")} w:instr="{code}"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
