"""Writes SubRip and WebVTT files that Stet reads back with the same words and speakers.

Speech can look like subtitle conventions: `>>` for a new speaker, `Name:`, a line of times, or a line
repeated from the previous cue. A cue that would be misread gets the tag `LITERAL` before each line, which
players hide and which tells Stet's reader to take the line as it is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache
from html import escape
from itertools import pairwise
from typing import NamedTuple

from engine.clock import padded_clock
from engine.formats.options import ExportOptions
from engine.formats.readers.registry import parse_text
from engine.formats.readers.subtitles.cues import LITERAL
from engine.formats.writers.cue_breaks import CueBreaker
from engine.formats.writers.cues import Subtitle, breaker_for, make_subtitles, speaker_prefix
from engine.formats.writers.turns import encode_utf8
from engine.storage.decoding import UnreadableError
from engine.transcript.blocks import join
from engine.transcript.model import Transcript

# Escape only what looks like markup, since many players show an entity such as "&amp;" literally.
_MARKUP = re.compile(r"<(?=[/\w])|&(?=#?\w+;)|(?<=--)>|\{(?=\\)")
_ENTITIES = {"<": "&lt;", "&": "&amp;", ">": "&gt;", "{": "&#123;"}

_CueTimes = tuple[int, int]
"""A cue's times in milliseconds."""


class _CueForm(NamedTuple):
    """The options for writing one cue so that Stet's reader does not misread it."""

    line_prefix: str
    """The prefix for each line of speech: `LITERAL` or an empty string."""
    repeats_name: bool
    """Whether the speaker is named even if the cue before has the same one."""


_CueWriter = Callable[[int, Subtitle, _CueForm, CueBreaker], str]


def write_srt(transcript: Transcript, options: ExportOptions) -> bytes:
    return _build_subtitle_file("", transcript, options, _format_srt_cue, shows_names=not options.no_speakers)


def write_vtt(transcript: Transcript, options: ExportOptions) -> bytes:
    return _build_subtitle_file("WEBVTT\n\n", transcript, options, _format_vtt_cue, shows_names=False)


def _format_srt_cue(number: int, cue: Subtitle, form: _CueForm, breaker: CueBreaker) -> str:
    """Formats a SubRip cue. The format has no speaker field, so a new speaker's name goes in the text."""
    rows = [str(number), f"{padded_clock(cue.begins, ',')} --> {padded_clock(cue.ends, ',')}"]
    for voice in cue.voices:
        name = speaker_prefix(voice.speaker) if voice.is_new or form.repeats_name else ""
        first, *rest = (
            form.line_prefix + _escape_markup(row) for row in breaker.wrap_into_lines(voice.text, len(name))
        )
        rows += (_escape_markup(name) + first).rstrip(), *rest
    return "\n".join(rows) + "\n\n"


def _escape_markup(text: str) -> str:
    return _MARKUP.sub(lambda match: _ENTITIES[match[0]], text)


def _format_vtt_cue(_number: int, cue: Subtitle, form: _CueForm, breaker: CueBreaker) -> str:
    """Formats a WebVTT cue. Every cue gets a voice tag, since the tag is hidden and ends with the cue."""
    rows = [f"{padded_clock(cue.begins, '.')} --> {padded_clock(cue.ends, '.')}"]
    for voice in cue.voices:
        text = "\n".join(
            form.line_prefix + escape(row, quote=False) for row in breaker.wrap_into_lines(voice.text)
        )
        # A name that ends in "--" would form "-->" with the tag's ">", which WebVTT reads as a new cue.
        name = escape(voice.speaker, quote=False)
        if name.endswith("--"):
            name += " "
        rows.append(f"<v {name}>{text}</v>" if name else text)
    return "\n".join(rows) + "\n\n"


def _build_subtitle_file(
    heading: str, transcript: Transcript, options: ExportOptions, cue_text: _CueWriter, *, shows_names: bool
) -> bytes:
    """Builds the file, and adds `LITERAL` to misread cues until Stet reads it back correctly."""
    breaker = breaker_for(transcript, options)
    cues = make_subtitles(transcript, options, breaker, shows_names=shows_names)
    if options.no_speakers:
        cues = [replace(cue, voices=[replace(voice, speaker="") for voice in cue.voices]) for cue in cues]

    @cache
    def format_cue(index: int, form: _CueForm) -> str:
        return cue_text(index + 1, cues[index], form, breaker)

    def file_text(literal: Container[int], plain: _CueForm) -> str:
        marked = _CueForm(LITERAL, repeats_name=True)
        return heading + "".join(
            format_cue(at, marked if at in literal else plain) for at in range(len(cues))
        )

    # First name speakers only where they change. If that can't be read back, name them in every cue.
    for plain in (_CueForm("", repeats_name=False), _CueForm("", repeats_name=True)):
        literal: set[int] = set()
        # Try several times, since tagging some cues can change how the reader interprets the others.
        for _ in range(4):
            content = file_text(literal, plain)
            if not (misread := _indices_of_misread_cues(content, cues)):
                return encode_utf8(content)
            if not plain.repeats_name:
                # Skip cues that were misread only because they inherit a misread cue's speaker.
                misread = {at for at in misread if cues[at].voices[0].is_new or at - 1 not in misread}
                misread |= {at for at, cue in enumerate(cues) if cue.voices[1:] and cue.voices[-1].speaker}
            literal |= misread
    return encode_utf8(file_text(range(len(cues)), plain))


def _indices_of_misread_cues(content: str, cues: Sequence[Subtitle]) -> set[int]:
    """The indexes of the cues that Stet would read from `content` with other words or speakers."""
    found: dict[_CueTimes, list[tuple[str, str]]] = defaultdict(list)
    for key, speaker, text in _read_back_voices(content):
        found[key] += [(speaker, word) for word in text.split()]
    return {
        index
        for index, cue in enumerate(cues)
        if found[_cue_key_in_milliseconds(cue.begins, cue.ends)]
        != [(voice.speaker, word) for voice in cue.voices for word in voice.text.split()]
    }


def _cue_key_in_milliseconds(begins: float, ends: float) -> _CueTimes:
    return round(begins * 1000), round(ends * 1000)


def _read_back_voices(content: str) -> Iterator[tuple[_CueTimes, str, str]]:
    """Parses the subtitle file with Stet's reader, and yields the times, speaker and text of each cue."""
    try:
        turns = parse_text(content).transcript.turns
    except UnreadableError:
        return
    for turn in turns:
        block = join(turn.blocks)
        edges = pairwise([*(cue.start for cue in block.cues), len(block.text)])
        for cue, (start, end) in zip(block.cues, edges, strict=True):
            yield (
                _cue_key_in_milliseconds(cue.begins, cue.ends or 0),
                turn.speaker or "",
                block.text[start:end],
            )
