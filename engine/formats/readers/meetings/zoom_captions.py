"""Reads Zoom's saved captions, converting their times of day to time since the first caption."""

import re
from collections.abc import Sequence
from itertools import islice

from engine.formats.readers.parts.clock import clock_to_seconds
from engine.formats.readers.parts.header import split_entries, split_header
from engine.formats.readers.parts.names import speakers_among, split_label
from engine.formats.readers.parts.passages import Passage, assemble_transcript
from engine.transcript.model import Transcript

_HEADING = re.compile(r"\[(?P<name>.{0,100})\] +(?P<time>\d\d?:\d\d:\d\d)(?: ?(?P<half>[AP]M))?(?P<text>)")
_OLD_LAYOUT_LINE = re.compile(
    r"(?P<name>)(?P<half>)(?P<time>(?:0[5-9]|1\d|2[0-3]):\d\d:\d\d) +(?P<text>\S.*)"
)
"""Matches a line of Zoom's older layout, such as "14:05:09 Hello".

The hour must be at least 05, to tell a time of day from the time since a recording began.
"""
_DAY = 86_400


def parse(lines: Sequence[str]) -> Transcript | None:
    top = list(islice(filter(None, map(str.strip, lines)), 6))
    if any(map(_HEADING.fullmatch, top)):
        rule = _HEADING
    elif len(top) > 1 and all(map(_OLD_LAYOUT_LINE.fullmatch, top)):
        rule = re.compile(_OLD_LAYOUT_LINE.pattern.replace("0[5-9]", r"0\d"))
    else:
        return None
    above, entries = split_entries(lines, rule)
    title, passages = split_header(above, may_be_speech=False)
    texts = [" ".join([match["text"], *body]).strip() for match, body in entries]
    labels = [] if rule is _HEADING else [split_label(text)[0] for text in texts]
    speakers = speakers_among(labels, timed=True)
    start = _time_of_day(entries[0][0])
    for (match, _), text in zip(entries, texts, strict=True):
        label, rest = split_label(text)
        name, text = (label, rest) if label in speakers else (match["name"].strip(), text)
        # The modulo handles a meeting that passes midnight. The 600 seconds of slack stop a caption that is
        # slightly out of order from counting as a day later.
        begins = max((_time_of_day(match) - start + 600) % _DAY - 600, 0.0)
        passages.append(Passage(text, name or None, begins, is_cue=True))
    return assemble_transcript(passages, title)


def _time_of_day(match: re.Match[str]) -> float:
    time = clock_to_seconds(match["time"])
    return time % (_DAY / 2) + _DAY / 2 * (match["half"] == "PM") if match["half"] else time
