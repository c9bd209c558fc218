"""Reads Transcriber's .trs files. `Sync` elements give the times, and `Who` marks overlapping speakers."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.parts.passages import Passage, assemble_transcript
from engine.formats.readers.parts.timed_words import passage_from_segment


def parse(root: Element, _chosen: Collection[str]) -> Reading | None:
    if root.tag != "Trans":
        return None
    names = {item.get("id", ""): " ".join(item.get("name", "").split()) for item in root.iter("Speaker")}
    passages = [passage for turn in root.iter("Turn") for passage in _passages_of_turn(turn, names)]
    has_notes = any(root.find(f".//Turn/{tag}") is not None for tag in ("Comment", "Background"))
    left_out = ("the comments and background sounds",) if has_notes else ()
    return Reading(assemble_transcript(passages), "Transcriber", left_out)


def _passages_of_turn(turn: Element, names: dict[str, str]) -> Iterator[Passage]:
    voices = {str(at): names.get(key) or key for at, key in enumerate(turn.get("speaker", "").split(), 1)}
    speaker, begins = voices.get("1"), number_to_seconds(turn.get("startTime"))
    waiting: list[Passage] = []  # The passages since the last sync point, which have no end time yet.
    texts = [turn.text or ""]
    for element in (*turn, Element("Sync", time=turn.get("endTime", ""))):
        if element.tag in ("Sync", "Who"):
            waiting.append(passage_from_segment(" ".join(texts), (), speaker, begins))
            speaker, texts = voices.get(element.get("nb", ""), speaker), []
        if element.tag == "Sync":
            begins = number_to_seconds(element.get("time"))
            yield from (replace(passage, ends=begins) for passage in waiting)
            waiting = []
        elif _is_sound_event(element):
            texts.append(f"[{element.get('desc')}]")
        texts.append(element.tail or "")


def _is_sound_event(element: Element) -> bool:
    """Whether the element is a laugh or a noise at one instant, and not a note about nearby words."""
    is_noise = element.tag == "Vocal" or (element.tag == "Event" and element.get("type", "noise") == "noise")
    return (
        is_noise and bool(element.get("desc")) and element.get("extent", "instantaneous") == "instantaneous"
    )
