"""Groups recognised words into phrases, and phrases into turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.text.marks import ends_sentence
from engine.text.records import ENGLISH
from engine.transcript.asr_result import AsrWord
from engine.transcript.blocks import make_turn
from engine.transcript.model import MarksBy, TimedWord, Transcript, Turn, capped_asr_confidence

_PHRASE_PAUSE = 0.7
_TURN_PAUSE = 1.5
"""A pause of this many seconds after a sentence ends the turn. Within a sentence it must be twice as long."""
_LONG_TURN = 45
"""Once a turn has lasted this many seconds, even a short pause between sentences ends it.

At twice this length, the turn ends after the current phrase.
"""


@dataclass(frozen=True)
class Phrase:
    """Consecutive words of one speaker, which are never split between turns, even if someone interrupts."""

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
        self._last_turn_words: list[AsrWord] = []

    @property
    def transcript(self) -> Transcript:
        return Transcript(tuple(self.turns), marks_by=MarksBy.RECOGNISER)

    def add(self, phrase: Phrase) -> None:
        """Appends the phrase to the last turn, or starts a new turn with it."""
        if self.turns and self._continues_last_turn(phrase):
            self.turns.pop()
        else:
            self._last_turn_words = []
        self._last_turn_words += phrase.words
        self.turns.append(_make_timed_turn(self._last_turn_words, phrase.speaker))

    def _continues_last_turn(self, phrase: Phrase) -> bool:
        last = self._last_turn_words[-1]
        pause, length = phrase.words[0].begins - last.ends, last.ends - self._last_turn_words[0].begins
        if phrase.speaker != self.turns[-1].speaker or length > 2 * _LONG_TURN:
            return False
        # A capital also counts as a new sentence, since Whisper often omits the full stop after a heading.
        first = phrase.words[0].text.lstrip()
        has_capital = first[:1].isupper() and not ENGLISH.always_capital.match(first)
        if ends_sentence(last.text) or (has_capital and last.text.strip().lower() not in ENGLISH.never_last):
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
