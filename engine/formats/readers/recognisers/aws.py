"""Reads Amazon Transcribe's JSON: batch output, Call Analytics and streaming events."""

from bisect import bisect_right
from dataclasses import replace

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_by_time,
    passage_from_segment,
    speaker_name,
)

_CALL_TIMES = ("beginoffsetmillis", "endoffsetmillis", 1000)
_OPENING_MARKS = ("¿", "¡")


def parse(root: JsonNode) -> Passages | None:
    if "beginoffsetmillis" in root["transcript"].first:
        return merge_by_time(map(_parse_call_analytics_turn, root["transcript"].items))
    events = [(item["transcriptevent"] or item)["transcript"]["results"] for item in root.as_list]
    if streamed := [result for event in events for result in event.as_list if "ispartial" in result]:
        return _parse_live_stream(streamed)
    return _parse_batch_output(root["results"])


def _parse_call_analytics_turn(turn: JsonNode) -> Passage:
    words = [
        RawWord(item["content"].text, *item.times(*_CALL_TIMES), confidence=item.confidence)
        for item in turn["items"].items
        if not _is_punctuation(item)
    ]
    speaker = (turn["participantrole"] or turn["participantid"]).text or None
    return passage_from_segment(turn["content"].text, words, speaker, *turn.times(*_CALL_TIMES))


def _parse_live_stream(results: list[JsonNode]) -> Passages:
    """Reads a live stream. The stream resends each result as it grows, so only its last version is used."""
    latest = {result["resultid"].text: result for result in results}.values()
    several = len({result["channelid"].text for result in latest}) > 1
    passages = []
    for result in latest:
        channel = result["channelid"].text if several else ""
        passages += group_into_utterances(
            _parse_words(result["alternatives"].first["items"].items, channel, [])
        )
    return merge_by_time(passages)


def _parse_batch_output(results: JsonNode) -> Passages | None:
    """Reads batch output, in which speakers and channels can be in any of several places."""
    if not any(key in results for key in ("transcripts", "items", "audiosegments", "channellabels")):
        return None
    labelled = results["speakerlabels"].as_list[0]["segments"].items if results["speakerlabels"] else []
    segments = sorted(
        (begins, label)
        for part in labelled or results["audiosegments"].items
        for item in [part, *(part["items"].items if labelled else [])]
        if (begins := item["starttime"].time()) is not None and (label := item["speakerlabel"].text)
    )
    listed = results["channellabels"]["channels"].items
    channels = {channel["channellabel"].text: channel["items"].items for channel in listed}
    if not any(channels.values()):
        label = ""
        for item in results["items"].items:
            label = item["channellabel"].text or (label if _is_punctuation(item) else "")
            channels.setdefault(label, []).append(item)
    several = len(channels) > 1
    spoken = [_parse_words(items, label if several else "", segments) for label, items in channels.items()]
    if any(spoken):
        passages = [passage for words in spoken for passage in group_into_utterances(words)]
        return merge_by_time(passages) if several else passages
    return (
        passage_from_segment(
            item["transcript"].text, (), _speaker_or_channel_label(item), *item.times("starttime", "endtime")
        )
        for item in (results["audiosegments"] or results["transcripts"]).items
    )


def _is_punctuation(item: JsonNode) -> bool:
    return item["type"].text == "punctuation"


def _speaker_or_channel_label(item: JsonNode) -> str | None:
    return (item["speakerlabel"] or item["channellabel"]).text or None


def _parse_words(items: list[JsonNode], channel: str, segments: list[tuple[float, str]]) -> list[RawWord]:
    words: list[RawWord] = []
    opening = ""
    for item in items:
        text, begins = (item["alternatives"].first or item)["content"].text, item["starttime"].time()
        if _is_punctuation(item) and text in _OPENING_MARKS:
            opening += text
            continue
        if _is_punctuation(item) and words:
            words[-1] = replace(words[-1], text=words[-1].text + text)
            continue
        speaker = item["speakerlabel"].text or speaker_name(item["speaker"].text) or channel
        if not speaker and segments and begins is not None:
            speaker = segments[max(bisect_right(segments, begins, key=lambda pair: pair[0]) - 1, 0)][1]
        confidence = (item["alternatives"].first or item).confidence
        words.append(RawWord(opening + text, begins, item["endtime"].time(), speaker or None, confidence))
        opening = ""
    return words
