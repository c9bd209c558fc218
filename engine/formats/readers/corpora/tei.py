"""Speech in TEI, as archives keep it: a `u` for each utterance, which points to its speaker and times."""

from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.clock import number
from engine.formats.readers.parts.outcome import Reading, listed
from engine.formats.readers.parts.passages import assemble
from engine.formats.readers.parts.timed_words import segment
from engine.formats.readers.parts.xml_tree import attribute, local_name, nearest

_NOTES = ("desc", "note", "spanGrp", "incident", "kinesic", "vocal")


def parse(root: Element, _chosen: Collection[str]) -> Reading | None:
    if local_name(root.tag) != "TEI":
        return None
    times = {attribute(when, "id"): number(when.get("interval", 0)) for when in root.iterfind(".//{*}when")}
    passages = []
    for block in nearest(root, ("annotationBlock", "u"), ()):
        speaker, start, end = (block.get(name, "").removeprefix("#") for name in ("who", "start", "end"))
        begins, ends = (times.get(point) if point else None for point in (start, end))
        passages.append(segment("".join(_speech(block)), (), speaker or None, begins, ends))
    notes = (tag for tag in _NOTES[1:] if root.find(f"{{*}}text//{{*}}{tag}") is not None)
    return Reading(assemble(passages), "TEI", listed("element", notes))


def _speech(element: Element) -> Iterator[str]:
    """Yields an element's speech. Where each word is an element, the white space around them is ignored."""
    has_words = element.find("{*}w") is not None
    yield "" if has_words else element.text or ""
    for child in element:
        if (tag := local_name(child.tag)) not in _NOTES:
            yield " " if tag in ("w", "seg", "pause") else ""
            yield from _speech(child)
        yield (child.tail or "").strip() if has_words else child.tail or ""
