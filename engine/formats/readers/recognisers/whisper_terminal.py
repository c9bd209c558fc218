"""Reads the terminal output of Whisper, whisper.cpp and faster-whisper, skipping any log lines."""

import re
from collections.abc import Sequence

from engine.formats.readers.parts.clock import CLOCK, clock_to_seconds
from engine.formats.readers.parts.header import split_header
from engine.formats.readers.parts.passages import assemble_transcript
from engine.formats.readers.parts.timed_words import RawWord, group_into_utterances, join_word_pieces
from engine.formats.readers.subtitles import cues
from engine.transcript.model import Transcript

_TIME = rf"({CLOCK}|[0-9]{{1,6}}\.[0-9]{{1,6}})s?"
_SEGMENT = re.compile(rf"\s*+\[{_TIME} --?> {_TIME}\] {{0,2}}(.*)")
_LOG = re.compile(r"(?:whisper|ggml)_\w++: |system_info: |Detect(?:ing|ed) language")
_NEW_SPEAKER = "[SPEAKER_TURN]"


def parse(lines: Sequence[str]) -> Transcript | None:
    matches = [(line, _SEGMENT.fullmatch(line)) for line in lines if line.strip()]
    first = next((index for index, (_, match) in enumerate(matches) if match), None)
    if first is None:
        return None
    others = [line for line, match in matches if not match]
    if any(map(_LOG.match, others)):
        others = []
    elif len(others) > min(first, 3):
        return None
    title, above = split_header(others)
    segments = [
        RawWord(match[3], clock_to_seconds(match[1]), clock_to_seconds(match[2]))
        for _, match in matches
        if match
    ]
    # With --max-len 1, whisper.cpp prints one word piece per line. A leading space starts a new word.
    are_pieces = all(len(item.text.split()) < 2 for item in segments)
    if are_pieces and any(item.text[:1] == " " for item in segments):
        return assemble_transcript([*above, *group_into_utterances(join_word_pieces(segments))], title)
    found, opening = [], ""
    for item in segments:
        text = opening + item.text.replace(_NEW_SPEAKER, "")
        found.append(cues.RawCue(item.begins or 0.0, item.ends, [text]))
        opening = ">> " if _NEW_SPEAKER in item.text else ""
    return cues.transcript_from_cues(found, title, above)
