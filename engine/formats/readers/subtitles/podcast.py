"""Reads Podcasting 2.0 JSON transcripts. A segment may be a word, a line or a whole turn."""

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import assemble_transcript
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    passage_from_segment,
    speaker_name,
)
from engine.transcript.model import Transcript


def parse(root: JsonNode) -> Transcript | None:
    if "body" not in root["segments"].first:
        return None
    parts, speaker = [], None
    for item in root["segments"].items:
        # Some podcast platforms give the speaker only when it changes.
        speaker = speaker_name(item["speaker"].text) or speaker
        if text := item["body"].text.strip():
            parts.append(RawWord(text, *item.times("starttime", "endtime"), speaker))
    if len(parts) > 2 and 10 * sum(" " in part.text or len(part.text) > 25 for part in parts) < len(parts):
        return assemble_transcript(group_into_utterances(parts))
    return assemble_transcript(
        passage_from_segment(part.text, (), part.speaker, part.begins, part.ends) for part in parts
    )
