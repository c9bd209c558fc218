"""Reads a reviewed Word file as a list of words, each with its speaker and the author of any change."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from engine.formats.readers.documents.word_body import (
    CHARACTERS,
    DELETED,
    INSERTED,
    NON_TEXT_TAGS,
    comment_texts_by_id,
    split_heading,
    style_names,
)
from engine.formats.readers.parts.office import OfficePackage
from engine.formats.readers.parts.xml_tree import attribute_value, local_name, nearest_descendants
from engine.transcript.merging.versions import Remark, Version, Word, words_in
from engine.transcript.model import Heading

STET = "Stet"
"""The author name on the tracked changes and comments that Stet itself exports."""
UNKNOWN_AUTHOR = "Unknown author"

_COMMENT_EDGES = ("commentRangeStart", "commentRangeEnd", "commentReference")
_NOT_SPEECH = ("title", "details")
_COMPACT_LABEL = re.compile(r"(?:\d+\. )?(?:\[[\d:]+\] )?(?:([^\n]{1,200}?):(?:\s|$))?")
_HEADING_STYLE = re.compile(r"heading ?(\d)")
_LABEL_STYLES = ("turn number", "time", "speaker name")


@dataclass
class _Paragraph:
    text: str = ""
    style: str = ""
    changes: list[tuple[int, int, str]] = field(default_factory=list)
    """The start offset, end offset and author of each tracked change. For a deletion, start equals end."""
    comment_edges: list[tuple[int, str]] = field(default_factory=list)
    label_styles: set[str] = field(default_factory=set)
    """The `_LABEL_STYLES` found in the paragraph. The compact export layout formats its labels with them."""


class ReviewedWordFile:
    """Reads a Word file with its tracked changes accepted or, if `accepts` is False, rejected.

    If `is_export` is True, the file is a Stet export: styles identify the speakers, and the changes that Stet
    itself tracked are treated as part of the original text. Otherwise all the text is speech, and "Stet" is
    an author like any other. If `body` is given, its paragraphs and table rows are read in place of the
    package's own, which is then not held in memory.
    """

    def __init__(
        self,
        package: OfficePackage,
        *,
        accepts: bool = True,
        is_export: bool = True,
        body: Iterable[Element] | None = None,
    ) -> None:
        self._styles, self._accepts, self._is_export = style_names(package), accepts, is_export
        self._words: list[Word] = []
        self._headings: list[tuple[int, Heading]] = []
        self._speaker: str | None = None
        self._speakers: set[str] = set()
        self._turn = 0
        self._next_author: str | None = None
        """The author of a change outside the speech, as in a speaker's name.

        The next word gets this author.
        """
        self._title: _Paragraph | None = None
        self._comment_ends: dict[str, list[tuple[int, int]]] = {}
        """Maps each comment id to its two ends, each as (word index, uncommented characters of the word)."""
        self._read_body(package.main if body is None else body)
        if self._next_author and self._words:
            self._words[-1] = self._words[-1]._replace(author=self._words[-1].author or self._next_author)
        remarks = [self._make_remark(key, *comment) for key, comment in comment_texts_by_id(package).items()]
        title = self._title or _Paragraph()
        title_author = next((author for _, _, author in title.changes), None)
        self.version = Version(
            self._words, remarks, self._headings, " ".join(title.text.split()), title_author
        )

    def _make_remark(self, key: str, text: str, author: str) -> Remark:
        """Builds the `Remark` for one Word comment.

        A comment that covers no word is put on the nearest word.
        """
        edges, count = self._comment_ends.get(key, [(0, 0)]), len(self._words)
        (start, head), (stop, tail) = edges[0], edges[min(len(edges), 2) - 1]
        signed = None if author == STET else author or UNKNOWN_AUTHOR
        if start < stop:
            return Remark(range(start, stop), text, signed, (head, tail))
        start = max(min(start, count - 1), 0)
        return Remark(range(start, min(start + 1, count)), text, signed)

    def _read_body(self, body: Iterable[Element]) -> None:
        for item in self._paragraphs_and_rows(body):
            if not isinstance(item, _Paragraph):
                self._read_row(item)
            elif item.style == "speaker":
                self._start_turn(split_heading(item.text)[0], item)
            elif item.style in _NOT_SPEECH:
                self._title = self._title or (item if item.style == "title" else None)
                self._skip_paragraph(replace(item, changes=[]))
            elif not self._add_heading(item):
                self._add_speech(item, self._consume_compact_label(item))

    def _add_heading(self, item: _Paragraph) -> bool:
        """Records the paragraph as a section heading and returns True, or returns False if it isn't one."""
        style = _HEADING_STYLE.fullmatch(item.style)
        if style and item.text.strip():
            self._headings.append((len(self._words), Heading.of(item.text, int(style[1]))))
            self._skip_paragraph(item)
            self._turn += 1
        return style is not None

    def _read_row(self, row: Element) -> None:
        """Reads a row of an export's table layout, whose last two columns are the speaker and the speech."""
        cells = [
            [item for item in self._paragraphs_and_rows(cell) if isinstance(item, _Paragraph)]
            for cell in nearest_descendants(row, ("tc",), ())
        ]
        if gone := list(filter(self._is_omitted_change, row.iterfind("{*}trPr/*"))):
            self._next_author = self._author_of_change(gone[0]) or None
            # Skip a deleted row, unless Stet itself marked it as deleted and the reviewer typed speech in it.
            if self._next_author or not any(item.text.strip() for cell in cells[-1:] for item in cell):
                return
        if not self._is_export and all(item.style != "speech" for cell in cells for item in cell):
            for item in (item for cell in cells for item in cell):
                self._add_speech(item)
            return
        if any(item.style == "table heading" for cell in cells for item in cell):
            return
        names = cells[-2] if cells[1:] else []
        self._start_turn(" ".join(item.text for item in names), *(it for cell in cells[:-1] for it in cell))
        for item in cells[-1] if cells else ():
            if not self._add_heading(item):
                self._add_speech(item)

    def _consume_compact_label(self, item: _Paragraph) -> int:
        """Starts a new turn if a compact-layout paragraph begins with a label.

        Returns the label's length, or 0.
        """
        label = _COMPACT_LABEL.match(item.text)
        if not label or not (item.label_styles or item.style == "compact speech"):
            return 0
        name = label[1]
        if name and ("speaker name" in item.label_styles or name in self._speakers):
            self._start_turn(name)
            return label.end()
        if "turn number" in item.label_styles:
            self._start_turn("")
            return label.start(1) if name else label.end()
        return 0

    def _start_turn(self, name: str, *heading: _Paragraph) -> None:
        """Starts a turn by the speaker `name`. `heading` holds the paragraphs of its label, if separate."""
        self._speaker, self._turn = " ".join(name.split()) or None, self._turn + 1
        self._speakers.add(self._speaker or "")
        for item in heading:
            self._skip_paragraph(item)

    def _skip_paragraph(self, item: _Paragraph) -> None:
        """Skips a paragraph that is not speech. Its comments and changes are attached to the next word."""
        self._add_speech(item, len(item.text))

    def _add_speech(self, item: _Paragraph, start: int = 0) -> None:
        """Adds the paragraph's words from offset `start` on, with their changes' authors and comment ends."""
        words = list(words_in(" " * start + item.text[start:], self._speaker, self._turn))
        starts, ends = [word.start for word in words], [word.end for word in words]
        if words:
            in_label = (author for _, high, author in item.changes if high <= starts[0])
            above = next(in_label, self._next_author)
            words[0] = words[0]._replace(author=self._next_author, author_above=above)
            self._next_author = None
        for low, high, author in item.changes:
            first, stop = bisect_right(ends, low), bisect_left(starts, high)
            if first >= stop:
                # The change covers no word, as with a deletion or an added space. Credit it to the word that
                # it touches, or else to the next word.
                first -= first > 0 and ends[first - 1] == low
                stop = first + 1
            words[first:stop] = [word._replace(author=author) for word in words[first:stop]]
            if first >= len(words) or high > len(item.text):
                self._next_author = author
        for offset, key in item.comment_edges:
            edges = self._comment_ends.setdefault(key, [])
            if edges:
                passed = bisect_left(starts, offset)
                outside = ends[passed - 1] - offset if passed else 0
            else:
                passed = bisect_left(ends, offset + (offset < len(item.text)))
                outside = offset - starts[passed] if passed < len(words) else 0
            edges.append((len(self._words) + passed, max(outside, 0)))
        self._words += words

    def _paragraphs_and_rows(self, parent: Iterable[Element]) -> Iterator[_Paragraph | Element]:
        """Yields the paragraphs, and the rows of tables.

        If a paragraph mark was deleted, the two paragraphs are joined.
        """
        item = _Paragraph()
        for element in nearest_descendants(parent, ("p", "tr"), NON_TEXT_TAGS):
            if local_name(element.tag) == "tr":
                yield element
                continue
            style = self._style_name(element.find("{*}pPr/{*}pStyle"))
            if not item.text.strip():
                item.style = style
            self._collect_text_and_changes(element, item)
            marks = [mark for mark in element.iterfind("{*}pPr/{*}rPr/*") if self._author_of_change(mark)]
            item.changes += (
                (len(item.text), len(item.text) + 1, self._author_of_change(mark)) for mark in marks
            )
            runs_on = any(map(self._is_omitted_change, element.iterfind("{*}pPr/{*}rPr/*")))
            if not runs_on or (item.style == "speaker" and item.text.strip()):
                yield item
                item = _Paragraph()
        if item.text or item.changes:
            yield item

    def _collect_text_and_changes(self, parent: Element, item: _Paragraph, *, is_shown: bool = True) -> None:
        for child in parent:
            tag, start = local_name(child.tag), len(item.text)
            if tag in _COMMENT_EDGES:
                item.comment_edges.append((start, attribute_value(child, "id").strip()))
            elif tag in ("t", "delText", *CHARACTERS):
                item.text += CHARACTERS.get(tag, child.text or "") if is_shown else ""
            elif tag not in NON_TEXT_TAGS:
                self._collect_text_and_changes(
                    child, item, is_shown=is_shown and not self._is_omitted_change(child)
                )
                if author := self._author_of_change(child):
                    item.changes.append((start, len(item.text), author))
                elif tag == "r" and len(item.text) > start:
                    style = self._style_name(child.find("{*}rPr/{*}rStyle"))
                    if style in _LABEL_STYLES and ":" not in item.text[:start].rpartition("]")[2]:
                        item.label_styles.add(style)

    def _style_name(self, element: Element | None) -> str:
        key = attribute_value(element, "val")
        return self._styles.get(key, key).lower()

    def _author_of_change(self, element: Element) -> str:
        """Returns the author of a tracked change, or "" for other elements and for Stet's own changes."""
        if local_name(element.tag) not in (*INSERTED, *DELETED):
            return ""
        author = " ".join(attribute_value(element, "author").split()) or UNKNOWN_AUTHOR
        return "" if author == STET and self._is_export else author

    def _is_omitted_change(self, change: Element) -> bool:
        """Whether the element is a tracked change whose text is omitted.

        That is a deletion if changes are accepted, and otherwise an insertion. In an export, Stet's own
        changes are always accepted.
        """
        return local_name(change.tag) in (
            DELETED if self._accepts or not self._author_of_change(change) else INSERTED
        )


def last_saved_by(package: OfficePackage) -> str:
    properties = package.part("docProps/core.xml")
    return "" if properties is None else " ".join(properties.findtext("{*}lastModifiedBy", "").split())
