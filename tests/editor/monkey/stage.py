"""The real window, cut off from the user's files and the network, with nothing left to the clock.

Jobs run on the real engine thread and timers keep their slots, but the monkey says when a result arrives
and when a timer runs out. So a seed plays out the same way on any machine.
"""

import gc
import os
import sys
from contextlib import ExitStack, contextmanager
from functools import cache
from queue import SimpleQueue
from threading import Event
from unittest.mock import patch

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication

from editor.shell.settings import Settings
from editor.window import MainWindow
from engine.proofing.spelling import Speller
from engine.workflow.loading import load_engine

_NEVER = 2**30
# Loaded once for all windows.
_load_engine, _load_speller = cache(load_engine), cache(Speller)


class Stage:
    """All that the monkey knows of the window's wiring."""

    def __init__(self, folder):
        self.window = window = MainWindow(Settings(folder / "settings"))
        self.commands, self.session, self.text = window.commands, window.session, window.text
        self.open_paths, self._jobs = window.files.open_paths, window.jobs
        self._results = SimpleQueue()
        self._hold_back_results()
        self._timers = [
            timer for timer in window.findChildren(QTimer) if timer.isSingleShot() and timer.interval()
        ]
        for timer in self._timers:
            timer.setInterval(_NEVER)
        window.show()
        window.start()
        self.finish_jobs()

    def deliver(self):
        """Let the window have one thing that the engine thread has sent, if there is any."""
        if not self._jobs.is_idle:
            self._results.get(timeout=60)()

    def finish_jobs(self):
        while not self._jobs.is_idle:
            self.deliver()

    def pause(self):
        """Run out the timers that wait for the user to pause."""
        for timer in [timer for timer in self._timers if timer.isActive()]:
            timer.stop()
            timer.timeout.emit()

    def focus(self):
        """The widget that the keyboard is in."""
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            QApplication.processEvents()
        return QApplication.focusWidget() or self.window

    def close(self):
        self._jobs.stop()
        self.session.close()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _hold_back_results(self):
        jobs, start = self._jobs, self._jobs.run

        def run(job):
            work, ended = job.work, Event()

            def work_and_tell(worker):
                try:
                    return work(worker)
                finally:
                    ended.set()

            job.work = work_and_tell
            start(job)
            assert ended.wait(300), f"The job {job.label!r} hangs"
            return job

        jobs.run = run
        jobs._callback_posted.disconnect()
        jobs._callback_posted.connect(self._results.put, Qt.ConnectionType.DirectConnection)


@contextmanager
def staged(folder, errors):
    """A `Stage` whose files are all in `folder`. Exceptions in slots are added to `errors`."""
    homes = {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CONFIG", "DATA", "STATE")}
    with ExitStack() as stack:
        for change in (
            patch.dict(os.environ, homes, STET_RECOVERY_DIR=str(folder / "recovery")),
            patch("huggingface_hub.constants.HF_HUB_CACHE", str(folder / "models")),
            patch("huggingface_hub.constants.HF_HUB_OFFLINE", True),
            patch("engine.workflow.loading.load_engine", _load_engine),
            patch("engine.proofing.spelling.Speller", _load_speller),
            # A job runs to its end before the window gets any result, so it must not wait for the window.
            patch("editor.restore.restoring._MOST_QUEUED_PARTS", _NEVER),
            patch("PySide6.QtGui.QDesktopServices.openUrl"),
            patch.object(sys, "excepthook", lambda kind, error, trace: errors.append(error)),
        ):
            stack.enter_context(change)
        # As in the program, the engine thread must never be the one to collect Qt's objects.
        gc.disable()
        stack.callback(gc.enable)
        stack.callback(gc.collect, 1)
        stage = Stage(folder)
        stack.callback(stage.close)
        yield stage
