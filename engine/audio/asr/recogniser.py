"""The interface that the Whisper and Parakeet speech recognisers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.arrays import Floats


@dataclass(frozen=True)
class RecognisedWord:
    text: str
    """The text includes any space before the word."""
    start: int
    end: int
    """The start and end are in frames from the start of the chunk."""
    confidence: float
    """The probability of the word's least likely token, not counting punctuation."""
    readings: tuple[str, ...] = ()
    is_off_language: bool = False
    """`readings` and `is_off_language` mean the same as in `AsrWord`."""


@dataclass(frozen=True)
class Recognition:
    """The result of recognising one chunk of audio."""

    words: tuple[RecognisedWord, ...]
    stop: int
    """The frame up to which the chunk was recognised. Whisper sometimes stops before the speech ends."""
    language: str | None
    """The language to expect in the next chunk."""


class Recogniser(Protocol):
    margin: float
    """The seconds of silence to keep on each side of speech."""
    chunk_seconds: int
    """The longest chunk that the model should be given."""
    batch_size: int
    """How many chunks to give the model at once. It must be 1 if the model may stop before a chunk's end."""

    def require_language(self, language: str) -> None: ...

    def bias_towards(self, terms: Sequence[str]) -> None:
        """Favour these names and terms from now on."""

    def prepare(self, chunks: Sequence[Floats], language: str | None) -> None:
        """Announces chunks that are likely to be recognised soon. The model may start on them meanwhile."""

    def recognise(self, chunks: Sequence[Floats], language: str | None) -> list[Recognition]:
        """Recognises consecutive chunks of sound. If `language` is None, the model identifies one."""


def find_best_pause(level: Floats, low: int, high: int) -> int:
    """Returns the frame in the middle of the best pause from `low` to `high`. `level` is in decibels.

    A long pause is preferred to a short, silent one, which may only be the closure before a `t`.
    """
    window = np.hanning(21)
    part = level[low - 10 : high + 10]
    return low + int(np.convolve(part, window, mode="valid").argmin())
