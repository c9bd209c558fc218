"""Reads the JSON of Whisper and related tools: OpenAI's API, WhisperX, transformers and whisper.cpp."""

from dataclasses import replace

from engine.formats.readers.parts.clock import Times, times_from_duration
from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Joint, Passage, Passages, words_between
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    join_word_pieces,
    passage_from_segment,
    speaker_name,
)
from engine.text.words import TOKEN


def parse(root: JsonNode) -> Passages | None:
    if "start" in root.first and "text" in root.first:
        segments = root.items
    else:
        lists = (root[key] for key in ("segments", "chunks", "speakers"))
        # insanely-fast-whisper repeats its chunks under "speakers", each with its speaker.
        listed = root["speakers"] if "timestamp" in root["speakers"].first else None
        segments = (listed or next((found for found in lists if found.first), JsonNode())).items
    if segments and not any("text" in item or "words" in item for item in segments):
        return None
    # Other programs also use keys such as "segments". If no segment has times in Whisper's format, the file
    # is not Whisper's.
    if segments and all(len(item.values) > 1 and not _has_times(item) for item in segments[:20]):
        return None
    words = _parse_words(root["words"] or root["wordsegments"])
    if words and not any(item["words"] or item["speaker"] for item in segments):
        text = root["text"].text or " ".join(item["text"].text for item in segments)
        whole = join_word_pieces(words)
        return group_into_utterances(
            whole if not text or any(w.speaker for w in whole) else _punctuated_words_with_times(text, words)
        )
    single_words = all("timestamp" in item and len(item["text"].text.split()) < 2 for item in segments)
    if single_words and len(segments) > 2:
        return group_into_utterances(join_word_pieces([*map(_parse_word, segments)]))
    if segments or "segments" in root:
        return (passage for item in segments for passage in _split_segment_by_speaker(item))
    return [passage_from_segment(root["text"].text)] if isinstance(root["text"].value, str) else None


def _has_times(item: JsonNode) -> bool:
    return "words" in item or isinstance(item["timestamp"].value, list) or item["start"].time() is not None


def _punctuated_words_with_times(text: str, words: list[RawWord]) -> list[RawWord]:
    """Splits punctuated `text` into words, and gives them the times of the unpunctuated `words`."""
    passage = passage_from_segment(text, words)
    found = []
    for token in TOKEN.finditer(passage.text):
        within = words_between(passage.words, *token.span())
        found.append(RawWord(token[0], within[0].begins, within[-1].ends) if within else RawWord(token[0]))
    return found


def _split_segment_by_speaker(item: JsonNode) -> list[Passage]:
    """Splits a segment wherever its words change speaker. A word without a speaker takes the previous one."""
    words = _parse_words(item["words"])
    speaker = next((word.speaker for word in words if word.speaker), None) or _parse_speaker(item)
    if len({word.speaker for word in words} - {None}) > 1:
        for word in words:
            word.speaker = speaker = word.speaker or speaker
        return group_into_utterances(join_word_pieces(words))
    return [
        passage_from_segment(item["text"].text, join_word_pieces(words), speaker, *_parse_start_and_end(item))
    ]


def _parse_words(items: JsonNode) -> list[RawWord]:
    return [_parse_word(item) for item in items.items]


def _parse_word(item: JsonNode) -> RawWord:
    return RawWord(
        (item["word"] or item["text"]).text,
        *_parse_start_and_end(item),
        _parse_speaker(item),
        item.confidence,
    )


def _parse_speaker(item: JsonNode) -> str | None:
    return speaker_name((item["speaker"] or item["speakerid"]).text)


def _parse_start_and_end(item: JsonNode) -> Times:
    begins, ends, *_ = *item["timestamp"].items, item["start"], item["end"]
    if not ends and item["duration"]:
        return times_from_duration(begins.time(), item["duration"].time())
    return begins.time(), ends.time()


def parse_stream(root: JsonNode) -> Passages | None:
    """Reads the events of OpenAI's streaming API.

    A stream can give the same text three times: in small pieces, in segments with speakers, and as a whole.
    """
    pieces, segments, whole = (
        [event for event in root.as_list if event["type"].value == f"transcript.text.{kind}"]
        for kind in ("delta", "segment", "done")
    )
    if not (pieces or segments or whole):
        return None
    passages = [passage for event in segments for passage in _split_segment_by_speaker(event)]
    if whole:
        return passages or [passage_from_segment(event["text"].text) for event in whole]
    # There is no "done" event, so the stream was cut off. Add the last pieces, which no segment covers.
    complete = {"", *(event["id"].text for event in segments)} if segments else set()
    rest = "".join(event["delta"].text for event in pieces if event["segmentid"].text not in complete)
    return [*passages, passage_from_segment(rest)]


def parse_whisper_cpp(root: JsonNode) -> Passages | None:
    """Reads whisper.cpp's JSON. Times are in milliseconds.

    With `--output-json-full` or `--max-len 1`, the times belong to word pieces, which are joined into words.
    """
    if not isinstance(root["transcription"].value, list):
        return None
    segments = root["transcription"].items
    pieces = [_parse_word_piece(item) for item in segments]
    if len(pieces) > 1 and all(len(piece.text.split()) < 2 for piece in pieces):
        return group_into_utterances(join_word_pieces(pieces))
    passages, joint = [], Joint.SPACE
    for item, piece in zip(segments, pieces, strict=True):
        tokens = [
            _parse_word_piece(token)
            for token in item["tokens"].items
            if not token["text"].text.startswith("[_")
        ]
        timed = join_word_pieces(tokens) if any(token.ends for token in tokens) else []
        passage = passage_from_segment(piece.text, timed, piece.speaker, piece.begins, piece.ends)
        passages.append(replace(passage, joint=joint))
        joint = Joint.TURN if item["speakerturnnext"].value is True else Joint.SPACE
    return passages


def _parse_word_piece(item: JsonNode) -> RawWord:
    speaker = speaker_name(item["speaker"].text.strip("?"))
    return RawWord(item["text"].text, *item["offsets"].times("from", "to", 1000), speaker, item.confidence)
