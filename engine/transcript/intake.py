"""Applies the results of a Restore, which ran on a snapshot, while the user goes on editing."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from engine.transcript.blocks import cut_long_block, join
from engine.transcript.change import BlockSplice, Change, removed_and_added_blocks
from engine.transcript.document import Document
from engine.transcript.model import Block, Place, Position, Transcript


class BlockResult(Protocol):
    """One block before and after Restore, with its position in the snapshot that Restore was given."""

    @property
    def turn(self) -> int: ...
    @property
    def block(self) -> int: ...
    @property
    def before(self) -> Block: ...
    @property
    def after(self) -> Block: ...


class RestoreIntake:
    """Applies the results of one Restore as one undo step. Results for edited blocks are dropped."""

    def __init__(self, document: Document) -> None:
        self._document = document
        # Maps the id of each edited block to the ids of its earlier versions.
        self._ancestors: dict[int, set[int]] = {}
        # Holding on to every block that is known by its id stops Python from reusing that id.
        self._kept_alive: list[Block] = []
        self._missed: dict[int, Block] = {}
        document.subscribe(self._track_ancestors)

    def close(self) -> None:
        self._document.unsubscribe(self._track_ancestors)

    def apply_results(self, results: Iterable[BlockResult]) -> None:
        """Applies each result to its block, even one that has moved. An edited block's result is dropped."""
        splices = []
        moved: dict[int, Place] | None = None
        taken: dict[int, Place] = {}
        for result in results:
            place: Place | None = taken.get(id(result.before), (result.turn, result.block))
            if id(result.before) not in taken and not self._blocks_are_unchanged(
                result.turn, result.block, (result.before,)
            ):
                if moved is None:
                    moved = {id(block): (turn, index) for turn, index, block in self._document.blocks()}
                place = moved.get(id(result.before))
            if place is None:
                self._missed[id(result.before)] = result.before
            elif result.after != result.before:
                splices.append(BlockSplice(*place, (result.before,), (result.after,)))
                taken[id(result.after)] = place
        self._document.apply(Change("Restore", tuple(splices), group=self))

    def pop_dropped_ranges(self) -> list[tuple[Position, Position]]:
        """Returns the ranges of the blocks whose results `apply_results` has dropped since the last call."""
        stretches: list[tuple[Position, Position]] = []
        previous_was_missed = False
        for turn, index, block in self._document.blocks() if self._missed else ():
            was_missed = not self._missed.keys().isdisjoint(self._ancestors.get(id(block), ()))
            if was_missed:
                start = stretches.pop()[0] if previous_was_missed else Position(turn, index, 0)
                stretches.append((start, Position(turn, index, len(block.text))))
            previous_was_missed = was_missed
        self._missed.clear()
        return stretches

    def take_recut(self, splices: Iterable[BlockSplice]) -> None:
        """Applies the splices from `recut_long_turns`, except to turns edited since the snapshot."""
        fresh = (item for item in splices if self._blocks_are_unchanged(item.turn, item.index, item.before))
        self._document.apply(Change("Restore", tuple(fresh), group=self))

    def _blocks_are_unchanged(self, turn: int, index: int, blocks: tuple[Block, ...]) -> bool:
        turns = self._document.turns
        return turn < len(turns) and turns[turn].blocks[index : index + len(blocks)] == blocks

    def _track_ancestors(self, change: Change) -> None:
        """Records, for each block that a user's edit creates, the earlier blocks that it replaces."""
        if change.group is self:
            return
        for splice in change.splices:
            before, after = removed_and_added_blocks(splice)
            self._kept_alive += (*before, *after)
            ids = {id(block) for block in before}
            ancestors = ids.union(*(self._ancestors.get(each, ()) for each in ids))
            self._ancestors |= dict.fromkeys(map(id, after), ancestors)


def recut_long_turns(transcript: Transcript) -> Iterator[BlockSplice]:
    """Cut long turns anew, so that their blocks end at the paragraphs and sentences now suggested."""
    for number, turn in enumerate(transcript.turns):
        if len(turn.blocks) > 1:
            blocks = cut_long_block(join(turn.blocks))
            if [len(block.text) for block in blocks] != [len(block.text) for block in turn.blocks]:
                yield BlockSplice(number, 0, turn.blocks, blocks)
