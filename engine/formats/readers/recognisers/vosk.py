"""Vosk: results one after another or in a list, and the JSON of vosk-transcriber."""

from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import RawWord, segment

_EXTRAS = ("confidence", "spk", "spkframes")


def parse(root: Node) -> Passages | None:
    if "terms" in root["monologues"].first:
        return (segment("", _words(item["terms"])) for item in root["monologues"].items)
    results = [item["alternatives"].first or item for item in root.each]
    timed = any("partial" in item or isinstance(item["result"].value, list) for item in results)
    bare = bool(root.first or root["alternatives"]) and all(map(_is_bare, results))
    if not timed and not bare:
        return None
    passages = [segment(item["text"].text, _words(item["result"])) for item in results]
    return [*passages, _unfinished(results[-1])]


def _is_bare(result: Node) -> bool:
    """Whether a result has little but its text, as when word times are off."""
    return "text" in result and len(result.values) <= 1 + sum(key in result for key in _EXTRAS)


def _unfinished(last: Node) -> Passage:
    """Returns the last partial result, which is present if the stream stopped before it was completed."""
    return segment(last["partial"].text, _words(last["partialresult"]))


def _words(items: Node) -> list[RawWord]:
    return [RawWord((i["word"] or i["text"]).text, *i.times(), confidence=i.confidence) for i in items.items]
