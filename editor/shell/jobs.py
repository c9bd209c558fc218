"""A long-lived thread that runs a job at a time. The engine thread, which runs all models, is one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from engine.errors import StetError
from engine.progress import Cancelled


def _ignore(*_: object) -> None:
    pass


@dataclass(eq=False)
class Job:
    """`work` runs on the jobs' thread and must touch no widget. The callbacks run on the window's."""

    label: str
    """Shown in the status bar with progress and Cancel. A job without one runs unseen."""
    work: Callable[["Worker"], Any]
    on_item: Callable[[Any], object] = _ignore
    on_done: Callable[[Any], object] = _ignore
    """Gets what `work` returned, unless it failed or was cancelled."""
    on_error: Callable[[StetError], object] | None = None
    """Takes the place of the usual dialog."""
    on_end: Callable[[], object] = _ignore
    """Comes last, however the job ended."""
    cancelled: Event = field(default_factory=Event)

    def cancel(self) -> None:
        self.cancelled.set()


@dataclass(frozen=True)
class Worker:
    """How a job's work talks to the window. Each call raises `Cancelled` once the job is cancelled."""

    report: Callable[[float], None]
    send: Callable[[Any], None]
    """Hands an item to the job's `on_item`."""


class Jobs(QObject):
    changed = Signal()
    """A job was queued or has ended."""
    progressed = Signal(float)
    failed = Signal(str)
    _called = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: list[Job] = []
        self._queue: SimpleQueue[Job | None] = SimpleQueue()
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._thread = Thread(target=self._serve, name="engine", daemon=True)
        self._thread.start()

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
        self._jobs.append(job)
        self._queue.put(job)
        self.changed.emit()
        return job

    def cancel(self) -> None:
        for job in self._jobs:
            if job.label:
                job.cancel()
        self.changed.emit()

    def cancel_all(self) -> None:
        """Those without a label too."""
        for job in self._jobs:
            job.cancel()

    def stop(self) -> None:
        """Cancel everything and wait for the thread: the interpreter must not exit in the middle of torch."""
        self.cancel_all()
        self._queue.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while job := self._queue.get():
            progressed = self.progressed.emit if job.label else _ignore
            worker = Worker(partial(self._post, job, progressed), partial(self._post, job, job.on_item))
            try:
                if not job.cancelled.is_set():
                    self._post(job, job.on_done, job.work(worker))
            except Cancelled:
                pass
            except Exception as error:
                self._called.emit(partial(self._fail, job, error))
            self._called.emit(partial(self._end, job))

    def _post(self, job: Job, callback: Callable[[Any], object], value: Any) -> None:
        if job.cancelled.is_set():
            raise Cancelled
        self._called.emit(lambda: job.cancelled.is_set() or callback(value))

    @Slot(object)
    def _call(self, callback: Callable[[], object]) -> None:
        callback()

    def _fail(self, job: Job, error: Exception) -> None:
        if not isinstance(error, StetError):
            raise error
        if job.cancelled.is_set():
            return
        if job.on_error is None:
            self.failed.emit(str(error))
        else:
            job.on_error(error)

    def _end(self, job: Job) -> None:
        self._jobs.remove(job)
        job.on_end()
        self.changed.emit()
