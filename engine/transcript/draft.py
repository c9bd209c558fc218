"""`Draft`, which collects edits to the suggestions of several blocks so that they make one `Change`."""

from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.transcript.change import BlockSplice
from engine.transcript.checks import Check
from engine.transcript.document import Document
from engine.transcript.model import Block, Place
from engine.transcript.suggestion import Suggestion


class Draft:
    """A scratch copy of the suggestions and checks. Editing it leaves the document unchanged."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._suggestions: dict[Place, list[Suggestion]] = {}
        self._checks: dict[Place, list[Check]] = {}

    def suggestions(self, place: Place) -> Sequence[Suggestion]:
        return self._suggestions.get(place) or self.document.block(*place).suggestions

    def put(self, place: Place, index: int, suggestion: Suggestion) -> None:
        """Replaces the suggestion at `index` in the block at `place`."""
        (self._suggestions.get(place) or self._editable_suggestions(place))[index] = suggestion

    def add(self, place: Place, suggestion: Suggestion) -> None:
        insort(self._editable_suggestions(place), suggestion, key=lambda item: item.order)

    def add_or_replace(self, place: Place, suggestion: Suggestion) -> int:
        """Adds a suggestion and returns its index. It replaces any with the same `Suggestion.order`."""
        items = self._editable_suggestions(place)
        index = bisect_left(items, suggestion.order, key=lambda item: item.order)
        taken = index < len(items) and items[index].order == suggestion.order
        items[index : index + taken] = [suggestion]
        return index

    def drop_checks(self, place: Place, is_settled: Callable[[Check], bool]) -> None:
        checks = self.checks(place)
        if len(kept := [check for check in checks if not is_settled(check)]) < len(checks):
            self._editable_suggestions(place)
            self._checks[place] = kept

    def checks(self, place: Place) -> Sequence[Check]:
        return self._checks.get(place, self.document.block(*place).checks)

    def block(self, place: Place) -> Block:
        """Returns the block at `place` with this draft's edits applied."""
        block = self.document.block(*place)
        if place not in self._suggestions:
            return block
        return replace(block, suggestions=tuple(self._suggestions[place]), checks=tuple(self.checks(place)))

    def splices(self) -> tuple[BlockSplice, ...]:
        """Returns a splice for each block that this draft has edited."""
        return tuple(
            BlockSplice(*place, (self.document.block(*place),), (self.block(place),))
            for place in sorted(self._suggestions)
        )

    def _editable_suggestions(self, place: Place) -> list[Suggestion]:
        if place not in self._suggestions:
            self._suggestions[place] = list(self.document.block(*place).suggestions)
        return self._suggestions[place]
