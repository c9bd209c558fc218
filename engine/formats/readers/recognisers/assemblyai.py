"""AssemblyAI, in milliseconds: a transcript, its sentences or paragraphs, or the messages of a stream."""

from dataclasses import replace

from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Joint, Passages
from engine.formats.readers.parts.timed_words import RawWord, segment, speaker_name, utterances
from engine.storage.decoding import UnreadableError


def parse(root: Node) -> Passages | None:
    if (live := _live(root)) is not None:
        return live
    parts = root["utterances"] or root["paragraphs"] or root["sentences"] or (root if root.first else Node())
    sample = parts.first or root["words"].first
    in_milliseconds = "text" in sample and all(type(sample[key].value) is int for key in ("start", "end"))
    if "audiourl" not in root and not (in_milliseconds and ("confidence" in sample or parts is not root)):
        return None
    if "segments" in root or "type" in sample:
        return None
    if root["status"].text in ("queued", "processing", "error"):
        cause = " ".join(root["error"].text.split())[:200] or root["status"].text
        raise UnreadableError(f"AssemblyAI did not finish this transcript: {cause}")
    if not parts:
        return utterances(_words(root)) or [segment(root["text"].text)]
    joint = Joint.PARAGRAPH if parts.key == "paragraphs" else Joint.SPACE
    passages = []
    for part in parts.items:
        words = _words(part)
        if not _speaker(part) and any(word.speaker for word in words):
            first, *rest = utterances(words)
        else:
            first, rest = segment(part["text"].text, words, _speaker(part), *part.times(per_second=1000)), []
        passages += [replace(first, joint=joint), *rest]
    return passages


def _live(root: Node) -> Passages | None:
    """Reads a live stream. It repeats each turn as it grows, so only the turn's last message is used."""
    latest: dict[str, Node] = {}
    for item in root.each:
        if "turnorder" in item or ("messagetype" in item and "audiostart" in item):
            latest[(item["turnorder"] or item["audiostart"]).text] = item
    if not latest:
        return None
    return (
        segment(
            (item["transcript"] or item["text"]).text, _words(item), speaker_name(item["speakerlabel"].text)
        )
        for item in latest.values()
    )


def _words(part: Node) -> list[RawWord]:
    return [
        RawWord(item["text"].text, *item.times(per_second=1000), _speaker(item), item.confidence)
        for item in part["words"].items
    ]


def _speaker(item: Node) -> str | None:
    return speaker_name(item["speaker"].text) or speaker_name(item["channel"].text, "Channel")
