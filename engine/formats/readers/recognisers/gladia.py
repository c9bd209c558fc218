"""Reads Gladia's JSON: a job's result or callback, a version 1 response, or a live session's messages."""

from engine.formats.readers.parts.clock import Times
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    merge_channels,
    passage_from_segment,
    speaker_name,
)


def parse(root: JsonNode) -> Passages | None:
    messages = [message["payload"] or message for message in root.as_list]
    results = [(message["result"] or message["data"] or message)["transcription"] for message in messages]
    # Prefer the complete transcript. A live session ends with one, which repeats all the earlier messages.
    if whole := [result for result in results if "utterances" in result or "fulltranscript" in result]:
        if not whole[-1]["utterances"]:
            return [passage_from_segment(whole[-1]["fulltranscript"].text)]
        spoken = whole[-1]["utterances"].items
    elif live := [message["data"] for message in messages if "text" in message["data"]["utterance"]]:
        spoken = [data["utterance"] for data in live if data["isfinal"].value is not False]
    elif "timebegin" in root["prediction"].first:
        spoken = root["prediction"].items
    else:
        return None
    channels: dict[str, list[Passage]] = {}
    for utterance in spoken:
        channels.setdefault(utterance["channel"].text, []).append(_parse_utterance(utterance))
    return merge_channels(channels)


def _parse_utterance(utterance: JsonNode) -> Passage:
    words = [
        RawWord(word["word"].text.strip(), *_parse_start_and_end(word), confidence=word.confidence)
        for word in utterance["words"].items
    ]
    label = utterance["speaker"].text
    speaker = None if label == "speaker_not_activated" else speaker_name(label)
    return passage_from_segment(
        (utterance["text"] or utterance["transcription"]).text,
        words,
        speaker,
        *_parse_start_and_end(utterance),
    )


def _parse_start_and_end(item: JsonNode) -> Times:
    return item.times("timebegin", "timeend") if "timebegin" in item else item.times()
