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
    """If set, only the text between these two positions is changed."""
    split_hashtags: bool = False
    """Whether to split hashtags and short unknown words too, as when the user has selected the text."""
    first: tuple[int, int] | None = None
    """The turn and block at the top of the screen. The text from there gets a quick first batch."""
    replacements: tuple[tuple[str, str], ...] = ()
    """For the feature `words`: what is said, and what the user wants written for it."""
    asr_result: AsrResult | None = None
    """The ASR result for the recording. It informs marks and capitals, and reveals misheard words."""


@dataclass(frozen=True)
class RestoredBlock:
    """`after` is `before` with new pending suggestions in the place of its old ones. Decisions are kept.

    `turn` and `block` are its place in the transcript that was given. A block can come in two batches;
    the second's `before` is then the first's `after`.
    """

    turn: int
    block: int
    before: Block
    after: Block


class Verdict(Enum):
    """Who is judged to have punctuated a text: a person, an ASR system, or both."""

    PERSON = auto()
    RECOGNISER = auto()
    MIXED = auto()


@dataclass(frozen=True)
class Batch:
    blocks: tuple[RestoredBlock, ...]
    progress: float
    """The share of the work that is done, from 0 to 1."""
    warnings: tuple[str, ...] = ()
    """Warnings for the user. Each occurs only once in a run."""
    judged: Verdict | None = None
    """Who is judged to have punctuated the text. It is set once for each language that has punctuation."""
