"""`Document`: the transcript being edited, with its enabled features and its undo history."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import count

from engine.text.language import Language
from engine.text.records import conventions_of
from engine.transcript.change import (
    BlockSplice,
    Change,
    Splice,
    TitleSplice,
    TurnSplice,
    inverse_splice,
    removed_and_added_blocks,
)
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.languages import languages_of
from engine.transcript.model import Block, Position, Transcript, Turn, ViewPosition
from engine.transcript.tally import Tally
from engine.transcript.view import View, render

Subscriber = Callable[[Change], None]


class Document:
    """The open transcript and its undo history. To edit it, build a `Change` and pass that to `apply`."""

    def __init__(self, transcript: Transcript, features: Set[Feature] = DEFAULT_FEATURES) -> None:
        # An empty transcript gets one empty turn, so that there is always a block to type in.
        self._turns = list(transcript.turns) or [Turn(None, (Block(""),))]
        self._title = transcript.title
        self._added_speakers = transcript.speakers
        self.features = frozenset(features)
        """The features that are switched on.

        Pending suggestions of other features are hidden. Switching a feature is not part of the undo history.
        """
        self.marks_by = transcript.marks_by
        """Who punctuated the text. The next Restore uses it. It is not part of the undo history."""
        self.language = transcript.language
        """The language that the user chose, if any. It is not part of the undo history."""
        self.tally = Tally()
        self.tally.replace_blocks((), [block for _, _, block in self.blocks()])
        self._subscribers: list[Subscriber] = []
        self._revisions = count(1)
        self._done: list[tuple[Change, int]] = []
        self._undone: list[tuple[Change, int]] = []
        self._last_change_group: object = None
        self._turn_languages: tuple[str, ...] | None = None
        """A cache of each turn's detected language. It is cleared when the text changes."""
        self._cached_view: tuple[Block, Set[Feature], View] | None = None

    @property
    def turns(self) -> Sequence[Turn]:
        """The current turns, which later changes modify in place. Use `transcript` for a snapshot."""
        return self._turns

    @property
    def transcript(self) -> Transcript:
        return Transcript(tuple(self._turns), self._title, self._added_speakers, self.marks_by, self.language)

    @property
    def added_speakers(self) -> tuple[str, ...]:
        return self._added_speakers

    @property
    def revision(self) -> int:
        """A number that identifies the content: 0 as opened, new after each change, restored by undo."""
        return self._done[-1][1] if self._done else 0

    def block(self, turn: int, block: int) -> Block:
        return self._turns[turn].blocks[block]

    def blocks(self) -> Iterator[tuple[int, int, Block]]:
        """Yield the turn's index, the block's index and the block, for every block."""
        for turn_index, turn in enumerate(self._turns):
            for index, block in enumerate(turn.blocks):
                yield turn_index, index, block

    def view(self, turn: int, block: int) -> View:
        """Returns a block as the window shows it.

        The latest result is cached, because each keystroke asks for the same block several times.
        """
        wanted, last = self.block(turn, block), self._cached_view
        if last is None or last[0] is not wanted or last[1] != self.features:
            last = self._cached_view = wanted, self.features, render(wanted, self.features, keep_struck=True)
        return last[2]

    def conventions(self, turn: int) -> Language:
        """The writing conventions of a turn's language."""
        if self.language:
            return conventions_of(self.language)
        self._turn_languages = self._turn_languages or languages_of(self.transcript).turns
        return conventions_of(self._turn_languages[turn])

    def source_position(self, position: ViewPosition) -> Position:
        """Converts a position in the shown text to a position in the source text."""
        turn, block, offset = position
        return Position(turn, block, self.view(turn, block).source_offset(offset))

    def subscribe(self, subscriber: Subscriber) -> None:
        """Registers `subscriber` to be called with the applied `Change` after each edit, undo and redo."""
        self._subscribers.append(subscriber)

    def unsubscribe(self, subscriber: Subscriber) -> None:
        self._subscribers.remove(subscriber)

    def apply(self, change: Change) -> None:
        """Applies a change and records it for undo.

        The change must have been built from the current content.
        """
        if not change:
            return
        self._apply_splices(change)
        step = change
        if change.group is not None and change.group is self._last_change_group:
            step = self._done.pop()[0].then(change)
        self._done.append((step, next(self._revisions)))
        self._undone.clear()
        self._notify_subscribers(change)

    @property
    def next_undo(self) -> Change | None:
        return self._done[-1][0] if self._done else None

    @property
    def next_redo(self) -> Change | None:
        return self._undone[-1][0] if self._undone else None

    def undo(self) -> None:
        if self._done:
            change = self._done[-1][0].inverted()
            self._apply_splices(change)
            self._undone.append(self._done.pop())
            self._notify_subscribers(change)

    def redo(self) -> None:
        if self._undone:
            change = self._undone[-1][0]
            self._apply_splices(change)
            self._done.append(self._undone.pop())
            self._notify_subscribers(change)

    def _notify_subscribers(self, change: Change) -> None:
        self._last_change_group = change.group
        for subscriber in tuple(self._subscribers):
            subscriber(change)

    def _apply_splices(self, change: Change) -> None:
        for number, splice in enumerate(change.splices):
            if not self._try_splice(splice):
                for made in reversed(change.splices[:number]):
                    self._try_splice(inverse_splice(made))
                raise ValueError(f"The change {change.label!r} was built from other content.")

    def _try_splice(self, splice: Splice) -> bool:
        """Applies a splice and returns True, or returns False if the content to replace is not there."""
        if isinstance(splice, BlockSplice):
            if splice.turn >= len(self._turns):
                return False
            turn, end = self._turns[splice.turn], splice.index + len(splice.before)
            if turn.blocks[splice.index : end] != splice.before:
                return False
            blocks = turn.blocks[: splice.index] + splice.after + turn.blocks[end:]
            self._turns[splice.turn] = replace(turn, blocks=blocks)
        elif isinstance(splice, TurnSplice):
            end = splice.index + len(splice.before)
            if tuple(self._turns[splice.index : end]) != splice.before:
                return False
            self._turns[splice.index : end] = splice.after
        elif isinstance(splice, TitleSplice):
            self._title = splice.after
        else:
            self._added_speakers = splice.after
        before, after = removed_and_added_blocks(splice)
        self.tally.replace_blocks(before, after)
        if isinstance(splice, TurnSplice) or [it.text for it in before] != [it.text for it in after]:
            self._turn_languages = None
        return True
