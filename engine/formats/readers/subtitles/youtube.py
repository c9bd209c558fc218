"""Reads YouTube captions, either copied from the old or new transcript panel, or as JSON."""

import re
from collections.abc import Sequence
from itertools import pairwise

from engine.clock import padded_clock
from engine.errors import counted
from engine.formats.readers.parts.clock import clock_to_seconds
from engine.formats.readers.parts.header import could_be_title, split_header
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.subtitles import cues
from engine.transcript.model import Transcript

_TIME = re.compile(r"(?:[1-9][0-9]?|0)(?::[0-5][0-9]){1,2}")
_CHAPTER = re.compile(r"Chapter \d+: .*")
_UI_LABELS = {"Transcript", "Search transcript", "Search in video", "Timeline", "Chapters", "In this video"}
_LANGUAGE = re.compile(r"[\w ()]{1,40} \(auto-generated\)|Sync to video time")


def parse_transcript_panel(lines: Sequence[str]) -> Transcript | None:
    above: list[str] = []
    entries: list[tuple[float, list[str]]] = []
    times_in_words = 0
    for line in filter(None, map(str.strip, lines)):
        time = _TIME.match(line)
        rest = _strip_time_in_words(line[time.end() :], clock_to_seconds(time[0])) if time else None
        if time and (rest is not None or time[0] == line):
            entries.append((clock_to_seconds(time[0]), [rest] if rest else []))
            times_in_words += rest is not None
        elif (
            entries
            and not entries[-1][1]
            and (rest := _strip_time_in_words(line, entries[-1][0])) is not None
        ):
            entries[-1][1].extend([rest] if rest else [])
            times_in_words += 1
        elif not (_CHAPTER.fullmatch(line) or _LANGUAGE.fullmatch(line)) or (entries and not entries[-1][1]):
            (entries[-1][1] if entries else above).append(line)
        if len(above) > 10:
            return None
    single = [body[0] for _, body in entries if len(body) == 1]
    if not times_in_words and (len(entries) < 2 or 3 * len(single) < 2 * len(entries)):
        return None
    # The old panel shows chapter names as unmarked lines. They can be told from speech only in automatic
    # captions, which are in lower case.
    automatic = 4 * sum(line[0].isupper() for line in single) < len(single)
    for _, body in entries[:-1]:
        if automatic and len(body) == 2 and body[1][0].isupper() and could_be_title(body[1]):
            body.pop()
    found = [cues.RawCue(begins, None, body) for begins, body in entries]
    return cues.transcript_from_cues(found, *split_header([line for line in above if line not in _UI_LABELS]))


def _strip_time_in_words(text: str, time: float) -> str | None:
    """Strips the spelled-out time that YouTube adds for screen readers, such as "1 minute, 1 second" at 1:01.

    Returns None if the text doesn't start with that time.
    """
    counts = {"hour": int(time) // 3600, "minute": int(time) // 60 % 60, "second": int(time) % 60}
    parts = [counted(count, unit) for unit, count in counts.items() if count]
    label, text = ", ".join(parts) or "0 seconds", text.lstrip()
    return text[len(label) :].strip() if text[: len(label)].replace("\xa0", " ") == label else None


def parse_json(root: JsonNode) -> Transcript | None:
    """Reads YouTube's json3 captions. Times are in milliseconds, and automatic captions time every word."""
    if "tstartms" not in root["events"].first:
        return None
    events = [
        event for event in root["events"].items if any(s["utf8"].text.strip() for s in event["segs"].items)
    ]
    return cues.transcript_from_cues(
        [_event_to_cue(*pair) for pair in pairwise([*events, JsonNode()])], None, ()
    )


def _event_to_cue(event: JsonNode, following: JsonNode) -> cues.RawCue:
    begins = event["tstartms"].time(1000) or 0.0
    ends = round(begins + (event["ddurationms"].time(1000) or 0), 3)
    # A caption stays on screen while the next one is spoken, so end it when the next one begins.
    if (limit := following["tstartms"].time(1000)) is not None and begins < limit < ends:
        ends = limit
    text = ""
    for piece in event["segs"].items:
        if offset := piece["toffsetms"].time(1000):
            text += f"<{padded_clock(begins + offset, '.')}>"
        text += piece["utf8"].text
    return cues.RawCue(begins, ends, text.split("\n"))
