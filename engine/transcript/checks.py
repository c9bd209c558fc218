"""Checks: places that are worth a look, each with the chance that the text is wrong there."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from engine.transcript.features import Feature

LEAST_RISK = 0.05
"""A place that is less likely than this to be wrong gets no check."""
LIKELY_RISK = 0.4
"""Checks with a lower risk are shown only if the user asks, since there are several times as many."""
_LATEST = 1e12
"""A time beyond this many seconds can only come from a damaged file."""


class CheckKind(StrEnum):
    SENTENCE = "sentence"
    """Asks whether the sentence continues, ends or is a question after the word that it spans."""
    WORD = "word"
    """Asks whether a word is a name that needs a capital, or whether some words were misheard."""
    SPEAKER = "speaker"
    """Asks whether the turn's speaker really said the passage that it spans."""
    REMOVAL = "removal"
    """An offer to take out the words that the check spans. They stay unless the user takes it."""
    SPEECH = "speech"
    """The recording has speech here, and the text has none.

    It spans nothing, and stands at the start of the word that follows or at the end of its turn.
    """


@dataclass(frozen=True, slots=True)
class Check:
    start: int
    end: int
    kind: CheckKind
    risk: float
    """The chance that the text, with its suggestions applied, is wrong here."""
    comma: bool = False
    """On a sentence check: if the sentence goes on, a comma is likelier here than no mark."""
    before_name: bool = False
    """On a sentence check: the next word has a capital of its own, whatever precedes it."""
    heard: str | None = None
    """On a speech check, or one of words that may be misheard: what ASR heard, or "" if that is unknown."""
    feature: Feature | None = None
    """On a removal check: the feature that the removal belongs to."""
    begins: float | None = None
    ends: float | None = None
    """On a speech check: the stretch of the recording that has the speech, in seconds."""
    author: str | None = None
    """On a check that a merge made: who changed this in Word. `heard` then has that person's words."""

    def fits(self, length: int) -> bool:
        """Whether the check is valid in a text of that length. One read from a file may be damaged."""
        can_remove = self.feature is None or (self.feature.alters_words and not self.feature.rewords)
        if self.kind is CheckKind.SPEECH:
            is_placed = 0 <= self.start == self.end <= length and length > 0 and self.heard is not None
        else:
            is_placed = 0 <= self.start < self.end <= length
        is_timed = 0 <= (self.begins or 0) <= (self.ends or 0) < _LATEST
        return is_placed and is_timed and 0 <= self.risk <= 1 and can_remove

    def shifted(self, by: int) -> "Check":
        """Copy the check, moved by this many characters. A start that would be negative becomes 0."""
        if not by:
            return self
        start, end = self.start + by, self.end + by
        # The alternative replaces all the words, so it is dropped if the check loses some of them.
        heard = "" if self.heard and start < 0 else self.heard
        rest = self.comma, self.before_name, heard, self.feature, self.begins, self.ends, self.author
        return Check(max(start, 0), end, self.kind, self.risk, *rest)


def in_reading_order(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: (check.end, check.kind is CheckKind.SENTENCE)))
