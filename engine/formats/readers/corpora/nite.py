"""Reads the NITE XML of the AMI and ICSI meeting corpora: one file of timed words for each speaker."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_by_time,
    speaker_name,
)
from engine.formats.readers.parts.xml_tree import attribute_value
from engine.transcript.model import Transcript

KIND = "an AMI or ICSI meeting"

_MEETING = re.compile(rb"<nite:root\s[^<>]*?nite:id=[\"']([^\"'.<>]+)\.[^\"'<>]*words[\"']")
_MARKS_WEAKEST_FIRST = (",", ".", "!", "?")
_NEW_TURN_SILENCE = 10.0
"""When only one speaker's file is read, a silence of this many seconds starts a new turn."""
_ATTACHES_TO_PREVIOUS_WORD = re.compile(r"[.,?!;:%)\]]+|['’](?:s|d|m|t|re|ve|ll)?|n['’]t", re.IGNORECASE)


def meeting_name_in(head: bytes) -> str | None:
    """Returns the meeting id from the first bytes of a NITE words file, or None for any other file."""
    match = _MEETING.search(head.replace(b"\0", b""))
    return match[1].decode("ascii", "replace") if match else None


def parse(root: Element, _chosen: Collection[str]) -> Reading | None:
    return Reading(merge_channels([parse_channel(root)]), KIND) if "nite" in root.tag else None


def merge_channels(channels: Sequence[list[Passage]]) -> Transcript:
    ordered = sorted(filter(None, channels), key=lambda passages: passages[0].speaker or "")
    merged = merge_by_time(passage for passages in ordered for passage in passages)
    if len(ordered) == 1:
        merged[1:] = [
            replace(passage, joint=Joint.TURN) if _is_long_silence(before.ends, passage.begins) else passage
            for before, passage in pairwise(merged)
        ]
    return assemble_transcript(merged)


def _is_long_silence(ends: float | None, begins: float | None) -> bool:
    return ends is not None and begins is not None and begins - ends >= _NEW_TURN_SILENCE


def parse_channel(root: Element) -> list[Passage]:
    """Returns the utterances in one speaker's words file."""
    name = attribute_value(root, "id").split(".")
    speaker = speaker_name(name[1]) if len(name) > 2 else None
    words: list[RawWord] = []
    parts: list[list[str]] = []
    joins_next = quoting = False
    for element in root.findall(".//w"):
        spelled, kind = (element.text or "").strip(), element.get("c", "")
        if not spelled:
            continue
        begins, ends = number_to_seconds(element.get("starttime")), number_to_seconds(element.get("endtime"))
        opens = (
            kind == "LQUOTE" or spelled in ("(", "[") or (spelled == '"' and kind != "RQUOTE" and not quoting)
        )
        quoting = opens if spelled == '"' else quoting
        mark = (
            element.get("punc") == "true" or kind in ("HYPH", "APOSS", "RQUOTE", "CM", ".") or spelled == '"'
        )
        if not words and spelled in _MARKS_WEAKEST_FIRST:
            continue
        if words and (joins_next or (not opens and (mark or _ATTACHES_TO_PREVIOUS_WORD.fullmatch(spelled)))):
            # A laugh or cough has its own punctuation, so two marks can meet. Keep only the stronger one.
            if spelled in _MARKS_WEAKEST_FIRST and parts[-1][-1] in _MARKS_WEAKEST_FIRST:
                spelled = max(parts[-1].pop(), spelled, key=_MARKS_WEAKEST_FIRST.index)
            parts[-1].append(spelled)
            # Ignore a punctuation mark's end time, unless the word before it has none.
            if ends is not None and (words[-1].ends is None or any(map(str.isalnum, spelled))):
                words[-1] = replace(words[-1], ends=ends)
            if words[-1].begins is None and parts[-1][0] in '"([':
                words[-1] = replace(words[-1], begins=begins)
        else:
            words.append(RawWord("", begins, ends, speaker))
            parts.append([spelled])
        joins_next = opens or kind == "HYPH"
    return group_into_utterances(
        [replace(word, text="".join(part)) for word, part in zip(words, parts, strict=True)]
    )
