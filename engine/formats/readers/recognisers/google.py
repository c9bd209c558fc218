"""Reads Google Cloud Speech-to-Text's JSON (v1 and v2), also inside an operation or a batch result."""

from collections.abc import Iterator

from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_channels,
    passage_from_segment,
    speaker_name,
)


def parse(root: JsonNode) -> Passages | None:
    recordings = [
        results for results in _results_per_recording(root) if any("alternatives" in item for item in results)
    ]
    return (
        [passage for results in recordings for passage in _parse_recording(results)] if recordings else None
    )


def _results_per_recording(root: JsonNode) -> Iterator[list[JsonNode]]:
    body = root["response"] or root
    for file in body["results"].values:
        yield (file["inlineresult"] or file)["transcript"]["results"].items
    results = [
        item for part in body.as_list for item in (part["results"].as_list if "results" in part else [part])
    ]
    if any(key in item["alternatives"].first for item in results for key in ("transcript", "words")):
        streamed = any("isfinal" in item for item in results)
        yield [item for item in results if not streamed or item["isfinal"].value]


def _parse_recording(results: list[JsonNode]) -> list[Passage]:
    channels: dict[str, list[JsonNode]] = {}
    for result in results:
        channels.setdefault(result["channeltag"].text.lstrip("0"), []).append(result)
    if len(channels.keys() - {""}) < 2:
        channels = {"": results}
    return merge_channels({tag: list(_parse_channel(found)) for tag, found in channels.items()})


def _parse_channel(results: list[JsonNode]) -> Iterator[Passage]:
    results = [result for result in results if result["alternatives"].first]
    spoken = [[_parse_word(w) for w in item["alternatives"].first["words"].items] for item in results]
    if len(spoken) > 1 and _last_result_repeats_all(spoken[-1], spoken[:-1]):
        yield from group_into_utterances(spoken[-1])
        return
    before: float | None = 0.0
    for result, words in zip(results, spoken, strict=True):
        text = result["alternatives"].first["transcript"].text
        ends = _parse_time(result["resultendtime"] or result["resultendoffset"])
        if any(word.speaker for word in words):
            yield from group_into_utterances(words)
        elif ends is None or any(word.ends is not None for word in words):
            yield passage_from_segment(text, words, None)
        else:
            yield passage_from_segment(text, words, None, before, ends)
        before = ends


def _last_result_repeats_all(last: list[RawWord], earlier: list[list[RawWord]]) -> bool:
    """Whether the last result repeats all the words with speakers added, as the v1 API's diarization does."""
    if not any(word.speaker for word in last):
        return False
    first = next((words for words in earlier if words), [])
    if not any(word.speaker for words in earlier for word in words):
        return 2 * len(last) >= sum(map(len, earlier))
    return [(w.text, w.begins) for w in last[: len(first)]] == [(w.text, w.begins) for w in first]


def _parse_word(item: JsonNode) -> RawWord:
    label = item["speakerlabel"].text or item["speakertag"].text.lstrip("0")  # Tag 0 means no speaker.
    begins = _parse_time(item["starttime"] or item["startoffset"])
    ends = _parse_time(item["endtime"] or item["endoffset"])
    if begins is None and ends is not None:
        begins = 0.0  # Protocol buffers omit a field whose value is zero.
    return RawWord(item["word"].text, begins, ends, speaker_name(label), item.confidence)


def _parse_time(time: JsonNode) -> float | None:
    if isinstance(time.value, dict):
        # The Node.js client stores a 64-bit integer as "low" and "high" halves.
        seconds = time["seconds"]["low"] or time["seconds"]
        return number_to_seconds((seconds.time() or 0) + (time["nanos"].time(1e9) or 0))
    return number_to_seconds(time.text.removesuffix("s"))
