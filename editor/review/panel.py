"""The review panel: progress, the current question, the presets and a row for each feature."""

from collections.abc import Iterator, Mapping
from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLayout,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QWidget,
)

from editor.review import wording
from editor.review.card import QuestionCard
from editor.review.pending import PendingCounts
from editor.review.queue import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, ORDERS
from editor.review.reviewer import Reviewer
from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.settings import Settings
from editor.shell.theme import Theme
from editor.shell.widgets import button, column, counted, frame, label, named, row, tool_button
from engine.study.settings import PRESET
from engine.transcript.features import Feature, Preset

_ROW_HEIGHT = 26
"""Small enough that every feature's row fits in a window of the default size."""


class Switch(QCheckBox):
    """Turns a feature on or off. It is drawn in the feature's colour."""

    _TRACK = QSize(28, 16)

    def __init__(self, feature: Feature, action: QAction, theme: Theme) -> None:
        super().__init__(feature.label)
        self._feature, self._theme, self._hint = feature, theme, action.toolTip()
        self.setAccessibleName(action.iconText())
        self.setToolTip(self._hint)
        _bind_check_box(self, action)

    def set_lacking(self, reason: str) -> None:
        if reason or not self.isEnabled():
            self.setEnabled(not reason)
            self.setAccessibleDescription(reason)
            self.setToolTip(reason or self._hint)

    def sizeHint(self) -> QSize:
        return QSize(self._TRACK.width() + 14 + self.fontMetrics().horizontalAdvance(self.text()), 24)

    def hitButton(self, point: QPoint) -> bool:
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, on = self._theme.colours, self.isChecked() and self.isEnabled()
        track = QRectF(
            2, (self.height() - self._TRACK.height()) / 2, self._TRACK.width(), self._TRACK.height()
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.text), 2) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.feature(self._feature) if on else colours.outline))
            painter.drawRoundedRect(track, 8, 8)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.page))
            painter.drawEllipse(
                QRectF(track.right() - 14 if on else track.left() + 2, track.top() + 2, 12, 12)
            )
            painter.setPen(QColor(colours.text if on else colours.muted))
            area = self.rect().adjusted(round(track.right()) + 9, 0, 0, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, self.text())


class ReviewPanel(QWidget):
    def __init__(
        self, session: Session, reviewer: Reviewer, pending: PendingCounts, commands: Commands, theme: Theme
    ) -> None:
        super().__init__()
        self._session, self._queue, self._pending, self._commands = session, reviewer.queue, pending, commands
        self.left, self.beside, self.faults = label(role="heading"), label(role="muted"), label(role="muted")
        self.progress = named("Progress through the review", QProgressBar(textVisible=False))
        self._most_checks = 0
        self._lacking: Mapping[Feature, str] = {}
        self.card = QuestionCard(session, reviewer, pending, commands)
        self.order = named("Step through", QComboBox())
        for order, name in ORDERS.items():
            self.order.addItem(name.capitalize(), order)
        self.order.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.order.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.order.activated.connect(lambda: commands[f"review.order.{self.order.currentData()}"].trigger())
        self.only_doubtful = named("Step through only the doubtful", QCheckBox("Only doubtful"))
        _bind_check_box(self.only_doubtful, commands["review.only_doubtful"])
        self.accept_rest = button("Accept the rest", commands["review.accept_all"])
        self.presets = PresetBar(commands)
        self.switches = {item: Switch(item, commands[f"review.show.{item}"], theme) for item in Feature}
        self.counts = {item: label(role="muted") for item in Feature}
        self._threshold_controls = frame("", self._confidence())
        progress = row(self.left, None, self.beside), self.progress, self.faults
        stepping = row(self.order, self.only_doubtful)
        sections = (
            self.card,
            stepping,
            self.accept_rest,
            self._threshold_controls,
            4,
            self.presets,
            self._features(),
        )
        self.setLayout(column(*progress, 2, *sections, None, margins=(16, 12)))
        session.replaced.connect(self._reset_progress)
        session.updated.connect(self._show_counts)
        pending.counted.connect(self._show_queue)
        self._show_counts()
        self._show_queue()

    def show_lacking(self, reasons: Mapping[Feature, str]) -> None:
        """Disable the features that the engine lacks for this transcript, unless some are pending."""
        self._lacking = reasons
        self._show_counts()

    def _features(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(2)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(0, 1)
        for number, feature in enumerate(Feature):
            self.counts[feature].setContentsMargins(0, 0, 8, 0)
            grid.addWidget(self.switches[feature], number, 0)
            grid.addWidget(self.counts[feature], number, 1, Qt.AlignmentFlag.AlignRight)
            for place, verb in enumerate(("accept", "reject"), 2):
                decide = tool_button(self._commands[f"review.{verb}_all.{feature}"])
                decide.setFixedHeight(_ROW_HEIGHT)
                grid.addWidget(decide, number, place)
        self.counts[Feature.CAPITALS].setToolTip("A sentence's first capital is decided with its period")
        return grid

    def _confidence(self) -> QLayout:
        self.threshold = named("Doubtful below this percentage", QSlider(Qt.Orientation.Horizontal))
        self.threshold.setRange(LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
        self.threshold.setPageStep(5)
        self.threshold.setValue(self._queue.threshold)
        self.threshold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.threshold.valueChanged.connect(self._queue.set_threshold)
        self.threshold_text, self.doubtful = label(role="heading"), label(role="muted")
        # A count that changed its width would move the slider under the mouse.
        self.doubtful.setMinimumWidth(self.doubtful.fontMetrics().horizontalAdvance("00,000"))
        self.doubtful.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.accept_sure = button("", self._commands["review.accept_sure"])
        return column(row(self.threshold_text, self.threshold, self.doubtful), self.accept_sure)

    def _reset_progress(self) -> None:
        self._most_checks = 0

    def _show_counts(self) -> None:
        document = self._session.document
        for feature, count in self.counts.items():
            pending = document.tally.pending(feature, document.features)
            reason = "" if pending else self._lacking.get(feature, "")
            count.setText("–" if reason else f"{pending:,}")
            self.switches[feature].set_lacking(reason)
        self._show_progress()

    def _show_progress(self) -> None:
        document = self._session.document
        checks = self._pending.checks if self._queue.by_checks else 0
        left, done = document.tally.stops(document.features), document.tally.decided
        self._most_checks = max(self._most_checks, checks)
        if checks:
            self.left.setText(counted(checks, "check"))
            self.beside.setText(wording.effort(checks, self._queue.seconds_a_check))
            left, done = checks, self._most_checks - checks
        elif left and self._most_checks and self._queue.by_checks:
            self.left.setText("Checks done")
            self.beside.setText(f"{counted(left, 'suggestion')} left")
            left, done = 0, self._most_checks
        else:
            self.left.setText(
                f"{left:,} to review" if left else "All decided" if done else "Nothing to review"
            )
            self.beside.setText(f"{done:,} decided" if done else "")
        self.progress.setMaximum(max(left + done, 1))
        self.progress.setValue(done)

    def _show_queue(self) -> None:
        queue, sure, faults = self._queue, self._pending.sure, round(self._pending.faults)
        self.order.setCurrentIndex(self.order.findData(queue.order))
        self.faults.setText(f"Probably {counted(faults, 'fault')} left" if faults else " ")
        self.accept_rest.setVisible(queue.by_checks)
        self.only_doubtful.setVisible(not queue.by_checks)
        self._threshold_controls.setVisible(not queue.by_checks)
        self.threshold_text.setText(f"Doubtful below {queue.threshold}%")
        self.doubtful.setText(f"{self._pending.doubtful:,}")
        self.accept_sure.setText(f"Accept {counted(sure, 'sure one')}" if sure else "Accept the sure ones")
        self._show_progress()


def _bind_check_box(box: QCheckBox, action: QAction) -> None:
    """Have a check box run a command and show its state."""
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setChecked(action.isChecked())
    box.clicked.connect(action.trigger)
    action.toggled.connect(box.setChecked)


def preset_commands(session: Session, settings: Settings) -> Iterator[Command]:
    def choose(preset: Preset) -> None:
        settings.choose({PRESET: preset})
        session.switch_to(preset.features)

    def is_set(preset: Preset) -> bool:
        return session.document.features == preset.features

    for preset in Preset:
        name = f"&{preset.label}: {preset.summary}"
        run, checked = partial(choose, preset), partial(is_set, preset)
        yield Command(f"review.preset.{preset}", name, run, (), "Review/S&how", 3, checked=checked)


class PresetBar(QWidget):
    """A button for each preset. None is pressed while the features match no preset."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.buttons = {preset: _preset_button(commands, preset) for preset in Preset}
        self.setLayout(row(*self.buttons.values(), spacing=4))
        named("Presets", self)


def _preset_button(commands: Commands, preset: Preset) -> QPushButton:
    action = commands[f"review.preset.{preset}"]
    widget = button(preset.label, action, "preset")
    widget.setCheckable(True)

    def follow() -> None:
        widget.setChecked(action.isChecked())

    # Clicking the pressed button would release it although its preset still applies.
    widget.clicked.connect(follow)
    action.toggled.connect(follow)
    follow()
    return widget
