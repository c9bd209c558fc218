"""Reads Vosk's JSON: a sequence or list of results, or the output of vosk-transcriber."""

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import RawWord, passage_from_segment

_OPTIONAL_KEYS = ("confidence", "spk", "spkframes")


def parse(root: JsonNode) -> Passages | None:
    if "terms" in root["monologues"].first:
        return (passage_from_segment("", _parse_words(item["terms"])) for item in root["monologues"].items)
    results = [item["alternatives"].first or item for item in root.as_list]
    timed = any("partial" in item or isinstance(item["result"].value, list) for item in results)
    bare = bool(root.first or root["alternatives"]) and all(map(_has_only_text, results))
    if not timed and not bare:
        return None
    passages = [passage_from_segment(item["text"].text, _parse_words(item["result"])) for item in results]
    return [*passages, _parse_partial_result(results[-1])]


def _has_only_text(result: JsonNode) -> bool:
    """Whether a result has only "text" and optional extras, as Vosk writes when word times are turned off."""
    return "text" in result and len(result.values) <= 1 + sum(key in result for key in _OPTIONAL_KEYS)


def _parse_partial_result(last: JsonNode) -> Passage:
    """Returns the unfinished speech at the end of a stream that was cut off. It is empty otherwise."""
    return passage_from_segment(last["partial"].text, _parse_words(last["partialresult"]))


def _parse_words(items: JsonNode) -> list[RawWord]:
    return [RawWord((i["word"] or i["text"]).text, *i.times(), confidence=i.confidence) for i in items.items]
