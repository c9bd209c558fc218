"""Runs the window's background jobs. Each lane is a thread that runs its jobs one at a time."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from engine.errors import StetError
from engine.progress import Cancelled
from engine.transcript.document import Document
from engine.transcript.model import Transcript

_Result = TypeVar("_Result")


def _do_nothing(*_: object) -> None:
    pass


@dataclass(eq=False)
class Job:
    """A background job.

    `work` runs on a lane's thread and must not touch any widget. The callbacks run on the GUI thread.
    """

    label: str
    """The job's name for the user, or "". The status bar shows the labels of jobs on the `models` lane."""
    work: Callable[["Worker"], Any]
    on_item: Callable[[Any], object] = _do_nothing
    """Receives each partial result that `work` passes to `Worker.send`."""
    on_done: Callable[[Any], object] = _do_nothing
    """Receives the return value of `work`. Not called if the job failed or was cancelled."""
    on_error: Callable[[StetError], object] | None = None
    """Receives a `StetError` that `work` raised. If None, the lane emits its `failed` signal instead."""
    on_end: Callable[[], object] = _do_nothing
    """Is called last, whether the job finished, failed or was cancelled."""
    cancelled: Event = field(default_factory=Event)

    def cancel(self) -> None:
        self.cancelled.set()


@dataclass(frozen=True)
class Worker:
    """The functions through which a running job reports to the GUI thread.

    Both functions raise `Cancelled` if the job has been cancelled.
    """

    report: Callable[[float], None]
    """Reports progress, from 0 to 1."""
    send: Callable[[Any], None]
    """Hands a partial result to the job's `on_item`."""


class Lane(QObject):
    """One background thread, which runs its jobs in the order that they were queued."""

    changed = Signal()
    """A job was queued or has ended."""
    progressed = Signal(float)
    failed = Signal(str)
    _callback_posted = Signal(object)

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self._jobs: list[Job] = []
        self._thread = ThreadPoolExecutor(1, name)
        self._is_stopped = False
        self._callback_posted.connect(self._invoke_callback, Qt.ConnectionType.QueuedConnection)

    @property
    def visible_job(self) -> Job | None:
        """The job that the status bar shows: the first running or waiting job that has a label."""
        return next((job for job in self._jobs if job.label), None)

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    @property
    def job_count(self) -> int:
        """How many jobs are running or waiting."""
        return len(self._jobs)

    def __contains__(self, job: Job | None) -> bool:
        """Whether this job is running or waiting."""
        return job in self._jobs

    def run(self, job: Job) -> Job:
        """Queue a job. A lane that has been stopped ignores it."""
        if not self._is_stopped:
            self._jobs.append(job)
            self._thread.submit(self._run_on_thread, job)
            self.changed.emit()
        return job

    def submit(self, work: Callable[[], _Result]) -> Future[_Result]:
        """Queue work that can't be cancelled, such as writing a file. `stop` waits for the work to finish."""
        return self._thread.submit(work)

    def cancel(self) -> None:
        """Cancel the jobs that have a label. Unlabelled jobs are invisible to the user, so they go on."""
        for job in self._jobs:
            if job.label:
                job.cancel()
        self.changed.emit()

    def cancel_all(self) -> None:
        for job in self._jobs:
            job.cancel()

    def stop(self) -> None:
        """Cancel every job and wait for the thread to end."""
        self._is_stopped = True
        self.cancel_all()
        self._thread.shutdown()

    def _run_on_thread(self, job: Job) -> None:
        progressed = self.progressed.emit if job.label else _do_nothing
        worker = Worker(
            partial(self._post_to_window_thread, job, progressed),
            partial(self._post_to_window_thread, job, job.on_item),
        )
        try:
            if not job.cancelled.is_set():
                self._post_to_window_thread(job, job.on_done, job.work(worker))
        except Cancelled:
            pass
        except Exception as error:
            self._callback_posted.emit(partial(self._handle_job_error, job, error))
        self._callback_posted.emit(partial(self._finish_job, job))

    def _post_to_window_thread(self, job: Job, callback: Callable[[Any], object], value: Any) -> None:
        """Schedule `callback(value)` on the GUI thread. The call is skipped if the job is cancelled first."""
        if job.cancelled.is_set():
            raise Cancelled
        self._callback_posted.emit(lambda: job.cancelled.is_set() or callback(value))

    @Slot(object)
    def _invoke_callback(self, callback: Callable[[], object]) -> None:
        callback()

    def _handle_job_error(self, job: Job, error: Exception) -> None:
        if not isinstance(error, StetError):
            raise error
        if job.cancelled.is_set():
            return
        if job.on_error is None:
            self.failed.emit(str(error))
        else:
            job.on_error(error)

    def _finish_job(self, job: Job) -> None:
        self._jobs.remove(job)
        job.on_end()
        self.changed.emit()


class Scheduler(QObject):
    """Owns the window's lanes. Separate lanes keep quick jobs from waiting behind slow ones."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.models = Lane(self, "models")
        """Loads and runs the models for the open transcript, which can take minutes."""
        self.language = Lane(self, "language")
        """Detects the language of each turn."""
        self.recording = Lane(self, "recording")
        """Opens a recording and reads its length."""
        self.waveform = Lane(self, "waveform")
        """Decodes the open recording for the waveform."""
        self.study_run = Lane(self, "study_run")
        """Processes a study's transcripts in a batch."""
        self.study_exports = Lane(self, "study_exports")
        """Searches a study's exports for listed names."""
        self.study_index = Lane(self, "study_index")
        """Updates a study's list of transcripts when the files in its folder change."""
        self.files = Lane(self, "files")
        """Opens, saves and exports files while the user waits."""
        self.autosave = Lane(self, "autosave")
        """Writes and removes the recovery copy."""

    @property
    def lanes(self) -> list[Lane]:
        return self.findChildren(Lane)

    def close(self) -> None:
        """Cancel all jobs, and wait for every lane to stop except `models`.

        A model can take seconds to notice that it is cancelled, and the window should close sooner than that.
        """
        self.models.cancel()
        for lane in self.lanes:
            if lane is not self.models:
                lane.stop()


class LatestJob:
    """Runs jobs on a lane such that only the latest counts: starting a job cancels the previous one."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return self._job in self._lane

    def run(self, job: Job) -> None:
        self.cancel()
        self._job = job
        self._lane.run(job)

    def cancel(self) -> None:
        if self._job is not None and self.is_running:
            self._job.cancel()

    def run_on_current_text(
        self,
        label: str,
        open_document: Callable[[], Document],
        work: Callable[[Transcript, Worker], _Result],
        on_done: Callable[[_Result], object],
        on_error: Callable[[StetError], object] | None = None,
        is_still_valid: Callable[[_Result], bool] = lambda _: False,
    ) -> None:
        """Run `work` on a snapshot of the transcript, and run it again if the user edits the text meanwhile.

        The second run is skipped if `still_fits(result)` is true. If another transcript has been opened, the
        result is dropped.
        """
        document = open_document()
        revision = document.revision

        def accept_or_rerun(result: _Result) -> None:
            if document is not open_document():
                return
            if document.revision == revision or is_still_valid(result):
                on_done(result)
            else:
                self.run_on_current_text(label, open_document, work, on_done, on_error, is_still_valid)

        self.run(Job(label, partial(work, document.transcript), on_done=accept_or_rerun, on_error=on_error))
