"""Recognised words gathered into phrases, and phrases into turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.text.marks import ends_sentence
from engine.text.records import ENGLISH
from engine.transcript.asr_result import AsrWord
from engine.transcript.blocks import make_turn
from engine.transcript.model import MarksBy, TimedWord, Transcript, Turn, capped_asr_confidence

_PHRASE_PAUSE = 0.7
_TURN_PAUSE = 1.5
"""A pause of this many seconds after a sentence ends a turn. Within a sentence, twice as many do."""
_LONG_TURN = 45
"""After this many seconds, any breath between sentences ends a turn; after twice as many, any phrase does."""


@dataclass(frozen=True)
class Phrase:
    """Words that stay together, even if another speaker comes in meanwhile."""

    speaker: str | None
    words: tuple[AsrWord, ...]


def group_into_phrases(words: Sequence[AsrWord], speaker: str | None) -> Iterator[Phrase]:
    first = 0
    for after, word in enumerate(words, 1):
        closes = after == len(words) or ends_sentence(word.text)
        if closes or words[after].begins - word.ends >= _PHRASE_PAUSE:
            yield Phrase(speaker, tuple(words[first:after]))
            first = after


class TurnBuilder:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self._open: list[AsrWord] = []

    @property
    def transcript(self) -> Transcript:
        return Transcript(tuple(self.turns), marks_by=MarksBy.RECOGNISER)

    def add(self, phrase: Phrase) -> None:
        """Lengthen the last turn, or begin another."""
        if self.turns and self._continues_last_turn(phrase):
            self.turns.pop()
        else:
            self._open = []
        self._open += phrase.words
        self.turns.append(_make_timed_turn(self._open, phrase.speaker))

    def _continues_last_turn(self, phrase: Phrase) -> bool:
        last = self._open[-1]
        pause, length = phrase.words[0].begins - last.ends, last.ends - self._open[0].begins
        if phrase.speaker != self.turns[-1].speaker or length > 2 * _LONG_TURN:
            return False
        # After a heading or an address, Whisper often gives the capital but no mark.
        first = phrase.words[0].text.lstrip()
        if ends_sentence(last.text) or (first[:1].isupper() and not ENGLISH.always_capital.match(first)):
            return pause < (0.3 if length > _LONG_TURN else _TURN_PAUSE)
        return pause < 2 * _TURN_PAUSE


def _make_timed_turn(words: Sequence[AsrWord], speaker: str | None) -> Turn:
    text, timed = "", []
    for word in words:
        bare = word.text.strip()
        text += (" " if text and word.text[0].isspace() else "") + bare
        timed.append(
            TimedWord(
                len(text) - len(bare),
                len(text),
                word.begins,
                word.ends,
                capped_asr_confidence(word.confidence),
            )
        )
    return make_turn(text, speaker, timed[0].begins, timed[-1].ends, timed)
