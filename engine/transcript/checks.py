"""Checks: places that are worth a look, each with the chance that the text is wrong there."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from engine.transcript.features import Feature

LEAST_RISK = 0.05
"""A place is flagged with a `Check` only if its probability of being wrong is at least this."""
LIKELY_RISK = 0.4
"""The lowest risk of a check that is shown by default. Checks below it are several times as numerous."""
_MAX_SECONDS = 1e12
"""The latest valid time, in seconds. A later one can only come from a damaged file."""


class CheckKind(StrEnum):
    SENTENCE = "sentence"
    """Asks whether the sentence continues, ends or is a question after the word that it spans."""
    WORD = "word"
    """Asks whether a word is a name that needs a capital, or whether some words were misheard."""
    SPEAKER = "speaker"
    """Asks whether the turn's speaker really said the passage that it spans."""
    REMOVAL = "removal"
    """Offers to remove the words that it spans. The words stay unless the user accepts."""
    SPEECH = "speech"
    """Reports speech in the recording for which the text has no words.

    Its span is empty, and lies at the start of the following word or at the end of the turn.
    """
    REVISION = "revision"
    """Asks whether to keep a speaker, heading, split, join or title that someone changed in Word."""
    EDIT = "edit"
    """Asks whether to keep words that someone changed in Word. It follows from the edit, and isn't stored."""


class Revised(StrEnum):
    """What a `Revision` changes."""

    TURN = "turn"
    """One turn's speaker or headings, or whether a turn begins there."""
    NAME = "name"
    """A speaker's name, in all of that speaker's turns."""
    TITLE = "title"


@dataclass(frozen=True, slots=True)
class Revision:
    """A change made in Word to something other than the words, with what rejecting it puts back."""

    subject: Revised
    old: str | None
    new: str | None
    """`old` and `new` are the speaker's name, or the title, before and after the change."""
    old_headings: tuple[tuple[str, int], ...] = ()
    new_headings: tuple[tuple[str, int], ...] = ()
    """The text and level of each heading above the turn."""
    was_guess: bool = False
    """Whether diarization had chosen the old speaker."""
    is_split: bool = False
    """Whether the change split this turn off from the end of the previous turn."""
    splits_cue: bool = False
    """Whether that split cut a subtitle's cue in two."""
    joint: str = ""
    """If this turn was joined to the previous one: the space or line feed that goes between them."""


TimeSpan = tuple[float, float]
"""A stretch of the recording: when it begins and ends, in seconds."""


def is_valid_span(span: TimeSpan) -> bool:
    return 0 <= span[0] <= span[1] < _MAX_SECONDS


@dataclass(frozen=True, slots=True)
class VoicePair:
    """The two voices that a speaker-count check compares. The check asks "Is this one person or two?"."""

    first_sample: TimeSpan
    second_sample: TimeSpan
    """A few seconds of each voice, to play. The check lies on the words of the second sample."""
    second_speaks: tuple[TimeSpan, ...]
    """The passages that go to a new speaker if the user says that one speaker is two people."""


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
    """On a sentence check: the next word is always capitalised, as "Paris" or "I" is."""
    heard: str | None = None
    """On a check for missing speech or misheard words: the words that ASR heard, or "" if unknown."""
    feature: Feature | None = None
    """On a removal check: the feature that the removal belongs to."""
    begins: float | None = None
    ends: float | None = None
    """On a check for missing speech: `begins` and `ends` are the times of that speech, in seconds."""
    author: str | None = None
    """On a check from merging a Word file: the author of the edit. `heard` then holds the edited words."""
    revision: Revision | None = None
    voices: VoicePair | None = None
    """On a speaker check that asks whether two voices are one person: those two voices."""
    proposed_name: str | None = None
    """On a speaker check about an unnamed speaker: the name that this voice has in another recording."""

    def fits(self, length: int) -> bool:
        """Whether the check is valid in a text of `length` characters. A damaged file may hold bad checks."""
        has_valid_feature = self.feature is None or (self.feature.alters_words and not self.feature.rewords)
        if self.kind is CheckKind.SPEECH:
            has_valid_offsets = (
                0 <= self.start == self.end <= length and length > 0 and self.heard is not None
            )
        elif self.kind is CheckKind.REVISION:
            has_valid_offsets = 0 <= self.start <= self.end <= length and self.revision is not None
        else:
            has_valid_offsets = 0 <= self.start < self.end <= length and self.kind is not CheckKind.EDIT
        has_valid_times = 0 <= (self.begins or 0) <= (self.ends or 0) < _MAX_SECONDS
        if pair := self.voices:
            spans = pair.first_sample, pair.second_sample, *pair.second_speaks
            has_valid_times &= self.kind is CheckKind.SPEAKER and all(map(is_valid_span, spans))
        has_valid_name = self.proposed_name is None or (
            self.kind is CheckKind.SPEAKER and self.proposed_name != ""
        )
        return (
            has_valid_offsets
            and has_valid_times
            and 0 <= self.risk <= 1
            and has_valid_feature
            and has_valid_name
        )

    def shifted(self, by: int) -> "Check":
        """Copy the check, moved by this many characters. A start that would be negative becomes 0."""
        if not by:
            return self
        start, end = self.start + by, self.end + by
        # `heard` replaces the whole span, so it no longer applies if the span's start is cut off.
        heard = "" if self.heard and start < 0 else self.heard
        rest = self.comma, self.before_name, heard, self.feature, self.begins, self.ends, self.author
        about_speakers = self.revision, self.voices, self.proposed_name
        return Check(max(start, 0), end, self.kind, self.risk, *rest, *about_speakers)

    @property
    def is_about_whole_speaker(self) -> bool:
        """Whether the check asks who a voice belongs to in the whole recording, not just in one passage."""
        return self.voices is not None or self.proposed_name is not None


def in_reading_order(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: (check.end, check.kind is CheckKind.SENTENCE)))
