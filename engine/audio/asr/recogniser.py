"""What Whisper and Parakeet have in common."""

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
    words: tuple[RecognisedWord, ...]
    stop: int
    """The frame at which the model says that it stopped. Whisper sometimes does so before the speech does."""
    language: str | None
    """The language to expect in what follows."""


class Recogniser(Protocol):
    margin: float
    """The seconds of silence to keep on each side of speech."""
    chunk_seconds: int
    """The longest chunk that the model should be given."""
    batch_size: int
    """How many chunks the model should be given at once. A model that may stop early takes one."""

    def require_language(self, language: str) -> None: ...

    def bias_towards(self, terms: Sequence[str]) -> None:
        """Favour these names and terms from now on."""

    def prepare(self, chunks: Sequence[Floats], language: str | None) -> None:
        """Announces chunks that are likely to be recognised soon. The model may start on them meanwhile."""

    def recognise(self, chunks: Sequence[Floats], language: str | None) -> list[Recognition]:
        """Recognises consecutive chunks of sound. If `language` is None, the model identifies one."""


def quietest(level: Floats, low: int, high: int) -> int:
    """The middle of the best pause between two frames, given each frame's level in decibels.

    A long pause is preferred to a short, silent one, which may only be the closure before a `t`.
    """
    window = np.hanning(21)
    part = level[low - 10 : high + 10]
    return low + int(np.convolve(part, window, mode="valid").argmin())
