"""The styles that a Word export uses. A template's own styles take priority."""

from typing import Any, NamedTuple

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Pt, RGBColor

_HEADING_COLOUR = RGBColor(0x1F, 0x3A, 0x5F)
_GREY = RGBColor(0x5F, 0x66, 0x70)
_KEPT_STYLES = {"Normal", "Default Paragraph Font", "Normal Table", "No List", "Title", "Title Char"}
_KEPT_STYLES |= {"Header", "Header Char", "Footer", "Footer Char"}
_KEPT_STYLES |= {f"Heading {level}{kind}" for level in (1, 2, 3) for kind in ("", " Char")}


class _DefaultAppearance(NamedTuple):
    """How a style looks in an export without a template. With a template, these values are not applied."""

    size: float | None = None
    colour: RGBColor | None = None
    line_spacing: float | None = None


class _Style(NamedTuple):
    """A Word style that exports need. Sizes and spacing are in points."""

    name: str
    spaces: tuple[int, int] | None = None
    """The spacing before and after a paragraph, or None for a character style."""
    bold: bool | None = None
    size: float | None = None
    hanging_indent: int | None = None
    followed_by: str | None = None
    """The style of the next paragraph. Word also keeps the two paragraphs on one page."""
    look: _DefaultAppearance = _DefaultAppearance()


def _heading_style(level: int, spaces: tuple[int, int], size: int) -> _Style:
    look = _DefaultAppearance(size, _HEADING_COLOUR)
    return _Style(f"Heading {level}", spaces, bold=True, size=size, followed_by="Speech", look=look)


_STYLES = (
    _Style("Title", (0, 12), bold=True, size=18, look=_DefaultAppearance(22, _HEADING_COLOUR)),
    _Style("Details", (0, 2), hanging_indent=90, look=_DefaultAppearance(line_spacing=1.0)),
    _Style("Speech", (0, 8), look=_DefaultAppearance(line_spacing=1.15)),
    _Style("Compact Speech", (0, 2), hanging_indent=36, look=_DefaultAppearance(10, line_spacing=1.0)),
    _Style(
        "Speaker",
        (10, 2),
        bold=True,
        followed_by="Speech",
        look=_DefaultAppearance(None, _HEADING_COLOUR, 1.0),
    ),
    _heading_style(1, (18, 4), size=15),
    _heading_style(2, (14, 4), size=13),
    _heading_style(3, (12, 2), size=12),
    _Style("Table Heading", (0, 4), bold=True, look=_DefaultAppearance(None, _HEADING_COLOUR, 1.0)),
    _Style("Table Text", (0, 4), look=_DefaultAppearance(line_spacing=1.15)),
    _Style("Speaker Name", bold=True, look=_DefaultAppearance(colour=_HEADING_COLOUR)),
    _Style("Details Label", bold=True, look=_DefaultAppearance(colour=_HEADING_COLOUR)),
    _Style("Time", look=_DefaultAppearance(9.5, _GREY)),
    _Style("Turn Number", look=_DefaultAppearance(9.5, _GREY)),
    # Comments made by python-docx use these two styles.
    _Style("Comment Text", (0, 0), size=10, look=_DefaultAppearance(line_spacing=1.0)),
    _Style("Comment Reference", size=8),
)


def add_missing_styles(document: Document) -> dict[str, str]:
    """Adds the styles that an export needs and the document lacks. They inherit its font and colour.

    Returns a map from the style ids that the writers use to those in this document, since localised versions
    of Word translate ids.
    """
    styles: Any = document.styles
    ids = {}
    for wanted in _STYLES:
        kind = WD_STYLE_TYPE.PARAGRAPH if wanted.spaces else WD_STYLE_TYPE.CHARACTER
        key, taken = wanted.name.replace(" ", ""), {style.style_id: style for style in styles}
        named = (style for style in styles if (style.name or "").lower() == wanted.name.lower())
        style = next(named, taken.get(key))
        if style is not None and style.type is not kind:
            style.name, style = f"{style.name} (template)", None
        if style is None:
            style = _add_style(styles, wanted, kind)
            style.style_id = f"Stet{key}" if key in taken else key
        ids[key] = style.style_id
    return ids


def add_default_styles(document: Document) -> None:
    """Gives python-docx's empty document Stet's default fonts, sizes and colours."""
    styles = document.styles
    for style in list(styles):
        if style.name not in _KEPT_STYLES:
            style.delete()
    add_missing_styles(document)
    styles["Normal"].font.name = "Calibri"
    looks = {"Normal": _DefaultAppearance(11), "Footer": _DefaultAppearance(9, _GREY)} | {
        style.name: style.look for style in _STYLES
    }
    for name, look in looks.items():
        if look.size:
            styles[name].font.size = Pt(look.size)
        if look.colour:
            styles[name].font.color.rgb = look.colour
        if look.line_spacing:
            styles[name].paragraph_format.line_spacing = look.line_spacing


def _add_style(styles: Any, wanted: _Style, kind: WD_STYLE_TYPE) -> Any:
    style = styles.add_style(wanted.name, kind)
    style.font.bold, style.font.size = wanted.bold, wanted.size and Pt(wanted.size)
    if wanted.spaces:
        style.base_style, style.quick_style = styles.default(kind), True
        shape = style.paragraph_format
        shape.space_before, shape.space_after = map(Pt, wanted.spaces)
        shape.widow_control = True
    if wanted.followed_by:
        style.paragraph_format.keep_with_next = True
        style.next_paragraph_style = next((it for it in styles if it.name == wanted.followed_by), None)
    if wanted.hanging_indent:
        shape.left_indent, shape.first_line_indent = Pt(wanted.hanging_indent), Pt(-wanted.hanging_indent)
    return style
