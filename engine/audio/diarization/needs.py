"""What finding a transcript's speakers takes. It imports no model."""

from collections.abc import Iterator

from engine.transcript.model import Transcript, Turn

_LONGEST_CUE = 200
"""In characters. Within a longer cue or turn, a word's time can't be guessed from its place."""


def open_turns(transcript: Transcript, *, everywhere: bool = False) -> Iterator[Turn]:
    """Those with words whose speaker is missing or a guess, or else all with words."""
    for turn in transcript.turns:
        if (everywhere or turn.speaker is None or turn.is_guess) and any(map(str.isalnum, turn.text)):
            yield turn


def needs_aligning(transcript: Transcript, *, everywhere: bool = False) -> bool:
    """Whether over a fifth of the text to label has no times, or only rough ones."""
    rough = whole = 0
    for turn in open_turns(transcript, everywhere=everywhere):
        whole += (length := len(turn.text))
        if not any(block.words for block in turn.blocks):
            stamps = sum(len(block.cues) for block in turn.blocks) or turn.begins is not None
            rough += length * (length > stamps * _LONGEST_CUE)
    return 5 * rough > whole
