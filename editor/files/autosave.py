"""Keeps a recovery copy of unsaved work, and offers to restore such copies after a crash."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.dialogs import ask
from editor.shell.jobs import Lane
from editor.shell.notices import Notices
from engine.errors import StetError

if TYPE_CHECKING:
    from engine.formats.projects.recovery import Abandoned, RecoveryStore

DELAY_MS = 2000
_RECOVER, _DISCARD = "Recover", "Discard"


class Autosave(QObject):
    """Keeps the recovery copy up to date. All writes and removals run in order, on one thread."""

    _write_finished = Signal(object)

    def __init__(
        self, parent: QWidget, session: Session, notices: Notices, lane: Lane, save: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._notices, self._save = parent, session, notices, save
        self._lane = lane
        self._last_operation: Future[str | None] | None = None
        self._has_copy = self._closed = False
        self._recovered: list[Abandoned] = []
        """The crash copies that the user has recovered, to be deleted after the next successful write."""
        self._fault = ""
        self._notice: str | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._write_copy_when_idle)
        self._write_finished.connect(self._report_write_result, Qt.ConnectionType.QueuedConnection)
        session.replaced.connect(self._remove_copy)
        session.updated.connect(self._schedule_copy)
        session.files_changed.connect(self._schedule_copy)

    @cached_property
    def _recovery_store(self) -> "RecoveryStore":
        from engine.formats.projects.recovery import RecoveryStore

        return RecoveryStore()

    def _schedule_copy(self) -> None:
        """Schedule a write of the recovery copy, or remove the copy if nothing is unsaved.

        A running timer is not restarted, because continuous typing would then postpone the write for ever.
        """
        if not self._session.work.is_modified:
            self._remove_copy()
        elif not self._timer.isActive() and not self._closed:
            self._timer.start()

    def _remove_copy(self) -> None:
        """Remove the recovery copy. Called when the transcript has been saved or its changes discarded."""
        self._timer.stop()
        if self._has_copy and not self._closed:
            self._has_copy = False
            self._queue_on_lane(self._recovery_store.clear)

    def flush(self) -> None:
        """Write the recovery copy now, and wait until the write has succeeded or failed."""
        if self._session.work.is_modified and not self._closed:
            wait([self._queue_copy()])

    def close(self) -> None:
        self._remove_copy()
        self._closed = True
        self._lane.stop()
        self._recovery_store.close()

    def offer_recovery(self, recover: "Callable[[Abandoned], object]") -> bool:
        """Ask whether to recover or discard each copy left by a crash, newest first.

        The questions end when the user recovers a copy or cancels. Return False if there are no copies.
        """
        found = [work for work in self._recovery_store.abandoned() if work not in self._recovered]
        for number, work in enumerate(found, 1):
            name = work.origin.path.name if work.origin.path else "an untitled transcript"
            detail = f"A copy was kept at {work.saved:%H:%M} on {work.saved.day} {work.saved:%B %Y}."
            if number < len(found):
                detail += " There are older ones too, under File > Recover Unsaved Work."
            question = f"Stet stopped before your work on {name} was saved."
            choice = ask(self._parent, question, [_RECOVER, _DISCARD], detail)
            if choice == _RECOVER:
                recover(work)
            if choice != _DISCARD:
                break
            work.discard()
        return bool(found)

    def replace_crash_copy(self, copy: "Abandoned") -> None:
        """Write a new recovery copy of the transcript just recovered from `copy`, and then delete `copy`."""
        self._recovered.append(copy)
        self._queue_copy()

    def _write_copy_when_idle(self) -> None:
        if self._last_operation is None or self._last_operation.done():
            self._queue_copy()
        else:
            self._timer.start()

    def _queue_copy(self) -> Future[str | None]:
        work, self._has_copy = self._session.work, True
        return self._queue_on_lane(
            partial(self._recovery_store.save, work.project, work.origin, work.encoder)
        )

    def _queue_on_lane(self, step: Callable[[], str | None]) -> Future[str | None]:
        recovered = tuple(self._recovered)

        def run_and_discard_recovered() -> str | None:
            notice = step()
            for work in recovered:
                work.discard()
            return notice

        self._last_operation = self._lane.submit(run_and_discard_recovered)
        self._last_operation.add_done_callback(self._write_finished.emit)
        return self._last_operation

    @Slot(object)
    def _report_write_result(self, outcome: Future[str | None]) -> None:
        try:
            notice = outcome.result()
        except StetError as error:
            fault = f"No recovery copy is being kept, so save your work. {error}."
            if fault != self._fault:
                self._notices.post(fault, {"Save": self._save})
            self._fault = fault
            self._schedule_copy()
        else:
            self._notices.dismiss(self._fault)
            self._fault = ""
            # A copy is written every few seconds, so show each notice only once.
            if notice and notice != self._notice:
                self._notices.post(f"In the recovery copy, {notice}.")
            self._notice = notice
