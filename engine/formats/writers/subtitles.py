"""Writes SubRip and WebVTT files that Stet reads back with the same words and speakers.

Speech can look like subtitle conventions: `>>` for a new speaker, `Name:`, a line of times, or a line
repeated from the previous cue. A cue that would be misread gets the tag `LITERAL` before each line, which
players hide and which tells Stet's reader to take the line as it is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import pairwise

from engine.clock import padded_clock
from engine.formats.options import ExportOptions
from engine.formats.readers.registry import parse_text
from engine.formats.readers.subtitles.cues import LITERAL
from engine.formats.writers.cues import Subtitle, Voice, lines, subtitles
from engine.formats.writers.turns import utf8
from engine.storage.decoding import UnreadableError
from engine.transcript.blocks import join
from engine.transcript.model import Transcript

# Many players show an SRT entity as it is written, so "R&D" and "a < b" are left alone.
_MARKUP = re.compile(r"<(?=[/\w])|&(?=#?\w+;)|(?<=--)>|\{(?=\\)")
_ENTITIES = {"<": "&lt;", "&": "&amp;", ">": "&gt;", "{": "&#123;"}

_Key = tuple[int, int]
"""A cue's times in milliseconds."""


def write_srt(transcript: Transcript, options: ExportOptions) -> bytes:
    return _file("", subtitles(transcript, options, shows_names=True), _srt_cue)


def write_vtt(transcript: Transcript, options: ExportOptions) -> bytes:
    return _file("WEBVTT\n\n", subtitles(transcript, options), _vtt_cue)


def _srt_cue(number: int, cue: Subtitle, mark: str) -> str:
    """SubRip has no place for a speaker, so the name opens the speech."""
    rows = [str(number), f"{padded_clock(cue.begins, ',')} --> {padded_clock(cue.ends, ',')}"]
    for voice in cue.voices:
        name = voice.speaker and f"{voice.speaker}: "
        rows.append(_escaped(name) + "\n".join(mark + _escaped(row) for row in lines(voice.text, len(name))))
    return "\n".join(rows) + "\n\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: _ENTITIES[match[0]], text)


def _vtt_cue(_number: int, cue: Subtitle, mark: str) -> str:
    rows = [f"{padded_clock(cue.begins, '.')} --> {padded_clock(cue.ends, '.')}"]
    for voice in cue.voices:
        text = "\n".join(mark + escape(row, quote=False) for row in lines(voice.text))
        # A name that ends in two dashes would make an arrow with the tag's bracket, and end the cue.
        name = escape(voice.speaker, quote=False)
        if name.endswith("--"):
            name += " "
        rows.append(f"<v {name}>{text}</v>" if name else text)
    return "\n".join(rows) + "\n\n"


def _file(heading: str, cues: Sequence[Subtitle], cue_text: Callable[[int, Subtitle, str], str]) -> bytes:
    """Builds the file, marking cues until it reads back right. `cue_text` formats one cue."""
    keys = [_key(cue.begins, cue.ends) for cue in cues]
    meant = _words_by_cue((key, voice) for key, cue in zip(keys, cues, strict=True) for voice in cue.voices)

    def text(literal: set[_Key]) -> str:
        marks = (LITERAL if key in literal else "" for key in keys)
        return heading + "".join(map(cue_text, range(1, len(cues) + 1), cues, marks))

    literal: set[_Key] = set()
    # Marking some cues can change what the reader makes of the others.
    for _ in range(3):
        content = text(literal)
        found = _words_by_cue(_read_back(content))
        if not (misread := {key for key in meant if found[key] != meant[key]}):
            return utf8(content)
        literal |= misread
    return utf8(text(set(keys)))


def _key(begins: float, ends: float) -> _Key:
    return round(begins * 1000), round(ends * 1000)


def _words_by_cue(voices: Iterator[tuple[_Key, Voice]]) -> dict[_Key, list[tuple[str, str]]]:
    words: dict[_Key, list[tuple[str, str]]] = defaultdict(list)
    for key, voice in voices:
        words[key] += [(voice.speaker, word) for word in voice.text.split()]
    return words


def _read_back(content: str) -> Iterator[tuple[_Key, Voice]]:
    try:
        turns = parse_text(content).transcript.turns
    except UnreadableError:
        return
    for turn in turns:
        block = join(turn.blocks)
        edges = pairwise([*(cue.start for cue in block.cues), len(block.text)])
        for cue, (start, end) in zip(block.cues, edges, strict=True):
            yield _key(cue.begins, cue.ends or 0), Voice(turn.speaker or "", block.text[start:end])
