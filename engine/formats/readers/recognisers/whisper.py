"""The JSON of Whisper and its relatives: OpenAI's API, WhisperX, transformers, whisper.cpp and others."""

from dataclasses import replace

from engine.formats.readers.parts.clock import Times, from_start
from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Joint, Passage, Passages, words_between
from engine.formats.readers.parts.timed_words import RawWord, segment, speaker_name, utterances, whole_words
from engine.text.words import TOKEN


def parse(root: Node) -> Passages | None:
    if "start" in root.first and "text" in root.first:
        segments = root.items
    else:
        lists = (root[key] for key in ("segments", "chunks", "speakers"))
        # insanely-fast-whisper repeats its chunks under "speakers", each with its speaker.
        listed = root["speakers"] if "timestamp" in root["speakers"].first else None
        segments = (listed or next((found for found in lists if found.first), Node())).items
    if segments and not any("text" in item or "words" in item for item in segments):
        return None
    # Other programs use these keys too, but with clocks for times or with other names for them.
    if segments and all(len(item.values) > 1 and not _is_timed(item) for item in segments[:20]):
        return None
    words = _words(root["words"] or root["wordsegments"])
    if words and not any(item["words"] or item["speaker"] for item in segments):
        text = root["text"].text or " ".join(item["text"].text for item in segments)
        whole = whole_words(words)
        return utterances(whole if not text or any(w.speaker for w in whole) else _with_marks(text, words))
    single_words = all("timestamp" in item and len(item["text"].text.split()) < 2 for item in segments)
    if single_words and len(segments) > 2:
        return utterances(whole_words([*map(_word, segments)]))
    if segments or "segments" in root:
        return (passage for item in segments for passage in _by_speaker(item))
    return [segment(root["text"].text)] if isinstance(root["text"].value, str) else None


def _is_timed(item: Node) -> bool:
    return "words" in item or isinstance(item["timestamp"].value, list) or item["start"].time() is not None


def _with_marks(text: str, words: list[RawWord]) -> list[RawWord]:
    """The tokens of `text`, marks and all, with the times of the bare `words`."""
    passage = segment(text, words)
    found = []
    for token in TOKEN.finditer(passage.text):
        within = words_between(passage.words, *token.span())
        found.append(RawWord(token[0], within[0].begins, within[-1].ends) if within else RawWord(token[0]))
    return found


def _by_speaker(item: Node) -> list[Passage]:
    """A segment, cut where its words change speaker. A word with none goes with the one before it."""
    words = _words(item["words"])
    speaker = next((word.speaker for word in words if word.speaker), None) or _speaker(item)
    if len({word.speaker for word in words} - {None}) > 1:
        for word in words:
            word.speaker = speaker = word.speaker or speaker
        return utterances(whole_words(words))
    return [segment(item["text"].text, whole_words(words), speaker, *_times(item))]


def _words(items: Node) -> list[RawWord]:
    return [_word(item) for item in items.items]


def _word(item: Node) -> RawWord:
    return RawWord((item["word"] or item["text"]).text, *_times(item), _speaker(item), item.confidence)


def _speaker(item: Node) -> str | None:
    return speaker_name((item["speaker"] or item["speakerid"]).text)


def _times(item: Node) -> Times:
    begins, ends, *_ = *item["timestamp"].items, item["start"], item["end"]
    if not ends and item["duration"]:
        return from_start(begins.time(), item["duration"].time())
    return begins.time(), ends.time()


def parse_stream(root: Node) -> Passages | None:
    """Reads the events of OpenAI's stream, which gives the text up to three times: in pieces, in segments
    with speakers, and whole."""
    pieces, segments, whole = (
        [event for event in root.each if event["type"].value == f"transcript.text.{kind}"]
        for kind in ("delta", "segment", "done")
    )
    if not (pieces or segments or whole):
        return None
    passages = [passage for event in segments for passage in _by_speaker(event)]
    if whole:
        return passages or [segment(event["text"].text) for event in whole]
    # The stream broke off, so its last pieces are in no segment.
    complete = {"", *(event["id"].text for event in segments)} if segments else set()
    rest = "".join(event["delta"].text for event in pieces if event["segmentid"].text not in complete)
    return [*passages, segment(rest)]


def parse_cpp(root: Node) -> Passages | None:
    """Reads whisper.cpp's JSON, in milliseconds. `--output-json-full` and `--max-len 1` time pieces of
    words."""
    if not isinstance(root["transcription"].value, list):
        return None
    segments = root["transcription"].items
    pieces = [_piece(item) for item in segments]
    if len(pieces) > 1 and all(len(piece.text.split()) < 2 for piece in pieces):
        return utterances(whole_words(pieces))
    passages, joint = [], Joint.SPACE
    for item, piece in zip(segments, pieces, strict=True):
        tokens = [_piece(token) for token in item["tokens"].items if not token["text"].text.startswith("[_")]
        timed = whole_words(tokens) if any(token.ends for token in tokens) else []
        passage = segment(piece.text, timed, piece.speaker, piece.begins, piece.ends)
        passages.append(replace(passage, joint=joint))
        joint = Joint.TURN if item["speakerturnnext"].value is True else Joint.SPACE
    return passages


def _piece(item: Node) -> RawWord:
    speaker = speaker_name(item["speaker"].text.strip("?"))
    return RawWord(item["text"].text, *item["offsets"].times("from", "to", 1000), speaker, item.confidence)
