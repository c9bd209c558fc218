"""Google Cloud Speech-to-Text, v1 and v2, alone or wrapped in an operation or a batch's results."""

from collections.abc import Iterator

from engine.formats.readers.parts.clock import number
from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import RawWord, by_time, segment, speaker_name, utterances


def parse(root: Node) -> Passages | None:
    recordings = [results for results in _recordings(root) if any("alternatives" in item for item in results)]
    return [passage for results in recordings for passage in _recording(results)] if recordings else None


def _recordings(root: Node) -> Iterator[list[Node]]:
    body = root["response"] or root
    for file in body["results"].values:
        yield (file["inlineresult"] or file)["transcript"]["results"].items
    results = [item for part in body.each for item in (part["results"].each if "results" in part else [part])]
    if any(key in item["alternatives"].first for item in results for key in ("transcript", "words")):
        streamed = any("isfinal" in item for item in results)
        yield [item for item in results if not streamed or item["isfinal"].value]


def _recording(results: list[Node]) -> list[Passage]:
    channels: dict[str, list[Node]] = {}
    for result in results:
        channels.setdefault(result["channeltag"].text.lstrip("0"), []).append(result)
    if len(channels.keys() - {""}) < 2:
        return list(_channel(results, None))
    return by_time(
        p for tag, found in channels.items() for p in _channel(found, speaker_name(tag, "Channel"))
    )


def _channel(results: list[Node], channel: str | None) -> Iterator[Passage]:
    results = [result for result in results if result["alternatives"].first]
    spoken = [[_word(w, channel) for w in item["alternatives"].first["words"].items] for item in results]
    if len(spoken) > 1 and _repeats(spoken[-1], spoken[:-1], channel):
        yield from utterances(spoken[-1])
        return
    before: float | None = 0.0
    for result, words in zip(results, spoken, strict=True):
        text = result["alternatives"].first["transcript"].text
        ends = _time(result["resultendtime"] or result["resultendoffset"])
        if any(word.speaker != channel for word in words):
            yield from utterances(words)
        elif ends is None or any(word.ends is not None for word in words):
            yield segment(text, words, channel)
        else:
            yield segment(text, words, channel, before, ends)
        before = ends


def _repeats(last: list[RawWord], earlier: list[list[RawWord]], channel: str | None) -> bool:
    """Whether the last result repeats all the words, which is how v1 reports speakers with diarization on."""
    if all(word.speaker == channel for word in last):
        return False
    first = next((words for words in earlier if words), [])
    if all(word.speaker == channel for words in earlier for word in words):
        return 2 * len(last) >= sum(map(len, earlier))
    return [(w.text, w.begins) for w in last[: len(first)]] == [(w.text, w.begins) for w in first]


def _word(item: Node, channel: str | None) -> RawWord:
    label = item["speakerlabel"].text or item["speakertag"].text.lstrip("0")  # A tag of 0 means none.
    begins = _time(item["starttime"] or item["startoffset"])
    ends = _time(item["endtime"] or item["endoffset"])
    if begins is None and ends is not None:
        begins = 0.0  # Protocol buffers leave out a zero.
    return RawWord(item["word"].text, begins, ends, speaker_name(label) or channel, item.confidence)


def _time(time: Node) -> float | None:
    if isinstance(time.value, dict):
        # Node.js's client library stores a long integer as two halves.
        seconds = time["seconds"]["low"] or time["seconds"]
        return number((seconds.time() or 0) + (time["nanos"].time(1e9) or 0))
    return number(time.text.removesuffix("s"))
