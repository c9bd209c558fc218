"""Counts of suggestions, kept up to date block by block so that no change has to count them all."""

from collections import defaultdict
from collections.abc import Iterable, Set

from engine.transcript.features import Feature, Slot
from engine.transcript.model import Block
from engine.transcript.suggestion import State, Suggestion

_Masks = tuple[tuple[Feature | None, "_Masks"], ...]
"""The removals and replacements that hide a suggestion.

Each is given as its feature (None once accepted) and the masks that hide it in turn.
"""
_VisibilityKey = tuple[Feature, Feature | None, _Masks, Feature | None]
"""Everything that decides whether a suggestion is shown: its feature, cause, masks and fallback."""


class Tally:
    def __init__(self) -> None:
        self._pending: defaultdict[_VisibilityKey, int] = defaultdict(int)
        self.decided = 0
        """How many stops have been accepted or rejected."""
        self.checks = 0
        self.restored_blocks = 0
        """How many blocks have a suggestion in any state, not counting the edits from a Word file."""
        self.signs = 0
        """How many suggestions, in any state, are for a Spanish ¿ or a French space before "?"."""

    def replace_blocks(self, old: Iterable[Block], new: Iterable[Block]) -> None:
        for block in old:
            self._add_block_counts(block, -1)
        for block in new:
            self._add_block_counts(block, 1)

    @property
    def any_pending(self) -> bool:
        return any(self._pending.values())

    def pending(self, feature: Feature, features: Set[Feature]) -> int:
        """How many suggestions of `feature` are highlighted, or would be if it were switched on."""
        return self._count_pending({*features, feature}, {feature}, with_caused=True)

    def highlighted(self, features: Set[Feature]) -> int:
        """How many suggestions are highlighted in all: the sum of `pending` over these features."""
        return self._count_pending(features, {*features, Feature.EDITS}, with_caused=True)

    def stops(self, features: Set[Feature]) -> int:
        """How many decisions are left. A sentence's first capital is decided with its mark."""
        return self._count_pending(features, {*features, Feature.EDITS}, with_caused=False)

    def _count_pending(self, features: Set[Feature], wanted: Set[Feature], *, with_caused: bool) -> int:
        features = {*features, Feature.EDITS}
        causes = {
            cause
            for cause in Feature
            if with_caused
            and cause.slot is not Slot.WORDS
            and (cause in features or cause.fallback in features)
        }
        return sum(
            number
            for (feature, cause, masks, fallback), number in self._pending.items()
            if (feature if feature in features else fallback) in wanted
            and (cause is None or cause in causes)
            and not _is_masked(masks, features)
        )

    def _add_block_counts(self, block: Block, sign: int) -> None:
        self.checks += sign * len(block.checks)
        self.restored_blocks += sign * any(item.feature is not Feature.EDITS for item in block.suggestions)
        # For speed, look up the enum members once. Accept All runs this loop twice over every suggestion.
        pending, rejected = State.PENDING, State.REJECTED
        letters, words, mark, dashes = Slot.LETTERS, Slot.WORDS, Slot.MARK, Feature.DASHES
        masking_suggestions: list[tuple[Suggestion, _Masks]] = []
        latest_case_change: Suggestion | None = None
        for item in block.suggestions:
            feature = item.feature
            if item.cause and feature.slot is mark:
                self.signs += sign
                continue
            masks: _Masks = ()
            if masking_suggestions:
                masking_suggestions = [entry for entry in masking_suggestions if entry[0].end >= item.start]
                masks = tuple(
                    (other.feature if other.state is pending else None, further)
                    for other, further in masking_suggestions
                    if other.masks(item)
                )
            if (feature.slot is words or feature is dashes) and item.state is not rejected:
                masking_suggestions.append((item, masks))
            if (None, ()) in masks:
                continue
            if item.state is not pending:
                if item.cause is None:
                    self.decided += sign
                continue
            if feature.slot is letters and item.cause is None:
                latest_case_change, earlier = item, latest_case_change
                if earlier is not None and are_in_same_word(block, earlier, item):
                    continue
            self._pending[feature, item.cause, masks, feature.fallback and item.fallback] += sign


def _is_masked(masks: _Masks, features: Set[Feature]) -> bool:
    return any((by is None or by in features) and not _is_masked(further, features) for by, further in masks)


def are_in_same_word(block: Block, first: Suggestion, second: Suggestion) -> bool:
    """Whether two changes of case are pieces of one word, as on either side of an apostrophe."""
    between = block.text[first.end : second.start]
    if between and not between.replace("'", "a").replace("’", "a").isalpha():
        return False
    return not any(
        item.feature.slot is Slot.SPACE and first.end <= item.start <= second.start
        for item in block.suggestions
    )
