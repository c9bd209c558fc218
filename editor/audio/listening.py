"""Listen and Restore: one hearing of the recording, which Restore then has beside the text."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from editor.audio.task import OFFER, Task
from editor.shell.dialogs import show_error
from editor.shell.jobs import Job, Worker
from editor.shell.widgets import lasting
from engine.audio.catalogue import RECOGNISERS, model_for
from engine.clock import clock
from engine.errors import StetError
from engine.storage.settings import Setting
from engine.transcript.asr_result import AsrResult
from engine.transcript.editing.turns import retime
from engine.transcript.languages import languages_of

if TYPE_CHECKING:
    from engine.audio.decoding import Recording

_SPEEDS = {"parakeet": 12.0, "tiny": 16.0, "base": 9.0, "small": 3.0}
"""Times real time on two cores, until a model has been timed on this computer. Any other counts as 1."""
_WORTH_TIMING = 120
"""Seconds of sound. In less, loading the model takes most of the time."""


@dataclass(eq=False)
class Listening(Task):
    restore: Callable[[], object]

    def offer(self) -> None:
        """After a Restore that had no whole hearing, say what listening would add and how long it takes."""
        recording, asr_result = self.session.recording, self.session.asr_result
        if (
            recording is None
            or self.session.is_blank
            or self.is_running
            or (asr_result and asr_result.is_finished)
        ):
            return
        model = model_for(self.settings.recogniser, self._language())
        left = recording.duration - (asr_result.reached if asr_result else 0)
        wait = lasting(left / self.settings[_speed_of(model)])
        text = "Listening to the recording gets more marks right, and finds misheard words."
        text += f" With {RECOGNISERS[model].name if model in RECOGNISERS else 'Whisper'} it takes {wait}."
        self.notices.post(text, {"Listen": partial(self.start, recording)}, OFFER)

    def start(self, recording: "Recording") -> None:
        if self.session.is_blank:
            show_error(self.parent, "There is no text to restore yet. Transcribe makes one.")
            return
        self.notices.dismiss(OFFER)
        work, language = self.session.work, self._language()
        transcriber = self._transcriber(self.settings.recogniser)
        earlier = work.asr_result if transcriber.made(work.asr_result, recording, language) else None

        def listen(worker: Worker) -> AsrResult | None:
            began = time.monotonic()
            for _ in transcriber.phrases(recording, language, worker.report, earlier):
                # A whole hearing by another model lasts until this one is whole too.
                if not (work.asr_result and work.asr_result.is_finished):
                    worker.send(transcriber.asr_result)
            speeds.append(
                (recording.duration - (earlier.reached if earlier else 0)) / (time.monotonic() - began)
            )
            return transcriber.asr_result

        def finish(asr_result: AsrResult) -> None:
            if speeds and recording.duration > _WORTH_TIMING and not earlier:
                self.settings.remember(_speed_of(asr_result.model), speeds[0])
            self._time_and_restore(asr_result)

        def end() -> None:
            asr_result = self.session.work.asr_result
            if (
                job.cancelled.is_set()
                and work is self.session.work
                and asr_result
                and not asr_result.is_finished
            ):
                kept = f"What was heard up to {clock(asr_result.reached)} is kept."
                self.notices.post(kept, {"Go On": partial(self.start, recording)}, OFFER)

        speeds: list[float] = []
        job = Job("Listening", listen, self.session.keep_hearing, finish, on_end=end)
        if earlier and earlier.is_finished:
            self._time_and_restore(earlier)
        else:
            self._hear(transcriber, language, job, partial(self.start, recording))

    def _time_and_restore(self, asr_result: AsrResult) -> None:
        from engine.audio.alignment.from_asr import lacks_word_times, timed_from_asr

        document = self.session.document
        try:
            timed = timed_from_asr(document.transcript, asr_result.words)
        except StetError as error:
            show_error(self.parent, f"Listening changed nothing: {error}.")
            return
        self.session.keep_hearing(asr_result)
        if lacks_word_times(document.transcript):
            self.session.apply(retime(document, timed))
        self.restore()

    def _language(self) -> str:
        return languages_of(self.session.document.transcript).used[0]


def _speed_of(model: str) -> Setting[float]:
    return Setting(f"audio.speed.{model}", _SPEEDS.get(model, 1.0))
