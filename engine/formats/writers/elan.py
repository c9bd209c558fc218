"""Writes ELAN .eaf files, with a tier for each speaker and an annotation for each timed piece of speech."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.formats.options import ExportOptions
from engine.formats.writers.cue_breaks import LINE_LENGTH, CueBreaker
from engine.formats.writers.cues import make_subtitles
from engine.transcript.model import Cue, Transcript, Turn

_TYPE = "utterance"
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}

_Annotation = tuple[int, int, str]
"""An ELAN annotation: its start and end in milliseconds, and its text."""


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    tiers = _annotations_by_speaker(
        replace(transcript, turns=tuple(_turns_with_default_cue(transcript))), options
    )
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order = SubElement(root, "TIME_ORDER")
    times: list[int] = []
    for speaker, annotations in tiers.items():
        name = speaker or ("default" if "default" not in tiers else "default-2")
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF=_TYPE, PARTICIPANT=speaker, TIER_ID=name)
        for begins, ends, text in annotations:
            times += (begins, ends)
            slots = {"TIME_SLOT_REF1": f"ts{len(times) - 1}", "TIME_SLOT_REF2": f"ts{len(times)}"}
            holder = SubElement(tier, "ANNOTATION")
            item = SubElement(holder, "ALIGNABLE_ANNOTATION", slots, ANNOTATION_ID=f"a{len(times) // 2}")
            SubElement(item, "ANNOTATION_VALUE").text = text
    for number, time in sorted(enumerate(times, 1), key=lambda slot: slot[1]):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(times) // 2)
    SubElement(
        root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=_TYPE, TIME_ALIGNABLE="true"
    )
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()


def _turns_with_default_cue(transcript: Transcript) -> Iterator[Turn]:
    """Makes each turn without word or cue times into one cue, so that it isn't split at estimated times."""
    for turn, following in pairwise([*transcript.turns, None]):
        assert turn is not None
        ends = following.begins if turn.ends is None and following else turn.ends
        is_bare = not any(block.words or block.cues for block in turn.blocks)
        if is_bare and turn.begins is not None and ends is not None and ends > turn.begins:
            first = replace(turn.blocks[0], cues=(Cue(0, turn.begins, ends),))
            turn = replace(turn, blocks=(first, *turn.blocks[1:]))
        yield turn


def _annotations_by_speaker(transcript: Transcript, options: ExportOptions) -> dict[str, list[_Annotation]]:
    """Returns each speaker's annotations, adjusted so that none start together or overlap within a tier."""
    tiers: dict[str, list[_Annotation]] = {}
    begins = -1
    # Reuse the subtitle splitter, but keep the exact times and split at pauses. An annotation must match the
    # audio, and need not be easy to read.
    breaker = CueBreaker(LINE_LENGTH, (), spans_pauses=False)
    for cue in make_subtitles(transcript, options, breaker, keep_all_cues=True):
        for voice in cue.voices:
            tier = tiers.setdefault(voice.speaker, [])
            begins = max(round(cue.begins * 1000), begins + 1)
            if tier:
                tier[-1] = tier[-1][0], min(tier[-1][1], begins), tier[-1][2]
            tier.append((begins, max(round(cue.ends * 1000), begins + 1), voice.text))
    return tiers
