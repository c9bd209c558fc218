"""The base class of the commands that run workflow steps on the open recording, such as Transcribe.

The steps run as a background job, which is cancelled if the recording is closed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.dialogs import show_error
from editor.shell.downloads import fetch_model_then, offer_optional_model_then
from editor.shell.jobs import Lane, LatestJob, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import OPTIONAL_MODELS
from engine.errors import StetError
from engine.models.hub import HubModel
from engine.transcript.model import Transcript
from engine.workflow.steps import Plan, Step, Update, models_for, run_steps

if TYPE_CHECKING:
    from engine.audio.decoding import Recording

OFFER_TOPIC = "audio.offer"
"""The topic of notices that suggest what to do with a recording. Only one such notice is shown at a time."""


@dataclass(eq=False)
class Task:
    parent: QWidget
    session: Session
    lane: Lane
    notices: Notices
    settings: Settings
    glossary: Callable[[], Sequence[str]]

    def __post_init__(self) -> None:
        self._job = LatestJob(self.lane)
        self._after_download: object = None
        self.session.recording_changed.connect(self._cancel_job)
        self.lane.changed.connect(self._release_finished_job)

    @property
    def is_running(self) -> bool:
        return self._job.is_running

    def _cancel_job(self) -> None:
        """Cancel the running job, or the one that is waiting for a download. The download itself goes on."""
        self._after_download = None
        self._job.cancel()

    def _release_finished_job(self) -> None:
        """Drop the reference to a finished job, which would keep its model and decoded audio in memory."""
        if not self.is_running:
            self._job = LatestJob(self.lane)

    def _make_plan(self, recording: "Recording", model: str | None = None) -> Plan:
        model, warn = model or self.settings.recogniser, self.notices.post_requested.emit
        plan = Plan(Transcriber(model, self.settings.device, self.glossary(), warn=warn))
        plan.use_recording(recording)
        return plan

    def _fetch_models_then(self, models: Sequence[HubModel], begin: Callable[[], object]) -> None:
        """Download any of `models` that are missing, asking the user each time, and then call `begin`."""
        if not models:
            self._after_download = None
            begin()
            return
        self._after_download = fetch_rest = partial(self._fetch_models_then, models[1:], begin)

        def fetch_rest_unless_cancelled() -> None:
            if fetch_rest is self._after_download:
                fetch_rest()

        if models[0] in OPTIONAL_MODELS:
            offer_optional_model_then(self.parent, self.lane, models[0], fetch_rest_unless_cancelled)
        else:
            fetch_model_then(
                self.parent, self.lane, self.notices, models[0], lambda _: fetch_rest_unless_cancelled()
            )

    def _run_steps_on_transcript(
        self,
        command: str,
        steps: Sequence[Step],
        store: Callable[[Update], object],
        is_still_valid: Callable[[Update], bool] = lambda _: False,
    ) -> None:
        """Run `steps` on the open transcript, and pass their last update to `store`.

        If the user edits the text meanwhile, the steps run again, which is quick because the models' results
        are reused. `command` names the operation in error messages.
        """
        latest = Update(self.session.work.project)

        def run_on_snapshot(transcript: Transcript, worker: Worker) -> Update:
            nonlocal latest
            latest = Update(replace(latest.project, transcript=transcript))
            for update in run_steps(steps, latest.project, lambda _: worker.report):
                latest = update
                for warning in update.warnings:
                    self.notices.post_requested.emit(warning)
            return latest

        def store_update(update: Update) -> None:
            self.session.store_asr_result(update.project.asr_result or self.session.work.asr_result)
            self.session.work.voices = update.project.voices
            store(update)

        def start_job() -> None:
            fail = partial(self._show_failure, command)
            label = steps[-1].activity
            self._job.run_on_current_text(
                label, lambda: self.session.document, run_on_snapshot, store_update, fail, is_still_valid
            )

        self.notices.dismiss(OFFER_TOPIC)
        try:
            models = models_for(steps, latest.project)
        except StetError as error:
            show_error(self.parent, f"{command} can't start: {error}.")
        else:
            self._fetch_models_then(models, start_job)

    def _has_same_turn_count(self, update: Update) -> bool:
        """Return whether `update` has as many turns as the open transcript.

        If so, its word times can be copied to the transcript even after edits within the turns.
        """
        return len(update.project.transcript.turns) == len(self.session.document.turns)

    def _show_failure(self, command: str, error: StetError) -> None:
        show_error(self.parent, f"{command} changed nothing: {error}.")
