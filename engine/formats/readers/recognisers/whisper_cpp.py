"""whisper.cpp's JSON, in milliseconds. `--output-json-full` and `--max-len 1` time pieces of words."""

from dataclasses import replace

from engine.formats.readers.parts.json_tree import Node
from engine.formats.readers.parts.passages import Joint, Passages
from engine.formats.readers.parts.timed_words import Word, segment, speaker_name, utterances, whole_words


def parse(root: Node) -> Passages | None:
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


def _piece(item: Node) -> Word:
    speaker = speaker_name(item["speaker"].text.strip("?"))
    return Word(item["text"].text, *item["offsets"].times("from", "to", 1000), speaker, item.confidence)
