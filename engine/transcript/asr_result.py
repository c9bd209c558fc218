"""The result of speech recognition (ASR) on one recording. It is plain data, kept with the project.

Transcribe, Align, Restore and Find Speakers all read it, so that a recording is recognised only once.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple


class AsrWord(NamedTuple):
    text: str
    """The word with its punctuation, and with its leading space if it has one."""
    begins: float
    ends: float
    confidence: float = 1.0
    readings: tuple[str, ...] = ()
    """The text that each alternative decoding of the audio has in place of this word.

    The decodings are ordered from the one that emits words least readily to the one that emits them most
    readily. Each text may hold no word, one word or several. The tuple is empty if all the decodings agree
    with this word, or if no alternative decoding was run.
    """
    is_off_language: bool = False
    """Whether the model wrote an English word here although the speech seems to be in another language."""


class SpeechRegion(NamedTuple):
    """A part of the recording in which the speech detector found speech. Times are in seconds."""

    begins: float
    ends: float


@dataclass(frozen=True, slots=True)
class AsrResult:
    recording: str
    """A hash that identifies the recording (its fingerprint)."""
    model: str
    """The model's name, as on the command line."""
    words: tuple[AsrWord, ...] = ()
    is_finished: bool = False
    is_source: bool = False
    """Whether the project's text was transcribed from this result, rather than imported or typed."""
    speech: tuple[SpeechRegion, ...] = ()
    """The speech regions, including those with no recognised words. Older projects have none."""

    @property
    def last_word_end(self) -> float:
        """The time at which the last word ends, in seconds. Unfinished recognition resumes from there."""
        return max((word.ends for word in self.words), default=0.0)

    def extended(self, words: Iterable[AsrWord]) -> "AsrResult":
        """Returns a copy with `words` appended."""
        return replace(self, words=(*self.words, *words))

    def finished(self, speech: tuple[SpeechRegion, ...] = ()) -> "AsrResult":
        """Returns a copy that is marked as finished and has `speech` as its speech regions."""
        return replace(self, is_finished=True, speech=speech)
