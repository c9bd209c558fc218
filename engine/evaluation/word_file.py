"""A report's Word file, on the page and in the styles of Stet's exports."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from io import BytesIO

from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

from engine.formats.options import DEFAULT_OPTIONS
from engine.formats.writers.word_speech import paragraph, run
from engine.formats.writers.word_template import blank_document


def word_file(
    title: str, parts: Iterable[str], colours: Mapping[str, tuple[str, str]] | None = None
) -> bytes:
    """Builds a Word file from XML `parts`. `colours` maps new style names to text and background colours."""
    document = blank_document(DEFAULT_OPTIONS, {"title": title}, datetime.now(UTC).replace(microsecond=0))
    for name, (ink, shade) in (colours or {}).items():
        style = document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER)
        style.font.bold, style.font.size, style.font.color.rgb = True, Pt(13), RGBColor.from_string(ink)
        style.element.rPr.append(parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:fill="{shade}"/>'))
    end = document.element.body.sectPr
    for part in (paragraph("Title", run(title)), *parts):
        end.addprevious(parse_xml(f"<w:body {nsdecls('w')}>{part}</w:body>")[0])
    content = BytesIO()
    document.save(content)
    return content.getvalue()
