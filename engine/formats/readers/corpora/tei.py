"""Reads TEI XML transcripts, in which each utterance is a `u` element that refers to a speaker and times."""

from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.outcome import Reading, describe_left_out
from engine.formats.readers.parts.passages import assemble_transcript
from engine.formats.readers.parts.timed_words import passage_from_segment
from engine.formats.readers.parts.xml_tree import attribute_value, local_name, nearest_descendants

_NOTES = ("desc", "note", "spanGrp", "incident", "kinesic", "vocal")


def parse(root: Element, _chosen: Collection[str]) -> Reading | None:
    if local_name(root.tag) != "TEI":
        return None
    times = {
        attribute_value(when, "id"): number_to_seconds(when.get("interval", 0))
        for when in root.iterfind(".//{*}when")
    }
    passages = []
    for block in nearest_descendants(root, ("annotationBlock", "u"), ()):
        speaker, start, end = (block.get(name, "").removeprefix("#") for name in ("who", "start", "end"))
        begins, ends = (times.get(point) if point else None for point in (start, end))
        passages.append(
            passage_from_segment("".join(_speech_in_element(block)), (), speaker or None, begins, ends)
        )
    notes = (tag for tag in _NOTES[1:] if root.find(f"{{*}}text//{{*}}{tag}") is not None)
    return Reading(assemble_transcript(passages), "TEI", describe_left_out("element", notes))


def _speech_in_element(element: Element) -> Iterator[str]:
    """Yields an element's speech.

    If the words are in `w` elements, the white space between them is ignored.
    """
    has_words = element.find("{*}w") is not None
    yield "" if has_words else element.text or ""
    for child in element:
        if (tag := local_name(child.tag)) not in _NOTES:
            yield " " if tag in ("w", "seg", "pause") else ""
            yield from _speech_in_element(child)
        yield (child.tail or "").strip() if has_words else child.tail or ""
