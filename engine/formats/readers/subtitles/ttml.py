"""TTML and its profiles DFXP, IMSC, EBU-TT and iTT, and YouTube's own XML captions.

pysubs2 reads neither times in frames or ticks, which broadcasters use, nor the agents who speak.
"""

import re
from collections.abc import Collection, Iterator
from html import escape, unescape
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.clock import from_start, number
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.parts.xml_tree import attribute, local_name
from engine.formats.readers.subtitles import cues
from engine.storage.decoding import UnreadableError

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2}(?:[.,]\d{1,9})?)(?:[:;](\d{1,3})(?:\.\d+)?)?")
_OFFSET = re.compile(r"(\d{1,18}(?:\.\d{1,18})?)(h|ms|m|s|f|t|)")


def parse(root: Element, chosen: Collection[str]) -> Reading | None:
    if root.tag in ("transcript", "timedtext") and (found := list(_youtube_cues(root))):
        return cues.reading("YouTube captions", found, chosen)
    if local_name(root.tag) != "tt":
        return None
    return cues.reading("TTML subtitles", list(_Document(root).cues(root, 0.0, None, "")), chosen)


class _Document:
    def __init__(self, root: Element) -> None:
        stated = number(attribute(root, "frameRate"))
        factor = [number(part) or 1 for part in attribute(root, "frameRateMultiplier").split()]
        frames = (stated or 30) * (factor[0] / factor[1] if len(factor) == 2 else 1)
        ticks = number(attribute(root, "tickRate")) or (frames if stated else 1)
        self._units = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}
        self._names = {
            attribute(agent, "id"): " ".join("".join(agent.itertext()).split())
            for agent in root.iterfind(".//{*}agent")
        }

    def cues(self, parent: Element, start: float, end: float | None, agent: str) -> Iterator[cues.RawCue]:
        """Yields the cues below an element. Times count from its start, or in a sequence from the previous
        end."""
        for element in parent:
            if (tag := local_name(element.tag)) not in ("body", "div", "p"):
                continue
            begins, ends = self._times(element, start, end)
            voice = attribute(element, "agent") or agent
            if tag == "p":
                text = self._voice(voice) + "".join(self._runs(element))
                spans = [self._times(span, begins, ends) for span in element if span.get("begin")]
                if spans and not element.get("begin"):
                    begins, ends = spans[0][0], spans[-1][1]
                yield cues.RawCue(begins, ends, text.split("\n"))
            else:
                yield from self.cues(element, begins, ends, voice)
            if parent.get("timeContainer") == "seq":
                start = begins if ends is None else ends

    def _times(self, element: Element, start: float, end: float | None) -> tuple[float, float | None]:
        begins = start + (self._seconds(element.get("begin")) or 0)
        until, lasts = self._seconds(element.get("end")), self._seconds(element.get("dur"))
        ends = start + until if until is not None else begins + lasts if lasts is not None else end
        return number(begins) or 0.0, number(ends)

    def _seconds(self, time: str | None) -> float | None:
        if not time:
            return None
        if offset := _OFFSET.fullmatch(time.strip()):
            return float(offset[1]) * self._units[offset[2]]
        if not (clock := _CLOCK.fullmatch(time.strip())):
            raise UnreadableError(f"its TTML has {time[:40]!r} in the place of a time")
        fields = zip(clock.groups("0"), "hmsf", strict=True)
        return sum(float(field.replace(",", ".")) * self._units[unit] for field, unit in fields)

    def _voice(self, agent: str) -> str:
        return f"<v {escape(self._names.get(agent) or agent)}>" if agent else ""

    def _runs(self, element: Element) -> Iterator[str]:
        yield _as_cue_text(element.text)
        for child in element:
            if local_name(child.tag) == "br":
                yield "\n"
            elif local_name(child.tag) == "span" and attribute(child, "ruby") != "text":
                yield self._voice(attribute(child, "agent"))
                yield from self._runs(child)
            yield _as_cue_text(child.tail)


def _youtube_cues(root: Element) -> Iterator[cues.RawCue]:
    """Yields the cues of YouTube's XML. The old form has seconds and doubly escaped text; the new,
    milliseconds."""
    for item in root.iterfind("text[@start]"):
        begins, ends = from_start(number(item.get("start")), number(item.get("dur")))
        yield cues.RawCue(begins or 0.0, ends, [_as_cue_text(unescape(item.text or ""))])
    for item in root.iterfind("body/p[@t]"):
        begins, ends = from_start(number(item.get("t"), 1000), number(item.get("d"), 1000))
        yield cues.RawCue(begins or 0.0, ends, [_as_cue_text("".join(item.itertext()))])


def _as_cue_text(text: str | None) -> str:
    return escape(re.sub(r"[ \t\r\n]+", " ", text or ""), quote=False)
