"""The card in the review panel that shows the current check or suggestion and its possible answers."""

from html import escape

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from editor.review import wording
from editor.review.actions import mark_command_id
from editor.review.pending import PendingCounts
from editor.review.reviewer import Reviewer
from editor.session import Session
from editor.shell.commands import Commands
from editor.shell.theme import Theme
from editor.shell.widgets import ElidedLabel, button, column, label, row, set_property, tool_button
from engine.errors import counted
from engine.transcript.answers import Answer, Reply

_NAMES_ADVICE = "To hide real names, use the Names tab first."
_MAX_ANSWERS = 4
_ANSWER_HEIGHT, _GAP = 29, 3
_USUAL_TEXT_WIDTH = 150
"""The width in pixels that is left for an answer's text when the panel has its default width."""
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class AnswerButton(QPushButton):
    """A button for one answer. It shows the resulting text, a label such as "keep", and the shortcut key."""

    def __init__(self, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self._commands, self._theme = commands, theme
        self.answer = Answer(Reply.KEEP, False, "", "", "")
        self.meaning = self.key = self._command = ""
        self.setProperty("role", "answer")
        self.setAccessibleName("Answer")
        self.setAutoDefault(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._one_line = max(_ANSWER_HEIGHT, self.fontMetrics().height() + 8)
        self._lines = 1
        self.setFixedHeight(self._one_line)
        self.clicked.connect(lambda: commands[self._command].trigger())

    def show_answer(self, answer: Answer, meaning: str, max_lines: int) -> None:
        """Show `answer` on the button. A long answer is wrapped over at most `max_lines` lines."""
        if answer.is_shown:
            self._command = "review.accept"
        elif answer.reply is Reply.ORIGINAL:
            self._command = "review.original"
        else:
            self._command = (
                "review.reject" if answer.reply is Reply.CHANGE else mark_command_id(answer.reply.value)
            )
        key = self._commands.key_text(self._command)
        self.answer, self.meaning, self.key = answer, meaning, key.replace("Return", "Enter")
        self.setAccessibleName(": ".join(filter(None, (meaning, answer.text))))
        self.setAccessibleDescription(key)
        self.setToolTip(f"<p>{escape(answer.text)}</p>")
        bold = QFontMetrics(self._bold_font())
        self._lines = min(bold.horizontalAdvance(answer.words) // _USUAL_TEXT_WIDTH + 1, max_lines)
        self.setFixedHeight(self._one_line + (self._lines - 1) * (bold.height() - 3))
        set_property(self, "shown", answer.is_shown)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, area = self._theme.colours, self.rect().adjusted(9, 0, -5, 0)
        small = QFont(self.font())
        small.setPointSizeF(small.pointSizeF() * 0.88)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(small)
            if self.key:
                width = max(painter.fontMetrics().horizontalAdvance(self.key) + 10, 22)
                cap = QRectF(area.right() - width, 0, width, self._one_line - 10)
                cap.moveTop((self.height() - cap.height()) / 2)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.hover))
                painter.drawRoundedRect(cap, 4, 4)
                painter.setPen(QColor(colours.text))
                painter.setFont(small if len(self.key) > 1 else self._bold_font())
                painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self.key)
                area.setRight(area.right() - width - 7)
            painter.setFont(small)
            painter.setPen(QColor(colours.muted))
            painter.drawText(area, _RIGHT, self.meaning)
            area.setRight(area.right() - painter.fontMetrics().horizontalAdvance(self.meaning) - 6)
            painter.setPen(QColor(colours.text))
            self._paint_answer_text(painter, area)

    def _paint_answer_text(self, painter: QPainter, area: QRect) -> None:
        """Draw the words that the answer is about in bold, with as much context as fits in `area`."""
        plain, bold, elide = self.fontMetrics(), QFontMetrics(self._bold_font()), Qt.TextElideMode
        before, words, after = (
            text.replace("\n", " ¶ ") for text in (self.answer.before, self.answer.words, self.answer.after)
        )
        if self._lines > 1:
            # Shorten the words to 85% of the total width, because wrapped lines are not filled completely.
            words = bold.elidedText(words, elide.ElideMiddle, round(area.width() * self._lines * 0.85))
            painter.setFont(self._bold_font())
            painter.drawText(area, _LEFT | Qt.TextFlag.TextWordWrap, words)
            return
        words = bold.elidedText(words, elide.ElideMiddle, area.width())
        room = area.width() - bold.horizontalAdvance(words)
        before = plain.elidedText(
            before, elide.ElideLeft, max(room // 2, room - plain.horizontalAdvance(after))
        )
        after = plain.elidedText(after, elide.ElideRight, room - plain.horizontalAdvance(before))
        for text, font in ((before, self.font()), (words, self._bold_font()), (after, self.font())):
            painter.setFont(font)
            painter.drawText(area, _LEFT, text)
            area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(text))

    def _bold_font(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.Bold)
        return font


class QuestionCard(QFrame):
    """Shows the current question and its answers, or advice on what to do next if there is no question.

    The card has a fixed height, so that the controls below it don't move during the review.
    """

    def __init__(
        self, session: Session, reviewer: Reviewer, pending: PendingCounts, commands: Commands, theme: Theme
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session, self._reviewer, self._pending, self._commands = session, reviewer, pending, commands
        self._activity = ""
        self._choices_cache_key: object = None
        """The state for which `_choices` was computed. They are cached, since that takes milliseconds."""
        self._choices: list[tuple[Answer, str]] = []
        self.what, self.hint = ElidedLabel("heading"), ElidedLabel("muted")
        self.advice = label(role="muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        for text in (self.what, self.hint, self.advice):
            # A minimum width of 1 stops a long text from widening the panel.
            text.setMinimumWidth(1)
        self.answers = [AnswerButton(commands, theme) for _ in range(_MAX_ANSWERS)]
        self.alike = button("Decide all like this…", commands["review.alike"], "quiet")
        self.start = button("Start the review", commands["review.next"])
        self.accept_rest = button("", commands["review.accept_all"])
        self.accept_sure = button("", commands["review.accept_sure"])
        self.listen = tool_button(commands["audio.play_around"])
        self._steps = [tool_button(commands[id]) for id in ("review.previous", "review.next")]
        heading = row(self.what, self.listen, *self._steps, spacing=0)
        heading.setStretch(0, 1)
        idle_buttons = row(self.start, self.accept_rest, self.accept_sure)
        parts = heading, self.hint, 2, self.advice, *self.answers, None, self.alike, idle_buttons
        self.setLayout(column(*parts, spacing=_GAP, margins=(11, 8)))
        self.what.setFixedHeight(self.listen.sizeHint().height() - 4)
        for tool in (self.listen, *self._steps):
            tool.setFixedHeight(self.what.height())
        answers_height = _MAX_ANSWERS * (self.answers[0].height() + _GAP)
        self.setFixedHeight(self.what.height() + self.hint.sizeHint().height() + answers_height + 26)
        for signal in (session.updated, session.recording_changed, session.files_changed):
            signal.connect(self._show_current_question)
        for signal in (reviewer.current_changed, pending.counted, commands.remapped):
            signal.connect(self._show_current_question)
        self._show_current_question()

    def set_activity(self, activity: str) -> None:
        """Show the name of the running job, such as "Restoring". Pass "" when the job has ended."""
        self._activity = activity
        self._show_current_question()

    def _show_current_question(self) -> None:
        document, stop, queue = self._session.document, self._reviewer.current, self._reviewer.queue
        if (state := (self._session.work, self._session.work.version, stop)) != self._choices_cache_key:
            self._choices_cache_key, self._choices = (
                state,
                wording.labelled_answers(document, stop) if stop else [],
            )
        choices = self._choices
        has_alike = stop is not None and wording.may_have_similar_stops(stop)
        max_lines = 1 if len(choices) == _MAX_ANSWERS else 2 if has_alike else 3
        for widget, (answer, meaning) in zip(self.answers, choices, strict=False):
            widget.show_answer(answer, meaning, max_lines)
        if stop:
            self.what.setText(wording.describe_stop(document, stop))
            self.hint.setText(wording.hint_for(stop))
        else:
            what, advice = self._texts_when_nothing_selected()
            self.what.setText(what)
            self.advice.setText(advice)
        is_idle, has_suggestions = stop is None, document.tally.stops(document.features) > 0
        offers_buttons = is_idle and not self._reviewer.retyped_stop
        has_checks = queue.reviews_checks and self._pending.checks > 0
        only_edits = not self._session.has_been_restored
        self.accept_rest.setText("Accept all" if has_checks or only_edits else "Accept the rest")
        self.accept_sure.setText(f"Accept {counted(self._pending.sure, 'sure one')}")
        for accept in (self.accept_rest, self.accept_sure):
            accept.setAccessibleName(accept.text())
        parts: dict[QWidget, bool] = {
            **{answer: number < len(choices) for number, answer in enumerate(self.answers)},
            **dict.fromkeys((self.hint, *self._steps), not is_idle),
            self.listen: not is_idle and self._session.recording is not None,
            self.alike: has_alike,
            self.advice: is_idle,
            self.start: offers_buttons
            and (has_checks or (has_suggestions and (only_edits or not queue.reviews_checks))),
            self.accept_rest: offers_buttons and has_suggestions and queue.reviews_checks,
            self.accept_sure: offers_buttons and has_suggestions and not queue.reviews_checks,
        }
        for part, is_shown in parts.items():
            part.setVisible(is_shown)

    def _texts_when_nothing_selected(self) -> tuple[str, str]:
        session, reviews_checks = self._session, self._reviewer.queue.reviews_checks
        tally, key = session.document.tally, self._commands.key_text("review.next")
        if self._reviewer.retyped_stop:
            accept = self._commands.key_text("review.accept").replace("Return", "Enter")
            return "Type the right words", f"Then press {accept} to go on with the review."
        if self._activity:
            return f"{self._activity}…", "You can go on reading and typing."
        if tally.any_pending and not session.has_been_restored:
            return "Changes from Word", (
                f"The tracked changes are highlighted. {key} goes through them.\n\n"
                "Restore adds Stet's punctuation and capitals."
            )
        if reviews_checks and self._pending.checks:
            return "Check where Stet is unsure", (
                f"Every change is highlighted, but only the orange boxes need you. {key} goes to the next."
            )
        if tally.stops(session.document.features):
            if reviews_checks:
                return "Ready to export", (
                    f"The highlighted changes go into the export. Click one to reject it.\n\n{_NAMES_ADVICE}"
                )
            return "One by one", f"Press {key}, or click a highlight, to accept or reject a suggestion."
        if session.has_been_restored:
            return "Ready to export", f"Export writes a Word file, or another kind.\n\n{_NAMES_ADVICE}"
        if session.is_blank and session.recording:
            return "Start with Transcribe", "Stet writes down the words, finds the speakers and punctuates."
        return "Start with Restore", (
            "Stet suggests punctuation, capitals and paragraphs, and highlights each. You can reject any."
        )
