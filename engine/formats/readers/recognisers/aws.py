"""Amazon Transcribe: batch output, Call Analytics, and the events of a stream."""

from bisect import bisect_right
from dataclasses import replace

from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import RawWord, by_time, segment, speaker_name, utterances

_CALL_TIMES = ("beginoffsetmillis", "endoffsetmillis", 1000)
_OPENING_MARKS = ("¿", "¡")


def parse(root: Node) -> Passages | None:
    if "beginoffsetmillis" in root["transcript"].first:
        return by_time(map(_call_turn, root["transcript"].items))
    events = [(item["transcriptevent"] or item)["transcript"]["results"] for item in root.each]
    if streamed := [result for event in events for result in event.each if "ispartial" in result]:
        return _stream(streamed)
    return _batch(root["results"])


def _call_turn(turn: Node) -> Passage:
    words = [
        RawWord(item["content"].text, *item.times(*_CALL_TIMES), confidence=item.confidence)
        for item in turn["items"].items
        if not _is_mark(item)
    ]
    speaker = (turn["participantrole"] or turn["participantid"]).text or None
    return segment(turn["content"].text, words, speaker, *turn.times(*_CALL_TIMES))


def _stream(results: list[Node]) -> Passages:
    """Reads a live stream. It repeats each result as it grows, so only the result's last event is used."""
    latest = {result["resultid"].text: result for result in results}.values()
    several = len({result["channelid"].text for result in latest}) > 1
    passages = []
    for result in latest:
        channel = result["channelid"].text if several else ""
        passages += utterances(_words(result["alternatives"].first["items"].items, channel, []))
    return by_time(passages)


def _batch(results: Node) -> Passages | None:
    """Reads batch output, in which speakers and channels can be in any of several places."""
    if not any(key in results for key in ("transcripts", "items", "audiosegments", "channellabels")):
        return None
    labelled = results["speakerlabels"].each[0]["segments"].items if results["speakerlabels"] else []
    stretches = sorted(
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
            label = item["channellabel"].text or (label if _is_mark(item) else "")
            channels.setdefault(label, []).append(item)
    several = len(channels) > 1
    spoken = [_words(items, label if several else "", stretches) for label, items in channels.items()]
    if any(spoken):
        passages = [passage for words in spoken for passage in utterances(words)]
        return by_time(passages) if several else passages
    return (
        segment(item["transcript"].text, (), _label(item), *item.times("starttime", "endtime"))
        for item in (results["audiosegments"] or results["transcripts"]).items
    )


def _is_mark(item: Node) -> bool:
    return item["type"].text == "punctuation"


def _label(item: Node) -> str | None:
    return (item["speakerlabel"] or item["channellabel"]).text or None


def _words(items: list[Node], channel: str, stretches: list[tuple[float, str]]) -> list[RawWord]:
    words: list[RawWord] = []
    opening = ""
    for item in items:
        text, begins = (item["alternatives"].first or item)["content"].text, item["starttime"].time()
        if _is_mark(item) and text in _OPENING_MARKS:
            opening += text
            continue
        if _is_mark(item) and words:
            words[-1] = replace(words[-1], text=words[-1].text + text)
            continue
        speaker = item["speakerlabel"].text or speaker_name(item["speaker"].text) or channel
        if not speaker and stretches and begins is not None:
            speaker = stretches[max(bisect_right(stretches, begins, key=lambda pair: pair[0]) - 1, 0)][1]
        confidence = (item["alternatives"].first or item).confidence
        words.append(RawWord(opening + text, begins, item["endtime"].time(), speaker or None, confidence))
        opening = ""
    return words
