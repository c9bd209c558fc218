"""Reads Speechmatics' JSON: the result of a batch job, or the messages of a live session."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Joint, Passage, Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_channels,
    speaker_name,
)

_UNKNOWN_SPEAKER = "UU"


def parse(root: JsonNode) -> Passages | None:
    messages = [message for message in root.as_list if _is_transcript(message)]
    if not messages:
        return None
    channels: dict[str, list[JsonNode]] = {}
    for message in messages:
        if message["message"].value != "AddPartialTranscript":
            for result in message["results"].items:
                channels.setdefault((result["channel"] or message["channel"]).text, []).append(result)
    return merge_channels({label: list(_parse_channel(results)) for label, results in channels.items()})


def _is_transcript(message: JsonNode) -> bool:
    results = message["results"]
    if not isinstance(results.value, list):
        return False
    return "transcriptionconfig" in message["metadata"] or "content" in results.first["alternatives"].first


def _parse_channel(results: list[JsonNode]) -> Iterator[Passage]:
    """Yields the passages of one audio channel.

    A `speaker_change` item starts a turn but names no speaker.
    """
    joint = Joint.SPACE
    for is_change, run in groupby(results, lambda result: result["type"].value == "speaker_change"):
        if is_change:
            joint = Joint.TURN
        elif found := group_into_utterances(_parse_words(list(run))):
            yield replace(found[0], joint=joint)
            yield from found[1:]


def _parse_words(results: list[JsonNode]) -> list[RawWord]:
    """Converts the results to words, joining each punctuation mark to the word that it attaches to."""
    words: list[RawWord] = []
    opening, joins_previous = "", False
    for result in (part for whole in results for part in _timed_parts_of_entity(whole)):
        best = result["alternatives"].first
        text, is_mark = best["content"].text, result["type"].value == "punctuation"
        # Older versions of the format have no `attaches_to`.
        side = result["attachesto"].text or ("next" if text in "¿¡" else "previous") if is_mark else "none"
        if words and not opening and (joins_previous or side in ("previous", "both")):
            words[-1].text += text
            if not is_mark:
                words[-1].ends = result["endtime"].time()
            joins_previous = side in ("next", "both")
        elif side in ("next", "both"):
            opening += text
        elif text:
            label = best["speaker"].text
            speaker = None if label == _UNKNOWN_SPEAKER else speaker_name(label)
            words.append(
                RawWord(opening + text, *result.times("starttime", "endtime"), speaker, best.confidence)
            )
            opening = ""
    if words:
        words[-1].text += opening
    return words


def _timed_parts_of_entity(result: JsonNode) -> list[JsonNode]:
    """Splits an entity such as "17th of May" into its timed words, if those words add up to its text."""
    parts = result["writtenform"].items
    spelled = [part["alternatives"].first["content"].text for part in parts]
    is_whole = parts and spelled == result["alternatives"].first["content"].text.split()
    return parts if is_whole else [result]
