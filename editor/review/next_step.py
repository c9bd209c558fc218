"""Highlights the toolbar button to press next: Transcribe, Restore, Review or Export."""

from PySide6.QtCore import QObject

from editor.review.pending import PendingCounts
from editor.review.queue import ReviewQueue
from editor.session import Session
from editor.shell.jobs import Lane
from editor.shell.toolbar import Step, ToolBar


class NextStepHighlighter(QObject):
    def __init__(
        self, toolbar: ToolBar, session: Session, jobs: Lane, queue: ReviewQueue, pending: PendingCounts
    ) -> None:
        super().__init__(toolbar)
        self._toolbar, self._session, self._jobs = toolbar, session, jobs
        self._queue, self._pending = queue, pending
        for signal in (session.replaced, session.files_changed, session.recording_changed):
            signal.connect(self._show_next_step)
        for signal in (pending.counted, jobs.changed):
            signal.connect(self._show_next_step)

    def _show_next_step(self) -> None:
        # Highlight no button while a background job is running, since the user only has to wait.
        step = self._choose_next_step() if self._session.is_open and self._jobs.visible_job is None else None
        if step is not self._toolbar.next_step:
            self._toolbar.highlight_step(step)

    def _choose_next_step(self) -> Step | None:
        session, document = self._session, self._session.document
        if session.is_blank:
            return Step.TRANSCRIBE if session.recording else None
        if not session.has_been_restored:
            return Step.RESTORE
        left = self._pending.checks if self._queue.reviews_checks else document.tally.stops(document.features)
        return Step.REVIEW if left else Step.EXPORT
