"""ElevenLabs' Scribe: the response for one channel or several, alone or in a webhook's message."""

import math

from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    by_time,
    segment,
    speaker_name,
    utterances,
)


def parse(root: Node) -> Passages | None:
    response = root["data"]["transcription"] or root
    if "languageprobability" in response["transcripts"].first:
        channels = response["transcripts"].items
    elif "languagecode" in response and "type" in response["words"].first:
        channels = [response]
    else:
        return None
    if len(channels) == 1:
        return _passages(channels[0], None)
    names = (
        speaker_name(each["channelindex"].text or str(at), "Channel") for at, each in enumerate(channels)
    )
    return by_time(passage for found in map(_passages, channels, names) for passage in found)


def _passages(channel: Node, name: str | None) -> list[Passage]:
    """One channel's speech. `name` stands for a speaker where the words have none."""
    items = [item for item in channel["words"].items if item["text"].text.strip()]
    # A model that doesn't rate its words gives all of them a log probability of 0.
    is_rated = any(item["logprob"].value for item in items)
    words = [
        RawWord(
            item["text"].text.strip(),
            *item.times(),
            speaker_name(item["speakerid"].text) or name,
            _probability(item["logprob"].value) if is_rated else None,
        )
        for item in items
    ]
    return utterances(words) or [segment(channel["text"].text, (), name)]


def _probability(logprob: object) -> float | None:
    if not isinstance(logprob, int | float) or not logprob <= 0:
        return None
    return max(round(math.exp(max(logprob, -10)), 3), 0.001)
