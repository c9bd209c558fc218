"""Checks: places that are worth a look, each with the chance that the text is wrong there."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from engine.transcript.features import Feature

LEAST_RISK = 0.05
"""A place that is less likely than this to be wrong gets no check."""
LIKELY_RISK = 0.4
"""Checks of less risk are left out unless the user asks for them, as there are several times as many."""


class CheckKind(StrEnum):
    SENTENCE = "sentence"
    """Whether the sentence goes on, ends or asks after a word. The check spans that word."""
    WORD = "word"
    """Whether a word is a name, and so has a capital, or whether some words were misheard."""
    SPEAKER = "speaker"
    """Whether the turn's speaker said a passage. The check spans it."""
    REMOVAL = "removal"
    """An offer to take out the words that the check spans. They stay unless the user takes it."""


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
    """On a check of words that may be misheard: their other reading, or "" if none is known."""
    feature: Feature | None = None
    """On an offer: the feature that its removal belongs to."""

    def fits(self, length: int) -> bool:
        """Whether it makes sense in a text of that length. A stored one may be damaged."""
        can_remove = self.feature is None or (self.feature.alters_words and not self.feature.rewords)
        return 0 <= self.start < self.end <= length and 0 <= self.risk <= 1 and can_remove

    def shifted(self, by: int) -> "Check":
        """Further on by so many characters. Of a word that begins in an earlier block, it keeps the end."""
        if not by:
            return self
        start, end = self.start + by, self.end + by
        # The other reading is of all the words, so it does not fit a part of them.
        heard = "" if self.heard and start < 0 else self.heard
        return Check(
            max(start, 0), end, self.kind, self.risk, self.comma, self.before_name, heard, self.feature
        )


def in_reading_order(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: (check.end, check.kind is CheckKind.SENTENCE)))
