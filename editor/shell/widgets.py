"""Helper functions that create common widgets and layouts."""

import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMimeData, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.errors import counted

_SECONDS_BETWEEN_SAMPLES = 3
_Widget = TypeVar("_Widget", bound=QWidget)
LayoutItem = QWidget | QLayout | int | None
"""An item of a row or column. A number is a fixed gap, and None is a stretchable one."""


def with_accessible_name(name: str, widget: _Widget) -> _Widget:
    """Set the name that a screen reader speaks for `widget`, and return the widget."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Create a plain-text label. The style sheet has the roles title, heading, section, muted and error."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """A one-line label that ends with "…" if its text doesn't fit."""

    def __init__(self, role: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, action: QAction, role: str = "") -> QPushButton:
    """Create a button that triggers `action`. Clicking the button does not take the keyboard focus."""
    # With `autoDefault`, Enter presses the button when it has the focus, as Space does.
    widget = QPushButton(text, autoDefault=True)
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(action.trigger)

    def sync_with_action() -> None:
        widget.setEnabled(action.isEnabled())
        widget.setToolTip(action.toolTip())

    # For screen readers, prefer the command's name if it contains the caption: "Keep Name" for "Keep".
    caption = text.strip(" …")
    widget.setAccessibleName(action.iconText() if caption.lower() in action.iconText().lower() else caption)
    action.changed.connect(sync_with_action)
    sync_with_action()
    return widget


def bind_check_box(box: QCheckBox, action: QAction) -> None:
    """Make a check box trigger `action` and mirror whether `action` is checked."""
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setChecked(action.isChecked())
    box.clicked.connect(action.trigger)
    action.toggled.connect(box.setChecked)


def set_property(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet reads, and restyle the widget."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def dialog_button(text: str, run: Callable[[], object]) -> QPushButton:
    """Create a button that never becomes the dialog's default, so Enter still confirms the dialog."""
    widget = QPushButton(text, autoDefault=False)
    widget.clicked.connect(lambda: run())
    return widget


def tool_button(action: QAction) -> QToolButton:
    widget = with_accessible_name(action.iconText(), QToolButton())
    widget.setDefaultAction(action)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def frame(name: str, layout: QLayout) -> QFrame:
    """Create a frame around `layout`. The style sheet selects the frame by `name`."""
    widget = QFrame()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def row(*items: LayoutItem, spacing: int = 6, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill_layout(QHBoxLayout(), items, spacing, margins)


def column(*items: LayoutItem, spacing: int = 6, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill_layout(QVBoxLayout(), items, spacing, margins)


def debounced(owner: QObject, milliseconds: int, run: Callable[[], object]) -> Callable[[], None]:
    """Return a function that calls `run` after a delay. Calling it again meanwhile restarts the delay."""
    timer = QTimer(owner, singleShot=True, interval=milliseconds)
    timer.timeout.connect(run)
    return lambda: timer.start()


def announce(widget: QWidget, text: str) -> None:
    """Ask the screen reader, if one is running, to speak `text`."""
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


def describe_duration(seconds: float) -> str:
    if (minutes := round(seconds / 60)) < 90:
        return f"about {counted(minutes, 'minute')}" if minutes else "under a minute"
    return f"about {minutes / 60:.1f} hours".replace(".0", "")


class TimeLeftEstimator:
    """Estimates the time that a job has left from its recent progress."""

    def __init__(self) -> None:
        self._samples = deque[tuple[float, float]](maxlen=40)
        self._time_left_text = ""

    def with_time_left(self, activity: str, progress: float) -> str:
        """Record `progress` (0 to 1), and return `activity` followed by the time left, if known."""
        now = time.monotonic()
        if not self._samples or now - self._samples[-1][0] > _SECONDS_BETWEEN_SAMPLES:
            self._samples.append((now, progress))
            since, done = self._samples[0]
            if len(self._samples) > 2 and progress > done:
                self._time_left_text = (
                    f", {describe_duration((1 - progress) * (now - since) / (progress - done))} left"
                )
        return activity + self._time_left_text


def escape_menu_text(text: str) -> str:
    """Escape `text` for a menu item, where "&" would mark a mnemonic and a tab would start a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def table(name: str, *headings: str) -> QTreeWidget:
    """Create a table whose first column stretches. The header is hidden unless there are several headings."""
    widget = with_accessible_name(name, QTreeWidget())
    widget.setRootIsDecorated(False)
    widget.setUniformRowHeights(True)
    widget.setAllColumnsShowFocus(True)
    widget.setHeaderLabels(list(headings) or [name])
    widget.setHeaderHidden(len(headings) < 2)
    header = widget.header()
    header.setStretchLastSection(False)
    header.setSectionsMovable(False)
    header.setMinimumSectionSize(24)
    # Fit the columns to the visible rows and a few more. Qt's default measures 1,000 rows at every change.
    header.setResizeContentsPrecision(50)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return widget


def replace_table_rows(widget: QTreeWidget, items: list[QTreeWidgetItem]) -> None:
    """Replace a table's rows, and keep the current row number and the scroll position."""
    current, scroll = widget.currentIndex().row(), widget.verticalScrollBar().value()
    widget.clear()
    widget.addTopLevelItems(items)
    if items:
        widget.setCurrentItem(items[min(max(current, 0), len(items) - 1)])
        widget.verticalScrollBar().setValue(scroll)


def _fill_layout(
    layout: QBoxLayout, items: tuple[LayoutItem, ...], spacing: int, margins: tuple[int, int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
