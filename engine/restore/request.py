"""What goes into a Restore and what comes out. Importing this does not import torch."""

from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto

from engine.transcript.asr_result import AsrResult
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import Block, Position


@dataclass(frozen=True)
class Request:
    features: Set[Feature] = DEFAULT_FEATURES
    min_confidence: float = 0.0
    glossary: tuple[str, ...] = ()
    """Names and terms that are never split and always cased as listed."""
    within: tuple[Position, Position] | None = None
    """Change nothing outside this stretch."""
    split_hashtags: bool = False
    """The user picked this text, so hashtags and short unknown words are split too."""
    first: tuple[int, int] | None = None
    """The turn and block at the top of the screen. The text from there gets a quick first batch."""
    replacements: tuple[tuple[str, str], ...] = ()
    """For the feature `words`: what is said, and what the user wants written for it."""
    asr_result: AsrResult | None = None
    """What was heard in the recording. It has a say on marks and capitals, and shows misheard words."""


@dataclass(frozen=True)
class Restored:
    """`after` is `before` with new pending suggestions in the place of its old ones. Decisions are kept.

    `turn` and `block` are its place in the transcript that was given. A block can come in two batches;
    the second's `before` is then the first's `after`.
    """

    turn: int
    block: int
    before: Block
    after: Block


class Verdict(Enum):
    """Whose marks a text was taken to have."""

    PERSON = auto()
    RECOGNISER = auto()
    MIXED = auto()


@dataclass(frozen=True)
class Batch:
    blocks: tuple[Restored, ...]
    progress: float
    """The share of the work that is done, from 0 to 1."""
    warnings: tuple[str, ...] = ()
    """Sentences for the user, each given once in a run."""
    judged: Verdict | None = None
    """Given once the marks of a language's turns have been judged. Bare text gets none."""
