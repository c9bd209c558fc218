"""Detects a file's format by trying each reader in turn. A reader returns None for other formats."""

import re
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from engine.formats.readers import misreading, stet_json
from engine.formats.readers.corpora import (
    annotation_tools,
    chat,
    marked_words,
    nist,
    nite,
    tei,
    textgrid,
    transcriber,
)
from engine.formats.readers.documents import body, opendocument, pdf, rtf, web_page, word
from engine.formats.readers.meetings import google_meet, teams, transcription_apps, zoom_captions
from engine.formats.readers.parts import json_tree, office
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading
from engine.formats.readers.parts.passages import Passages, assemble_transcript, ends_full_sentence
from engine.formats.readers.parts.xml_tree import load_xml
from engine.formats.readers.prose import line_numbers, markdown, non_speech, plain, script, stamps
from engine.formats.readers.recognisers import (
    assemblyai,
    aws,
    azure,
    deepgram,
    elevenlabs,
    gladia,
    google,
    rev,
    soniox,
    speechmatics,
    vosk,
    watson,
    whisper,
    whisper_terminal,
)
from engine.formats.readers.subtitles import cue_files, podcast, substation, ttml, youtube
from engine.formats.readers.tables import columns, delimited, excel, records
from engine.storage.decoding import TERMINAL_CODE, UnreadableError, decode_text, split_lines
from engine.transcript.model import MarksBy, Transcript

LineReader = Callable[[Sequence[str]], Transcript | None]

# The keys of these dictionaries are format names, shown to the user as in "opened as YouTube captions".
JSON_READERS: dict[str, Callable[[json_tree.JsonNode], Transcript | None]] = {
    "Stet's JSON": stet_json.parse,
    "YouTube captions": youtube.parse_json,
    "a podcast's JSON": podcast.parse,
}
RECOGNISERS: dict[str, Callable[[json_tree.JsonNode], Passages | None]] = {
    "Speechmatics": speechmatics.parse,
    "Gladia": gladia.parse,
    "ElevenLabs": elevenlabs.parse,
    "Soniox": soniox.parse,
    "IBM Watson": watson.parse,
    "OpenAI": whisper.parse_stream,
    "Amazon Transcribe": aws.parse,
    "Deepgram": deepgram.parse,
    "Google Speech-to-Text": google.parse,
    "Azure Speech": azure.parse,
    "whisper.cpp": whisper.parse_whisper_cpp,
    "Teams": teams.parse_json,
    "Vosk": vosk.parse,
    "Rev": rev.parse,
    "AssemblyAI": assemblyai.parse,
    "Whisper": whisper.parse,
}
# The XML and text readers also receive the speakers or tiers that the user chose.
XML_READERS: tuple[Callable[[Element, Collection[str]], Reading | None], ...] = (
    annotation_tools.parse_elan,
    annotation_tools.parse_exmaralda,
    transcriber.parse,
    tei.parse,
    ttml.parse,
    nite.parse,
)
TEXT_READERS: tuple[Callable[[str, Collection[str]], Reading | None], ...] = (
    textgrid.parse,
    chat.parse,
    substation.parse,
)
RECORD_READERS: dict[str, LineReader] = {
    "Whisper's terminal output": whisper_terminal.parse,
    "a punctuation benchmark": marked_words.parse,
    "CTM": nist.parse_ctm,
    "STM": nist.parse_stm,
}
"""Readers for formats in which each line has fields, such as times, besides the speech."""
LAYOUT_READERS: dict[str, LineReader] = {
    "Zoom captions": zoom_captions.parse,
    "the Teams pane": teams.parse_pane,
    "Teams": teams.parse_new_layout,
    "Google Meet": google_meet.parse,
    "Otter": transcription_apps.parse_otter,
    "noScribe": transcription_apps.parse_noscribe,
    "Word's Transcribe": transcription_apps.parse_word_transcribe,
    "the YouTube panel": youtube.parse_transcript_panel,
}
"""Readers for the plain-text layouts of particular apps. The user is told of any lines that they drop."""

_STOCK_HEADING = re.compile(r"\W*(?:Notes|Audio file)")
"""Matches the headings that Google Meet and Word put above every transcript."""
_TITLE_ABOVE_DATA = re.compile(
    r"\s*+(?!LOG )(\w[^\r\n]{0,120}+)[\r\n]\s*+"
    r'(?=\{\s*+"\w++" ?:|<\?xml |<!DOCTYPE |<html|@UTF8|File type =|\[Script )'
)
_TEXT = "plain text"


@dataclass(frozen=True)
class _Markup:
    """The title, speakers and headings that a file marks explicitly, with paragraph styles or Markdown."""

    title: str | None = None
    speakers: Set[str] = frozenset()
    headings: Set[str] = frozenset()


def parse_bytes(data: bytes, read_as: ReadAs = AS_FOUND) -> Reading:
    if pdf.SIGNATURE.match(data):
        return _parse_document(pdf.parse_contents(data), read_as)
    if rtf.SIGNATURE.match(data):
        return _parse_document(rtf.parse_contents(data), read_as)
    if not data.startswith(office.SIGNATURE):
        return parse_text(decode_text(data), read_as)
    if (root := opendocument.read_content_xml(office.Archive(data))) is not None:
        return _parse_xml(root, read_as)
    package = office.OfficePackage(data)
    if package.is_workbook:
        return excel.parse(package, read_as.columns)
    return word.parse(package, read_as, _parse_document)


def parse_text(text: str, read_as: ReadAs = AS_FOUND) -> Reading:
    text = markdown.strip_code_fence(re.sub(TERMINAL_CODE, "", text.lstrip("\ufeff")))
    if not text.strip():
        raise UnreadableError("it is empty")
    if page := web_page.parse_contents(text):
        return _parse_document(page, read_as)
    if not read_as.prose:
        titled = _TITLE_ABOVE_DATA.match(text)
        if found := _parse_html_json_or_xml(text[titled.end() :] if titled else text, read_as):
            return _with_title(found, found.transcript.title or (titled[1].strip() if titled else None))
    lines = split_lines(text)
    if read_as.prose:
        return _parse_lines(lines, read_as, _TEXT, _Markup())
    if printed := pdf.parse_printed_text(text):
        return _parse_document(printed, read_as)
    named, marked_up = markdown.split_front_matter(lines)
    title, stripped = markdown.strip_markup(marked_up)
    markup = _Markup(title or named, markdown.bold_names(marked_up), markdown.heading_texts(marked_up))
    kind = _TEXT if stripped is lines else "Markdown"
    found = _parse_lines(stripped, read_as, kind, markup)
    front_matter = () if marked_up is lines else ("the front matter",)
    # With no other markup, the backslashes could as well be part of a plain text, so the user is told.
    is_unsure = kind != _TEXT and markdown.has_only_escaped_markup(marked_up)
    backslashes = ("the backslashes before marks, which Markdown uses as escapes",) if is_unsure else ()
    return replace(found, left_out=front_matter + backslashes + found.left_out)


def _parse_html_json_or_xml(text: str, read_as: ReadAs) -> Reading | None:
    if page := web_page.parse_contents(text):
        return _parse_document(page, read_as)
    if (tree := json_tree.load_json(text)) is not None:
        return _parse_json(tree, read_as)
    if (root := load_xml(text)) is not None:
        return _parse_xml(root, read_as)
    return next(filter(None, (reader(text, read_as.speakers) for reader in TEXT_READERS)), None)


def _parse_json(root: json_tree.JsonNode, read_as: ReadAs) -> Reading:
    if document := web_page.otranscribe_contents(root):
        return _parse_document(document, read_as)
    for kind, reader in JSON_READERS.items():
        if transcript := reader(root):
            return Reading(transcript, kind)
    for kind, recogniser in RECOGNISERS.items():
        if (passages := recogniser(root)) is not None:
            return Reading(
                replace(assemble_transcript(passages), marks_by=MarksBy.RECOGNISER), f"{kind} JSON"
            )
    if found := records.parse(root, read_as.columns):
        return found
    raise UnreadableError("it is JSON, but not a transcript in a layout that Stet knows")


def _parse_xml(root: Element, read_as: ReadAs) -> Reading:
    if document := opendocument.parse_contents(root):
        return _parse_document(document, read_as)
    if found := next(filter(None, (reader(root, read_as.speakers) for reader in XML_READERS)), None):
        return found
    raise UnreadableError("it is XML, but not a transcript in a layout that Stet knows")


def _parse_document(document: body.Document, read_as: ReadAs) -> Reading:
    if not (read_as.prose or read_as.speakers) and (found := body.read_tables(document, read_as.columns)):
        return found
    title, items = body.split_title(document.items)
    found = _parse_lines(
        list(body.to_plain_lines(items)),
        read_as,
        document.kind,
        _Markup(title, headings=body.heading_texts(items)),
    )
    found = replace(found, left_out=document.left_out + found.left_out)
    if (table := body.main_table(items)) is None or not any(body.texts_of_item(table)):
        return found
    is_table_unparsed = len(table.rows) > 2 and not any(turn.speaker for turn in found.transcript.turns)
    doubt = ("a table was read cell by cell, since its columns aren't clear",) if is_table_unparsed else ()
    return replace(found, doubts=found.doubts + doubt, columns=columns.infer_layout(table.rows).columns)


def _parse_lines(lines: Sequence[str], read_as: ReadAs, kind: str, markup: _Markup) -> Reading:
    """Parses lines as subtitles or a table, or else as speaker-labelled turns, or else as plain prose.

    A title found in the lines is appended to `markup.title`.
    """
    title = markup.title
    found = None if read_as.prose else _parse_subtitles_or_table(lines, read_as)
    if found is None:
        trimmed = non_speech.trim_non_speech(lines)
        layout, transcript = _parse_script(trimmed.lines, read_as, markup.speakers)
        if transcript:
            lines, title = trimmed.lines, title or trimmed.title
        if transcript and (topics := _headings_inside_turns(transcript, markup.headings)):
            kept = ["" if line in topics else line for line in lines]
            layout, transcript = _parse_script(kept, read_as, markup.speakers)
        prose = tuple(lines[:1000]) if transcript is None else ()
        if transcript is None:
            transcript, title = plain.parse(lines, (title or "") if read_as.prose else title), None
        dropped = () if prose else trimmed.left_out
        dropped += misreading.describe_dropped_lines(stamps.standardise_stamps(lines), transcript)
        if not (prose or layout) and line_numbers.without_line_numbers(lines):
            dropped += ("the line numbers",)
        found = Reading(transcript, layout or kind, dropped, prose_lines=prose)
    if title and not (found.transcript.title and _STOCK_HEADING.fullmatch(title)):
        found = _with_title(found, " – ".join(dict.fromkeys(filter(None, (title, found.transcript.title)))))
    return replace(found, is_text=True, labels=(), columns=found.columns or delimited.likely_columns(lines))


def _parse_subtitles_or_table(lines: Sequence[str], read_as: ReadAs) -> Reading | None:
    if read_as.columns:
        return delimited.parse(lines, read_as.columns)
    if transcript := teams.parse_old_layout(lines):
        return Reading(transcript, "Teams")
    if (found := cue_files.parse(lines, read_as.speakers)) or read_as.speakers:
        return found
    for kind, reader in RECORD_READERS.items():
        if transcript := reader(lines):
            return Reading(transcript, kind)
    return delimited.parse(lines)


def _parse_script(lines: Sequence[str], read_as: ReadAs, known: Set[str]) -> tuple[str, Transcript | None]:
    """Parses lines that have speaker labels or timestamps.

    Returns the name of the app whose layout matched (or "") and the transcript (or None for plain prose).
    """
    if read_as.prose:
        return "", None
    if read_as.speakers:
        return "", script.parse(lines, set(read_as.speakers), only_known=True)
    for kind, reader in LAYOUT_READERS.items():
        if transcript := reader(lines):
            return kind, transcript
    return "", None if line_numbers.is_prose_with_numbered_extracts(lines) else script.parse(lines, known)


def _headings_inside_turns(transcript: Transcript, headings: Set[str]) -> set[str]:
    """Returns the document's headings that were parsed as paragraphs of a speaker's turn.

    A heading that ends like a sentence, such as a question, is not returned, because it may be speech.
    """
    turns = (turn for turn in transcript.turns if turn.speaker) if headings else ()
    paragraphs = (paragraph for turn in turns for paragraph in turn.text.split("\n")[1:])
    return {text for text in paragraphs if text in headings and not ends_full_sentence(text)}


def _with_title(reading: Reading, title: str | None) -> Reading:
    return replace(reading, transcript=replace(reading.transcript, title=title))
