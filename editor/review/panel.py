"""The review panel: progress, the current question, the presets and a row for each feature."""

from collections.abc import Iterator, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QFrame, QProgressBar, QPushButton, QWidget

from editor.review import wording
from editor.review.card import QuestionCard
from editor.review.pending import PendingCounts
from editor.review.reviewer import Reviewer
from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.settings import Settings
from editor.shell.theme import Theme
from editor.shell.widgets import bind_check_box, button, column, label, row, tool_button, with_accessible_name
from engine.errors import counted
from engine.study.settings import PRESET
from engine.transcript.features import SWITCHES, Feature, Preset

_ROW_HEIGHT = 25
"""The height of a feature's row in pixels, chosen so that the panel fits a window 720 pixels high."""
_PRESET_NOTES = {
    Preset.VERBATIM: "Keeps every word, even “um”.",
    Preset.CLEAN: "Drops ums and fillers, adds hyphens.",
    Preset.READABLE: "Also drops “mm-hmm”, tidies numbers.",
}


class FeatureSwitch(QCheckBox):
    """A toggle switch that turns a feature on or off, drawn in the feature's colour."""

    _TRACK = QSize(28, 16)

    def __init__(self, feature: Feature, action: QAction, theme: Theme) -> None:
        super().__init__(feature.label)
        self._feature, self._theme, self._hint = feature, theme, action.toolTip()
        self.setAccessibleName(action.iconText())
        self.setToolTip(self._hint)
        bind_check_box(self, action)

    def set_disabled_reason(self, reason: str) -> None:
        """Disable the switch and show `reason` as its tooltip or, if `reason` is "", enable it."""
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


class FeatureRow(QFrame):
    """A feature's switch and count, and its buttons that accept or reject all its suggestions."""

    feature_hovered = Signal(object)
    """Emitted with the row's feature when the mouse or focus enters the row, and with None when it leaves."""

    def __init__(self, feature: Feature, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self.setObjectName("feature")
        self._feature = feature
        self.switch = (
            FeatureSwitch(feature, commands[f"review.show.{feature}"], theme) if feature in SWITCHES else None
        )
        name, self.count = self.switch or label(f"{feature.label} from Word"), label(role="muted")
        decide = [tool_button(commands[f"review.{verb}_all.{feature}"]) for verb in ("accept", "reject")]
        self.setLayout(row(name, None, self.count, 8, *decide, spacing=2, margins=(2, 0)))
        self.setFixedHeight(max(_ROW_HEIGHT, self.fontMetrics().height() + 4))
        for control in (self, name, *decide):
            control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = QEvent.Type
        arrives, leaves = (kind.Enter, kind.Leave) if watched is self else (kind.FocusIn, kind.FocusOut)
        if event.type() in (arrives, leaves):
            self.feature_hovered.emit(self._feature if event.type() == arrives else None)
        return False


class ReviewPanel(QWidget):
    feature_hovered = Signal(object)
    """Emitted with the feature whose row has the mouse or the focus, or with None if no row has."""

    def __init__(
        self, session: Session, reviewer: Reviewer, pending: PendingCounts, commands: Commands, theme: Theme
    ) -> None:
        super().__init__()
        self._session, self._queue, self._pending = session, reviewer.queue, pending
        self.left, self.beside = label(role="heading"), label(role="muted")
        self.progress = with_accessible_name("Progress through the review", QProgressBar(textVisible=False))
        self._progress_total = 0
        self._unsupported_reasons: Mapping[Feature, str] = {}
        self._visible_features: set[Feature] = set()
        """The features whose rows are shown.

        A row stays when its count reaches 0, so that the rows don't shift.
        """
        self.card = QuestionCard(session, reviewer, pending, commands, theme)
        self.presets, self.style_note = PresetBar(commands), label(role="muted")
        self.style_note.setMinimumWidth(1)
        self.rows = {feature: FeatureRow(feature, commands, theme) for feature in Feature}
        self.switches = {feature: item.switch for feature, item in self.rows.items() if item.switch}
        self.counts = {feature: item.count for feature, item in self.rows.items()}
        self.more = QPushButton(autoDefault=True)
        self.more.setCheckable(True)
        self.more.setProperty("role", "quiet")
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more.toggled.connect(self._show_counts)
        for item in self.rows.values():
            item.feature_hovered.connect(self.feature_hovered)
        features = column(*self.rows.values(), row(self.more, None), spacing=0)
        heading = row(self.left, None, self.beside)
        parts = heading, self.progress, 2, self.card, 2, self.presets, self.style_note, features
        self.setLayout(column(*parts, None, margins=(16, 10)))
        session.replaced.connect(self._reset_for_new_transcript)
        session.updated.connect(self._show_counts)
        session.files_changed.connect(self._show_progress)
        reviewer.queue.changed.connect(self._reset_progress)
        pending.counted.connect(self._show_progress)
        self._show_counts()

    def disable_unsupported_features(self, reasons: Mapping[Feature, str]) -> None:
        """Disable the switches of the features that the engine can't restore in this transcript.

        `reasons` gives the tooltip for each such feature. A feature with pending suggestions stays enabled.
        """
        self._unsupported_reasons = reasons
        self._show_counts()

    def _reset_for_new_transcript(self) -> None:
        self._visible_features.clear()
        self._reset_progress()

    def _reset_progress(self) -> None:
        self._progress_total = 0
        self._show_progress()

    def _show_counts(self) -> None:
        document, shows_all_features = self._session.document, self.more.isChecked()
        for feature, item in self.rows.items():
            pending = document.tally.pending(feature, document.features)
            reason = "" if pending else self._unsupported_reasons.get(feature, "")
            item.count.setText("–" if reason else f"{pending:,}")
            if item.switch:
                item.switch.set_disabled_reason(reason)
            if pending:
                self._visible_features.add(feature)
            item.setVisible(feature in self._visible_features or (shows_all_features and feature in SWITCHES))
        notes = (note for preset, note in _PRESET_NOTES.items() if preset.features == document.features)
        self.style_note.setText(next(notes, "Your own choice of changes."))
        self.more.setText("Show fewer" if shows_all_features else "Show all kinds of change")
        self.more.setVisible(not self._visible_features.issuperset(SWITCHES))
        self._show_progress()

    def _show_progress(self) -> None:
        """Show how many checks are left, or how many suggestions if the user reviews every suggestion."""
        document, reviews_checks = self._session.document, self._queue.reviews_checks
        tally = document.tally
        left = self._pending.checks if reviews_checks else tally.highlighted(document.features)
        self._progress_total = max(self._progress_total, left)
        has_begun = self._session.has_been_restored
        if left:
            self.left.setText(f"{counted(left, 'check' if reviews_checks else 'suggestion')} left")
        elif has_begun:
            self.left.setText(
                "All decided" if tally.decided and not tally.stops(document.features) else "No checks left"
            )
        else:
            self.left.setText("No text yet" if self._session.is_blank else "Not restored yet")
        self.beside.setText(
            wording.time_estimate(left, self._queue.seconds_per_check) if left and reviews_checks else ""
        )
        self.progress.setMaximum(max(self._progress_total, 1))
        self.progress.setValue(self._progress_total - left if self._progress_total else int(has_begun))


def preset_commands(session: Session, settings: Settings) -> Iterator[Command]:
    def choose_preset(preset: Preset) -> None:
        settings.store_choice({PRESET: preset})
        session.set_features(preset.features)

    def is_preset_active(preset: Preset) -> bool:
        return session.document.features == preset.features

    for preset in Preset:
        name = f"&{preset.label}: {preset.summary}"
        run, checked = partial(choose_preset, preset), partial(is_preset_active, preset)
        yield Command(f"review.preset.{preset}", name, run, (), "Review/S&how", 3, checked=checked)


class PresetBar(QWidget):
    """A button for each preset. No button is pressed if the enabled features match no preset."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.buttons = {preset: _preset_button(commands, preset) for preset in Preset}
        self.setLayout(row(*self.buttons.values(), spacing=4))
        with_accessible_name("Style of transcript", self)


def _preset_button(commands: Commands, preset: Preset) -> QPushButton:
    action = commands[f"review.preset.{preset}"]
    widget = button(preset.label, action, "preset")
    widget.setCheckable(True)

    def sync_checked_state() -> None:
        widget.setChecked(action.isChecked())

    # Qt releases a pressed button when it is clicked again. Keep it pressed while its preset is active.
    widget.clicked.connect(sync_checked_state)
    action.toggled.connect(sync_checked_state)
    sync_checked_state()
    return widget
