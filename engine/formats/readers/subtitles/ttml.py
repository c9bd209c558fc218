"""Reads TTML subtitles (including DFXP, IMSC, EBU-TT and iTT) and YouTube's XML captions.

pysubs2 is not used, because it reads neither speakers nor the frame and tick times that broadcasters use.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from html import escape, unescape
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.clock import number_to_seconds, times_from_duration
from engine.formats.readers.parts.outcome import Reading, describe_left_out
from engine.formats.readers.parts.xml_tree import attribute_value, local_name
from engine.formats.readers.subtitles import cues
from engine.storage.decoding import UnreadableError

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2}(?:[.,]\d{1,9})?)(?:[:;](\d{1,3})(?:\.\d+)?)?")
_OFFSET = re.compile(r"(\d{1,18}(?:\.\d{1,18})?)(h|ms|m|s|f|t|)")
_LATEST_FIRST_CUE = 1800
"""Times are assumed to count from 10:00:00 or 01:00:00 if the first cue follows within this many seconds."""


def parse(root: Element, chosen: Collection[str]) -> Reading | None:
    if root.tag in ("transcript", "timedtext") and (found := list(_youtube_cues(root))):
        return cues.reading_from_cues("YouTube captions", found, chosen)
    if local_name(root.tag) != "tt":
        return None
    document = _TtmlDocument(root)
    found = list(document.cues(root, 0.0, None, ""))
    origin = document.recording_start([cue.begins for cue in found])
    # Broadcasters put the programme's name and number in a cue before the programme starts. Leave it out.
    before = [cue for cue in found if origin and max(cue.begins, cue.ends or 0) < origin]
    spoken = [_shift_cue_earlier(cue, origin) for cue in found if max(cue.begins, cue.ends or 0) >= origin]
    left_out = describe_left_out("cue", (unescape(" ".join(cue.lines)) for cue in before))
    return cues.reading_from_cues("TTML subtitles", spoken, chosen, left_out)


def _shift_cue_earlier(cue: cues.RawCue, seconds: float) -> cues.RawCue:
    ends = None if cue.ends is None else number_to_seconds(cue.ends - seconds)
    return replace(cue, begins=number_to_seconds(cue.begins - seconds) or 0.0, ends=ends)


class _TtmlDocument:
    def __init__(self, root: Element) -> None:
        stated = number_to_seconds(attribute_value(root, "frameRate"))
        factor = [
            number_to_seconds(part) or 1 for part in attribute_value(root, "frameRateMultiplier").split()
        ]
        frames = (stated or 30) * (factor[0] / factor[1] if len(factor) == 2 else 1)
        ticks = number_to_seconds(attribute_value(root, "tickRate")) or (frames if stated else 1)
        self._units = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}
        self._time_base = attribute_value(root, "timeBase")
        self._frame_rate = stated or 30
        self._drop_mode = attribute_value(root, "dropMode")
        self._has_markers = self._time_base == "smpte" and attribute_value(root, "markerMode") != "continuous"
        self._programme_start = (root.findtext(".//{*}documentStartOfProgramme") or "").strip()
        self._names = {
            attribute_value(agent, "id"): " ".join("".join(agent.itertext()).split())
            for agent in root.iterfind(".//{*}agent")
        }

    def recording_start(self, starts: list[float]) -> float:
        """Returns when the recording begins, on the document's clock. `starts` are the cues' start times."""
        if not starts:
            return 0.0
        if _CLOCK.fullmatch(self._programme_start) and (
            stated := self._parse_time_expression(self._programme_start)
        ):
            # Ignore the stated start if most cues come before it: a converter has already shifted them.
            return stated if 2 * sum(start >= stated for start in starts) >= len(starts) else 0.0
        if self._time_base == "clock":
            return min(starts)
        # By broadcasting convention, a programme's timecode begins at 10:00:00 or 01:00:00.
        conventional_starts = ("10:00:00", "01:00:00") if self._time_base == "smpte" else ("10:00:00",)
        times = (self._parse_time_expression(clock) or 0.0 for clock in conventional_starts)
        return next((time for time in times if 0 <= min(starts) - time < _LATEST_FIRST_CUE), 0.0)

    def cues(self, parent: Element, start: float, end: float | None, agent: str) -> Iterator[cues.RawCue]:
        """Yields the cues inside `parent`.

        A child's times are relative to its parent's start or, in a "seq" container, to the previous child's
        end.
        """
        for element in parent:
            if (tag := local_name(element.tag)) not in ("body", "div", "p"):
                continue
            begins, ends = self._start_and_end_of(element, start, end)
            voice = attribute_value(element, "agent") or agent
            if tag == "p":
                text = self._voice_tag(voice) + "".join(self._text_runs(element))
                spans = [self._start_and_end_of(span, begins, ends) for span in element if span.get("begin")]
                if spans and not element.get("begin"):
                    begins, ends = spans[0][0], spans[-1][1]
                yield cues.RawCue(begins, ends, text.split("\n"))
            else:
                yield from self.cues(element, begins, ends, voice)
            if parent.get("timeContainer") == "seq":
                start = begins if ends is None else ends

    def _start_and_end_of(
        self, element: Element, start: float, end: float | None
    ) -> tuple[float, float | None]:
        offset, until, lasts = (
            self._parse_time_expression(element.get(name)) for name in ("begin", "end", "dur")
        )
        # In SMPTE marker mode, timecodes are absolute, and not relative to the parent element's start.
        zero = 0 if self._has_markers else start
        begins = start if offset is None else zero + offset
        ends = zero + until if until is not None else begins + lasts if lasts is not None else end
        return number_to_seconds(begins) or 0.0, number_to_seconds(ends)

    def _parse_time_expression(self, time: str | None) -> float | None:
        if not time:
            return None
        if offset := _OFFSET.fullmatch(time.strip()):
            return float(offset[1]) * self._units[offset[2]]
        if not (clock := _CLOCK.fullmatch(time.strip())):
            raise UnreadableError(f"its TTML has {time[:40]!r} in the place of a time")
        hours, minutes, seconds, frames = (float(field.replace(",", ".")) for field in clock.groups("0"))
        minutes += 60 * hours
        if self._time_base != "smpte":
            return 60 * minutes + seconds + frames * self._units["f"]
        # A SMPTE timecode counts frames. Drop-frame modes skip some frame numbers to keep up with real time.
        skipped = {"dropNTSC": 2 * (minutes - minutes // 10), "dropPAL": 4 * (minutes // 2 - minutes // 20)}
        frames += (60 * minutes + seconds) * self._frame_rate - skipped.get(self._drop_mode, 0)
        return frames * self._units["f"]

    def _voice_tag(self, agent: str) -> str:
        return f"<v {escape(self._names.get(agent) or agent)}>" if agent else ""

    def _text_runs(self, element: Element) -> Iterator[str]:
        yield _as_cue_text(element.text)
        for child in element:
            if local_name(child.tag) == "br":
                yield "\n"
            elif local_name(child.tag) == "span" and attribute_value(child, "ruby") != "text":
                yield self._voice_tag(attribute_value(child, "agent"))
                yield from self._text_runs(child)
            yield _as_cue_text(child.tail)


def _youtube_cues(root: Element) -> Iterator[cues.RawCue]:
    """Yields the cues of YouTube's XML captions.

    The old format has times in seconds and escapes its text twice. The new format has times in milliseconds.
    """
    for item in root.iterfind("text[@start]"):
        begins, ends = times_from_duration(
            number_to_seconds(item.get("start")), number_to_seconds(item.get("dur"))
        )
        yield cues.RawCue(begins or 0.0, ends, [_as_cue_text(unescape(item.text or ""))])
    for item in root.iterfind("body/p[@t]"):
        begins, ends = times_from_duration(
            number_to_seconds(item.get("t"), 1000), number_to_seconds(item.get("d"), 1000)
        )
        yield cues.RawCue(begins or 0.0, ends, [_as_cue_text("".join(item.itertext()))])


def _as_cue_text(text: str | None) -> str:
    return escape(re.sub(r"[ \t\r\n]+", " ", text or ""), quote=False)
