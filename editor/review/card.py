"""The card that shows the current question: a suggestion to accept or reject, or a check to settle."""

from PySide6.QtWidgets import QFrame, QPushButton

from editor.review import wording
from editor.review.actions import mark_id
from editor.review.pending import PendingCounts
from editor.review.reviewer import Reviewer
from editor.session import Session
from editor.shell.commands import Commands
from editor.shell.widgets import button, column, frame, label, row, tool_button
from engine.transcript.checking import shown_sign
from engine.transcript.editing.speakers import asks_speaker
from engine.transcript.offers import is_offer
from engine.transcript.suggestion import CHOICES

_KEY_SIGNS = {"Return": "↵", "Backspace": "⌫"}


class QuestionCard(QFrame):
    def __init__(
        self, session: Session, reviewer: Reviewer, pending: PendingCounts, commands: Commands
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session, self._reviewer, self._pending, self._commands = session, reviewer, pending, commands
        self._restoring = False
        self.what, self.hint = label(role="heading"), label(role="muted")
        for text in (self.what, self.hint):
            # Long text must not widen the panel.
            text.setMinimumWidth(1)
        self.accept, self.reject = (button("", commands[f"review.{verb}"]) for verb in ("accept", "reject"))
        self.goes_on, self.ends, self.asks = (
            button("", commands[id], "answer") for id in ("review.reject", mark_id("."), mark_id("?"))
        )
        self.alike = button("All like this…", commands["review.alike"], "mark")
        self.start = button("", commands["review.next"], "primary")
        steps = (tool_button(commands[id]) for id in ("review.previous", "review.next"))
        heading = row(column(self.what, self.hint, spacing=0), *steps, spacing=0)
        heading.setStretch(0, 1)
        marks = (button(mark, commands[mark_id(mark)], "mark") for mark in CHOICES)
        self._accept_or_reject = frame("", row(self.accept, self.reject))
        self._sentence = frame("", row(self.goes_on, self.ends, self.asks, spacing=4))
        others = row(*marks, self.alike, spacing=3)
        others.setStretch(len(CHOICES), 1)
        self._others, self.listen = frame("", others), button("", commands["audio.play_around"], "mark")
        answers = self.start, self._accept_or_reject, self._sentence, self._others, self.listen
        self.setLayout(column(heading, 2, *answers, margins=(12, 11)))
        for signal in (session.updated, reviewer.current_changed, pending.counted, commands.remapped):
            signal.connect(self._show)
        self._show()

    def set_restoring(self, restoring: bool) -> None:
        self._restoring = restoring
        self._show()

    def _show(self) -> None:
        document, stop = self._session.document, self._reviewer.current
        what, hint = (
            self._idle_texts() if stop is None else (wording.describe(document, stop), wording.hint(stop))
        )
        self.what.setText(what)
        self.hint.setText(hint)
        invites = stop is None and self._pending.checks > 0 and self._reviewer.queue.by_checks
        asks_sentence = stop is not None and stop.check is not None and stop.suggestion.is_mark
        misheard = stop is not None and stop.check is not None and stop.check.heard is not None
        has_recording = self._session.recording is not None
        # Hiding comes first, so that the card never grows for a moment.
        parts = {
            self.start: invites,
            self._sentence: asks_sentence,
            self._accept_or_reject: not (invites or asks_sentence),
            self._others: not (asks_speaker(stop) or misheard or is_offer(stop)),
            self.listen: asks_speaker(stop) or ((misheard or is_offer(stop)) and has_recording),
        }
        for part in sorted(parts, key=parts.__getitem__):
            part.setVisible(parts[part])
        self._set_button_text(self.start, "Start checking", "review.next")
        self._set_button_text(self.listen, "Listen", "audio.play_around")
        if stop is not None and asks_sentence:
            self._show_answers(wording.answer_of(shown_sign(stop)))
        verbs = ("Keep", "Change") if stop is not None and stop.check else ("Accept", "Reject")
        if misheard and stop is not None:
            verbs = ("Change", "Keep") if stop.indices else ("Keep", "Change")
        elif is_offer(stop):
            verbs = ("Keep", "Remove")
        self._set_button_text(self.accept, verbs[0], "review.accept")
        self._set_button_text(self.reject, verbs[1], "review.reject")

    def _show_answers(self, shown: wording.Answer) -> None:
        """The answer that the page shows now is outlined, and names the key that keeps it."""
        answers = (self.goes_on, "review.reject"), (self.ends, mark_id(".")), (self.asks, mark_id("?"))
        for name, (widget, id) in zip(wording.Answer, answers, strict=True):
            self._set_button_text(widget, name.capitalize(), "review.accept" if name is shown else id)
            widget.setAccessibleName(f"The sentence {name}")
            if widget.property("shown") != (name is shown):
                widget.setProperty("shown", name is shown)
                widget.style().polish(widget)

    def _set_button_text(self, widget: QPushButton, text: str, id: str) -> None:
        key = self._commands.key_text(id)
        widget.setText(f"{text}  {_KEY_SIGNS.get(key, key)}".strip())

    def _idle_texts(self) -> tuple[str, str]:
        document, key = self._session.document, self._commands.key_text
        if self._restoring and not document.tally.any_pending:
            return "Restoring…", "You can go on typing"
        if self._reviewer.queue.by_checks and self._pending.checks:
            return "Worth a look", "One key settles each"
        if document.tally.stops(document.features):
            if self._reviewer.queue.by_checks:
                return "No checks left", f"Accept the rest, or press {key('review.next')}"
            return "One by one", f"Press {key('review.next')} or click a highlight"
        if document.tally.decided:
            if document.tally.any_pending:
                return "Ready to export", "Features that are off stay out"
            return "Ready to export", "Every suggestion is decided"
        return "No suggestions", f"Restore with {key('restore.all')}"
