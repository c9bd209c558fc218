"""Reads Azure Speech's JSON: batch and fast transcription, the SDK's results and the short-audio API."""

import re

from engine.formats.readers.parts.clock import Times, number_to_seconds, times_from_duration
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    merge_by_time,
    passage_from_segment,
    speaker_name,
)

_TICKS_PER_SECOND = 10_000_000
_DURATION = re.compile(r"PT(?:(\d{1,5})H)?(?:(\d{1,5})M)?(?:(\d{1,7}(?:\.\d{1,9})?)S)?")


def parse(root: JsonNode) -> Passages | None:
    unit = _TICKS_PER_SECOND
    if "recognizedphrases" in root:
        phrases = root["recognizedphrases"].items
    elif "combinedphrases" in root or "offsetmilliseconds" in root["phrases"].first:
        phrases, unit = (root["phrases"] or root["combinedphrases"]).items, 1000
    elif "audiofileresults" in root:
        phrases = [item for file in root["audiofileresults"].items for item in file["segmentresults"].items]
    elif any(
        "nbest" in item or "displaytext" in item or "recognitionstatus" in item for item in root.as_list
    ):
        phrases = root.as_list
    else:
        return None
    several = len({phrase["channel"].text for phrase in phrases}) > 1
    passages = [_parse_phrase(phrase, unit, several) for phrase in phrases]
    # Azure transcribes each stereo channel separately. If the two say the same, keep only the first.
    unique = {(p.begins, p.text) if p.begins is not None else at: p for at, p in enumerate(passages)}
    if several and 2 * len(unique) == len(passages):
        channel = phrases[0]["channel"].text
        passages = [_parse_phrase(item, unit, False) for item in phrases if item["channel"].text == channel]
    return merge_by_time(passages)


def _parse_phrase(phrase: JsonNode, unit: int, by_channel: bool) -> Passage:
    best = phrase["nbest"].first or phrase
    text = (best["display"] or phrase["displaytext"] or best["text"] or best["lexical"]).text
    words = [
        RawWord(
            (item["displaytext"] or item["word"] or item["text"]).text,
            *_parse_start_and_end(item, unit),
            confidence=item.confidence,
        )
        for item in (best["displaywords"] or best["words"]).items
    ]
    label = (phrase["speaker"] or phrase["speakerid"]).text
    speaker = None if label == "Unknown" else speaker_name(label)
    if speaker is None and by_channel:
        speaker = speaker_name(phrase["channel"].text, "Channel")
    return passage_from_segment(text, words, speaker, *_parse_start_and_end(phrase, unit))


def _parse_start_and_end(item: JsonNode, unit: int) -> Times:
    return times_from_duration(
        _parse_time_field(item, "offset", unit), _parse_time_field(item, "duration", unit)
    )


def _parse_time_field(item: JsonNode, name: str, unit: int) -> float | None:
    for suffix, per_second in (
        ("inticks", _TICKS_PER_SECOND),
        ("milliseconds", 1000),
        ("inms", 1000),
        ("", unit),
    ):
        if (time := item[name + suffix].time(per_second)) is not None:
            return time
    if match := _DURATION.fullmatch(item[name].text):
        hours, minutes, seconds = (float(field or 0) for field in match.groups())
        return number_to_seconds(hours * 3600 + minutes * 60 + seconds)
    return None
