"""The input (`Request`) and output (`Batch`) of a Restore. Importing this module does not import torch."""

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
    """Whether to split hashtags and short unknown words too. It is meant for text that the user selected."""
    first: tuple[int, int] | None = None
    """The (turn, block) at the top of the screen.

    The text there is restored first, in a small quick batch.
    """
    replacements: tuple[tuple[str, str], ...] = ()
    """The user's replacement list, as pairs of a spoken phrase and the text to write instead."""
    asr_result: AsrResult | None = None
    """The recording's ASR result. It helps to choose marks and capitals, and to find misheard words."""


@dataclass(frozen=True)
class RestoredBlock:
    """One block before and after Restore replaced its pending suggestions.

    Decided suggestions are kept. `turn` and `block` are its indices in the input transcript. A block may
    appear in two batches, and the second batch's `before` is then the first batch's `after`.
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
