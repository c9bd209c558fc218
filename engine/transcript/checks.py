"""Checks: places that are worth a look, each with the chance that the text is wrong there."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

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

    def shifted(self, by: int) -> "Check":
        """Further on by so many characters. Of a word that begins in an earlier block, it keeps the end."""
        start, end = max(self.start + by, 0), self.end + by
        # The other reading is of all the words, so it does not fit a part of them.
        heard = self.heard and self.heard * (self.start + by >= 0)
        return Check(start, end, self.kind, self.risk, self.comma, self.before_name, heard) if by else self


def in_reading_order(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: (check.end, check.kind is CheckKind.SENTENCE)))
