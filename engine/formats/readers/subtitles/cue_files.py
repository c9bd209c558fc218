"""Reads SRT, WebVTT and SBV subtitles, which differ mainly in the timing line above each cue.

pysubs2 is not used, because it leaves tags and entities in the text and takes Teams' cue ids for speech.
"""

import re
from collections.abc import Collection, Sequence
from html import escape
from itertools import islice, takewhile

from engine.formats.readers.parts.clock import LOOSE_CLOCK, clock_to_seconds, pad_milliseconds
from engine.formats.readers.parts.header import split_header
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.subtitles import cues
from engine.storage.decoding import UnreadableError
from engine.transcript.model import Transcript

_ARROW_TIMING_LINE = re.compile(
    rf"\s*-?({LOOSE_CLOCK})\s*(?:--?>|[–—]>|→)\s*({LOOSE_CLOCK})(?:\s+[\w-]+:\S+)*\s*"
)
_SBV_TIMING_LINE = re.compile(r"\s*(\d{1,3}:\d\d:\d\d\.\d{1,3}), ?(\d{1,3}:\d\d:\d\d\.\d{1,3})\s*", re.ASCII)
_TIMING_LINE_START = re.compile(r"\s*+\d{1,4}:[^>]{0,20}-->")
_CUT_OFF_TIMING_LINE = re.compile(r"\d++:[\d:.,]*+(?: -{0,2}>? ?[\d:.,]*+)?")
_UNPADDED_TIME = re.compile(r"\s*+\d:\d:")
_SIGNATURE = re.compile(r"\s*+WEBVTT(?:\s|$)")
_NAMED_CUE = re.compile(r'\d+ "([^"]{1,80})" \(\d+\)\s*')
"""Matches a cue identifier from Webex, which has the speaker's name."""
_VTT_BLOCK = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\s*$")


def parse(lines: Sequence[str], chosen: Collection[str] = ()) -> Reading | None:
    top = list(islice((index for index, line in enumerate(lines) if line.strip()), 12))
    # Look for the "WEBVTT" signature only above the first timing line. Further down, it would be cue text.
    heading = takewhile(lambda index: not _parse_timing_line(lines[index]), top)
    signature = next((index for index in heading if _SIGNATURE.match(lines[index])), None)
    if signature is None and not any(_parse_timing_line(lines[index]) for index in top):
        return None
    is_vtt = signature is not None
    starts = [(index, times) for index, line in enumerate(lines) if (times := _parse_timing_line(line))]
    if not starts and signature != top[0]:
        return None
    _check_timing_lines(lines, {index for index, _ in starts})
    if not starts:
        return Reading(Transcript(()), "WebVTT subtitles")
    if is_vtt and _UNPADDED_TIME.match(lines[starts[0][0]]):
        starts = [
            (index, _parse_timing_line(pad_milliseconds(lines[index])) or times) for index, times in starts
        ]
    numbered = _has_cue_number_above(lines, starts[0][0])
    found = []
    for (index, times), following in zip(starts, [*(index for index, _ in starts[1:]), None], strict=True):
        body = list(lines[index + 1 : following])
        speech = _speech_lines_of_cue(body, is_vtt, numbered, is_last=following is None)
        if is_vtt and speech and (named := _NAMED_CUE.fullmatch(lines[index - 1])):
            speech[0] = f"<v {escape(named[1])}>{speech[0]}"
        found.append(cues.RawCue(*times, speech))
    above = (
        lines[:signature]
        if is_vtt
        else _speech_lines_of_cue(["", *lines[: starts[0][0]]], False, numbered, False)
    )
    kind = "WebVTT" if is_vtt else "SBV" if _SBV_TIMING_LINE.fullmatch(lines[starts[0][0]]) else "SRT"
    transcript = cues.transcript_from_cues(found, *split_header(above, may_be_speech=False), chosen)
    return Reading(transcript, f"{kind} subtitles")


def _parse_timing_line(line: str) -> tuple[float, float] | None:
    match = (
        (_ARROW_TIMING_LINE.fullmatch(line) or _SBV_TIMING_LINE.fullmatch(line))
        if len(line) < 300 and ":" in line
        else None
    )
    return (clock_to_seconds(match[1]), clock_to_seconds(match[2])) if match else None


def _has_cue_number_above(lines: Sequence[str], start: int) -> bool:
    """Whether the nearest non-blank line above the timing line `start` is a cue number."""
    above = next((lines[index].strip() for index in range(start - 1, -1, -1) if lines[index].strip()), "")
    return above.isdecimal()


def _check_timing_lines(lines: Sequence[str], starts: set[int]) -> None:
    """Raises `UnreadableError` if a timing line is malformed, or if the file is cut off at one."""
    last = len(lines) - 1
    after_cue = last - 1 not in starts and not all(map(str.strip, lines[-4:-1]))
    if last in starts or (after_cue and _CUT_OFF_TIMING_LINE.fullmatch(lines[last].strip())):
        raise UnreadableError(f"it is cut off in the times on line {last + 1}")
    for index, line in enumerate(lines):
        if _TIMING_LINE_START.match(line) and index not in starts and index - 1 not in starts:
            raise UnreadableError(f"the cue times on line {index + 1} can't be read: {line.strip()[:60]}")


def _speech_lines_of_cue(body: list[str], is_vtt: bool, numbered: bool, is_last: bool) -> list[str]:
    """Returns a cue's text lines from `body`, which is everything between two timing lines.

    The next cue's number or identifier is removed, and so are WebVTT's NOTE, STYLE and REGION blocks.
    """
    filled = [index for index, line in enumerate(body) if line.strip()]
    if filled:
        last = filled[-1]
        apart = last > 0 and not body[last - 1].strip()
        names_next = apart and last == len(body) - 1
        if numbered and body[last].strip().isdecimal():
            # A number is the next cue's number unless it directly follows this cue's text and has a blank
            # line below it. Then it is speech.
            opens_next = apart or last == len(body) - 1
            if (apart and len(filled) > 1) if is_last else opens_next:
                del body[last:]
        elif is_vtt and not is_last and names_next and (len(filled) > 1 or not body[last - 1]):
            del body[last:]
    kept, in_note, before = [], False, "times"
    for line in body:
        in_note = bool(line.strip()) and (in_note or (is_vtt and not before and bool(_VTT_BLOCK.match(line))))
        if line and not in_note:
            kept.append(line)
        before = line.strip()
    return kept
