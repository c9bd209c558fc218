"""Puts back the paragraph styles that LibreOffice loses when it saves a Stet export with tracked changes.

After a tracked deletion of whole paragraphs, LibreOffice gives the next paragraph the style of the first
deleted one. Stet reads an export by its styles, so speech would pass for a speaker's name, or the reverse.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.word_body import split_heading, style_names, styles_in_use
from engine.formats.readers.parts.office import OfficePackage
from engine.formats.readers.parts.xml_tree import attribute_value, local_name
from engine.transcript.model import Heading

_MOST_WORDS_IN_LABEL = 5
"""A paragraph with more words is taken for speech, and not for a name or a heading."""


def restore_lost_styles(package: OfficePackage, exported_headings: Iterable[Heading] = ()) -> None:
    """Corrects the style of each paragraph that follows a tracked deletion, in place.

    The right style is guessed from the paragraph's text and its neighbours. Files that LibreOffice didn't
    save are left unchanged.
    """
    properties = package.part("docProps/app.xml")
    if properties is None or "LibreOffice" not in properties.findtext("{*}Application", ""):
        return
    if not any(style.endswith("speech") for style in styles_in_use(package)):
        return
    names = {key: name.lower() for key, name in style_names(package).items()}
    keys = {name: key for key, name in names.items()}
    levels = {heading.text: heading.level for heading in exported_headings}

    def style_of(element: Element | None, path: str = "{*}pPr/{*}pStyle") -> str:
        return "" if element is None else names.get(attribute_value(element.find(path), "val"), "")

    labels = [it for it in package.main.iterfind("{*}body/{*}p") if style_of(it) == "speaker"]
    suspects = list(_paragraphs_after_deletions(package.main))
    sure_labels = set(labels) - {paragraph for _, paragraph, _ in suspects}
    speakers = {split_heading(_text_of(label))[0] for label in sure_labels}

    def likeliest_style(deleted: Element, paragraph: Element, following: Element | None) -> str:
        text = _text_of(paragraph)
        name, time = split_heading(text)
        if text in levels:
            return f"heading {levels[text]}"
        if any(style_of(run, "{*}rPr/{*}rStyle") == "speaker name" for run in paragraph.iterfind(".//{*}r")):
            return "compact speech"
        follows_label = style_of(deleted) == "speaker"
        is_brief = len(name.split()) <= _MOST_WORDS_IN_LABEL and name[-1:].isalnum() and not follows_label
        is_name = name in speakers or (is_brief and (bool(time) or name.istitle()))
        if labels and style_of(following) == "speech" and is_name:
            return "speaker"
        if is_brief and style_of(following) in ("speaker", "compact speech"):
            return "heading 1" if style_of(paragraph) == "speaker" else style_of(paragraph)
        return "compact speech" if style_of(paragraph) == "compact speech" else "speech"

    for deleted, paragraph, following in suspects:
        style, key = (
            paragraph.find("{*}pPr/{*}pStyle"),
            keys.get(likeliest_style(deleted, paragraph, following)),
        )
        if style is not None and key:
            style.attrib.update(dict.fromkeys(style.attrib, key))


def _paragraphs_after_deletions(root: Element) -> Iterator[tuple[Element, Element, Element | None]]:
    """Yields (deleted paragraph, paragraph, next paragraph) for each paragraph after a deleted one."""
    for parent in (*root.iterfind("{*}body"), *root.iterfind(".//{*}tc")):
        paragraphs = parent.findall("{*}p")
        for (before, paragraph), after in zip(pairwise(paragraphs), [*paragraphs[2:], None], strict=False):
            if _is_deleted(before) and not _is_deleted(paragraph):
                yield before, paragraph, after


def _is_deleted(paragraph: Element) -> bool:
    return paragraph.find("{*}pPr/{*}rPr/{*}del") is not None and paragraph.find(".//{*}t") is None


def _text_of(paragraph: Element) -> str:
    """Returns a paragraph's remaining text or, if the whole paragraph is deleted, its deleted text."""
    tag = "delText" if _is_deleted(paragraph) else "t"
    return "".join(it.text or "" for it in paragraph.iter() if local_name(it.tag) == tag).strip()
