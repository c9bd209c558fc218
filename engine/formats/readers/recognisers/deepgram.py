"""Reads Deepgram's JSON: the response for a recording, live results, and the turns of its Flux model."""

from collections.abc import Iterator
from dataclasses import replace

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Joint, Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_channels,
    passage_from_segment,
    speaker_name,
)


def parse(root: JsonNode) -> Passages | None:
    # Deepgram's Flux model resends each turn as it grows, so only a turn's last message is read.
    if turns := {item["turnindex"].text: item for item in root.as_list if item["type"].value == "TurnInfo"}:
        return map(_parse_turn, turns.values())
    results = root["results"] or root["result"]["results"]  # The JavaScript SDK wraps the response.
    channels: dict[str, list[JsonNode]] = {}
    has_speakers = any(item["speaker"] for item in results["utterances"].items)
    if has_speakers or ("utterances" in results and not results["channels"]):
        for item in results["utterances"].items:
            channels.setdefault(item["channel"].text, []).append(item)
    elif "channels" in results:
        for at, item in enumerate(results["channels"].items):
            channels[str(at)] = [item["alternatives"].first]
    elif live := [item for item in root.as_list if "alternatives" in item["channel"]]:
        for item in live:
            if item["isfinal"].value is not False:
                index = item["channelindex"].first.text
                channels.setdefault(index, []).append(item["channel"]["alternatives"].first)
    else:
        return None
    paragraphs = {
        paragraph["start"].time()
        for channel in results["channels"].items
        for paragraph in channel["alternatives"].first["paragraphs"]["paragraphs"].items
    } - {None}
    return merge_channels(
        {index: list(_parse_passages(parts, paragraphs)) for index, parts in channels.items()}
    )


def _parse_turn(item: JsonNode) -> Passage:
    return passage_from_segment(
        item["transcript"].text, (), None, *item.times("audiowindowstart", "audiowindowend")
    )


def _parse_passages(parts: list[JsonNode], paragraphs: set[float | None]) -> Iterator[Passage]:
    """Yields the passages of one audio channel. `paragraphs` holds the start times of the paragraphs."""
    for part in parts:
        words = []
        for item in part["words"].items:
            text = (item["punctuatedword"] or item["word"]).text
            speaker = speaker_name((item["speaker"] or part["speaker"]).text)
            words.append(RawWord(text, *item.times(), speaker, item.confidence))
        untimed = part["transcript"].text, (), speaker_name(part["speaker"].text)
        for passage in group_into_utterances(words) or [passage_from_segment(*untimed, *part.times())]:
            yield replace(passage, joint=Joint.PARAGRAPH) if passage.begins in paragraphs else passage
