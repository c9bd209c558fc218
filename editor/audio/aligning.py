"""Align: word times for the open transcript, as one step that can be undone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from editor.audio.task import OFFER, Task
from editor.shell.dialogs import show_error
from editor.shell.jobs import Job, Worker
from editor.shell.widgets import counted
from engine.errors import StetError
from engine.transcript.editing.turns import retime
from engine.transcript.model import Transcript

if TYPE_CHECKING:
    from engine.audio.alignment.word_times import Fit, WordTimer
    from engine.audio.decoding import Recording


@dataclass(eq=False)
class Aligning(Task):
    restore: Callable[[], object]

    def start(self, recording: "Recording") -> None:
        from engine.audio.alignment.word_times import WordTimer

        self.notices.dismiss(OFFER)
        try:
            timer = WordTimer(self.session.document.transcript, self.session.asr_result)
        except StetError as error:
            show_error(self.parent, f"Align can't start: {error}.")
            return
        self._time_words(recording, timer, partial(self._fit, timer))

    def _fit(self, timer: "WordTimer", fit: "Fit") -> None:
        """Time the words by what was heard. This is quick, so it uses the text with its latest edits."""
        session = self.session
        snapshot = session.document.transcript

        def work(worker: Worker) -> tuple[Transcript, int]:
            result = fit(snapshot, worker.report)
            return result, timer.untimed_words(result)

        def take(outcome: tuple[Transcript, int]) -> None:
            result, missing = outcome
            if len(result.turns) != len(session.document.turns):
                self._fit(timer, fit)
                return
            session.apply(retime(session.document, result))
            found = f"{counted(missing, 'word')} could not be found in the recording. " if missing else ""
            if timer.notice:
                found += f"{timer.notice} "
            self.notices.post(f"Aligned. {found}Restore can now use the pauses.", {"Restore": self.restore})

        def fail(error: StetError) -> None:
            show_error(self.parent, f"Align changed nothing: {error}.")

        self._run(Job("Aligning", work, on_done=take, on_error=fail))
