"""Reads IBM Watson's JSON, which lists speakers separately from words. The two are matched by start time."""

from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    passage_from_segment,
    speaker_name,
)


def parse(root: JsonNode) -> Passages | None:
    responses = [response for response in root.as_list if "final" in response["results"].first]
    if not any("alternatives" in response["results"].first for response in responses):
        return None
    labels = (label for response in root.as_list for label in response["speakerlabels"].items)
    speakers = {label["from"].time(): speaker_name(label["speaker"].text) for label in labels}
    results = (result for response in responses for result in response["results"].items)
    final = (result["alternatives"].first for result in results if result["final"].value is not False)
    return [passage for best in final for passage in _parse_best_alternative(best, speakers)]


def _parse_best_alternative(best: JsonNode, speakers: dict[float | None, str | None]) -> list[Passage]:
    words = []
    for timed in best["timestamps"].items:
        text, begins, ends, *_ = *timed.items, JsonNode(), JsonNode(), JsonNode()
        words.append(RawWord(text.text, begins.time(), ends.time(), speakers.get(begins.time())))
    for word, rated in zip(words, best["wordconfidence"].items, strict=False):
        confidence = next((number_to_seconds(field.value) for field in rated.items[1:]), None)
        word.confidence = confidence and min(round(confidence, 3), 1)
    return group_into_utterances(words) or [passage_from_segment(best["transcript"].text)]
