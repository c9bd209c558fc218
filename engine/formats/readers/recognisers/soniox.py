"""Reads Soniox's JSON, from a file or a stream. It lists word pieces, with times in milliseconds."""

from engine.formats.readers.parts.json_tree import JsonNode
from engine.formats.readers.parts.passages import Passages
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    join_word_pieces,
    speaker_name,
)

_CONTROL_TOKENS = ("<end>", "<fin>")


def parse(root: JsonNode) -> Passages | None:
    messages = [message for message in root.as_list if "text" in message["tokens"].first]
    if not any("startms" in message["tokens"].first for message in messages):
        return None
    pieces: list[RawWord] = []
    for token in (
        token for message in messages for token in message["tokens"].items if _is_final_spoken_token(token)
    ):
        text, speaker = token["text"].text, speaker_name(token["speaker"].text)
        if pieces and speaker != pieces[-1].speaker:
            text = f" {text}"  # Force a word break: a new speaker's first piece may lack its leading space.
        pieces.append(RawWord(text, *token.times("startms", "endms", 1000), speaker, token.confidence))
    return group_into_utterances(join_word_pieces(pieces))


def _is_final_spoken_token(token: JsonNode) -> bool:
    """Whether the token is final speech, and not a draft, a translation or a signal such as "<end>"."""
    is_final, is_translation = (
        token["isfinal"].value is not False,
        token["translationstatus"].value == "translation",
    )
    return is_final and not is_translation and token["text"].text not in _CONTROL_TOKENS
