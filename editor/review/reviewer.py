"""Moves through the suggestions and checks, and applies the user's decisions."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from editor.page.editable import EditablePage
from editor.review import wording
from editor.review.queue import ReviewQueue
from editor.session import Session
from editor.shell.widgets import announce
from engine.errors import counted
from engine.transcript import checking, review
from engine.transcript.answers import Reply, settle
from engine.transcript.change import Change, ChangeKind
from engine.transcript.checks import CheckKind
from engine.transcript.editing.name_proposals import proposed_name
from engine.transcript.editing.sentences import punctuate
from engine.transcript.editing.speaker_count import change_speaker_count
from engine.transcript.editing.speakers import is_speaker_check, settle_speaker_check, speaker_names
from engine.transcript.features import Feature
from engine.transcript.model import Block, Position, ViewPosition
from engine.transcript.speech_checks import is_missing_speech_check
from engine.transcript.stops import Stop, next_suggestion_stop, stops_in
from engine.transcript.suggestion import State

_SINGLE_DECISIONS = (ChangeKind.DECISION, ChangeKind.PASSAGE_REASSIGNED)


class Reviewer(QObject):
    """Tracks the current stop: the suggestion or check that the accept and reject keys act on.

    Typing or moving the caret clears the current stop.
    """

    current_changed = Signal()
    stepped = Signal()
    """Emitted when the review moves to a suggestion or check."""
    speaker_choice_needed = Signal()
    """Emitted when the user rejects a speaker check and must now choose the right speaker."""
    status_message = Signal(str)

    def __init__(self, session: Session, text: EditablePage, queue: ReviewQueue) -> None:
        super().__init__(text)
        self._session, self._text, self.queue = session, text, queue
        self.current: Stop | None = None
        self.reached_end = False
        """True from when the user decides the last stop until the next edit or caret movement."""
        self.retyped_stop: Stop | None = None
        """The check whose words the user is typing over. The accept key then goes on with the review."""
        self._block: Block | None = None
        self._stop_was_clicked = False
        text.moved.connect(self.clear_current)
        text.moved.connect(self._end_retyping_if_caret_left)
        text.clicked.connect(self.end_retyping)
        session.about_to_replace.connect(self.end_retyping)
        text.typed.connect(self.clear_current)
        text.selectionChanged.connect(self._clear_on_selection)
        session.about_to_replace.connect(self.clear_current)
        session.features_changed.connect(self._relocate_current_stop)
        session.changed.connect(self._update_stop_after_change)

    def step(self, *, back: bool = False, start: Stop | None = None) -> None:
        """Go to the next check or, once none is left, to the next suggestion."""
        document, queue = self._session.document, self.queue
        origin = start or self.current or self._text.caret
        stop = queue.next_check(document, origin, back=back)
        # Don't continue from the last check to the suggestions: the user may want to accept them all.
        if stop is None and not (start and start.check):
            stop = queue.next_suggestion(document, origin, back=back)
        self._go_to_stop(stop)
        if stop is not None:
            return
        self.reached_end = start is not None
        if not document.tally.stops(document.features):
            self.status_message.emit("No suggestions are left.")
        elif not queue.reviews_checks:
            self.status_message.emit("No doubtful suggestions are left.")
        else:
            self.status_message.emit(
                "No checks are left." if start and start.check else "Only commas are left."
            )

    def go_to_clicked_stop(self, stop: Stop | None) -> None:
        """Go to a stop that the user clicked."""
        self._go_to_stop(stop and self._matching_check_stop(stop))
        self._stop_was_clicked = True

    def stops_in(self, turn: int, block: int) -> list[Stop]:
        document = self._session.document
        return stops_in(document.block(turn, block), document.features, turn, block)

    def clear_current(self) -> None:
        self._set_current(None)

    def start_retyping(self) -> None:
        """If the current stop is a check on misheard words, select those words for the user to type over."""
        if (stop := self.current) is None or stop.check is None or stop.check.heard is None:
            return
        self.retyped_stop = stop
        if not is_missing_speech_check(stop):
            span = checking.stop_span_in_view(stop, self._text.mirror.view(stop.turn, stop.block))
            self._text.select(*(ViewPosition(stop.turn, stop.block, offset) for offset in span))
        self.clear_current()

    def start_retyping_unless_clicked(self) -> None:
        """A user who clicked in the words may want to change one letter, so typing does not replace them."""
        if not self._stop_was_clicked:
            self.start_retyping()

    def end_retyping(self) -> None:
        if self.retyped_stop:
            self.retyped_stop = None
            self.current_changed.emit()

    def decide(self, state: State) -> None:
        """Accept or reject the current stop.

        At a check, accepting keeps the text as it is shown, and rejecting takes the alternative.
        """
        document, stop = self._session.document, self.current
        if stop is None:
            if self.retyped_stop and state is State.ACCEPTED:
                self.step(
                    start=replace(self.retyped_stop, turn=self._text.caret.turn, block=self._text.caret.block)
                )
            return
        if stop.check and stop.check.voices and state is State.REJECTED:
            self._apply_and_step(stop, change_speaker_count(document, stop))
            return
        if is_speaker_check(stop) and not proposed_name(stop) and state is State.REJECTED:
            others = [name for name in speaker_names(document) if name != document.turns[stop.turn].speaker]
            if not (len(others) == 1 and self.answer_speaker_check(others[0])):
                self.speaker_choice_needed.emit()
            return
        if wording.needs_typed_correction(stop) and state is State.REJECTED:
            self.start_retyping()
            return
        self._apply_and_step(
            stop, settle(document, stop, Reply.KEEP if state is State.ACCEPTED else Reply.CHANGE)
        )

    def reject_both_edits(self) -> None:
        """Where two colleagues changed the same words, reject both edits."""
        if stop := self.current:
            self._apply_and_step(stop, settle(self._session.document, stop, Reply.ORIGINAL))

    def answer_speaker_check(self, speaker: str | None, group: object = None) -> bool:
        """Answer the current speaker check with `speaker`. Return False if there is no such check."""
        if (stop := self.current) is None or not is_speaker_check(stop) or proposed_name(stop):
            return False
        change = settle_speaker_check(self._session.document, stop, speaker)
        self._apply_and_step(stop, replace(change, group=group))
        return True

    def decide_each(self, stops: Sequence[Stop], state: State) -> None:
        if stop := self.current:
            self._apply_and_step(stop, review.decide_each(self._session.document, stops, state))
            self.status_message.emit(f"{state.capitalize()} {len(stops):,} like it.")

    def choose_mark(self, mark: str) -> None:
        """Replace the suggested punctuation with `mark`.

        If the current stop is a capital letter, insert `mark` before that word instead.
        """
        if (stop := self.current) is None:
            return
        if stop.suggestion.is_mark:
            self._apply_and_step(stop, review.choose(self._session.document, stop, mark))
            return
        turn, block, offset = self._text.mirror.to_view(stop.position)
        text = self._text.mirror.view(turn, block).text
        word = max(text.rfind(" ", 0, offset), text.rfind("\n", 0, offset)) + 1
        if view_edits := punctuate(self._session.document, ViewPosition(turn, block, word), mark):
            self._text.apply_edits("Punctuate", view_edits)
            self.step()

    def decide_all(self, state: State, feature: Feature | None = None) -> None:
        self._apply_bulk_decision(review.decide_all(self._session.document, state, feature=feature), state)

    def decide_selection_or_turn(self, state: State) -> None:
        """Accept or reject all suggestions in the selection or, with no selection, in the caret's turn."""
        document, selection, turn = self._session.document, self._text.selection, self._text.caret[0]
        reviewing, turn_count = self.current, len(document.turns)
        if selection:
            self._apply_bulk_decision(review.decide_all(document, state, within=selection), state)
        else:
            self._apply_bulk_decision(review.decide_turn(document, turn, state), state)
        if reviewing:
            # Deciding a split or join made in Word may take away the turn that the stop was in.
            self.step(start=reviewing if len(document.turns) == turn_count else None)

    def reject_everything(self) -> None:
        self._session.apply(review.revert(self._session.document))

    def accept_sure_suggestions(self) -> None:
        """Accept the suggestions at or above the confidence threshold, and go to the first remaining stop."""
        document = self._session.document
        level, top = self.queue.threshold / 100, Position(0, 0, 0)
        self._apply_bulk_decision(review.decide_all(document, State.ACCEPTED, at_least=level), State.ACCEPTED)
        self._go_to_stop(self.queue.next_check(document, top) or self.queue.next_suggestion(document, top))

    def _apply_bulk_decision(self, change: Change, state: State) -> None:
        document = self._session.document
        before = document.tally.highlighted(document.features)
        self._session.apply(change)
        left = document.tally.highlighted(document.features)
        decided = counted(before - left, "suggestion") if before > left else "them"
        self.status_message.emit(f"{state.capitalize()} {decided}." if change else "Nothing to decide there.")

    def _apply_and_step(self, stop: Stop, change: Change) -> None:
        """Apply the decision on `stop`, and go to the next stop."""
        self._set_current(None)
        self._session.apply(change)
        if change.kind is ChangeKind.PASSAGE_REASSIGNED and change.caret_after:
            # Changing the speaker split or joined turns, so continue from the turn that the caret is now in.
            stop = replace(stop, turn=change.caret_after.turn, block=0)
        if stop.check:
            self.queue.record_answer_time()
        # A user who clicked the stop is reading there, so don't jump to a check elsewhere.
        if not (self._stop_was_clicked and self.queue.reviews_checks):
            self.step(start=stop)

    def _go_to_stop(self, stop: Stop | None) -> None:
        self._stop_was_clicked = False
        self.end_retyping()
        if stop is not None:
            start, end = checking.stop_span_in_view(stop, self._text.mirror.view(stop.turn, stop.block))
            paragraph = stop.suggestion.feature is Feature.PARAGRAPHS
            self._text.select(ViewPosition(stop.turn, stop.block, start if paragraph else end))
            self._text.setFocus()
            self.queue.start_answer_timer()
        self._set_current(stop)
        if stop is not None:
            announce(self._text, wording.screen_reader_text(self._session.document, stop))
            self.stepped.emit()

    def _set_current(self, stop: Stop | None) -> None:
        self.reached_end = False
        self._block = self._session.document.block(stop.turn, stop.block) if stop else None
        if stop != self.current:
            for item in filter(None, (self.current, stop)):
                self._text.repaint_block(item.turn, item.block)
            self.current = stop
            self._text.page_layout.shows_caret = stop is None
            self.current_changed.emit()

    def _end_retyping_if_caret_left(self) -> None:
        if self.retyped_stop and self._text.caret.turn != self.retyped_stop.turn:
            self.end_retyping()

    def _clear_on_selection(self) -> None:
        if self._text.has_selection():
            self.clear_current()

    def _update_stop_after_change(self, change: Change) -> None:
        self.reached_end = False
        if change.caret_after is None:
            self._relocate_current_stop()
        elif change.kind in _SINGLE_DECISIONS and self._session.document.next_redo is not None:
            # A decision was undone: go back to its stop.
            place = change.caret_after
            checked = (stop for stop in self._check_stops_in_block(*place[:2]) if stop.position == place)
            self._go_to_stop(next(checked, None) or next_suggestion_stop(self._session.document, place))
        else:
            self.clear_current()

    def _relocate_current_stop(self) -> None:
        """Find the current stop again after Restore or a feature switch has changed the stop's block."""
        if (old := self.current) is None:
            return
        turn, block, offset = self._text.caret
        same = (
            stop
            for stop in (self._check_stops_in_block if old.check else self.stops_in)(turn, block)
            if stop.suggestion.feature is old.suggestion.feature
            and stop.suggestion.start <= offset
            and offset - stop.suggestion.end <= self._length_beyond_first_suggestion(old)
        )
        self._set_current(next(same, None))

    def _length_beyond_first_suggestion(self, stop: Stop) -> int:
        """Return how many characters a stop extends beyond the end of its first suggestion."""
        if stop.check and stop.check.kind is not CheckKind.SENTENCE:
            return stop.check.end - stop.check.start
        last = self._block.suggestions[stop.indices[-1]] if self._block and stop.indices else stop.suggestion
        return last.end - stop.suggestion.end

    def _check_stops_in_block(self, turn: int, block: int) -> list[Stop]:
        document = self._session.document
        checks = checking.open_checks(document.block(turn, block), document.features, self.queue.least_risk)
        return [
            checking.stop_for_check(document, turn, block, check)
            for check in checks
            if self.queue.reviews_checks
        ]

    def _matching_check_stop(self, stop: Stop) -> Stop:
        """Return the stop of the check that asks about this suggestion, or `stop` itself if there is none."""
        checked = (
            item
            for item in self._check_stops_in_block(stop.turn, stop.block)
            if item.position == stop.position
        )
        return next((item for item in checked if item.indices == stop.indices), stop)
