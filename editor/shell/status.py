"""The status bar, which shows brief messages, and the running job's progress with a Cancel button."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QProgressBar, QStatusBar, QWidget

from editor.shell.jobs import Job, Scheduler
from editor.shell.widgets import (
    TimeLeftEstimator,
    announce,
    button,
    debounced,
    label,
    row,
    with_accessible_name,
)

_MESSAGE_MS = 8000
_PROGRESS_STEPS = 1000
_SECONDS_BEFORE_WAIT_CURSOR = 0.1
_POLL_MS = 15
_Result = TypeVar("_Result")


class StatusBar(QStatusBar):
    def __init__(self, scheduler: Scheduler, cancel: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs, self._files_lane = scheduler.models, scheduler.files
        self._displayed_job: Job | None = None
        self._time_estimator = TimeLeftEstimator()
        self.message, self.task = label(role="muted"), label(role="muted")
        self.message.setMinimumWidth(1)
        self.progress = with_accessible_name("Progress", QProgressBar(textVisible=False))
        self.progress.setFixedWidth(160)
        self._busy = QWidget()
        self._busy.setLayout(row(self.task, self.progress, button("Cancel", cancel, "quiet"), spacing=10))
        self.setContentsMargins(12, 0, 12, 0)
        self.setMinimumHeight(self._busy.sizeHint().height() + 6)
        self.addWidget(self.message, 1)
        self.addPermanentWidget(self._busy)
        self._busy.hide()
        self._clear_later = debounced(self, _MESSAGE_MS, self.message.clear)
        self._jobs.changed.connect(self._show_job_status)
        self._jobs.progressed.connect(self._show_progress)

    def say(self, text: str) -> None:
        """Show a message for a few seconds, and announce it to screen readers."""
        self.message.setText(text)
        self._clear_later()
        announce(self, text)

    def wait_for(self, activity: str, work: Callable[[], _Result]) -> _Result:
        """Run `work` on another thread, wait for it, and return its result.

        Meanwhile the window keeps painting and shows `activity`, but mouse and keyboard input is held back.
        """
        outcome = self._files_lane.submit(work)
        if not wait([outcome], _SECONDS_BEFORE_WAIT_CURSOR).done:
            loop, timer = QEventLoop(), QTimer(interval=_POLL_MS)
            timer.timeout.connect(lambda: loop.quit() if outcome.done() else None)
            timer.start()
            self.say(f"{activity}…")
            QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            QApplication.restoreOverrideCursor()
            self.message.clear()
            timer.stop()
        return outcome.result()

    def _show_job_status(self) -> None:
        job = self._jobs.visible_job
        self._busy.setVisible(job is not None)
        if job is not None:
            self.task.setText("Cancelling…" if job.cancelled.is_set() else f"{job.label}…")
            if self._displayed_job is None or job.label != self._displayed_job.label:
                self.progress.setRange(0, 0)
        if job is not self._displayed_job:
            self._time_estimator = TimeLeftEstimator()
        self._displayed_job = job

    def _show_progress(self, share: float) -> None:
        self.progress.setRange(0, _PROGRESS_STEPS)
        self.progress.setValue(round(share * _PROGRESS_STEPS))
        if self._displayed_job and not self._displayed_job.cancelled.is_set():
            self.task.setText(f"{self._time_estimator.with_time_left(self._displayed_job.label, share)}…")
