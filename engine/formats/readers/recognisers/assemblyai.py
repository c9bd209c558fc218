"""Reads AssemblyAI's JSON: a transcript, its sentences or paragraphs, or a stream. Times are milliseconds."""

from dataclasses import replace

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Joint, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    passage_from_segment,
    speaker_name,
)
from engine.storage.decoding import UnreadableError


def parse(root: JsonNode) -> Passages | None:
    if (live := _parse_live_stream(root)) is not None:
        return live
    parts = (
        root["utterances"] or root["paragraphs"] or root["sentences"] or (root if root.first else JsonNode())
    )
    sample = parts.first or root["words"].first
    in_milliseconds = "text" in sample and all(type(sample[key].value) is int for key in ("start", "end"))
    if "audiourl" not in root and not (in_milliseconds and ("confidence" in sample or parts is not root)):
        return None
    if "segments" in root or "type" in sample:
        return None
    if root["status"].text in ("queued", "processing", "error"):
        cause = " ".join(root["error"].text.split())[:200] or root["status"].text
        raise UnreadableError(f"AssemblyAI did not finish this transcript: {cause}")
    if not parts:
        return group_into_utterances(_parse_words(root)) or [passage_from_segment(root["text"].text)]
    joint = Joint.PARAGRAPH if parts.key == "paragraphs" else Joint.SPACE
    passages = []
    for part in parts.items:
        words = _parse_words(part)
        if not _speaker_or_channel_name(part) and any(word.speaker for word in words):
            first, *rest = group_into_utterances(words)
        else:
            first, rest = (
                passage_from_segment(
                    part["text"].text, words, _speaker_or_channel_name(part), *part.times(per_second=1000)
                ),
                [],
            )
        passages += [replace(first, joint=joint), *rest]
    return passages


def _parse_live_stream(root: JsonNode) -> Passages | None:
    """Reads a live stream.

    The stream resends each turn as it grows, so only a turn's last message is used.
    """
    latest: dict[str, JsonNode] = {}
    for item in root.as_list:
        if "turnorder" in item or ("messagetype" in item and "audiostart" in item):
            latest[(item["turnorder"] or item["audiostart"]).text] = item
    if not latest:
        return None
    return (
        passage_from_segment(
            (item["transcript"] or item["text"]).text,
            _parse_words(item),
            speaker_name(item["speakerlabel"].text),
        )
        for item in latest.values()
    )


def _parse_words(part: JsonNode) -> list[RawWord]:
    return [
        RawWord(
            item["text"].text, *item.times(per_second=1000), _speaker_or_channel_name(item), item.confidence
        )
        for item in part["words"].items
    ]


def _speaker_or_channel_name(item: JsonNode) -> str | None:
    return speaker_name(item["speaker"].text) or speaker_name(item["channel"].text, "Channel")
