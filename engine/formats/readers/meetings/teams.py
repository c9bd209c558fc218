"""Reads Microsoft Teams and Stream transcripts: Word downloads, text copied from the pane, and JSON."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise, starmap

from engine.formats.readers.parts.clock import clock_to_seconds, pad_milliseconds, parse_time_span
from engine.formats.readers.parts.header import is_date, split_entries, split_header
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.names import could_be_name
from engine.formats.readers.parts.passages import Passage, Passages, assemble_transcript
from engine.formats.readers.parts.timed_words import passage_from_segment, speaker_name
from engine.formats.readers.prose import script
from engine.transcript.model import Transcript

_TIME = r"([0-9]{1,3}:[0-9]{1,2}:[0-9]{1,2}\.[0-9]{1,3})"
_RANGE = re.compile(f"{_TIME} --> {_TIME}")
_NOTICE = re.compile(r"([^:]{1,80}) (?:(?:started|stopped) transcription|(?:joined|left) the meeting)")
_PRONOUNS = {"I", "i", "We", "we", "He", "he", "She", "she", "They", "they", "You", "you"}
_TIME_IN_WORDS = r"(?:(\d{1,3}) hours? ?)?(?:(\d{1,2}) minutes? ?)?(?:(\d{1,2}) seconds?)?"
_CLOCK_LINE = re.compile(rf"(?=\d+ [hms]){_TIME_IN_WORDS}\d{{1,2}}(?::\d\d){{1,2}}")
_ENTRY = re.compile(rf"(.{{1,80}}?) (?=\d{{1,3}} (?:hour|minute)){_TIME_IN_WORDS}")
_UI_LABELS = re.compile(r"[A-Z]{1,3}|.{1,80} (?:started|stopped) transcription")


def parse_old_layout(lines: Sequence[str]) -> Transcript | None:
    """Reads the old Teams layout: a range of times, a name and the speech, each on its own line."""
    if not any(_RANGE.fullmatch(line.strip()) for line in islice(filter(str.strip, lines), 12)):
        return None
    above, entries = split_entries(lines, _RANGE)
    unpadded = any(len(match[1].split(":")[1]) == 1 for match, _ in entries)
    names = [body[0] for _, body in entries if len(body) > 1 and could_be_name(body[0])]
    # If the times are zero-padded, this could be a subtitle file. Then take it for Teams only if every entry
    # clearly starts with a name.
    recur = len(set(names)) < len(names) and all(name[0].isupper() for name in names)
    named = len(names) == len(entries) and (recur or all(" " in name and name.istitle() for name in names))
    if not (unpadded or named) or any(line.startswith("WEBVTT") or line.isdecimal() for line in above):
        return None
    title, passages = split_header(above, may_be_speech=False)
    for match, body in entries:
        speaker = body.pop(0) if len(body) > 1 and could_be_name(body[0]) else None
        times = clock_to_seconds(pad_milliseconds(match[1])), clock_to_seconds(pad_milliseconds(match[2]))
        passages.append(Passage(" ".join(body), speaker, *times, is_cue=True))
    return assemble_transcript(passages, title)


def parse_new_layout(lines: Sequence[str]) -> Transcript | None:
    """Reads the new Teams layout.

    It has a title, a date, "Ana started transcription", and then turns under headings such as "Ana 0:04".
    """
    filled = [(index, line.strip()) for index, line in enumerate(lines) if line.strip()]
    start = next(
        (index for index, line in filled[:8] if _is_transcription_notice(line, "started transcription")), -1
    )
    if start < 0 and not any(
        _is_transcription_notice(line, "stopped transcription") for _, line in filled[-1:]
    ):
        return None
    above = [line for index, line in filled if index < start and not is_date(line) and line != "Transcript"]
    found = script.parse([line for line in lines[start + 1 :] if not _is_transcription_notice(line.strip())])
    if found is None or not any(turn.speaker for turn in found.turns):
        return None
    return Transcript(found.turns, above[0] if above else found.title)


def _is_transcription_notice(line: str, ending: str = "") -> bool:
    # Speech such as "Ana left the meeting." doesn't match, because a notice has no full stop.
    match = _NOTICE.fullmatch(line)
    return bool(match and line.endswith(ending) and could_be_name(match[1]) and match[1] not in _PRONOUNS)


def parse_pane(lines: Sequence[str]) -> Transcript | None:
    """Reads text copied from the Teams transcript pane, where each entry starts like "Ana 1 minute"."""
    if not any(map(_CLOCK_LINE.fullmatch, islice(filter(None, map(str.strip, lines)), 20))):
        return None
    _, entries = split_entries(lines, _ENTRY)
    return assemble_transcript(starmap(_pane_passage, entries)) if entries else None


def _pane_passage(heading: re.Match[str], body: list[str]) -> Passage:
    hours, minutes, whole = (int(field or 0) for field in heading.groups()[1:])
    # When the speaker changes, the pane also shows initials, a name and a time. These land at the end of the
    # previous entry, so remove them.
    body = [pair[0] for pair in pairwise([*body, ""]) if not any(map(_CLOCK_LINE.fullmatch, pair))]
    speech = [*body[:1], *(line for line in body[1:] if not _UI_LABELS.fullmatch(line))]
    return Passage(" ".join(speech), heading[1], hours * 3600.0 + minutes * 60 + whole, is_cue=True)


def parse_json(root: JsonNode) -> Passages | None:
    """Reads the JSON transcripts of Teams and Stream."""
    if "startoffset" not in root["entries"].first:
        return None
    return map(_json_passage, root["entries"].items)


def _json_passage(entry: JsonNode) -> Passage:
    begins, ends = parse_time_span(entry["startoffset"].text)[0], parse_time_span(entry["endoffset"].text)[0]
    return passage_from_segment(
        entry["text"].text, (), speaker_name(entry["speakerdisplayname"].text), begins, ends
    )
