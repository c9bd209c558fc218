"""Reads Word files: Stet's own exports by their styles, and others like any other document."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.formats.readers.documents.body import Document, Paragraph, Table, texts_of
from engine.formats.readers.documents.word_body import ANCHOR, comments, contents, split_heading
from engine.formats.readers.documents.word_review import STET
from engine.formats.readers.parts.clock import CLOCK, seconds, span
from engine.formats.readers.parts.office import Package
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading
from engine.formats.readers.parts.passages import Joint, Passage, assemble
from engine.formats.readers.tables import columns, rows
from engine.transcript.anchors import Edit, carry_through
from engine.transcript.blocks import cut, join
from engine.transcript.model import Block, Comment, Cue, Transcript, Turn

_ASIDES = {"header": "the page headers", "footer": "the page footers", "footnotes": "the footnotes"}
_DETAIL = re.compile(r"\w+:\t")

_WORD_BEFORE = re.compile(r"\S*\Z")
_WORD_AFTER = re.compile(r"\s*\S*")
_LONGEST_WORD = 80

_STAMP = re.compile(rf"(?<=\s)\[({CLOCK})\] (?=\S)")


def parse(
    package: Package, read_as: ReadAs, parse_document: Callable[[Document, ReadAs], Reading]
) -> Reading:
    """`parse_document` reads a file that doesn't have Stet's styles."""
    notes = comments(package) if read_as == AS_FOUND else {}
    body = [item for item in contents(package, anchored=bool(notes)) if not _is_detail(item)]
    is_styled = any(isinstance(item, Paragraph) and item.style == "speech" for item in body)
    if read_as == AS_FOUND and is_styled:
        items = [item for item in body if isinstance(item, Table) or item.text.strip() or item.style]
        title = None
        if isinstance(items[0], Paragraph) and items[0].style == "title":
            title, items = " ".join(items[0].text.split()), items[1:]
        found = Reading(assemble(_passages(items), title), "Word", is_text=True)
    else:
        anchored = any(ANCHOR.search(text) for item in body for text in texts_of(item))
        found = parse_document(
            Document("Word", body, _asides(package, bool(notes) and not anchored)), read_as
        )
    transcript = with_comments(found.transcript, notes) if notes else found.transcript
    return replace(found, transcript=with_cues(transcript) if is_styled else transcript)


def _is_detail(item: Paragraph | Table) -> bool:
    """Whether it is a line of the block that Stet writes under the title."""
    return isinstance(item, Paragraph) and item.style == "details" and bool(_DETAIL.match(item.text))


def _asides(package: Package, drops_comments: bool) -> tuple[str, ...]:
    """Names the parts of the file that have text but are not imported, such as headers and footnotes."""
    found = ["the comments"] if drops_comments else []
    for kind, name in _ASIDES.items():
        parts = (package.part(part) for part in package.links(kind).values())
        runs = (run for part in parts if part is not None for run in part.iterfind(".//{*}t"))
        if any(letter.isalpha() for run in runs for letter in run.text or ""):
            found.append(name)
    if package.main.find(".//{*}txbxContent//{*}t") is not None:
        found.append("the text boxes")
    return tuple(found)


def _passages(items: Sequence[Paragraph | Table]) -> Iterator[Passage]:
    """Yields the passages of a Stet export. Any paragraph not styled as a speaker or a time is speech."""
    head, headed = Passage("", joint=Joint.TURN), False
    for item in items:
        if isinstance(item, Table):
            yield from _rows(item)
            head, headed = Passage("", joint=Joint.TURN), False
        elif item.style in ("speaker", "time"):
            if head.joint is not Joint.TURN or (item.style == "speaker" and head.speaker):
                head = Passage("", joint=Joint.TURN)
            head, headed = _with_heading(head, item), True
        elif item.text.strip():
            yield replace(head, text=item.text.strip("\n"))
            if headed:
                head = Passage("", head.speaker, joint=Joint.PARAGRAPH)


def _rows(table: Table) -> list[Passage]:
    if any(texts_of(table)) and (layout := columns.judge(table.rows)).is_sure:
        return rows.passages(layout)
    return [Passage(cell, joint=Joint.TURN) for cell in texts_of(table)]


def _with_heading(head: Passage, paragraph: Paragraph) -> Passage:
    name, times = split_heading(paragraph.text) if paragraph.style == "speaker" else ("", paragraph.text)
    begins, ends = span(times)
    if begins is not None:
        head = replace(head, begins=begins, ends=ends)
    return replace(head, speaker=name or head.speaker)


def with_comments(transcript: Transcript, texts: dict[str, tuple[str, str]]) -> Transcript:
    """Turns the comment anchors in the text into comments. One that spans several turns stays on the
    first."""
    pieces = [ANCHOR.split(turn.text) for turn in transcript.turns]
    last_turns = {key: index for index, parts in enumerate(pieces) for key in parts[1::2]}
    unplaced = dict(texts)
    turns: list[Turn] = []
    for index, (turn, parts) in enumerate(zip(transcript.turns, pieces, strict=True)):
        text, offset = "".join(parts[::2]), 0
        edges: dict[str, list[int]] = {}
        for before, key in zip(parts[::2], parts[1::2], strict=False):
            offset += len(before)
            edges.setdefault(key, []).append(offset)
        comments = [
            _comment(
                text, offsets[0], offsets[-1] if last_turns[key] == index else len(text), unplaced.pop(key)
            )
            for key, offsets in edges.items()
            if key in unplaced
        ]
        comments.sort(key=lambda comment: (comment.start, comment.end))
        turns.append(replace(turn, blocks=cut(Block(text, comments=tuple(comments)))) if edges else turn)
    return replace(transcript, turns=tuple(turns))


def _comment(text: str, start: int, end: int, note: tuple[str, str]) -> Comment:
    """Builds a comment. An empty range is widened to the word beside it."""
    if start == end:
        before = _WORD_BEFORE.search(text, max(start - _LONGEST_WORD, 0), start)
        start = before.start() if before else start
        after = _WORD_AFTER.match(text, start, end + _LONGEST_WORD)
        end = after.end() if after else end
    return Comment(start, end, note[0], None if note[1] in (STET, "") else note[1])


def with_cues(transcript: Transcript) -> Transcript:
    """Takes the timestamps out of the speech of a Word export, and keeps their times as cues."""
    return replace(transcript, turns=tuple(map(_with_cues, transcript.turns)))


def _with_cues(turn: Turn) -> Turn:
    stamps = list(_STAMP.finditer(turn.text))
    if not stamps or turn.begins is None:
        return turn
    cues = Cue(0, turn.begins, None), *(Cue(stamp.end(), seconds(stamp[1]), None) for stamp in stamps)
    block = replace(join(turn.blocks), cues=cues)
    edits = [Edit(*stamp.span(), "") for stamp in stamps]
    return replace(turn, blocks=cut(carry_through(block, _STAMP.sub("", block.text), edits)))
