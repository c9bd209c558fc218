"""`Change`, an edit to a transcript that can be applied, inverted for undo, and merged with the next."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from engine.transcript.model import Block, Place, Position, Turn

_MAX_SWAPPED_BLOCKS = 4


@dataclass(frozen=True, slots=True)
class BlockSplice:
    """Replaces the blocks `before`, which start at `index` in one turn, with the blocks `after`."""

    turn: int
    index: int
    before: tuple[Block, ...]
    after: tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class TurnSplice:
    """Replaces the turns `before`, which start at `index`, with the turns `after`."""

    index: int
    before: tuple[Turn, ...]
    after: tuple[Turn, ...]


@dataclass(frozen=True, slots=True)
class SpeakerSplice:
    """Replaces the list of speakers that the user has added."""

    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TitleSplice:
    before: str | None
    after: str | None


Splice = BlockSplice | TurnSplice | SpeakerSplice | TitleSplice


def inverse_splice(splice: Splice) -> Splice:
    return replace(splice, before=splice.after, after=splice.before)  # type: ignore[arg-type]


class ChangeKind(Enum):
    """The kind of user action behind a change. Some parts of the window react only to certain kinds."""

    OTHER = auto()
    TYPING = auto()
    """Text was typed, pasted or deleted."""
    DECISION = auto()
    """One suggestion or check was decided."""
    PASSAGE_REASSIGNED = auto()
    """A speaker check was decided by giving its passage to another speaker."""
    SPEAKER_CORRECTED = auto()
    """Words were given to another speaker, or two speakers were merged."""


@dataclass(frozen=True, slots=True)
class Change:
    """One step of the undo history: a sequence of splices, which are applied in order."""

    label: str
    """The name shown after "Undo" in the Edit menu."""
    splices: tuple[Splice, ...]
    caret_before: Position | None = None
    caret_after: Position | None = None
    """The caret's position after the change. If None, the caret stays beside the same text as before."""
    group: object = None
    """Consecutive changes that have the same `group` object are undone as one step."""
    kind: ChangeKind = ChangeKind.OTHER

    @property
    def corrects_speaker(self) -> bool:
        """Whether the change gives words to another speaker."""
        return self.kind in (ChangeKind.PASSAGE_REASSIGNED, ChangeKind.SPEAKER_CORRECTED)

    def __bool__(self) -> bool:
        return bool(self.splices)

    def inverted(self) -> "Change":
        splices = tuple(map(inverse_splice, reversed(self.splices)))
        return Change(self.label, splices, self.caret_after, self.caret_before, kind=self.kind)

    def swapped_blocks(self) -> list[Place]:
        """Returns the places of the changed blocks if the change only replaces a few blocks one for one.

        For any other change it returns an empty list.
        """
        places = [
            (item.turn, item.index)
            for item in self.splices[:_MAX_SWAPPED_BLOCKS]
            if isinstance(item, BlockSplice) and len(item.before) == len(item.after) == 1
        ]
        return places if len(places) == len(self.splices) else []

    def then(self, other: "Change") -> "Change":
        """Merges this change and the following one into a single undo step.

        Consecutive edits of one block become one splice, so a run of keystrokes stores only the block's first
        and last versions.
        """
        last, first = self.splices[-1], other.splices[0]
        seam: tuple[Splice, ...] = (last, first)
        if (
            isinstance(last, BlockSplice)
            and isinstance(first, BlockSplice)
            and (last.turn, last.index, len(last.after)) == (first.turn, first.index, len(first.before))
        ):
            seam = (replace(last, after=first.after),)
        splices = (*self.splices[:-1], *seam, *other.splices[1:])
        return replace(self, splices=splices, caret_after=other.caret_after)


def removed_and_added_blocks(splice: Splice) -> tuple[tuple[Block, ...], tuple[Block, ...]]:
    """Returns the blocks that a splice removes and the blocks that it inserts."""
    if isinstance(splice, BlockSplice):
        return splice.before, splice.after
    if isinstance(splice, TurnSplice):
        return (
            tuple(block for turn in splice.before for block in turn.blocks),
            tuple(block for turn in splice.after for block in turn.blocks),
        )
    return (), ()
