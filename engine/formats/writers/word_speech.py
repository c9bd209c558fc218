"""Writes a turn's speech as Word paragraphs, with timestamps, tracked changes, comments and its language."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import count
from xml.sax.saxutils import escape, quoteattr

import regex
from docx.document import Document
from docx.oxml.ns import qn

from engine.formats.options import ExportOptions
from engine.formats.writers.stamps import Stamp
from engine.formats.writers.tracked_changes import tracked_changes
from engine.formats.writers.turns import RenderedTurn, one_line, strip_control_characters
from engine.text.language_codes import locale_of
from engine.text.records import ENGLISH
from engine.transcript.editing.comments import whole_comments
from engine.transcript.languages import Languages
from engine.transcript.stories import is_removed_murmur, joined_turn_ranges

AUTHOR = "Stet"

_RIGHT_TO_LEFT = regex.compile(r"\P{L}*[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_TEXT_NODE = re.compile(r"\t|[^\t]{1,100000}")
"""Matches a tab or a piece of text. Pieces are limited, since XML parsers refuse 10 MB in one element."""

_EAST_ASIAN = ("ja", "ko", "zh")
_COMPLEX_SCRIPT_LANGUAGES = (
    "ar arz bn ckb dv fa gu he hi km kn lo ml mr my ne pa ps sd si ta te th ug ur yi".split()
)
"""Word has separate language attributes for East Asian scripts, for these scripts and for all others."""


class _TrackedChange(StrEnum):
    NONE = ""
    INSERTED = "ins"
    DELETED = "del"


@dataclass(frozen=True, slots=True)
class _TextPiece:
    text: str
    change: _TrackedChange = _TrackedChange.NONE
    author: str | None = None


_DELETION = _TextPiece("", _TrackedChange.DELETED)


@dataclass(frozen=True, slots=True)
class _ParagraphBreak:
    """A paragraph break within a turn."""

    piece: _TextPiece
    """The piece of text that contains the break. It says whether the break is a tracked change."""


def run_xml(text: str, style: str | None = None, *, tag: str = "w:t", language: str = "") -> str:
    """Returns the XML of a Word run. `style` is a character style's id, and `language` a `w:lang` element."""
    properties = f'<w:rStyle w:val="{style}"/>' if style else ""
    properties += "<w:rtl/>" if _RIGHT_TO_LEFT.match(text) else ""
    properties += language
    content = "".join(
        "<w:tab/>" if part == "\t" else f'<{tag} xml:space="preserve">{escape(part)}</{tag}>'
        for part in _TEXT_NODE.findall(strip_control_characters(text))
    )
    return content and f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{content}</w:r>"


def section_headings_xml(turn: RenderedTurn) -> str:
    return "".join(
        paragraph_xml(f"Heading{it.level}", run_xml(one_line(it.text))) for it in turn.original.headings
    )


def paragraph_xml(style: str, runs: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


class SpeechWriter:
    """Writes the turns of one Word document, numbering its tracked changes and adding its comments."""

    def __init__(
        self,
        document: Document,
        options: ExportOptions,
        now: datetime,
        languages: Languages,
        turns: Sequence[RenderedTurn],
    ) -> None:
        self._languages = set_languages(document, languages)
        self._document, self._options = document, options
        self._date = f"{now:%Y-%m-%dT%H:%M:%SZ}"
        # Comments and tracked changes share one series of ids, and comments count up from 0.
        self._ids = count(1_000_000)
        self._comment_marks = self._add_comments(turns)
        joined = joined_turn_ranges([turn.original for turn in turns], options.features)
        self._joined_turn_numbers = {turns[at].number for story in joined for at in story[1:]}
        """The turns that join the previous turn if the removal of an interjection ("mm-hm") is accepted."""

    def label_xml(self, turn: RenderedTurn, runs: str) -> str:
        """Returns the runs of a turn's label, as a tracked deletion if the turn joins the one before."""
        if turn.number not in self._joined_turn_numbers or not runs:
            return runs
        deleted = runs.replace("<w:t ", "<w:delText ").replace("</w:t>", "</w:delText>")
        return self._tracked_change_xml(_DELETION, deleted)

    def deleted_paragraph_mark_xml(self, following: int) -> str:
        """Returns a tracked deletion of a paragraph mark, if turn number `following` joins the one before."""
        return (
            f"<w:rPr>{self._tracked_change_xml(_DELETION, '')}</w:rPr>"
            if following in self._joined_turn_numbers
            else ""
        )

    def deleted_row_xml(self, turn: RenderedTurn) -> str:
        """Returns a tracked deletion of the turn's table row if the turn is a removed "mm-hm", or else ""."""
        is_deleted = is_removed_murmur(turn.original, self._options.features)
        return f"<w:trPr>{self._tracked_change_xml(_DELETION, '')}</w:trPr>" if is_deleted else ""

    def paragraphs(self, turn: RenderedTurn, *, split_at_stamps: bool = False) -> list[str]:
        """Returns the XML of the turn's paragraphs, as one string with the timestamps in the text.

        With `split_at_stamps`, it returns one string for each stretch between timestamps instead.
        """
        direction = _text_direction_xml(turn)
        parts: list[list[str]] = [[]]
        runs = [] if split_at_stamps else self._joining_space_xml(turn)
        for item in self._runs_stamps_and_breaks(turn):
            if isinstance(item, _ParagraphBreak):
                # A tracked paragraph break is recorded on the mark of the paragraph that it ends.
                mark = item.piece.change and f"<w:rPr>{self._tracked_change_xml(item.piece, '')}</w:rPr>"
                parts[-1].append(paragraph_xml("Speech", "".join(runs), direction + mark))
                runs.clear()
            elif isinstance(item, Stamp) and split_at_stamps:
                if runs or not parts[-1]:
                    parts[-1].append(paragraph_xml("Speech", "".join(runs), direction))
                parts.append([])
                runs.clear()
            else:
                runs.append(self._inline_xml(item))
        last_mark = "" if split_at_stamps else self.deleted_paragraph_mark_xml(turn.number + 1)
        parts[-1].append(paragraph_xml("Speech", "".join(runs), direction + last_mark))
        return list(map("".join, parts))

    def compact_paragraph(self, turn: RenderedTurn, label: str) -> str:
        """Returns the whole turn as one paragraph that opens with `label`, the XML of some runs."""
        runs = [self.label_xml(turn, label), *self._joining_space_xml(turn)]
        runs += map(self._inline_xml, self._runs_stamps_and_breaks(turn))
        properties = _text_direction_xml(turn) + self.deleted_paragraph_mark_xml(turn.number + 1)
        return paragraph_xml("CompactSpeech", "".join(runs), properties)

    def _joining_space_xml(self, turn: RenderedTurn) -> list[str]:
        """Returns a tracked insertion of a space, if the turn joins the one before."""
        space = _TextPiece(" ", _TrackedChange.INSERTED)
        is_needed = turn.number in self._joined_turn_numbers and turn.view.text
        return [self._tracked_change_xml(space, run_xml(space.text))] if is_needed else []

    def _runs_stamps_and_breaks(self, turn: RenderedTurn) -> Iterator[str | Stamp | _ParagraphBreak]:
        """Yields the XML of the turn's runs and comment marks, and its stamps and paragraph breaks."""
        for item in self._pieces_with_stamps_and_comments(turn):
            if not isinstance(item, _TextPiece):
                yield item
                continue
            tag = "w:delText" if item.change is _TrackedChange.DELETED else "w:t"
            for index, line in enumerate(item.text.split("\n")):
                if index:
                    yield _ParagraphBreak(item)
                if content := run_xml(line, tag=tag, language=self._languages[turn.number - 1]):
                    yield self._tracked_change_xml(item, content)

    def _inline_xml(self, item: str | Stamp | _ParagraphBreak) -> str:
        if isinstance(item, _ParagraphBreak):
            return self._tracked_change_xml(item.piece, "<w:r><w:br/></w:r>")
        return run_xml(item.text, "Time") if isinstance(item, Stamp) else item

    def _tracked_change_xml(self, piece: _TextPiece, content: str) -> str:
        if piece.change is _TrackedChange.NONE:
            return content
        signature = f'w:author={quoteattr(one_line(piece.author or AUTHOR))} w:date="{self._date}"'
        return f'<w:{piece.change} w:id="{next(self._ids)}" {signature}>{content}</w:{piece.change}>'

    def _pieces_with_stamps_and_comments(self, turn: RenderedTurn) -> Iterator[_TextPiece | Stamp | str]:
        """Yields the turn's pieces of text, interleaved with timestamps and comment start and end marks."""
        stamps: list[tuple[int, Stamp | str]] = [(stamp.offset, stamp) for stamp in turn.stamps]
        marks = deque(sorted([*stamps, *self._comment_marks[turn.number]], key=lambda mark: mark[0]))
        offset = 0
        for piece in _split_at_tracked_changes(turn, self._options):
            if piece.change is _TrackedChange.DELETED:
                # Put stamps and comment marks first, so that they precede the deleted text if it is restored.
                while piece.text and marks and marks[0][0] == offset:
                    yield marks.popleft()[1]
                yield piece
                continue
            done = 0
            while marks and (cut := marks[0][0] - offset) < len(piece.text):
                yield replace(piece, text=piece.text[done:cut])
                yield marks.popleft()[1]
                done = cut
            yield replace(piece, text=piece.text[done:]) if done else piece
            offset += len(piece.text)
        yield from (xml for _, xml in marks)

    def _add_comments(self, turns: Sequence[RenderedTurn]) -> defaultdict[int, list[tuple[int, str]]]:
        """Adds the comments, and returns the offsets and XML of their start and end marks by turn number."""
        marks, views = defaultdict(list), {turn.number: turn.view for turn in turns}
        for pieces in whole_comments((turn.number, 0, turn.block) for turn in turns):
            first, last = pieces[0], pieces[-1]
            added = self._document.comments.add_comment(
                strip_control_characters(first.comment.text),
                author=one_line(first.comment.author or AUTHOR),
                initials=None,
            )
            key = f'w:id="{added.comment_id}"'
            reference = (
                f'<w:r><w:rPr><w:rStyle w:val="CommentReference"/></w:rPr><w:commentReference {key}/></w:r>'
            )
            start, end = (
                views[first.turn].view_offset(first.comment.start),
                views[last.turn].view_offset(last.comment.end),
            )
            marks[first.turn].append((start, f"<w:commentRangeStart {key}/>"))
            marks[last.turn].append((end, f"<w:commentRangeEnd {key}/>{reference}"))
        return marks


def compact_layout_xml(
    turns: Sequence[RenderedTurn], writer: SpeechWriter, options: ExportOptions
) -> Iterator[str]:
    """Yields a paragraph for each turn, which opens with its number, time and speaker."""
    for turn in turns:
        number = f"{turn.number}. " if options.turn_numbers else ""
        time = turn.stamp(options) and f"[{turn.stamp(options)}] "
        name = turn.speaker and f"{turn.speaker}: "
        label = run_xml(number, "TurnNumber") + run_xml(time, "Time") + run_xml(name, "SpeakerName")
        yield section_headings_xml(turn)
        yield writer.compact_paragraph(turn, label)


def _text_direction_xml(turn: RenderedTurn) -> str:
    return "<w:bidi/>" if _RIGHT_TO_LEFT.match(turn.view.text) else ""


def _split_at_tracked_changes(turn: RenderedTurn, options: ExportOptions) -> Iterator[_TextPiece]:
    """Splits the turn's text into unchanged, deleted and inserted pieces."""
    text, done = turn.view.text, 0
    for change in tracked_changes(turn, options):
        yield _TextPiece(text[done : change.start])
        yield _TextPiece(change.old, _TrackedChange.DELETED, change.author)
        yield _TextPiece(text[change.start : change.end], _TrackedChange.INSERTED, change.author)
        done = change.end
    yield _TextPiece(text[done:])


def set_languages(document: Document, languages: Languages) -> list[str]:
    """Sets the document's default language, and returns each turn's `w:lang` element, or ""."""
    non_default = list(languages.used)
    # Only the last of these elements matters, because the Normal style overrides the file's defaults.
    defaults = document.styles.element.xpath("w:docDefaults//w:lang | w:style[@w:styleId='Normal']//w:lang")
    if defaults:
        kind, locale = _language_attribute(main := non_default.pop(0))
        # Keep a template's regional variant of the same language, such as en-GB or de-AT.
        if defaults[-1].get(qn(kind), "").partition("-")[0] != main:
            defaults[-1].set(qn(kind), locale)
    elements = {code: '<w:lang {}="{}"/>'.format(*_language_attribute(code)) for code in non_default}
    return [elements.get(code, "") for code in languages.turns]


def _language_attribute(code: str) -> tuple[str, str]:
    kind = "w:eastAsia" if code in _EAST_ASIAN else "w:bidi" if code in _COMPLEX_SCRIPT_LANGUAGES else "w:val"
    return kind, "en-US" if code == ENGLISH.code else locale_of(code)
