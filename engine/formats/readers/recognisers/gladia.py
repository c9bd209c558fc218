"""Gladia: a job's result or callback, the response of its first API, or the messages of a live session."""

from engine.formats.readers.parts.clock import Times
from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Passage, Passages
from engine.formats.readers.parts.timed_words import RawWord, merge_channels, segment, speaker_name


def parse(root: Node) -> Passages | None:
    messages = [message["payload"] or message for message in root.each]
    results = [(message["result"] or message["data"] or message)["transcription"] for message in messages]
    # A live session ends with the whole transcript, which repeats what its messages have said.
    if whole := [result for result in results if "utterances" in result or "fulltranscript" in result]:
        if not whole[-1]["utterances"]:
            return [segment(whole[-1]["fulltranscript"].text)]
        spoken = whole[-1]["utterances"].items
    elif live := [message["data"] for message in messages if "text" in message["data"]["utterance"]]:
        spoken = [data["utterance"] for data in live if data["isfinal"].value is not False]
    elif "timebegin" in root["prediction"].first:
        spoken = root["prediction"].items
    else:
        return None
    channels: dict[str, list[Passage]] = {}
    for utterance in spoken:
        channels.setdefault(utterance["channel"].text, []).append(_passage(utterance))
    return merge_channels(channels)


def _passage(utterance: Node) -> Passage:
    words = [
        RawWord(word["word"].text.strip(), *_times(word), confidence=word.confidence)
        for word in utterance["words"].items
    ]
    label = utterance["speaker"].text
    speaker = None if label == "speaker_not_activated" else speaker_name(label)
    return segment((utterance["text"] or utterance["transcription"]).text, words, speaker, *_times(utterance))


def _times(item: Node) -> Times:
    return item.times("timebegin", "timeend") if "timebegin" in item else item.times()
