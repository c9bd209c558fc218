"""Reads the JSON of Rev and Rev AI, in which each turn ("monologue") lists words, punctuation and spaces."""

from dataclasses import replace

from engine.formats.readers.parts.clock import number_to_seconds, parse_time_span
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Joint, Passage, Passages
from engine.formats.readers.parts.timed_words import RawWord, passage_from_segment, speaker_name


def parse(root: JsonNode) -> Passages | None:
    if live := [item for item in root.as_list if "elements" in item and "type" in item]:
        return (_parse_monologue(item, {}) for item in live if item["type"].text == "final")
    if "monologues" not in root:
        return None
    names = {speaker["id"].text: speaker["name"].text for speaker in root["speakers"].items}
    return (replace(_parse_monologue(item, names), joint=Joint.TURN) for item in root["monologues"].items)


def _parse_monologue(monologue: JsonNode, names: dict[str, str]) -> Passage:
    parts, words, after_word = [], [], False
    for element in monologue["elements"].items:
        value, is_word = element["value"].text, element["type"].text != "punct"
        begins, ends = element["ts"] or element["timestamp"], element["endts"] or element["endtimestamp"]
        if is_word and any(map(str.isalnum, value)):
            words.append(
                RawWord(value, _parse_time(begins), _parse_time(ends), confidence=element.confidence)
            )
            parts.append(" " if after_word else "")  # Rev may omit spaces if punctuation is off.
        parts.append(value)
        after_word = value[-1:].isalnum()
    label = monologue["speaker"].text
    name = (monologue["speakerinfo"]["displayname"] or monologue["speakername"]).text or names.get(label)
    return passage_from_segment("".join(parts), words, speaker_name(name or label))


def _parse_time(time: JsonNode) -> float | None:
    """Parses a time: seconds from Rev AI, or "00:00:01,250" from Rev's human transcripts."""
    return parse_time_span(time.text)[0] if ":" in time.text else number_to_seconds(time.value)
