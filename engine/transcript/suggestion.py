"""A proposed change to a block's text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final

from engine.transcript.features import Feature, Slot


class State(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


MARK_FEATURES = {",": Feature.COMMAS, ".": Feature.PERIODS, "?": Feature.QUESTIONS}
CHOICES = MARK_FEATURES | {"!": Feature.PERIODS, ";": Feature.COMMAS, ":": Feature.COMMAS}
"""The marks that a user can choose in the place of a suggested one."""
_MARK_OF_FEATURE = {feature: sign for sign, feature in MARK_FEATURES.items()}
_LAYERS = 1 + max(feature.layer for feature in Feature)
# Looking up an enum's member is slow, and these are read for every suggestion on every keystroke.
_APOSTROPHE, _MARK, _WORDS = Slot.APOSTROPHE, Slot.MARK, Slot.WORDS
_DASHES = Feature.DASHES


@dataclass(slots=True, unsafe_hash=True)
class Suggestion:
    """A suggestion replaces `original`, which is at `start` in the block's source text, with `proposed`.

    A mark's feature is that of the proposed mark or, if one is being taken out, of the original. A removal
    proposes nothing or, where the sentence's question mark goes with its words, a period.
    The fields are `Final` because a frozen dataclass takes four times as long to create.
    """

    feature: Final[Feature]
    start: Final[int]
    original: Final[str]
    proposed: Final[str]
    confidence: Final[float]
    state: Final[State] = State.PENDING
    cause: Final[Feature | None] = None
    """The feature of the mark or removal that makes this suggestion necessary, as a period does a capital.

    Such a suggestion shares the state and confidence of its cause, and is not reviewed separately.
    """
    before_name: Final[bool] = False
    """On a mark or removal: the next word always has a capital, as "Paris" or "I" does.

    On a replacement: the first of the new words always has a capital.
    """
    takes_gap_before: Final[bool] = False
    """Whether a removal includes the gap before its words, instead of the gap after them."""
    author: Final[str | None] = None
    """The person who made this edit in Word."""

    @property
    def end(self) -> int:
        return self.start + len(self.original)

    @property
    def is_mark(self) -> bool:
        return self.feature.slot is _MARK and self.cause is None

    @property
    def is_sign(self) -> bool:
        """Whether the suggestion accompanies a question mark, as the Spanish ¿ or the French space does."""
        return self.feature.slot is _MARK and self.cause is not None

    @property
    def is_opener(self) -> bool:
        """Whether the suggestion is a sign that opens a question, such as the Spanish ¿."""
        return self.is_sign and not (self.original + self.proposed).isspace()

    @property
    def result(self) -> str:
        """The text that results: the original if it is rejected, and otherwise the proposed text."""
        return self.original if self.state is State.REJECTED else self.proposed

    @property
    def replaces_words(self) -> bool:
        """Whether the suggestion removes or replaces whole words, and so masks the suggestions among them."""
        return self.feature.slot is _WORDS

    @property
    def is_removal(self) -> bool:
        return self.feature.slot is _WORDS and not self.feature.rewords

    @property
    def fallback(self) -> Feature | None:
        """The feature to show this suggestion as while its feature is off, or None to hide it.

        A suggested "?" is shown as a period, unless the text already has a period there.
        """
        other = self.feature.fallback
        return (
            other
            if other and not self.cause and self.proposed and self.original != _MARK_OF_FEATURE.get(other)
            else None
        )

    def as_feature(self, other: Feature) -> "Suggestion":
        """Returns a copy for the feature `other`. For example, a question mark becomes a period."""
        return replace(self, feature=other, proposed=_MARK_OF_FEATURE.get(other, self.proposed))

    @property
    def order(self) -> tuple[int, int, int]:
        """The sort key. A removal comes before what it masks, and a mark before the space in its gap."""
        slot = self.feature.slot
        if slot is _WORDS:
            reach = _LAYERS * len(self.original) + self.feature.layer
            return (self.start, 1 if self.takes_gap_before else 2, -reach)
        if self.original:
            return (self.start, 2, 0)
        if slot is _APOSTROPHE:
            return (self.start, 0, 0)
        if self.feature is _DASHES:
            return (self.start, 0, 2)
        if self.cause:
            return (self.start, 1, 2) if self.is_opener else (self.start, 0, 1)
        return (self.start, 1, 0 if slot is _MARK else 1)

    def with_start_and_state(self, start: int, state: State) -> "Suggestion":
        """A copy with this start and state, at a fraction of the cost of `dataclasses.replace`."""
        return Suggestion(
            self.feature,
            start,
            self.original,
            self.proposed,
            self.confidence,
            state,
            self.cause,
            self.before_name,
            self.takes_gap_before,
            self.author,
        )

    def masks(self, other: "Suggestion") -> bool:
        """Whether this suggestion hides `other`, which comes later in the block.

        A removal or replacement hides the suggestions among its words. A dash at the end of a turn hides the
        mark that is suggested there, which shows again while dashes are off. Nothing else ever overlaps.
        """
        if self.feature is _DASHES:
            return other.is_mark and other.start == self.start
        if other.original or self.start < other.start < self.end:
            return self.start <= other.start < self.end
        if other.is_opener:
            return False
        if self.feature is Feature.EDITS:
            # An edit has its last word's marks. If it deletes words, it has the space after them too.
            return other.start == self.end and (other.feature.slot is not Slot.SPACE or not self.proposed)
        if self.feature.rewords:
            return other.start == self.end and other.feature.slot is _APOSTROPHE
        if other.start == self.start:
            return self.takes_gap_before and other.feature.slot is not _APOSTROPHE
        if other.start == self.end:
            is_redundant_mark = other.feature is Feature.COMMAS or (
                other.feature.slot is _MARK and bool(self.proposed)
            )
            return not self.takes_gap_before or is_redundant_mark
        return False


def sort_one_per_slot(suggestions: Iterable[Suggestion]) -> tuple[Suggestion, ...]:
    """Sorts suggestions, and keeps only the last of any that have the same `Suggestion.order`.

    A rejected suggestion never displaces a pending or accepted one.
    """
    slots: dict[tuple[int, int, int], Suggestion] = {}
    rejected = State.REJECTED
    for item in suggestions:
        order = item.order
        if item.state is not rejected or order not in slots or slots[order].state is rejected:
            slots[order] = item
    return tuple(slots[order] for order in sorted(slots))
