"""Reads Word files. Stet's own exports are read by their paragraph styles, and others by their text.

Tracked changes become pending edits. Comments and headings are attached to the words that they belong to.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace

from engine.formats.readers.documents.body import Document, Paragraph, Table, texts_of_item
from engine.formats.readers.documents.word_body import (
    comment_texts_by_id,
    has_tracked_changes,
    parse_contents,
    split_heading,
    styles_in_use,
)
from engine.formats.readers.documents.word_libreoffice import restore_lost_styles
from engine.formats.readers.documents.word_review import UNKNOWN_AUTHOR, ReviewedWordFile
from engine.formats.readers.parts.clock import CLOCK, clock_to_seconds, parse_time_span
from engine.formats.readers.parts.office import OfficePackage
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript
from engine.formats.readers.tables import columns, rows
from engine.transcript.anchors import Edit, carry_anchors_through_edits
from engine.transcript.blocks import cut_long_block, join
from engine.transcript.merging.comparison import Comparison
from engine.transcript.merging.merge import merge
from engine.transcript.merging.notes import with_comments, with_headings
from engine.transcript.merging.pseudonyms import PseudonymMap
from engine.transcript.merging.versions import Version, counterparts, version_of
from engine.transcript.model import Cue, Heading, Transcript, Turn

_SKIPPED_PART_NAMES = {
    "header": "the page headers",
    "footer": "the page footers",
    "footnotes": "the footnotes",
}
_METADATA_FIELD = re.compile(r"\w+:\t")

_LABEL_END = re.compile(r":\s")
_STAMP = re.compile(rf"(?<=\s)\[({CLOCK})\] (?=\S)")


def parse(
    package: OfficePackage, read_as: ReadAs, parse_document: Callable[[Document, ReadAs], Reading]
) -> Reading:
    """Reads a Word file. If it doesn't have the styles of a Stet export, `parse_document` reads its body."""

    def read(*, accepts: bool = True, without: Container[str] = ()) -> Reading:
        body = [
            item
            for item in parse_contents(package, accepts=accepts, without=without)
            if not _is_metadata_line(item)
        ]
        has_export_styles = any(isinstance(item, Paragraph) and item.style == "speech" for item in body)
        if read_as == AS_FOUND and has_export_styles:
            found = _parse_export(body)
        else:
            found = parse_document(Document("Word", body, _names_of_skipped_parts(package)), read_as)
        return replace(found, transcript=with_cues(found.transcript)) if has_export_styles else found

    restore_lost_styles(package)
    found, is_tracked = read(), has_tracked_changes(package)
    has_headings = any(style.startswith("heading") for style in styles_in_use(package))
    if not (is_tracked or has_headings or comment_texts_by_id(package)):
        return found
    after_changes = ReviewedWordFile(package, is_export=False).version
    before_changes = (
        ReviewedWordFile(package, accepts=False, is_export=False).version if is_tracked else after_changes
    )
    after_changes, before_changes = (
        replace(it, headings=_section_headings(it.headings, found.transcript))
        for it in (after_changes, before_changes)
    )
    without = {heading.text for _, heading in (*after_changes.headings, *before_changes.headings)}
    # Reread the file without its section headings. But keep the first result if that changes the detected
    # format, since some layouts, such as Word's Transcribe, are recognised by their headings.
    if without and (rest := read(without=without)).transcript.turns and rest.kind == found.kind:
        found = rest
    else:
        after_changes, before_changes, without = (
            replace(after_changes, headings=()),
            replace(before_changes, headings=()),
            set(),
        )
    transcript = with_headings(found.transcript, after_changes)
    if is_tracked and (rejected := read(accepts=False, without=without)).transcript.turns:
        found = found if found.transcript.turns else rejected
        transcript = _with_changes_as_suggestions(
            with_headings(rejected.transcript, before_changes), transcript, after_changes
        )
    turns = with_comments(transcript.turns, frozenset(), Version(()), after_changes, PseudonymMap((), {}))
    return replace(found, transcript=replace(transcript, turns=tuple(turns)))


def _parse_export(body: Sequence[Paragraph | Table]) -> Reading:
    items, title = [item for item in body if isinstance(item, Table) or item.text.strip() or item.style], None
    if isinstance(items[0], Paragraph) and items[0].style == "title":
        title, items = " ".join(items[0].text.split()), items[1:]
    return Reading(assemble_transcript(_passages_of_stet_export(items), title), "Word", is_text=True)


def _section_headings(headings: Sequence[tuple[int, Heading]], read: Transcript) -> list[tuple[int, Heading]]:
    """Returns the headings that name sections, leaving out speaker labels and the document's title."""
    speakers = {turn.speaker.casefold() for turn in read.turns if turn.speaker}
    levels = Counter(heading.level for _, heading in headings)

    def names_a_section(heading: Heading) -> bool:
        label = split_heading(_LABEL_END.split(heading.text)[0])[0]
        is_title = levels[heading.level] == 1 and (read.title or "").startswith(heading.text)
        return not is_title and label.casefold() not in speakers

    return [(at, heading) for at, heading in headings if names_a_section(heading)]


def _with_changes_as_suggestions(rejected: Transcript, accepted: Transcript, marked: Version) -> Transcript:
    """Returns the transcript as it was before the tracked changes, with each change as a pending suggestion.

    `rejected` and `accepted` are the file read with all changes rejected or accepted. `marked` gives the
    authors.
    """
    returned = version_of(accepted)
    words = list(returned.words)
    for word, place in zip(marked.words, counterparts(marked.words, words), strict=True):
        # Copy each change's author to the matching word. A change in a speaker's label has no matching word,
        # so its author goes to the next word.
        for index in (place or range(len(words))[place.start : place.start + 1]) if word.author else ():
            words[index] = words[index]._replace(author=word.author, author_above=word.author)
    returned = replace(returned, words=words, title_author=marked.title_author)
    sent, no_pseudonym_map = version_of(rejected), PseudonymMap((), {})
    comparison = Comparison(rejected.turns, frozenset(), sent, returned, no_pseudonym_map, UNKNOWN_AUTHOR)
    return merge(replace(rejected, title=rejected.title or accepted.title), comparison).transcript


def _is_metadata_line(item: Paragraph | Table) -> bool:
    """Whether the item is one of the "Field:<tab>value" lines that Stet's exports put under the title."""
    return isinstance(item, Paragraph) and item.style == "details" and bool(_METADATA_FIELD.match(item.text))


def _names_of_skipped_parts(package: OfficePackage) -> tuple[str, ...]:
    """Names the parts of the file that have text but are not imported, such as headers and footnotes."""
    found = []
    for kind, name in _SKIPPED_PART_NAMES.items():
        parts = (package.part(part) for part in package.related_part_names(kind).values())
        runs = (run for part in parts if part is not None for run in part.iterfind(".//{*}t"))
        if any(letter.isalpha() for run in runs for letter in run.text or ""):
            found.append(name)
    if package.main.find(".//{*}txbxContent//{*}t") is not None:
        found.append("the text boxes")
    return tuple(found)


def _passages_of_stet_export(items: Sequence[Paragraph | Table]) -> Iterator[Passage]:
    """Yields the passages of a Stet export. Any paragraph not styled as a speaker or a time is speech."""
    head, has_heading = Passage("", joint=Joint.TURN), False
    for item in items:
        if isinstance(item, Table):
            yield from _passages_of_table(item)
            head, has_heading = Passage("", joint=Joint.TURN), False
        elif item.style in ("speaker", "time"):
            if head.joint is not Joint.TURN or (item.style == "speaker" and head.speaker):
                head = Passage("", joint=Joint.TURN)
            head, has_heading = _apply_speaker_or_time_heading(head, item), True
        elif item.text.strip():
            yield replace(head, text=item.text.strip("\n"))
            if has_heading:
                head = Passage("", head.speaker, joint=Joint.PARAGRAPH)


def _passages_of_table(table: Table) -> list[Passage]:
    if any(texts_of_item(table)) and (layout := columns.infer_layout(table.rows)).is_sure:
        return rows.rows_to_passages(layout)
    return [Passage(cell, joint=Joint.TURN) for cell in texts_of_item(table)]


def _apply_speaker_or_time_heading(head: Passage, paragraph: Paragraph) -> Passage:
    name, times = split_heading(paragraph.text) if paragraph.style == "speaker" else ("", paragraph.text)
    begins, ends = parse_time_span(times)
    if begins is not None:
        head = replace(head, begins=begins, ends=ends)
    return replace(head, speaker=name or head.speaker)


def with_cues(transcript: Transcript) -> Transcript:
    """Removes the timestamps from the speech of a Word export, and keeps their times as cues."""
    return replace(transcript, turns=tuple(map(_timestamps_to_cues, transcript.turns)))


def _timestamps_to_cues(turn: Turn) -> Turn:
    stamps = list(_STAMP.finditer(turn.text))
    if not stamps or turn.begins is None:
        return turn
    cues = (
        Cue(0, turn.begins, None),
        *(Cue(stamp.end(), clock_to_seconds(stamp[1]), None) for stamp in stamps),
    )
    block = replace(join(turn.blocks), cues=cues)
    edits = [Edit(*stamp.span(), "") for stamp in stamps]
    return replace(
        turn, blocks=cut_long_block(carry_anchors_through_edits(block, _STAMP.sub("", block.text), edits))
    )
