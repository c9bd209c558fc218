"""What Whisper and Parakeet have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.arrays import Floats


@dataclass(frozen=True)
class RecognisedWord:
    text: str
    """With the space before it, if it has one."""
    start: int
    end: int
    """In frames from the start of the sound."""
    confidence: float
    """The probability of its least likely token, not counting punctuation."""


@dataclass(frozen=True)
class Recognition:
    words: tuple[RecognisedWord, ...]
    stop: int
    """The frame at which the model says that it stopped. Whisper sometimes does so before the speech does."""
    language: str | None


class Recogniser(Protocol):
    margin: float
    """The seconds of silence to keep on each side of speech."""

    def require_language(self, language: str) -> None: ...

    def bias_towards(self, terms: Sequence[str]) -> None:
        """Favour these names and terms from now on."""

    def recognise(self, samples: Floats, language: str | None) -> Recognition:
        """The words in up to 30 seconds of sound, if any. With no `language`, the model identifies it."""
