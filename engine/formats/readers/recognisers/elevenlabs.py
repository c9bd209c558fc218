"""Reads the JSON of ElevenLabs' Scribe: an API response, a webhook message or a web app export."""

import math

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_by_time,
    passage_from_segment,
    speaker_name,
)


def parse(root: JsonNode) -> Passages | None:
    if "languagecode" in root and "starttime" in root["segments"].first:
        return map(_parse_web_app_segment, root["segments"].items)
    response = root["data"]["transcription"] or root
    if "languageprobability" in response["transcripts"].first:
        channels = response["transcripts"].items
    elif "languagecode" in response and "type" in response["words"].first:
        channels = [response]
    else:
        return None
    if len(channels) == 1:
        return _parse_channel(channels[0], None)
    names = (
        speaker_name(each["channelindex"].text or str(at), "Channel") for at, each in enumerate(channels)
    )
    return merge_by_time(passage for found in map(_parse_channel, channels, names) for passage in found)


def _parse_web_app_segment(item: JsonNode) -> Passage:
    words = [
        RawWord(text, *word.times("starttime", "endtime"))
        for word in item["words"].items
        if (text := word["text"].text.strip())
    ]
    speaker = item["speaker"]["name"] or item["speaker"]["id"] or item["speaker"]
    return passage_from_segment(
        item["text"].text, words, speaker_name(speaker.text), *item.times("starttime", "endtime")
    )


def _parse_channel(channel: JsonNode, name: str | None) -> list[Passage]:
    """Returns the passages of one audio channel. Words without a speaker get `name` as their speaker."""
    items = [item for item in channel["words"].items if item["text"].text.strip()]
    # Models without confidence scores write a log probability of 0 for every word. Treat that as unknown.
    is_rated = any(item["logprob"].value for item in items)
    words = [
        RawWord(
            item["text"].text.strip(),
            *item.times(),
            speaker_name(item["speakerid"].text) or name,
            _logprob_to_probability(item["logprob"].value) if is_rated else None,
        )
        for item in items
    ]
    return group_into_utterances(words) or [passage_from_segment(channel["text"].text, (), name)]


def _logprob_to_probability(logprob: object) -> float | None:
    if not isinstance(logprob, int | float) or not logprob <= 0:
        return None
    return max(round(math.exp(max(logprob, -10)), 3), 0.001)
