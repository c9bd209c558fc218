"""A transcript as an immutable value: turns of blocks, each with its text, suggestions and times."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from engine.transcript.checks import Check, CheckKind, TimeSpan
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.suggestion import Suggestion

Place = tuple[int, int]
"""Where a block is: the index of its turn, and its index in that turn."""


class Position(NamedTuple):
    """A position in a block's source text, which is the text with no suggestion applied."""

    turn: int
    block: int
    offset: int


class ViewPosition(NamedTuple):
    """A position in a block's text as the window shows it. `Document.source_position` converts it."""

    turn: int
    block: int
    offset: int


TYPED = 1.0
"""The confidence value that marks a word as typed by the user."""
_MAX_ASR_CONFIDENCE = 0.999
"""The highest confidence of a word from ASR, so that it is never mistaken for a typed word."""


def capped_asr_confidence(confidence: float | None) -> float | None:
    return confidence and min(confidence, _MAX_ASR_CONFIDENCE)


@dataclass(frozen=True, slots=True)
class TimedWord:
    """The text from `start` to `end` was spoken from `begins` to `ends`, in seconds."""

    start: int
    end: int
    begins: float
    ends: float
    confidence: float | None = field(default=None, compare=False)
    """The recogniser's probability for the word, if known. It is `TYPED` if the user typed the word."""


@dataclass(frozen=True, slots=True)
class Cue:
    """The times of a subtitle cue or a timestamped line.

    Its text runs from the offset `start` to the turn's next cue, which may be in a later block.
    """

    start: int
    begins: float
    ends: float | None


@dataclass(frozen=True, slots=True)
class Comment:
    start: int
    end: int
    text: str
    author: str | None = None
    """The comment's author, if it came from a Word file. None for the user's own comments."""


@dataclass(frozen=True, slots=True)
class NameDecision:
    """The user's decision to keep or replace one occurrence of a name. It overrides the pseudonym list."""

    start: int
    end: int
    name: str
    """The name as it was when the user decided. The decision does not apply if the text there changes."""
    stand_in: str | None
    """The pseudonym to export, or None to keep the name. The field's name is a key in saved projects."""


@dataclass(frozen=True, slots=True)
class Block:
    """A piece of a turn, a few hundred words at most, so that edits stay fast in a long transcript.

    `text` is what was opened or typed, with no suggestion applied, not even an accepted one. So the original
    can always be restored. All offsets count code points of `text`, and each tuple is sorted by offset.
    """

    text: str
    suggestions: tuple[Suggestion, ...] = ()
    words: tuple[TimedWord, ...] = ()
    cues: tuple[Cue, ...] = ()
    comments: tuple[Comment, ...] = ()
    checks: tuple[Check, ...] = ()
    names: tuple[NameDecision, ...] = ()


HEADING_LEVELS = 3


@dataclass(frozen=True, slots=True)
class Heading:
    """A section heading. It is not speech, so Restore, subtitles and audio alignment ignore it."""

    text: str
    level: int = 1
    """The heading's depth, from 1 (the top level) to `HEADING_LEVELS`."""

    @classmethod
    def of(cls, text: str, level: int) -> "Heading":
        """Makes a heading from imported text, collapsing its whitespace and clamping its level."""
        return cls(" ".join(text.split()), min(max(level, 1), HEADING_LEVELS))


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker says before another takes over. Its text is its blocks (at least one), joined."""

    speaker: str | None
    blocks: tuple[Block, ...]
    begins: float | None = None
    ends: float | None = None
    is_guess: bool = False
    """Whether diarization chose the speaker. Only such a speaker may be relabelled automatically."""
    headings: tuple[Heading, ...] = ()
    confirmed: tuple[TimeSpan, ...] = ()
    """If the speaker is a guess: the times of the passages whose speaker the user has settled."""

    def is_speaker_confirmed_at(self, seconds: float) -> bool:
        """Whether the speaker at this time was given or confirmed, so diarization may not relabel it."""
        return not self.is_guess or any(begins <= seconds <= ends for begins, ends in self.confirmed)

    @property
    def text(self) -> str:
        """The text with no suggestion applied. A line feed is a paragraph break."""
        return "".join(block.text for block in self.blocks)

    def without_speaker_checks(self, drops: Callable[[Check], bool] = lambda _: True) -> "Turn":
        """Returns a copy without its speaker checks, or without only those for which `drops` is true."""
        blocks = []
        for block in self.blocks:
            kept = tuple(it for it in block.checks if not (it.kind is CheckKind.SPEAKER and drops(it)))
            blocks.append(block if kept == block.checks else replace(block, checks=kept))
        return replace(self, blocks=tuple(blocks))


class MarksBy(StrEnum):
    """Who punctuated the text that was opened: a person or a speech recogniser."""

    AUTO = "auto"
    """It is unknown who punctuated the text, so Restore judges that from the punctuation itself."""
    PERSON = "person"
    RECOGNISER = "recogniser"


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: tuple[Turn, ...]
    title: str | None = None
    speakers: tuple[str, ...] = ()
    """Speaker names that the user added, including those who have no turn yet."""
    marks_by: MarksBy = MarksBy.AUTO
    """Who punctuated the text, as the file's format implies or the user has said."""
    language: str | None = None
    """The ISO 639 code of the language that the user chose, or None to detect each turn's language."""

    @property
    def features(self) -> frozenset[Feature]:
        """The user-switchable features for which the transcript has at least one suggestion."""
        blocks = (block for turn in self.turns for block in turn.blocks)
        return frozenset(item.feature for block in blocks for item in block.suggestions) & ALL_FEATURES
