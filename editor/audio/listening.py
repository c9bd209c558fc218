"""The "Listen and Restore" command: runs speech recognition, so that Restore can compare it with the text."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from editor.audio.task import OFFER_TOPIC, Task
from editor.shell.dialogs import show_error
from editor.shell.jobs import Job, Worker
from editor.shell.notices import Urgency
from editor.shell.widgets import describe_duration
from engine.audio.catalogue import RECOGNISERS, model_for_language
from engine.clock import clock
from engine.models.hub import find_cached_model
from engine.storage.settings import Setting
from engine.transcript.editing.turns import copy_word_times
from engine.transcript.languages import languages_of
from engine.workflow.recognition import Recognise
from engine.workflow.steps import Update

if TYPE_CHECKING:
    from engine.audio.decoding import Recording

_DEFAULT_SPEEDS = {"parakeet": 12.0, "tiny": 16.0, "base": 9.0, "small": 3.0}
"""Each model's assumed speed, in seconds of audio per second, until it has been timed on this computer.

A model that is not listed is assumed to have a speed of 1.
"""
_MIN_SECONDS_TO_MEASURE_SPEED = 120
"""The shortest recording, in seconds, that is used to measure speed. Below that, model loading dominates."""


@dataclass(eq=False)
class ListenTask(Task):
    restore: Callable[[], object]

    def offer_to_listen(self) -> None:
        """Offer to run ASR, with an estimate of how long it takes, unless it has already run to the end."""
        recording, asr_result = self.session.recording, self.session.asr_result
        if (
            recording is None
            or self.session.is_blank
            or self.is_running
            or (asr_result and asr_result.is_finished)
        ):
            return
        model = model_for_language(self.settings.recogniser, self._main_language())
        left = recording.duration - (asr_result.last_word_end if asr_result else 0)
        wait = describe_duration(left / self.settings[_speed_setting_of(model)])
        text = (
            f"Stet can listen to the recording, to punctuate better and find misheard words. It takes {wait}"
        )
        if model in RECOGNISERS and not find_cached_model(RECOGNISERS[model]):
            text += f", after a download of {RECOGNISERS[model].size_text}"
        self.notices.post(f"{text}.", {"Listen": partial(self.start, recording)}, OFFER_TOPIC, Urgency.OFFER)

    def start(self, recording: "Recording") -> None:
        if self.session.is_blank:
            show_error(self.parent, "There is no text to restore yet. Transcribe makes one.")
            return
        self.notices.dismiss(OFFER_TOPIC)
        work, step = self.session.work, Recognise(self._make_plan(recording))
        project = work.project
        measures_speed = (
            recording.duration > _MIN_SECONDS_TO_MEASURE_SPEED and step.reusable_result(project) is None
        )

        def recognise(worker: Worker) -> tuple[Update, float]:
            began = time.monotonic()
            for update in step.run(project, worker.report):
                if update.is_partial:
                    worker.send(update.project.asr_result)
            return update, time.monotonic() - began

        def store_result_and_restore(result: tuple[Update, float]) -> None:
            asr_result, seconds = result[0].project.asr_result, result[1]
            if measures_speed and asr_result:
                self.settings.remember(_speed_setting_of(asr_result.model), recording.duration / seconds)
            self.session.store_asr_result(asr_result)
            # Align the result with the current text, which the user may have edited during recognition.
            self._run_steps_on_transcript(
                "Listening", [step], self._copy_word_times_and_restore, self._has_same_turn_count
            )

        def offer_to_continue_if_cancelled() -> None:
            kept = work.asr_result
            if job.cancelled.is_set() and work is self.session.work and kept and not kept.is_finished:
                text = f"What was heard up to {clock(kept.last_word_end)} is kept."
                self.notices.post(text, {"Continue": partial(self.start, recording)}, OFFER_TOPIC)

        fail = partial(self._show_failure, "Listening")
        job = Job(
            step.activity,
            recognise,
            self.session.store_asr_result,
            store_result_and_restore,
            fail,
            offer_to_continue_if_cancelled,
        )
        self._fetch_models_then(step.models(project), partial(self._job.run, job))

    def _copy_word_times_and_restore(self, update: Update) -> None:
        from engine.audio.alignment.from_asr import lacks_word_times

        document = self.session.document
        if lacks_word_times(document.transcript):
            self.session.apply(copy_word_times(document, update.project.transcript))
        self.restore()

    def _main_language(self) -> str:
        return languages_of(self.session.document.transcript).used[0]


def _speed_setting_of(model: str) -> Setting[float]:
    return Setting(f"audio.speed.{model}", _DEFAULT_SPEEDS.get(model, 1.0))
