"""The Review menu's commands for deciding suggestions."""

from collections.abc import Iterator
from functools import partial
from string import capwords

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from editor.review.pending import PendingCounts
from editor.review.queue import ORDERS, ReviewQueue
from editor.review.reviewer import Reviewer
from editor.review.wording import MARK_NAMES, describe_similar_stops, may_have_similar_stops
from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import ask
from editor.shell.keyboard import COMMAND_MODIFIERS, typed_text
from engine.transcript.checking import similar_stops
from engine.transcript.conflicts import rival_edits
from engine.transcript.features import SWITCHES, Feature, Slot
from engine.transcript.review import DASH
from engine.transcript.suggestion import State

_ACCEPT, _REJECT = State.ACCEPTED, State.REJECTED


def mark_command_id(mark: str) -> str:
    """Return the id of the command that chooses this punctuation mark, such as "review.choose.comma"."""
    return f"review.choose.{MARK_NAMES[mark].split()[0]}"


def review_commands(
    reviewer: Reviewer, pending: PendingCounts, session: Session, text: QWidget
) -> Iterator[Command]:
    def any_pending() -> bool:
        return session.document.tally.any_pending

    def has_stops_left() -> bool:
        return any_pending() or session.document.tally.checks > 0

    def can_decide_similar() -> bool:
        stop = reviewer.current
        return stop is not None and may_have_similar_stops(stop)

    def has_current_stop() -> bool:
        return reviewer.current is not None

    def has_rival_edits() -> bool:
        return reviewer.current is not None and bool(rival_edits(session.document, reviewer.current))

    def can_choose_mark() -> bool:
        item = reviewer.current.suggestion if reviewer.current else None
        return item is not None and (item.is_mark or item.feature.slot is Slot.LETTERS)

    stepping = partial(Command, menu="Review", group=1, enabled=has_stops_left)
    yield stepping("review.next", "&Next Check or Suggestion", reviewer.step, "F8", icon="chevron-right")
    back = partial(reviewer.step, back=True)
    yield stepping("review.previous", "&Previous Check or Suggestion", back, "Shift+F8", icon="chevron-left")
    yield from _queue_commands(reviewer.queue)

    single = partial(Command, menu="Review", group=2, enabled=has_current_stop, scope=text)
    yield single(
        "review.accept",
        "&Accept",
        partial(reviewer.decide, _ACCEPT),
        ("Return", "Enter"),
        enabled=lambda: has_current_stop() or reviewer.retyped_stop is not None,
    )
    yield single("review.reject", "Re&ject", partial(reviewer.decide, _REJECT), ("Backspace", "Del"))
    yield single(
        "review.original", "Keep the Original &Words", reviewer.reject_both_edits, enabled=has_rival_edits
    )
    choice = partial(single, menu="Review/Choose &Mark", enabled=can_choose_mark)
    for mark, name in MARK_NAMES.items():
        key = "-" if mark == DASH else mark
        yield choice(
            mark_command_id(mark), f"Choose {name.title()}", partial(reviewer.choose_mark, mark), key
        )
    everywhere = partial(ask_to_decide_similar, text, session, reviewer)
    yield single(
        "review.alike", "&Decide All Like This…", everywhere, "Shift+Return", enabled=can_decide_similar
    )

    bulk = partial(Command, menu="Review", group=3, enabled=has_stops_left)
    yield bulk(
        "review.accept_here",
        "Accept Selection or &Turn",
        partial(reviewer.decide_selection_or_turn, _ACCEPT),
        "F9",
    )
    yield bulk(
        "review.reject_here",
        "Reject Selection or T&urn",
        partial(reviewer.decide_selection_or_turn, _REJECT),
        "Shift+F9",
    )
    sure = partial(bulk, enabled=lambda: pending.has_sure_suggestions and any_pending())
    yield sure(
        "review.accept_sure", "Accept the &Sure Ones", reviewer.accept_sure_suggestions, "Ctrl+Shift+Return"
    )
    yield bulk("review.accept_all", "Accept A&ll", partial(reviewer.decide_all, _ACCEPT), "Ctrl+Shift+A")
    yield bulk("review.reject_all", "Reject All", partial(reviewer.decide_all, _REJECT), "Ctrl+Shift+X")
    yield bulk("review.revert", "Reject E&verything, Accepted Too", reviewer.reject_everything, enabled=None)
    for number, feature in enumerate(Feature, 1):
        yield from _feature_commands(reviewer, session, feature, number)


def _queue_commands(queue: ReviewQueue) -> Iterator[Command]:
    def is_current_order(order: str) -> bool:
        return queue.order == order

    option = partial(Command, menu="Review/&Go Through", group=1, needs_transcript=False)
    for order, name in ORDERS.items():
        choose = partial(queue.set_order, order)
        yield option(f"review.order.{order}", name, choose, checked=partial(is_current_order, order))
    yield option(
        "review.unlikely",
        "Also Check Less &Likely Mistakes",
        queue.toggle_unlikely_checks,
        group=2,
        enabled=lambda: queue.reviews_checks,
        checked=lambda: queue.includes_unlikely_checks,
    )
    yield option(
        "review.only_doubtful",
        "Only the &Doubtful Suggestions",
        queue.toggle_only_doubtful,
        "Ctrl+Shift+D",
        group=2,
        enabled=lambda: not queue.reviews_checks,
        checked=lambda: queue.only_doubtful,
    )


def _feature_commands(
    reviewer: Reviewer, session: Session, feature: Feature, number: int
) -> Iterator[Command]:
    def is_feature_on() -> bool:
        return feature is Feature.EDITS or feature in session.document.features

    def can_decide() -> bool:
        return is_feature_on() and session.document.tally.pending(feature, session.document.features) > 0

    name, command = (
        capwords(feature.label).replace(" And ", " and "),
        partial(Command, menu="Review/S&how", group=4),
    )
    toggle, key = partial(session.toggle_feature, feature), f"Alt+{number}" if number < 10 else ()
    if feature in SWITCHES:
        yield command(f"review.show.{feature}", f"Show {name}", toggle, key, checked=is_feature_on)
    for verb, state, icon, title in (
        ("Accept", _ACCEPT, "check", "Accept by &Feature"),
        ("Reject", _REJECT, "x", "Reject &by Feature"),
    ):
        decide = partial(reviewer.decide_all, state, feature)
        id, menu = f"review.{verb.lower()}_all.{feature}", f"Review/{title}"
        yield command(id, f"{verb} All {name}", decide, menu=menu, icon=icon, enabled=can_decide)


def ask_to_decide_similar(parent: QWidget, session: Session, reviewer: Reviewer) -> None:
    """Show how many suggestions match the current one, and ask whether to accept or reject them all."""
    if (stop := reviewer.current) is None:
        return
    document, revision = session.document, session.document.revision
    stops = similar_stops(document, stop)
    count = "" if len(stops) == 1 else f" All {len(stops):,}"
    states = {f"Accept{count}": State.ACCEPTED, f"Reject{count}": State.REJECTED}
    answer = ask(parent, describe_similar_stops(document, stop, len(stops)), list(states))
    # A Restore that is still running may have changed the suggestions meanwhile.
    if answer and (session.document, session.document.revision) == (document, revision):
        reviewer.decide_each(stops, states[answer])
    elif answer:
        reviewer.status_message.emit("Restore changed the suggestions meanwhile, so none was decided.")


class TypedAnswers(QObject):
    """Lets a letter or digit that is typed at a check on misheard words replace those words."""

    def __init__(self, text: QWidget, reviewer: Reviewer) -> None:
        super().__init__(text)
        self._reviewer = reviewer
        text.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and typed_text(event).isalnum()
        ):
            self._reviewer.start_retyping_unless_clicked()
        return False


class ExtraAnswerGuard(QObject):
    """Ignores the review's keys, such as Enter and Backspace, right after the last check is answered.

    Otherwise one key press too many would edit the text.
    """

    def __init__(self, text: QWidget, reviewer: Reviewer, commands: Commands) -> None:
        super().__init__(text)
        self._reviewer, self._commands = reviewer, commands
        text.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and self._reviewer.reached_end and self._is_answer_key(event)):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._reviewer.status_message.emit(
                "That was the last one. Press Esc or click in the text to type."
            )
        # Accepting the event also stops Qt from treating the key as a shortcut.
        event.accept()
        return True

    def _is_answer_key(self, event: QKeyEvent) -> bool:
        # Match the key without Shift, because marks such as "?" are typed with Shift.
        key = QKeySequence(event.keyCombination() if event.modifiers() & COMMAND_MODIFIERS else event.key())
        answers = "review.accept", "review.reject", *map(mark_command_id, MARK_NAMES)
        return any(key in self._commands[id].shortcuts() for id in answers)
