"""What the work on a recording shares: one long job, which is cancelled if the recording is closed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.dialogs import show_error
from editor.shell.downloads import with_model
from editor.shell.jobs import Job, Jobs, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from engine.audio.catalogue import RECOGNISERS, model_for
from engine.errors import StetError
from engine.models.hub import HubModel, NotDownloaded

if TYPE_CHECKING:
    from engine.audio.alignment.word_times import Fit, WordTimer
    from engine.audio.asr.transcriber import Transcriber
    from engine.audio.decoding import Recording

OFFER = "audio.offer"
"""The topic of the notice that offers the next step with a recording."""


@dataclass(eq=False)
class Task:
    parent: QWidget
    session: Session
    jobs: Jobs
    notices: Notices
    settings: Settings
    glossary: Callable[[], Sequence[str]]

    def __post_init__(self) -> None:
        self._job: Job | None = None
        self._after_download: object = None
        self.session.recording_changed.connect(self._cancel)

    @property
    def is_running(self) -> bool:
        return self._job in self.jobs

    def _cancel(self) -> None:
        """Stop the job. A download goes on, since the model will be wanted again, but starts nothing."""
        self._after_download = None
        if self._job and self.is_running:
            self._job.cancel()

    def _with_model(self, model: HubModel | None, begin: Callable[[], object]) -> None:
        self._after_download = begin
        if model is None:
            begin()
        else:
            asking = self.parent, self.jobs, self.notices
            with_model(*asking, model, lambda _: begin is self._after_download and begin())

    def _transcriber(self, model: str) -> "Transcriber":
        from engine.audio.asr.transcriber import Transcriber

        return Transcriber(model, self.settings.device, self.glossary(), warn=self.notices.warned.emit)

    def _hear(
        self, transcriber: "Transcriber", language: str | None, job: Job, again: Callable[[], object]
    ) -> None:
        """Run a job of the listener's. If the speech turns out to need another model, fetch that first."""

        def fail(error: StetError) -> None:
            if isinstance(error, NotDownloaded):
                self._with_model(error.model, again)
            else:
                show_error(self.parent, str(error))

        job.on_error = fail
        self._with_model(RECOGNISERS.get(model_for(transcriber.model, language)), partial(self._run, job))

    def _time_words(
        self, recording: "Recording", timer: "WordTimer", then: Callable[["Fit"], object]
    ) -> None:
        def listen(worker: Worker) -> "Fit":
            return timer.listen(recording, self.settings.device, worker.report, self.notices.warned.emit)

        def finish(fit: "Fit") -> None:
            self.session.keep_hearing(timer.asr_result)
            then(fit)

        self._with_model(timer.model, lambda: self._run(Job("Aligning", listen, on_done=finish)))

    def _run(self, job: Job) -> None:
        self._job = job
        self.jobs.run(job)
