"""Reads SubStation Alpha subtitles (.ssa and .ass).

pysubs2 is not used, because it ignores the `Format:` line and so loses the speech of files with fewer fields.
"""

import re
from collections.abc import Collection
from html import escape

from engine.formats.readers.parts.clock import parse_time_span
from engine.formats.readers.parts.outcome import Reading, describe_left_out
from engine.formats.readers.subtitles import cues
from engine.storage.decoding import UnreadableError, split_lines

_START = re.compile(r"(?i)\s*+\[(?:Script Info|V4\+? Styles|Events)\]\s*?[\r\n]")
_USUAL_FIELDS = "layer, start, end, style, name, marginl, marginr, marginv, effect, text"
_OVERRIDE = re.compile(r"(\{[^{}]*\})")
_DRAWING_SCALE = re.compile(r"\\p(\d+)")
r"""Matches the tag that starts a vector drawing (`\p1`) or ends it (`\p0`)."""


def parse(text: str, chosen: Collection[str]) -> Reading | None:
    if not _START.match(text):
        return None
    fields, found, others = _USUAL_FIELDS, [], []
    for at, line in enumerate(split_lines(text), 1):
        kind, _, rest = line.strip().partition(":")
        if kind == "Format" and rest.lower().endswith("text"):
            fields = rest.lower()[:200]
        # A timed event that isn't speech, such as a comment.
        elif kind != "Dialogue" and parse_time_span(rest)[1] is not None:
            others.append(rest.rpartition(",")[2])
        elif kind == "Dialogue":
            names = [name.strip() for name in fields.split(",")]
            event = dict(zip(names, rest.split(",", len(names) - 1), strict=False))
            begins, ends = parse_time_span(f"{event.get('start')} {event.get('end')}")
            if begins is None or ends is None or "text" not in event:
                raise UnreadableError(f"line {at} of these subtitles is cut off or damaged")
            if (said := _without_styling(event["text"])).strip():
                name = event.get("name") or event.get("actor", "")
                found.append(cues.RawCue(begins, ends, _cue_lines_of_event(said, name.strip())))
    # The format doesn't require its events to be in time order.
    found.sort(key=lambda cue: cue.begins)
    return cues.reading_from_cues("SubStation subtitles", found, chosen, describe_left_out("note", others))


def _without_styling(text: str) -> str:
    """Removes the `{...}` styling tags and the drawing commands from a subtitle's text."""
    first, *rest = _OVERRIDE.split(text)
    parts, is_drawing = [first], False
    for tags, after in zip(rest[::2], rest[1::2], strict=True):
        if scales := _DRAWING_SCALE.findall(tags):
            is_drawing = bool(scales[-1].strip("0"))
        parts.append(" " if is_drawing else after)
    return "".join(parts)


def _cue_lines_of_event(said: str, name: str) -> list[str]:
    text = escape(said.replace("\\h", " "), quote=False)
    return re.split(r"\\[Nn]", f"<v {escape(name)}>{text}" if name else text)
