"""The window's background work: a scheduler with named lanes, each of which runs one job at a time."""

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
    """`work` runs on a lane's thread and must touch no widget. The callbacks run on the window's thread."""

    label: str
    """The status bar shows it for a job of the models' lane, with a Cancel button. It may be empty."""
    work: Callable[["Worker"], Any]
    on_item: Callable[[Any], object] = _do_nothing
    """Receives each partial result that `work` passes to `Worker.send`."""
    on_done: Callable[[Any], object] = _do_nothing
    """Receives what `work` returned, unless it failed or was cancelled."""
    on_error: Callable[[StetError], object] | None = None
    """Handles a failure. Without it, the lane emits `failed`."""
    on_end: Callable[[], object] = _do_nothing
    """Is called last, whether the job finished, failed or was cancelled."""
    cancelled: Event = field(default_factory=Event)

    def cancel(self) -> None:
        self.cancelled.set()


@dataclass(frozen=True)
class Worker:
    """How a job's work talks to the window. Each call raises `Cancelled` once the job is cancelled."""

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
    _called = Signal(object)

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self._jobs: list[Job] = []
        self._thread = ThreadPoolExecutor(1, name)
        self._is_stopped = False
        self._called.connect(self._invoke_callback, Qt.ConnectionType.QueuedConnection)

    @property
    def shown(self) -> Job | None:
        """The first job with a label that is running or waiting."""
        return next((job for job in self._jobs if job.label), None)

    @property
    def idle(self) -> bool:
        return not self._jobs

    @property
    def waiting(self) -> int:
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
        """Queue work that nothing may cancel, such as writing a file. Even `stop` lets it finish."""
        return self._thread.submit(work)

    def cancel(self) -> None:
        """Cancel the jobs that have a label, which are those that the user knows about."""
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
            self._called.emit(partial(self._handle_job_error, job, error))
        self._called.emit(partial(self._finish_job, job))

    def _post_to_window_thread(self, job: Job, callback: Callable[[Any], object], value: Any) -> None:
        """Have the window's thread call `callback`, unless the job is cancelled before then."""
        if job.cancelled.is_set():
            raise Cancelled
        self._called.emit(lambda: job.cancelled.is_set() or callback(value))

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
    """All of a window's lanes. Work has a lane of its own if it must not wait behind the work of another."""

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
        """Keeps a study's list in step with its folder."""
        self.files = Lane(self, "files")
        """Opens, saves and exports files while the user waits."""
        self.autosave = Lane(self, "autosave")
        """Writes and removes the recovery copy."""

    @property
    def lanes(self) -> list[Lane]:
        return self.findChildren(Lane)

    def close(self) -> None:
        """Stop every lane but the models' lane, whose thread may need longer than a closing window should."""
        self.models.cancel()
        for lane in self.lanes:
            if lane is not self.models:
                lane.stop()


class LatestJob:
    """Runs one part's jobs on a lane. Starting a job cancels the one before, whose result would be stale."""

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
        still_fits: Callable[[_Result], bool] = lambda _: False,
    ) -> None:
        """Run quick `work` on a snapshot of the text, and run it again if the text was edited meanwhile.

        `still_fits` may accept a result in spite of an edit. If another transcript was opened, the result
        is dropped.
        """
        document = open_document()
        revision = document.revision

        def accept_or_rerun(result: _Result) -> None:
            if document is not open_document():
                return
            if document.revision == revision or still_fits(result):
                on_done(result)
            else:
                self.run_on_current_text(label, open_document, work, on_done, on_error, still_fits)

        self.run(Job(label, partial(work, document.transcript), on_done=accept_or_rerun, on_error=on_error))
