"""What one pass of a recogniser over a recording gave. It is plain data, kept with the project.

Transcribe, Align, Restore and Find Speakers all read it, so that nobody waits for a second pass.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple


class AsrWord(NamedTuple):
    text: str
    """With its marks, and the space before it if it has one."""
    begins: float
    ends: float
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class AsrResult:
    recording: str
    """The fingerprint of the recording."""
    model: str
    """By its name on the command line."""
    words: tuple[AsrWord, ...] = ()
    is_finished: bool = False

    @property
    def reached(self) -> float:
        """The second from which an unfinished one goes on."""
        return max((word.ends for word in self.words), default=0.0)

    def extended(self, words: Iterable[AsrWord]) -> "AsrResult":
        return replace(self, words=(*self.words, *words))

    def finished(self) -> "AsrResult":
        return replace(self, is_finished=True)
